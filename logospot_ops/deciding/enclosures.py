"""Judge an attachment in the light of its message."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from logospot_ops.analysis.kinds import TRADE, Finding
from logospot_ops.analysis.titles import Title
from logospot_ops.deciding.clues import ENCLOSED, Clue, Strength
from logospot_ops.deciding.decision import DecidedBy
from logospot_ops.deciding.policy import weigh
from logospot_ops.deciding.recognisers.messages import MessageRecogniser
from logospot_ops.languages.kinds import BILLS, FORMS, TOPICS, Kind


class Judged(NamedTuple):
    clues: list[Clue]
    kind: Finding


def within_message(clues: Sequence[Clue], own: Finding, message: MessageRecogniser, printed: str) -> Judged:
    """`clues`, `own` and `printed` are the attachment's clues, kind and text."""
    said, subject, sender = message.kind, message.subject, weigh(clues).known
    # An applicant may write from the firm whose reference is enclosed.
    is_the_authors = bool(sender and message.is_from(sender, printed) and said.kind is not Kind.APPLICATION)
    is_titled = own.by in ("title", "subject", "xml")

    def held(account: str, kind: Finding) -> Judged:
        return Judged([*clues, Clue("message", (sender,) if sender else (), Strength.DOUBT, account)], kind)

    is_a_cover = (
        said.kind not in TOPICS or message.is_passed_on or (said.by == "writer" and own.kind in TRADE)
    )
    if is_a_cover or (is_titled and own.kind is said.kind):
        kind = own if own.by else _announced(subject)
        if sender and not (is_the_authors or message.is_signed_by(sender)) and message.has_a_strangers_words:
            who = message.knowledge.called(sender)
            return held(f"The document is from {who}, but its message may be somebody else's", kind)
        return Judged(list(clues), kind)
    # "Invoice 12: damaged gate" may bill a repair. A reminder, though, usually encloses its invoice.
    may_be_the_point = (is_the_authors and own.kind in FORMS) or (subject and subject.kind is own.kind)
    if is_titled and (said.by == "wording" or (may_be_the_point and said.kind is not Kind.REMINDER)):
        return held(f"It is {own.kind.phrase}, but its message seems to be {said.kind.phrase}", own)
    if not is_the_authors:  # Whoever wrote an enclosure stays among the clues, so that its IBANs are checked.
        named = (clue for clue in clues if clue.senders and clue.by is not DecidedBy.MESSAGE)
        enclosed = [replace(clue, kind=ENCLOSED, strength=Strength.GUESS) for clue in named]
        clues = message.clues([], is_the_document=True) + enclosed
    return Judged(list(clues), Finding(said.kind, "message"))


def _announced(subject: Title | None) -> Finding:
    """The kind that a subject gives an attachment without one. A time sheet does not become an invoice."""
    if (
        subject
        and not subject.is_theirs
        and subject.kind not in BILLS
        and (subject.is_bare or subject.kind in TOPICS)
    ):
        return Finding(subject.kind, "message")
    return Finding()
