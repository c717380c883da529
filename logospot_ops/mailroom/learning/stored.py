"""What was learned, as the ledger keeps it."""

from collections import defaultdict
from collections.abc import Collection

from pydantic import TypeAdapter
from sqlalchemy import select
from sqlalchemy.orm import Session

from logospot_ops.analysis.values.anchors import Anchor
from logospot_ops.mailroom.ledger.database import Ledger
from logospot_ops.mailroom.ledger.tables import Document, HabitsRow, InvoiceRow, LearnedSenderRow, MarkRow
from logospot_ops.senders.classifier import Classifier
from logospot_ops.senders.habits import Habits
from logospot_ops.senders.learned import Learned, LearnedSender
from logospot_ops.spotting.gallery import Gallery

SENDER, HABITS = TypeAdapter(LearnedSender), TypeAdapter(Habits)
NAMES_AT_ONCE = 500


def learned_senders(ledger: Ledger, keys: Collection[str] | None = None) -> dict[str, LearnedSender]:
    query = select(LearnedSenderRow.key, LearnedSenderRow.details).order_by(LearnedSenderRow.key)
    with ledger.session() as session:
        rows = session.execute(query if keys is None else query.where(LearnedSenderRow.key.in_(keys)))
        return {key: SENDER.validate_python(details) for key, details in rows}


def learned_logos(ledger: Ledger, names: list[str]) -> dict[str, bytes]:
    images: dict[str, bytes] = {}
    with ledger.session() as session:
        for start in range(0, len(names), NAMES_AT_ONCE):
            wanted = MarkRow.name.in_(names[start : start + NAMES_AT_ONCE]) & ~MarkRow.removed
            for name, logo in session.execute(select(MarkRow.name, MarkRow.logo).where(wanted)):
                images[name] = logo
    return images


def learned_habits(ledger: Ledger) -> Habits:
    with ledger.session() as session:
        return HABITS.validate_python(session.scalar(select(HabitsRow.details)) or {})


def load_learned(ledger: Ledger, gallery: Gallery) -> Learned:
    """Load what was learned. A variant is left out until it has been compared with today's `gallery`."""
    senders = learned_senders(ledger)
    logos = learned_logos(ledger, [name for sender in senders.values() for name in sender.logos])
    with ledger.session() as session:
        variants = select(MarkRow.name, MarkRow.gallery).where(MarkRow.variant, MarkRow.unrivalled)
        compared = {name for name, digest in session.execute(variants) if digest == gallery.logos_digest}
        for name in {name for sender in senders.values() for name in sender.variants} - compared:
            logos.pop(name, None)
        row = session.scalar(select(HabitsRow))
        habits, fitted = (HABITS.validate_python(row.details), row.classifier) if row else (Habits(), None)
        corrected = (
            select(Document.sender, InvoiceRow.anchors)
            .join(InvoiceRow)
            .where(InvoiceRow.corrected_at.is_not(None))
        )
        anchors: defaultdict[str, dict[str, Anchor]] = defaultdict(dict)
        for sender, taught in session.execute(corrected.order_by(InvoiceRow.corrected_at)):
            if sender and taught:
                anchors[sender] |= {name: Anchor(*anchor) for name, anchor in taught.items()}
    return Learned(senders, logos, habits, dict(anchors), fitted)


def store_habits(session: Session, habits: Habits, classifier: Classifier | None, basis: str) -> bool:
    """Returns whether they changed. Without a `basis`, the stored classifier is left as it is."""
    row = session.scalar(select(HabitsRow)) or HabitsRow(
        id=1, details=HABITS.dump_python(Habits(), mode="json")
    )
    before = HABITS.validate_python(row.details)
    row.details, row.basis = HABITS.dump_python(habits, mode="json"), basis
    if basis:
        row.classifier = classifier and classifier.to_bytes()
    session.add(row)
    return before != habits
