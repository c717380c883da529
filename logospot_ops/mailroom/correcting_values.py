"""A person corrects the values of a printed invoice. That is delivered anew, and teaches where they stand."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from datetime import date
from typing import NamedTuple

from sqlalchemy.orm import Session

from logospot_ops.analysis.page import analyse
from logospot_ops.analysis.values.anchors import Anchor, readings
from logospot_ops.analysis.values.totals import amount_in
from logospot_ops.deciding.clues import is_held
from logospot_ops.deciding.decision import Decision
from logospot_ops.destinations import REVIEW
from logospot_ops.documents.invoices.invoice import Spot
from logospot_ops.documents.page import Box
from logospot_ops.languages.kinds import Kind
from logospot_ops.mailroom.invoices import COPIES_LOCK, as_second_copy, invoice_in, store_invoice
from logospot_ops.mailroom.ledger.changes import Actor, advance, conclude
from logospot_ops.mailroom.ledger.tables import Document, InvoiceRow, Outcome, State, now
from logospot_ops.mailroom.mailroom import Mailroom
from logospot_ops.mailroom.review import Conflict, as_seen, overtaken

LONGEST_VALUE = 60


class Click(NamedTuple):
    page: int
    x: int
    y: int
    """In pixels of the page image."""


class Printing(NamedTuple):
    value: str
    spot: Spot
    anchor: Anchor


def value_at(mailroom: Mailroom, document: Document, name: str, click: Click) -> str | None:
    """The value of this name in the line that was clicked."""
    hit = [
        each.value for each in _printings(mailroom, document, name, click.page) if _is_hit(each.spot, click)
    ]
    return max(hit, key=len, default=None)


def correct_values(
    mailroom: Mailroom,
    document_id: str,
    revision: int,
    typed: Mapping[str, str],
    clicks: Mapping[str, Click],
    person: str,
) -> list[str]:
    """`typed` holds all values by name, with "" for none. Returns the names of those that changed."""
    with mailroom.ledger.session() as session:
        document, invoice = as_seen(session, document_id, revision), invoice_in(session, document_id)
    if not invoice or invoice.source == "xml":
        raise Conflict(f"{document.name} has no values that were read from its pages.")
    values = {name: _as_value(name, text) for name, text in typed.items()}
    if not (changed := {name: value for name, value in values.items() if value != getattr(invoice, name)}):
        return []
    found = {
        name: _located(mailroom, document, name, value, clicks.get(name)) for name, value in changed.items()
    }
    boxes = {name: spot for name, spot in invoice.boxes.items() if name not in changed}
    boxes |= {name: each.spot for name, each in found.items() if each}
    corrected = tuple(dict.fromkeys([*invoice.corrected, *changed]))
    with mailroom.ledger.lock(COPIES_LOCK), mailroom.ledger.session() as session:
        what = f"Corrected its {', '.join(name.replace('_', ' ') for name in changed)}."
        if not advance(
            session,
            document,
            Actor(person=person),
            what,
            state=State.DECIDED,
            revision=revision + 1,
            again_from=None,
        ):
            raise overtaken(document)
        anchors = session.get_one(InvoiceRow, document_id).anchors or {}
        anchors = {name: anchor for name, anchor in anchors.items() if name not in changed}
        anchors |= {name: each.anchor for name, each in found.items() if each}
        invoice = replace(invoice, boxes=boxes, corrected=corrected, **changed)  # type: ignore[arg-type]
        store_invoice(session, document_id, invoice, anchors=anchors, corrected_at=now())
        if document.outcome == Outcome.ROUTED and "first_copy" not in (document.evidence or {}):
            _check_for_a_first_copy(session, document_id, Actor(person=person))
    return list(changed)


def _check_for_a_first_copy(session: Session, document_id: str, actor: Actor) -> None:
    """With its new values, a routed invoice may turn out to be a second copy."""
    document = session.get_one(Document, document_id, populate_existing=True)
    routed = Decision("", document.destination, document.sender, kind=Kind(document.kind or Kind.INVOICE))
    if (copy := as_second_copy(session, document, routed)) is not routed:
        findings = {
            "sender": copy.sender,
            "guess": copy.guess,
            "evidence": copy.evidence,
            "held": is_held(copy),
        }
        conclude(session, document, actor, copy.department or REVIEW, copy.reason, **findings)


def _as_value(name: str, typed: str) -> str | None:
    if not (text := " ".join(typed.split())):
        return None
    if name in ("total", "amount_due"):
        if text[0] == "-" and text[1:2].isdigit():
            return f"-{_as_value(name, text[1:])}"
        if (
            not re.fullmatch(r"\d+|[\d .,']+[.,]\d\d", text)
            or (amount := amount_in(f"{text}.00" if text.isdigit() else text)) is None
        ):
            raise Conflict(f"Write the {name.replace('_', ' ')} with two decimals, such as 1234.50.")
        return str(amount)
    if name.endswith("date"):
        try:
            return date.fromisoformat(text).isoformat()
        except ValueError:
            raise Conflict("Write a date with its year first, such as 2026-03-31.") from None
    if name == "currency" and not re.fullmatch(r"[A-Za-z]{3}", text):
        raise Conflict("Write the currency as three letters, such as EUR.")
    if len(text) > LONGEST_VALUE or not text.isprintable():
        raise Conflict(f"A number has at most {LONGEST_VALUE} printable characters.")
    return text.upper() if name == "currency" else text


def _located(
    mailroom: Mailroom, document: Document, name: str, value: str | None, click: Click | None
) -> Printing | None:
    """Where a value is printed: at the click or, failing one, where it last has a label."""
    found = [each for each in _printings(mailroom, document, name) if each.value == value]
    return max(
        reversed(found),
        key=lambda each: (bool(click and _is_hit(each.spot, click)), bool(each.anchor.label)),
        default=None,
    )


def _printings(
    mailroom: Mailroom, document: Document, name: str, only: int | None = None
) -> Iterator[Printing]:
    """On the page `only`, or else on the pages that have been read."""
    from logospot_ops.mailroom.decisions import page_rows, stored_text  # Loads OpenCV.

    with stored_text(mailroom, document, may_ocr=True) as reader:
        for row in (row for row in page_rows(mailroom, document.id) if only in (None, row.number)):
            text = reader.whole(row.number) if only else reader.read_so_far(row.number)
            for line in text.lines if text else ():
                assert text
                spot = Spot(page=row.number, box=list(text.on_page(line.box, row.width, row.height)))
                yield from (
                    Printing(value, spot, anchor) for value, anchor in readings(name, analyse(text), line)
                )


def _is_hit(spot: Spot, click: Click) -> bool:
    x, y, width, height = Box(*spot.box)
    return (
        spot.page == click.page
        and abs(click.x - x - width / 2) < (width + height) / 2
        and y - height / 3 < click.y < y + 4 * height / 3
    )
