"""Take from a filed document what may show its sender again."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

from logospot_ops.analysis.kinds import kind_of_page
from logospot_ops.analysis.logo_candidates import Candidates, logo_candidates
from logospot_ops.analysis.page import analyse
from logospot_ops.analysis.personal import is_personal_subject, personal_mark
from logospot_ops.analysis.survey import SpottedPage, survey
from logospot_ops.deciding.clues import Clue, Strength
from logospot_ops.deciding.inquiry import Inquiry
from logospot_ops.deciding.knowledge import Knowledge
from logospot_ops.deciding.matter import InvoiceMatter, MessageMatter
from logospot_ops.deciding.policy import weigh
from logospot_ops.deciding.recognisers.invoices import issuer_of, seller_clues, seller_ids
from logospot_ops.deciding.recognisers.letterheads import letterhead_of
from logospot_ops.deciding.recognisers.messages import MessageRecogniser
from logospot_ops.documents.invoices.invoice import Invoice
from logospot_ops.documents.page import Box, Page
from logospot_ops.documents.text.page_text import DocumentText, PageText, turned
from logospot_ops.languages.kinds import TOPICS, Kind
from logospot_ops.learning.letters import WordHashes
from logospot_ops.learning.marks import CutOut, cut_variant
from logospot_ops.senders.classifier import runs_in
from logospot_ops.senders.letterhead import Letterhead
from logospot_ops.spotting.match import Spotter
from logospot_ops.spotting.verdict import same_place

FRONT_PAGES = 3
"""A letter may begin behind a blank page and a cover sheet."""
LONGEST_NAME = 80


class Variant(NamedTuple):
    """A print in a letter's head that is like an enrolled logo of `sender`, but not the same."""

    sender: str
    cut_out: CutOut


@dataclass(frozen=True)
class Study:
    title: str = ""
    letterhead: Letterhead = Letterhead()  # noqa: RUF009 (it is frozen)
    wording: WordHashes = WordHashes()  # noqa: RUF009
    recognised: str | None = None
    cut_outs: tuple[CutOut, ...] = ()
    kind: Kind | None = None
    runs: bytes | None = None
    """For the classifier: see `runs_in`."""
    variant: Variant | None = None

    def within(self, message: MessageRecogniser) -> "Study":
        """As an attachment. An enclosure teaches nothing, since it was not filed for what it is itself."""
        is_enclosed = (
            message.kind.kind in TOPICS and message.kind.kind != self.kind and not message.is_passed_on
        )
        return Study() if is_enclosed or is_personal_subject(message.message.envelope.subject or "") else self


def study_pages(pages: Iterable[Page], text: DocumentText, knowledge: Knowledge, spotter: Spotter) -> Study:
    """Study the letter's first page, unless it is personal.

    `knowledge` and `spotter` hold only what people have set.
    """
    for page in pages:
        spotted = survey(page.number, page.image, spotter, is_alone=True)
        if spotted.blank:
            continue
        analysis = analyse(_without_ignored_logos(text.lettered(page.number), spotted, knowledge))
        if analysis.may_be_cover_sheet and analyse(text.whole(page.number)).is_cover_sheet:
            continue
        whole = analyse(text.whole(page.number))
        if personal_mark(whole):
            break
        upright, boxes = candidates = logo_candidates(page.image, analysis)
        letterhead = replace(letterhead_of(analysis), pictured=bool(boxes))
        clues = Inquiry([spotted], text, knowledge, ()).clues
        return Study(
            analysis.writers[0].name[:LONGEST_NAME] if letterhead.name else "",
            letterhead,
            WordHashes.of(whole.text.lines),
            weigh(clues).known,
            tuple(CutOut.of(upright, box) for box in boxes),
            kind_of_page(whole).kind,
            runs_in("\n".join(line.text for line in whole.text.lines)).tobytes(),
            _variant(clues, spotted, analysis.text.turn, candidates),
        )
    return Study()


def _variant(clues: Iterable[Clue], page: SpottedPage, turn: int, candidates: Candidates) -> Variant | None:
    for clue in clues:
        if clue.kind == "logo" and clue.strength is Strength.WEAK:
            box = turned(Box(*clue.evidence["box"]), -turn, page.width, page.height)
            if cut_out := cut_variant(candidates.upright, box, candidates.boxes):
                return Variant(clue.senders[0], cut_out)
    return None


def _without_ignored_logos(text: PageText, page: SpottedPage, knowledge: Knowledge) -> PageText:
    """OCR reads their lettering, which names no sender either."""
    ignored = knowledge.registry.gallery.ignored
    logos = [m.box for m in page.matches if m.sender in ignored and m.score >= knowledge.threshold]
    boxes = ((line, text.on_page(line.box, page.width, page.height)) for line in text.lines)
    return replace(
        text, lines=tuple(line for line, box in boxes if not any(same_place(box, logo) for logo in logos))
    )


def study_invoice(invoice: Invoice, knowledge: Knowledge) -> Study:
    """Study an e-invoice without pages, by its seller."""
    return Study(
        (issuer_of(invoice, knowledge)[0].name or "")[:LONGEST_NAME],
        Letterhead(ids=seller_ids(invoice, knowledge)),
        WordHashes.of_text(f"{invoice.number} {invoice.date} {invoice.total}"),
        weigh(list(seller_clues(invoice, knowledge))).known,
        kind=InvoiceMatter(invoice).kind().kind,
    )


def study_message(recogniser: MessageRecogniser) -> Study:
    """Study a message without documents, or an attachment without pages, by its From."""
    envelope, matter = recogniser.message.envelope, MessageMatter(recogniser.message, recogniser.kind)
    return Study(
        (envelope.from_name or envelope.from_address or "")[:LONGEST_NAME],
        Letterhead(ids=recogniser.author_ids()),
        WordHashes.of_text(f"{envelope.subject} {envelope.date} {envelope.message_id}"),
        weigh(list(recogniser.from_clues())).known,
        kind=matter.kind().kind,
        runs=runs_in(matter.text()).tobytes(),
    ).within(recogniser)
