"""A document's invoice as the ledger keeps it, and the search for an earlier copy of it."""

from dataclasses import replace
from typing import Any

from pydantic import TypeAdapter
from sqlalchemy import delete, false, or_, select
from sqlalchemy.orm import Session

from logospot_ops.deciding.clues import Clue, Strength, is_held
from logospot_ops.deciding.copies import Bill, likeness, number_key, total_key
from logospot_ops.deciding.decision import Decision, Evidence
from logospot_ops.destinations import DISCARDED, DUPLICATES
from logospot_ops.documents.invoices.invoice import Invoice
from logospot_ops.languages.kinds import BILLS
from logospot_ops.mailroom.ledger.tables import Document, InvoiceRow, Outcome, State
from logospot_ops.mailroom.mailroom import Mailroom

COPIES_LOCK = "copies"
"""Held from looking for an invoice's first copy until the decision is stored, since runs may overlap."""
_INVOICE = TypeAdapter(Invoice)


def store_invoice(session: Session, document_id: str, invoice: Invoice, **more: Any) -> None:
    keys = {"number": number_key(invoice), "total": total_key(invoice), "date": invoice.date}
    content = _INVOICE.dump_python(invoice, mode="json")
    session.merge(InvoiceRow(document_id=document_id, content=content, **keys, **more))


def restore_invoice(session: Session, document_id: str, summary: dict[str, Any]) -> None:
    """From a delivery, so that a ledger that was lost still knows a second copy."""
    if not session.get(InvoiceRow, document_id) or summary.get("corrected"):
        store_invoice(session, document_id, _INVOICE.validate_python(summary | {"boxes": {}}))


def invoice_in(session: Session, document_id: str) -> Invoice | None:
    row = session.get(InvoiceRow, document_id)
    return _INVOICE.validate_python(row.content) if row else None


def stored_invoice(mailroom: Mailroom, document_id: str) -> Invoice | None:
    with mailroom.ledger.session() as session:
        return invoice_in(session, document_id)


def keep_values(session: Session, document_id: str, read: Invoice | None) -> None:
    """Store what was read from a document's pages, unless XML or a person has given its values."""
    stored = invoice_in(session, document_id)
    if stored and (stored.source == "xml" or stored.corrected):
        return
    if read:
        store_invoice(session, document_id, read)
    else:
        session.execute(delete(InvoiceRow).filter_by(document_id=document_id))


def as_second_copy(session: Session, document: Document, decision: Decision) -> Decision:
    """Send a second copy of an invoice to duplicates, and hold what may be one. A hold comes first."""
    stored = invoice_in(session, document.id)
    invoice = stored if stored and stored.corrected else decision.invoice
    if not invoice or decision.kind not in BILLS or document.companion == "twin":
        return decision
    new = Bill(invoice, decision.sender)
    alike = [
        (found, first)
        for first, bill in _candidates(session, document, invoice)
        if (found := likeness(new, bill))
    ]
    if not alike:
        return decision
    found, first = max(alike, key=lambda pair: pair[0].is_sure)
    # The first may lie in another department, where its name is confidential.
    account = (
        f"{found.account} the {invoice.title.lower()} received on {first.received_at:%Y-%m-%d at %H:%M} UTC"
    )
    evidence = decision.evidence | Evidence(first_copy=first.id)
    if is_held(decision):
        return replace(decision, reason=f"{decision.reason} {account}.", evidence=evidence)
    if found.is_sure:
        return replace(
            decision, department=DUPLICATES, reason=f"{account}.", evidence=evidence, companion=None
        )
    evidence["clues"] = [Clue("copy", (), Strength.DOUBT, account).stored(), *evidence.get("clues", ())]
    evidence |= Evidence(likely=decision.department) if decision.department else {}
    guess = decision.sender or decision.guess
    return replace(
        decision,
        department=None,
        sender=None,
        guess=guess,
        reason=f"{account}.",
        evidence=evidence,
        companion=None,
    )


def _candidates(session: Session, document: Document, invoice: Invoice) -> list[tuple[Document, Bill]]:
    """The decided invoices that share its number, or whose total and date are each the same or missing."""
    number, total, date = number_key(invoice), total_key(invoice), invoice.date
    pairs = {(total, date), (total, None), (None, date)} - {(None, None)}
    is_near = or_(
        false(),
        *[InvoiceRow.number == number] * bool(number),
        *((InvoiceRow.total == one) & (InvoiceRow.date == other) for one, other in pairs),
        *[InvoiceRow.total == total] * bool(total and not date),
        *[InvoiceRow.date == date] * bool(date and not total),
    )
    query = (
        select(Document, InvoiceRow.content).join(InvoiceRow).where(is_near).order_by(Document.received_at)
    )
    return [
        (
            first,
            Bill(_INVOICE.validate_python(content), first.sender or (first.guess if first.held else None)),
        )
        for first, content in session.execute(query)
        if first.id not in (document.id, document.stack_id)
        and first.state in (State.DECIDED, State.DONE)
        and first.outcome in (Outcome.ROUTED, Outcome.REVIEW)
        and (first.kind or BILLS[0]) in BILLS
        and first.destination != DISCARDED  # Nobody has paid that one.
        and first.companion != "twin"
        and (first.evidence or {}).get("first_copy") != document.id
    ]
