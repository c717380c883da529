"""Which documents a person asks for, on the Documents page or of `logospot export`."""

from collections.abc import Iterator
from datetime import date, datetime, time, timedelta, tzinfo
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field, model_validator
from sqlalchemy import ColumnElement, func, select
from sqlalchemy.orm import InstrumentedAttribute

from logospot_ops.deciding.decision import DecidedBy
from logospot_ops.destinations import DISCARDED
from logospot_ops.languages.folding import fold
from logospot_ops.mailroom.directory import directory
from logospot_ops.mailroom.finding.one_box import found_by
from logospot_ops.mailroom.finding.word_index import holds_words
from logospot_ops.mailroom.ledger.tables import DeliveryRow, Document, Event, Outcome, State
from logospot_ops.mailroom.mailroom import Mailroom

Day = Annotated[date, Field(ge=date(1900, 1, 1), le=date(9000, 1, 1))]

_BY = func.coalesce(Document.decided_by, "rule")
BY_PEOPLE = DecidedBy.PERSON, DecidedBy.HAND
WAYS: dict[str, ColumnElement[bool]] = {
    way: _BY.is_not_distinct_from(way) for way in ("logo", "text", "invoice", "message", "companion", "rule")
} | {
    "person": _BY.in_(BY_PEOPLE),
    "corrected": Document.corrected.is_(True),
    "untouched": (Document.state == State.DONE)
    & (Document.outcome == Outcome.ROUTED)
    & _BY.not_in(BY_PEOPLE)
    & ~Document.corrected,
}
"""How mail was routed, as the Overview counts it."""


class Filters(BaseModel):
    find: str | None = None
    """Looked for in the letter's words, its file's name and its sender. See one_box.py."""
    text: str | None = None
    name: str | None = None
    outcome: Outcome | Literal["in_progress", "discarded"] | None = None
    department: str | None = None
    sender: str | None = None
    since: Day | None = None
    until: Day | None = None
    dates: Literal["received", "delivered"] | None = None
    """What `since` and `until` go by. The default is the receipt."""
    way: Annotated[str, Field(pattern=f"^({'|'.join(WAYS)})$")] | None = None
    run: str | None = None
    dag: str | None = None

    @model_validator(mode="before")
    @classmethod
    def _without_empty_fields(cls, fields: dict[str, Any]) -> dict[str, Any]:
        # PostgreSQL refuses a NUL in text.
        typed = {name: str(value or "").replace("\0", " ").strip() for name, value in fields.items()}
        return {name: text for name, text in typed.items() if text}

    @property
    def moment(self) -> InstrumentedAttribute:
        """The time by which the list is limited and sorted."""
        is_delivery = self.dates == "delivered" and (self.since or self.until)
        return Document.finished_at if is_delivery else Document.received_at

    def conditions(self, mailroom: Mailroom, zone: tzinfo) -> list[ColumnElement[bool]]:
        """Days begin at midnight in `zone`."""
        words = [holds_words(self.text, mailroom.ledger)] if self.text else []
        anywhere = [found_by(self.find, mailroom)] if self.find else []
        return [*self.range(mailroom, zone), *words, *anywhere]

    def range(self, mailroom: Mailroom, zone: tzinfo) -> Iterator[ColumnElement[bool]]:
        """All conditions but the words."""
        yield Document.state != State.UNPACKED
        for part in fold(self.name or "").split()[:12]:
            yield Document.folded_names.contains(part, autoescape=True)
        if self.outcome == "in_progress":
            yield Document.state != State.DONE
        elif self.outcome in (Outcome.ROUTED, DISCARDED):  # The ledger has discarded mail as routed there.
            yield (Document.state == State.DONE) & (Document.outcome == Outcome.ROUTED)
            yield (
                Document.destination == DISCARDED
                if self.outcome == DISCARDED
                else Document.destination != DISCARDED
            )
        elif self.outcome:
            yield (Document.state == State.DONE) & (Document.outcome == self.outcome)
        if self.sender:
            registry = directory(mailroom)
            like = [] if self.sender in registry.senders else registry.keys_like(self.sender)
            yield Document.sender.in_([self.sender, *like])
        if self.way:
            yield WAYS[self.way]
        if self.since:
            yield self.moment >= datetime.combine(self.since, time(), zone)
        if self.until:
            yield self.moment < datetime.combine(self.until + timedelta(1), time(), zone)
        department = self.department and (
            mailroom.settings.department_called(self.department) or self.department
        )
        run = {"run_id": self.run} | ({"dag_id": self.dag} if self.dag else {})
        if self.run and department:
            # What that task delivered, wherever it has been sent since.
            yield Document.id.in_(select(DeliveryRow.document_id).filter_by(destination=department, **run))
        elif self.run:
            yield Document.id.in_(select(Event.document_id).filter_by(**run))
        elif department:
            yield (Document.state == State.DONE) & (Document.destination == department)
            if not self.outcome:  # An erased document keeps its department, and is counted apart.
                yield Document.outcome != Outcome.ERASED
