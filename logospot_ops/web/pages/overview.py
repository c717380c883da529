"""The overview: does it add up, and how is the mail being routed?"""

from collections import Counter
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from typing import Annotated, NamedTuple

from fastapi import APIRouter, Query, Response
from sqlalchemy import bindparam, func, select

from logospot_ops.deciding.decision import DecidedBy
from logospot_ops.destinations import DISCARDED, REVIEW, TRAYS
from logospot_ops.mailroom.finding.filters import BY_PEOPLE, WAYS
from logospot_ops.mailroom.intake.opening import open_inbox
from logospot_ops.mailroom.ledger.counts import count_documents, count_to_deal_with, oldest_in_review
from logospot_ops.mailroom.ledger.tables import Document, Made, Outcome, State, Trace, now
from logospot_ops.mailroom.ledger.traces import IS_DUE
from logospot_ops.mailroom.mailroom import Mailroom
from logospot_ops.mailroom.storage.faults import our_faults
from logospot_ops.web.chart import stacked_bars
from logospot_ops.web.pages.inbox import inbox
from logospot_ops.web.visit import ThisVisit, Visit

router = APIRouter()

PERIODS = (7, 30, 90)
TOP_SENDERS, WEEKS = 6, 8
IN_PROGRESS = "(in progress)"
"""A series of the chart, as are the next. No department's name starts with a bracket."""
BY_HAND, ERASED = "(taken by hand)", "(erased)"

Days = Annotated[int | None, Query(ge=1, le=366)]


class LastRun(NamedTuple):
    """The DAG's latest run that has ended."""

    id: str
    failed: bool
    ended: datetime


@dataclass
class Tally:
    days: dict[date, Counter[str]]
    routed_by: Counter[str] = field(default_factory=Counter)
    corrected: int = 0
    untouched: int = 0
    decided: int = 0
    """Without duplicates and erased mail."""


@router.get("/")
def home(visit: ThisVisit, days: Days = None) -> Response:
    """Those who work only in departments land on their inbox."""
    return (
        inbox(visit)
        if visit.departments and REVIEW not in visit.grants and not days
        else overview(visit, days)
    )


@router.get("/overview")
def overview(visit: ThisVisit, days: Days = None) -> Response:
    mailroom, days = visit.unscoped, days or _fitting_period(visit)
    today = now().astimezone(visit.zone).date()
    first = today - timedelta(days - 1)
    tally = _tally(visit, [first + timedelta(offset) for offset in range(days)])
    totals: Counter[str] = sum(tally.days.values(), Counter())
    places = dict.fromkeys(
        [*mailroom.settings.departments, *sorted(totals.keys() - {*TRAYS, BY_HAND, ERASED, IN_PROGRESS})]
    )
    series = [name for name in (*places, BY_HAND, *TRAYS, ERASED, IN_PROGRESS) if totals[name]]
    top = _top_senders(visit, first)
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
        by_hand=BY_HAND,
        erased=ERASED,
        unfinished=_unfinished_erasures(mailroom),
        last_run=visit.request.app.state.last_run(visit.visitor.dag_id),
        is_paused=visit.request.app.state.is_paused(visit.visitor.dag_id),
        in_inbox=_in_inbox(mailroom),
        to_deal_with=count_to_deal_with(mailroom.ledger),
        chart=stacked_bars(tally.days, series),
        weeks=_weeks(visit, today),
        top=top,
        senders=visit.senders(key for key, _ in top),
        inbox=mailroom.inbox,
    )


def _unfinished_erasures(mailroom: Mailroom) -> list[Document]:
    """The documents that people asked to have erased, and that a run has yet to finish."""
    due = select(Trace.key).where(Trace.kind == Made.ERASURE, IS_DUE)
    with mailroom.ledger.session() as session:
        return list(
            session.scalars(select(Document).where(Document.id.in_(due)).order_by(Document.erased_at))
        )


def _in_inbox(mailroom: Mailroom) -> int | None:
    """None if the API server cannot reach it."""
    try:
        return open_inbox(mailroom).count()
    except our_faults():
        return None


def _fitting_period(visit: Visit) -> int:
    """A new mailroom's few bars would be lost in a month."""
    week, month, _ = PERIODS
    with visit.unscoped.ledger.session() as session:
        earliest = session.scalar(select(func.min(Document.received_at)))
    return week if earliest and now() - earliest < timedelta(week - 1) else month


def _tally(visit: Visit, days: list[date]) -> Tally:
    """A query a day, since SQLite knows no time zones."""
    kinds = (Document.destination, Document.decided_by, Document.state, Document.outcome)
    query = (
        select(*kinds, func.count(), func.count().filter(Document.corrected))
        .where(Document.received_at >= bindparam("start"), Document.received_at < bindparam("end"))
        .group_by(*kinds)
    )
    tally = Tally({day: Counter() for day in days})
    with visit.unscoped.ledger.session() as session:
        for day, places in tally.days.items():
            bounds = {"start": visit.midnight(day), "end": visit.midnight(day + timedelta(1))}
            for destination, decided_by, state, outcome, number, corrected in session.execute(query, bounds):
                if outcome == Outcome.ERASED:
                    places[ERASED] += number
                elif decided_by == DecidedBy.HAND and state == State.DONE:
                    places[BY_HAND] += number
                elif state != State.UNPACKED:
                    places[str(destination) if state == State.DONE else IN_PROGRESS] += number
                if outcome not in (None, Outcome.DUPLICATE, Outcome.ERASED):
                    tally.decided += number
                if (state, outcome) == (State.DONE, Outcome.ROUTED) and decided_by not in BY_PEOPLE:
                    tally.untouched += number - corrected
                if state == State.DONE and outcome == Outcome.ROUTED and destination != DISCARDED:
                    tally.routed_by[
                        DecidedBy.PERSON if decided_by == DecidedBy.HAND else decided_by or "rule"
                    ] += number
                    tally.corrected += corrected
    return tally


def _weeks(visit: Visit, today: date) -> list[tuple[date, date, int, int]]:
    """Each week's first and last day, how much was routed with nobody's help, and how much was decided."""
    query = select(func.count().filter(WAYS["untouched"]), func.count()).where(
        Document.received_at >= bindparam("start"),
        Document.received_at < bindparam("end"),
        Document.outcome.not_in([Outcome.DUPLICATE, Outcome.ERASED]),
    )
    weeks = []
    with visit.unscoped.ledger.session() as session:
        for ago in reversed(range(WEEKS)):
            monday = today - timedelta(days=today.weekday(), weeks=ago)
            bounds = {"start": visit.midnight(monday), "end": visit.midnight(monday + timedelta(7))}
            routed, decided = session.execute(query, bounds).one()
            if decided:
                weeks.append((monday, monday + timedelta(6), routed, decided))
    return weeks


def _top_senders(visit: Visit, first: date) -> list[tuple[str, int]]:
    # A filter on the count, so that the index of senders answers alone.
    recent = func.count().filter(Document.received_at >= visit.midnight(first)).label("recent")
    query = select(Document.sender, recent).where(Document.sender.is_not(None)).group_by(Document.sender)
    top = visit.rows(query.order_by(recent.desc(), Document.sender).limit(TOP_SENDERS))
    return [(sender, number) for sender, number in top if number]
