"""What a run would decide for a file, worked out without the archive or the ledger."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain, islice
from pathlib import Path
from typing import Any, Literal

from logospot_ops.analysis.survey import survey
from logospot_ops.deciding.companions import REASONS, WITH_PERSONAL_MAIL, Fellow, leader_among
from logospot_ops.deciding.decide import decide, decide_unread
from logospot_ops.deciding.decision import Companion, DecidedBy, Decision, Evidence, in_units
from logospot_ops.deciding.inquiry import edges_of
from logospot_ops.deciding.knowledge import Knowledge
from logospot_ops.deciding.recognisers.messages import MessageRecogniser
from logospot_ops.deciding.settings import DecidingSettings
from logospot_ops.documents.containers.contents import Message, Part
from logospot_ops.documents.containers.unpacking import unpack
from logospot_ops.documents.form import Form, form_of
from logospot_ops.documents.invoices.invoice import Invoice
from logospot_ops.documents.reading import read_pages
from logospot_ops.documents.sandbox.temporary import temporary_file
from logospot_ops.documents.text.reader import TextReader
from logospot_ops.errors import UnreadableDocument, UnsupportedDocument
from logospot_ops.languages.kinds import Kind
from logospot_ops.senders.registry import Registry
from logospot_ops.spotting.match import Spotter
from logospot_ops.stacks.cutting import cut, has_separators, piece_name
from logospot_ops.stacks.piece import Piece

PICTURES_KEPT = 20
"""Of one file. A later page is drawn again if its text must be checked against it."""


@dataclass(frozen=True)
class Explanation:
    file: str
    outcome: Literal["routed", "review", "quarantine", "unpacked", "error"]
    """A message, portfolio or stack is "unpacked" if its documents do not all end alike."""
    reason: str
    sender: str | None = None
    department: str | None = None
    guess: str | None = None
    by: DecidedBy | None = None
    evidence: Evidence = field(default_factory=Evidence)
    """Its box is in the file's own units: pixels of an image, points of a PDF."""
    invoice: dict[str, Any] | None = None
    message: dict[str, Any] | None = None
    companion: Companion | None = None
    kind: Kind = Kind.LETTER
    personal: bool = False
    sender_number: str | None = None
    pages: list[int] | None = None
    """Of a stack's piece, the stack's pages that it holds."""
    documents: tuple["Explanation", ...] = ()


@dataclass(frozen=True)
class Explainer:
    settings: DecidingSettings
    registry: Registry
    spotter: Spotter
    as_stacks: bool = False
    """Whether to take the files as lying in inbox/stacks/."""
    folder: str = ""
    """The folder under the inbox in which to take them as lying."""

    @cached_property
    def knowledge(self) -> Knowledge:
        return Knowledge(self.settings, self.registry, self.spotter.threshold)

    def explain(self, file: str, message: Message | None = None) -> Explanation:
        """`message` is the one that the file came in."""
        return self._numbered(self._explain(file, Path(file), message))

    def _numbered(self, found: Explanation) -> Explanation:
        documents = tuple(map(self._numbered, found.documents))
        return replace(found, sender_number=self.registry.number_of(found.sender), documents=documents)

    def _explain(
        self, name: str, path: Path, message: Message | None, twins_invoice: Invoice | None = None
    ) -> Explanation:
        try:
            path.open("rb").close()
        except OSError as error:
            return Explanation(name, "error", f"The file cannot be opened: {error.strerror}.")
        try:
            if parts := list(unpack(path, self.settings.limits)):
                alone = self._with_personal_mail(parts, list(map(self._explain_part, parts)))
                return _summary(name, tuple(_with_companions(parts, alone)))
            form = form_of(path, self.settings.limits, message, twins_invoice)
            found = self._decide(name, path, form, message := form.message or message)
        except UnsupportedDocument as refusal:
            found = _explanation(
                name, decide_unread(refusal, self.knowledge, self._recogniser(message), self.folder)
            )
        except UnreadableDocument as refusal:
            found = Explanation(name, "quarantine", str(refusal))
        return replace(found, message=message.envelope.summary() if message else None)

    def _recogniser(self, message: Message | None, for_piece: bool = False) -> MessageRecogniser | None:
        return (
            MessageRecogniser(message, self.knowledge, lambda: self.spotter, for_piece) if message else None
        )

    def _with_personal_mail(self, parts: Sequence[Part], alone: Sequence[Explanation]) -> list[Explanation]:
        """Hold what came in one message with a personal letter."""
        personal = [
            each.message
            for part, each in zip(parts, alone, strict=True)
            if each.personal and (message := self._recogniser(part.message)) and not message.is_passed_on
        ]
        held: dict[str, Any] = {"outcome": "review", "reason": WITH_PERSONAL_MAIL, "department": None}
        return [
            replace(e, **held) if e.message in personal and e.department and not e.personal else e
            for e in alone
        ]

    def _explain_part(self, part: Part) -> Explanation:
        with temporary_file() as path:
            path.write_bytes(part.data)
            return self._explain(part.name, path, part.message, part.invoice)

    def _decide(self, name: str, path: Path, form: Form, message: Message | None) -> Explanation:
        settings, invoice, pages, units, pictures = self.settings, form.invoice, [], {}, {}
        rendered = iter(read_pages(path, settings.limits) if form.has_pages else ())
        first_two = list(islice(rendered, 2))
        for page in chain(first_two, rendered):
            pages.append(survey(page.number, page.image, self.spotter, is_alone=len(first_two) == 1))
            units[page.number] = page.unit
            if page.number <= PICTURES_KEPT:
                pictures[page.number] = page.image
        text = TextReader(path, settings.languages, settings.limits, picture=pictures.get)

        def explained(piece: Piece) -> Explanation:
            some = [pages[number - 1] for number in piece["pages"]]
            is_whole = len(some) == len(pages)
            its_invoice, recogniser = invoice if is_whole else None, self._recogniser(message, not is_whole)
            decision = decide(
                some, text, self.knowledge, (), its_invoice, recogniser, piece["edges"], self.folder
            )
            title = name if is_whole else piece_name(name, piece["pages"])
            return replace(
                _explanation(title, decision, units), pages=None if form.message else piece["pages"]
            )

        if pages and (self.as_stacks or has_separators(pages)):
            return _summary(name, tuple(map(explained, cut(pages, edges_of(text, self.knowledge)))))
        whole = explained(Piece(pages=list(units), edges="sure"))
        proposed = map(explained, whole.evidence.get("pieces", ()))
        return replace(whole, documents=tuple(map(_only_proposed, proposed)))


