"""The decision on one document: its sender and kind, then the holds, the rules and the filing."""

from collections.abc import Sequence
from dataclasses import replace

from logospot_ops.analysis.page import analyse
from logospot_ops.analysis.survey import SpottedPage
from logospot_ops.deciding.clues import Clue, Strength, is_held
from logospot_ops.deciding.concluding import Case, conclude
from logospot_ops.deciding.decision import DecidedBy, Decision
from logospot_ops.deciding.inquiry import Inquiry, edges_of
from logospot_ops.deciding.knowledge import Knowledge
from logospot_ops.deciding.matter import InvoiceMatter, Matter, MessageMatter, PagesMatter
from logospot_ops.deciding.policy import weigh
from logospot_ops.deciding.recognisers.changed_iban import IbanCheck
from logospot_ops.deciding.recognisers.invoices import NO_SELLER, seller_clues, seller_doubts, seller_ids
from logospot_ops.deciding.recognisers.learned import learned_id_clues
from logospot_ops.deciding.recognisers.logos import nothing_found
from logospot_ops.deciding.recognisers.messages import MessageRecogniser
from logospot_ops.documents.invoices.invoice import Invoice
from logospot_ops.documents.text.page_text import DocumentText
from logospot_ops.errors import EncryptedDocument, UnsupportedDocument
from logospot_ops.stacks.cutting import at_starts
from logospot_ops.stacks.piece import Edge

TERMS_WITH_AN_IBAN = "It holds standard terms, but with an IBAN that is on file for no sender."


def decide(
    pages: Sequence[SpottedPage],
    text: DocumentText,
    knowledge: Knowledge,
    given: Sequence[Clue] = (),
    invoice: Invoice | None = None,
    message: MessageRecogniser | None = None,
    edges: Edge = "sure",
    folder: str = "",
) -> Decision:
    """`given` are clues from outside the pages. `text` is asked only for what the decision hangs on.

    `invoice` is the e-invoice that the file holds or, if it has no pages, that it is. `message` is for the
    message that it came in or, if it has neither pages nor an invoice, that it is. `edges` are those of
    a stack's piece, and `folder` is where under the inbox the file lay.
    """
    if message and not (pages or invoice):
        nobody = "The email has no document attached, and names no known sender"
        own = message.clues([], is_the_document=True)
        return conclude(
            Case(MessageMatter(message.message, message.kind), own, nobody, message, folder), knowledge
        )
    all_pages, pages = pages, [page for page in pages if not page.blank]
    inquiry = Inquiry(
        pages,
        text,
        knowledge,
        [*(seller_clues(invoice, knowledge) if invoice else ()), *given],
        message,
        # An e-invoice is written as one document, so only a known sender shows a second letter in it.
        "checked" if invoice else edges,
    )
    clues = inquiry.clues
    if invoice and (named := weigh(clues).known):
        clues += seller_doubts(invoice, named, knowledge)
    elif invoice and weigh(clues).status == "unknown":
        clues[:0] = learned_id_clues(
            seller_ids(invoice, knowledge), "The e-invoice's seller", DecidedBy.INVOICE, knowledge
        )
    matter = InvoiceMatter(invoice) if invoice and not pages else PagesMatter(inquiry, invoice)
    nobody = NO_SELLER if invoice else nothing_found(knowledge) if pages else "Every page is blank"
    decision = conclude(Case(matter, clues, nobody, message, folder), knowledge)
    if inquiry.other_letters and not decision.department:
        decision.evidence["pieces"] = at_starts(all_pages, edges_of(text, knowledge), inquiry.other_letters)
        return decision
    is_unnamed = not decision.sender or decision.by == DecidedBy.MESSAGE
    may_follow = message and not message.for_piece and pages and not invoice and not is_held(decision)
    if may_follow and is_unnamed and analyse(text.head(pages[0].number)).is_terms:
        # Whose letter they will follow is not known yet, so any sender's IBAN will do.
        anybodys = IbanCheck(() if decision.sender else knowledge.registry.active, knowledge)
        if any(anybodys.on_pages(inquiry.sheets())) or any(anybodys.in_codes(inquiry.qr_codes())):
            return Decision(TERMS_WITH_AN_IBAN, guess=decision.guess)
        return replace(decision, companion="terms")
    return _as_attachment(decision)


def decide_unread(
    refusal: UnsupportedDocument,
    knowledge: Knowledge,
    message: MessageRecogniser | None = None,
    folder: str = "",
) -> Decision:
    """For a sound file that we cannot read. Only its message can name a sender, and no rule on text fits."""
    why = str(refusal).removesuffix(".")
    clues = message.with_learned(list(message.from_clues())) if message else []
    if isinstance(refusal, EncryptedDocument):
        clues.append(Clue("encryption", (), Strength.DOUBT, why))
    return _as_attachment(conclude(Case(Matter(), clues, why, message, folder), knowledge))


def _as_attachment(decision: Decision) -> Decision:
    is_only_following = decision.by == DecidedBy.MESSAGE and "rule_phrase" not in decision.evidence
    return replace(decision, companion="unnamed") if is_only_following else decision
