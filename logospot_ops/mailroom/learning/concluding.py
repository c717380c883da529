"""Work out the learned senders anew from all the filings and letters in the ledger."""

import hashlib
from collections import defaultdict
from collections.abc import Mapping

import numpy as np
from sqlalchemy import delete, func, select, update
from sqlalchemy.orm import Session

from logospot_ops.languages.kinds import Kind
from logospot_ops.learning.agreement import latest_filings, standing_filings
from logospot_ops.learning.letters import Filing, How, Letter, Mark, WordHashes
from logospot_ops.mailroom.learning.forgetting import LETTERHEAD, unknown_sender
from logospot_ops.mailroom.learning.stored import SENDER, learned_senders, store_habits
from logospot_ops.mailroom.learning.variants import look_for_rivals
from logospot_ops.mailroom.ledger.changes import Actor, note
from logospot_ops.mailroom.ledger.database import Ledger
from logospot_ops.mailroom.ledger.tables import (
    Document,
    FilingRow,
    HabitsRow,
    LearnedSenderRow,
    LetterRow,
    MarkRow,
    Outcome,
)
from logospot_ops.mailroom.mailroom import Mailroom
from logospot_ops.senders.classifier import Classifier, Opinion
from logospot_ops.senders.learned import LearnedSender
from logospot_ops.senders.letterhead import Letterhead

MOST_NOTED = 10
FEWEST_FITTED, MOST_FITTED = 10, 2000
"""The classifier needs so many filed letters, and is fitted to the latest so many."""


def conclude_senders(mailroom: Mailroom, actor: Actor, compare_logos: bool = True) -> bool:
    """Returns whether anything changed. Without `compare_logos` it is quick enough for a page."""
    ledger = mailroom.ledger
    with ledger.lock("learning"):
        with ledger.session() as session:
            basis = _basis(session, mailroom)
            stored = set(session.scalars(select(LearnedSenderRow.basis).distinct()))
            stored |= {row.basis for row in session.scalars(select(HabitsRow))}
            if stored == {basis} or not (stored or session.scalar(select(LetterRow.sha256).limit(1))):
                return False
        if mailroom.enrolled.faults:
            return False  # A sender whose file is broken would seem to have been removed.
        from logospot_ops.learning.senders import work_out_senders

        if compare_logos:
            _compare_with_gallery(mailroom)
        before = learned_senders(ledger)
        letters = _letters(ledger)
        lesson = work_out_senders(letters, mailroom.enrolled)
        if are_new_variants := compare_logos and look_for_rivals(mailroom, lesson.senders, lesson.keys):
            lesson = work_out_senders(_letters(ledger), mailroom.enrolled)
        named = mailroom.settings.senders_in_rules & before.keys() - mailroom.enrolled.senders.keys()
        senders = {key: unknown_sender(key) for key in named} | lesson.senders
        # A page does not wait for the classifier, and the next run fits it.
        fitted = (_fit(mailroom, letters) or [None])[0] if compare_logos else None
        with ledger.session() as session:
            are_new_habits = store_habits(session, lesson.habits, fitted, basis if compare_logos else "")
            session.execute(delete(LearnedSenderRow))
            session.add_all(
                LearnedSenderRow(
                    key=key,
                    details=SENDER.dump_python(sender, mode="json"),
                    basis=basis if compare_logos else "",
                )
                for key, sender in senders.items()
            )
            for letter in letters:
                if (key := lesson.keys.get(letter.id)) != letter.key:
                    session.execute(update(LetterRow).filter_by(sha256=letter.id).values(key=key))
            _note_changes(session, before, lesson.senders, actor)
    return before != senders or are_new_habits or are_new_variants


def trial(mailroom: Mailroom) -> dict[str, int]:
    """See `try_on_the_filing`."""
    from logospot_ops.learning.senders import work_out_senders
    from logospot_ops.learning.trial import try_on_the_filing

    letters = _letters(mailroom.ledger)
    lesson = work_out_senders(letters, mailroom.enrolled)
    _, opinions = _fit(mailroom, letters) or (None, {})
    counts = try_on_the_filing(letters, lesson, mailroom.enrolled, opinions)
    return {result: counts[result] for result in ("right", "wrong", "left")}


def _fit(mailroom: Mailroom, letters: list[Letter]) -> tuple[Classifier, dict[str, Opinion]] | None:
    """Fit the classifier to the latest filed letters. The opinions are by letter, as in `fit_classifier`."""
    places = {
        each.id: str(filings[0].department) for each in letters if len(filings := latest_filings(each)) == 1
    }
    latest = select(LetterRow.sha256, LetterRow.runs).where(LetterRow.runs.is_not(None))
    with mailroom.ledger.session() as session:
        rows = session.execute(
            latest.order_by(LetterRow.studied_at.desc(), LetterRow.sha256).limit(MOST_FITTED)
        )
        runs = {sha256: np.frombuffer(data, np.uint16) for sha256, data in rows if data and sha256 in places}
    if len(runs) < FEWEST_FITTED or len({places[id_] for id_ in runs}) < 2:
        return None
    from logospot_ops.learning.classifying import fit_classifier

    classifier, opinions = fit_classifier(list(runs.values()), [places[id_] for id_ in runs])
    return classifier, dict(zip(runs, opinions, strict=True))


