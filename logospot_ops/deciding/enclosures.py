"""Judge an attachment in the light of its message."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from logospot_ops.analysis.kinds import TRADE, Finding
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
    said, sender = message.kind, weigh(clues).known
    is_the_authors = bool(sender and message.may_be_by(sender, printed))
    is_titled = own.by in ("title", "subject", "xml")
    is_a_cover = (
        said.kind not in TOPICS or message.is_passed_on or (said.by == "writer" and own.kind in TRADE)
    )
    if is_a_cover or (is_titled and own.kind is said.kind):
        announced = message.announced_kind
        kind = Finding(announced, "message") if announced and not own.by and announced not in BILLS else own
        if sender and not is_the_authors and message.has_a_strangers_words:
            who = message.knowledge.called(sender)
            account = f"The document is from {who}, but the message that it came in may be somebody else's"
            return Judged([*clues, Clue("message", (sender,), Strength.DOUBT, account)], kind)
        return Judged(list(clues), kind)
    is_a_reminders_bill = said.kind is Kind.REMINDER and said.by == "subject"
    if is_titled and (
        said.by == "wording" or (is_the_authors and own.kind in FORMS and not is_a_reminders_bill)
    ):
        account = f"It is {own.kind.phrase}, but the message that it came in seems to be {said.kind.phrase}"
        return Judged([*clues, Clue("message", (sender,) if sender else (), Strength.DOUBT, account)], own)
    if not is_the_authors:  # Whoever wrote an enclosure stays among the clues, so that its IBANs are checked.
        named = (clue for clue in clues if clue.senders and clue.by is not DecidedBy.MESSAGE)
        enclosed = [replace(clue, kind=ENCLOSED, strength=Strength.GUESS) for clue in named]
        clues = message.clues([], is_the_document=True) + enclosed
    return Judged(list(clues), Finding(said.kind, "message"))
