"""The overview: does it add up, and how is the mail being routed?"""

from collections import Counter
from dataclasses import dataclass, field
from datetime import date, timedelta
from typing import Annotated

from fastapi import APIRouter, Query, Response
from sqlalchemy import ColumnElement, func, select

from logospot_ops.mailroom.destinations import TRAYS
from logospot_ops.mailroom.ledger.counts import count_documents, oldest_in_review
from logospot_ops.mailroom.ledger.tables import Document, Outcome, State, now
from logospot_ops.web.chart import stacked_bars
from logospot_ops.web.senders import read_senders
from logospot_ops.web.visit import ThisVisit, Visit

router = APIRouter()

PERIODS = (7, 30, 90)
TOP_SENDERS = 6
IN_PROGRESS = "(in progress)"
"""A series of the chart. No department's name starts with a bracket."""


@dataclass
class Tally:
    days: dict[date, Counter[str]] = field(default_factory=dict)
    routed_by: Counter[str] = field(default_factory=Counter)
    corrected: int = 0


@router.get("/")
def overview(visit: ThisVisit, days: Annotated[int, Query(ge=1, le=366)] = 30) -> Response:
    mailroom = visit.mailroom
    today = now().astimezone(visit.zone).date()
    first = today - timedelta(days - 1)
    tally = _tally(visit, [first + timedelta(offset) for offset in range(days)])
    totals: Counter[str] = sum(tally.days.values(), Counter())
    places = dict.fromkeys([*mailroom.settings.departments, *sorted(totals.keys() - {*TRAYS, IN_PROGRESS})])
    series = [name for name in (*places, *TRAYS, IN_PROGRESS) if totals[name]]
    top = visit.rows(
        select(Document.sender, func.count())
        .where(_received(visit, first, days), Document.sender.is_not(None))
        .group_by(Document.sender)
        .order_by(func.count().desc(), Document.sender)
        .limit(TOP_SENDERS)
    )
    return visit.show(
        "overview.html",
        counts=count_documents(mailroom.ledger),
        oldest=oldest_in_review(mailroom.ledger),
        days=days,
        periods=PERIODS,
        first=first,
        tally=tally,
        totals={name: totals[name] for name in series},
        in_progress=IN_PROGRESS,
        chart=stacked_bars(tally.days, series),
        top=top,
        senders=read_senders(mailroom, (key for key, _ in top)),
        inbox=mailroom.inbox,
    )


def _tally(visit: Visit, days: list[date]) -> Tally:
    """A query a day, since SQLite knows no time zones."""
    tally = Tally()
    kinds = (Document.state, Document.outcome, Document.destination, Document.decided_by, Document.corrected)
    for day in days:
        tally.days[day] = places = Counter()
        query = select(*kinds, func.count()).where(_received(visit, day, 1)).group_by(*kinds)
        for state, outcome, destination, decided_by, corrected, number in visit.rows(query):
            if state != State.UNPACKED:
                places[destination if state == State.DONE else IN_PROGRESS] += number
            if state == State.DONE and outcome == Outcome.ROUTED:
                tally.routed_by["person" if decided_by == "hand" else decided_by or "rule"] += number
                tally.corrected += number * corrected
    return tally


def _received(visit: Visit, first: date, days: int) -> ColumnElement[bool]:
    start, end = visit.midnight(first), visit.midnight(first + timedelta(days))
    return (Document.received_at >= start) & (Document.received_at < end)