def _basis(session: Session, mailroom: Mailroom) -> str:
    letters = session.execute(select(func.count(), func.max(LetterRow.studied_at))).one()
    gallery = mailroom.enrolled
    parts = (
        tuple(letters),
        session.scalar(select(func.count(FilingRow.id))),
        session.scalar(select(func.count()).where(MarkRow.removed)),
        gallery.senders,
        gallery.gallery.logos_digest,
    )
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


def _compare_with_gallery(mailroom: Mailroom) -> None:
    """A logo that a person has enrolled, or set to be ignored, is not learned beside it."""
    from logospot_ops.mailroom.learning.keeping import Letters
    from logospot_ops.spotting.methods import make_spotter

    gallery, ledger = mailroom.enrolled.gallery, mailroom.ledger
    stale = MarkRow.gallery.is_distinct_from(gallery.logos_digest)
    with ledger.session() as session:
        marks = session.execute(select(MarkRow.name, MarkRow.likes).where(stale)).all()
    if not marks:
        return
    spotter, letters, enrolled = make_spotter(gallery, cache=mailroom.cache), Letters(ledger), {}
    for name in {likes[0]: name for name, likes in marks}.values() if gallery.logos else ():
        if cut_out := letters.cut_out(name):
            matches = spotter.spot(np.pad(cut_out.image, 32, "edge"))
            whole = (
                m
                for m in matches
                if m.score >= spotter.threshold and not m.plain and cut_out.is_mostly(m.box)
            )
            enrolled[name] = next((match.sender for match in whole), None)
    with ledger.session() as session:
        values = [
            {
                "name": name,
                "enrolled": enrolled.get(name),
                "gallery": gallery.logos_digest,
                "unrivalled": False,
            }
            for name, _ in marks
        ]
        session.execute(update(MarkRow), values)


def _letters(ledger: Ledger) -> list[Letter]:
    routes = select(Document.sha256, Document.sender, Document.corrected).where(
        Document.outcome == Outcome.ROUTED, Document.sha256.in_(select(MarkRow.sha256))
    )
    with ledger.session() as session:
        filing_rows = session.scalars(select(FilingRow).order_by(FilingRow.id)).all()
        mark_rows = session.scalars(select(MarkRow).order_by(MarkRow.name)).all()
        rows = session.scalars(select(LetterRow).order_by(LetterRow.studied_at, LetterRow.sha256)).all()
        routed = session.execute(routes).all()
    senders = {route.sha256: route.sender for route in routed}
    rerouted = {route.sha256 for route in routed if route.corrected}
    filings: defaultdict[str, list[Filing]] = defaultdict(list)
    orders: dict[object, int] = {}
    for row in filing_rows:
        order = orders.setdefault((row.sha256, row.at, row.how), row.id)
        filings[row.sha256].append(Filing(order, How(row.how), row.department, row.sender))
    marks: defaultdict[str, list[Mark]] = defaultdict(list)
    for mark in mark_rows:
        facts = mark.found, mark.plain, mark.enrolled, mark.variant, mark.unrivalled, mark.removed
        marks[mark.sha256].append(Mark(mark.name, tuple(mark.likes), *facts))
    letters = [
        Letter(
            id=row.sha256,
            name=row.name,
            title=row.title,
            letterhead=LETTERHEAD.validate_python(row.letterhead),
            wording=WordHashes(frozenset(row.wording["read"]), frozenset(row.wording["sure"])),
            marks=tuple(marks[row.sha256]),
            recognised=row.recognised,
            key=row.key,
            filings=tuple(filings[row.sha256]),
            kind=Kind(row.kind) if row.kind else None,
            routed_as=senders.get(row.sha256),
            corrected=row.sha256 in rerouted,
        )
        for row in rows
    ]
    # A correction holds even when its letter is not yet studied, or has been forgotten.
    studied = {row.sha256 for row in rows}
    corrected = [
        Letter(sha256, "", "", Letterhead(), WordHashes(), filings=tuple(said))
        for sha256, said in filings.items()
        if sha256 not in studied and any(filing.how is How.CORRECTION for filing in said)
    ]
    counted = (
        letter for letter, row in zip(letters, rows, strict=True) if row.routed or standing_filings(letter)
    )
    return [*counted, *corrected]


def _note_changes(
    session: Session, before: Mapping[str, LearnedSender], after: Mapping[str, LearnedSender], actor: Actor
) -> None:
    news = {
        key: f"Learned that the mail of {key} goes to {sender.department}."
        for key, sender in after.items()
        if sender.department and sender.department != (key in before and before[key].department)
    }
    if len(news) > MOST_NOTED:
        note(session, None, actor, f"Learned where the mail of {len(news)} senders goes.")
        return
    for key, what in news.items():
        note(session, None, actor, what, sender=key)
