"""Take from a filed document what may show its sender again."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from logospot_ops.analysis.kinds import kind_of_page
from logospot_ops.analysis.logo_candidates import logo_candidates
from logospot_ops.analysis.page import analyse
from logospot_ops.analysis.personal import is_personal_subject, personal_mark
from logospot_ops.analysis.survey import SpottedPage, survey
from logospot_ops.deciding.inquiry import Inquiry
from logospot_ops.deciding.knowledge import Knowledge
from logospot_ops.deciding.matter import InvoiceMatter, MessageMatter
from logospot_ops.deciding.policy import weigh
from logospot_ops.deciding.recognisers.invoices import issuer_of, seller_clues, seller_ids
from logospot_ops.deciding.recognisers.letterheads import letterhead_of
from logospot_ops.deciding.recognisers.messages import MessageRecogniser
from logospot_ops.documents.invoices.invoice import Invoice
from logospot_ops.documents.page import Page
from logospot_ops.documents.text.page_text import DocumentText, PageText
from logospot_ops.languages.kinds import TOPICS, Kind
from logospot_ops.learning.letters import WordHashes
from logospot_ops.learning.marks import CutOut
from logospot_ops.senders.classifier import runs_in
from logospot_ops.senders.letterhead import Letterhead
from logospot_ops.spotting.match import Spotter
from logospot_ops.spotting.verdict import same_place

FRONT_PAGES = 3
"""A letter may begin behind a blank page and a cover sheet."""
LONGEST_NAME = 80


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
        upright, boxes = logo_candidates(page.image, analysis)
        letterhead = replace(letterhead_of(analysis), pictured=bool(boxes))
        return Study(
            analysis.writers[0].name[:LONGEST_NAME] if letterhead.name else "",
            letterhead,
            WordHashes.of(whole.text.lines),
            weigh(Inquiry([spotted], text, knowledge, ()).clues).known,
            tuple(CutOut.of(upright, box) for box in boxes),
            kind_of_page(whole).kind,
            runs_in("\n".join(line.text for line in whole.text.lines)).tobytes(),
        )
    return Study()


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