def _only_proposed(piece: Explanation) -> Explanation:
    reason = f"The cuts are only proposed. {piece.reason}"
    guess = piece.sender or piece.guess
    return replace(piece, outcome="review", reason=reason, department=None, sender=None, guess=guess)


def _explanation(name: str, decision: Decision, units: Mapping[int, tuple[float, float]] = {}) -> Explanation:
    outcome: Literal["routed", "review"] = "routed" if decision.department else "review"
    invoice = decision.invoice.summary(units) if decision.invoice else None
    shown: dict[str, Any] = {"evidence": in_units(decision.evidence, units.__getitem__), "invoice": invoice}
    return Explanation(name, outcome, **vars(decision) | shown)


def _with_companions(parts: Sequence[Part], alone: Sequence[Explanation]) -> Iterator[Explanation]:
    """`alone` is what was found for each part by itself."""
    alone = [
        each if part.twin_of is None else replace(each, companion="twin")
        for part, each in zip(parts, alone, strict=True)
    ]
    for part, own in zip(parts, alone, strict=True):
        place = part.twin_of
        if own.companion == "terms":
            fellows = [
                Fellow(str(at), other.sender, other.department, other.by, other.companion)
                for at, other in enumerate(alone)
                if other is not own and other.message == own.message
            ]
            place = int(chosen.key) if (chosen := leader_among(fellows, own.companion)) else None
        leader = None if place is None else alone[place]
        if not leader or leader.outcome not in ("routed", "review"):
            yield replace(own, companion=None)
        elif own.outcome == "quarantine" or (own.department and own.department == leader.department):
            yield own
        else:
            reason = REASONS[str(own.companion)].format(leader.file)
            route = {key: getattr(leader, key) for key in ("outcome", "sender", "department")}
            yield replace(
                own, reason=reason, guess=None, by=DecidedBy.COMPANION, evidence=Evidence(), **route
            )


def _summary(name: str, documents: tuple[Explanation, ...]) -> Explanation:
    """A container has a sender, department, outcome or invoice only where all its documents agree."""
    first = documents[0]
    count = f"{len(documents)} documents." if documents[1:] else f"one document. {first.reason}"
    return Explanation(
        name,
        first.outcome if len({(each.outcome, each.department) for each in documents}) == 1 else "unpacked",
        f"It holds {count}",
        first.sender if len({each.sender for each in documents}) == 1 else None,
        first.department if len({each.department for each in documents}) == 1 else None,
        invoice=first.invoice if all(each.invoice == first.invoice for each in documents) else None,
        message=first.message if all(each.message == first.message for each in documents) else None,
        kind=first.kind if all(each.kind == first.kind for each in documents) else Kind.LETTER,
        personal=any(each.personal for each in documents),
        documents=documents,
    )
