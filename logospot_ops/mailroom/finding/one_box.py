"""Find a document by whatever a person remembers of it: words, its sender, its file's name or a VAT id."""

from sqlalchemy import ColumnElement, and_, false, or_, select

from logospot_ops.mailroom.directory import directory
from logospot_ops.mailroom.finding.word_index import MOST_TERMS, holds_words, words_in
from logospot_ops.mailroom.ledger.database import Ledger
from logospot_ops.mailroom.ledger.tables import Document
from logospot_ops.mailroom.mailroom import Mailroom
from logospot_ops.senders.registry import Registry

MOST_SENDERS = 2000
"""A word that more senders' names hold, such as "GmbH", is taken to fit any sender."""
FEW_NAMES = 500
"""So many are looked up once, and not again by each query of a page."""


def found_by(typed: str, mailroom: Mailroom) -> ColumnElement[bool]:
    """Each typed word must be somewhere. A VAT id may be typed with spaces."""
    senders = directory(mailroom)
    terms = [term for term in typed.split() if words_in(term)][:MOST_TERMS]
    if not terms:
        return false()
    fits = and_(
        *(
            or_(holds_words(t, mailroom.ledger), _is_from(t, senders), _is_named(t, mailroom.ledger))
            for t in terms
        )
    )
    owners = senders.with_vat_id(typed)
    return or_(fits, Document.sender.in_(owners)) if owners else fits


def _is_from(term: str, senders: Registry) -> ColumnElement[bool]:
    keys = [*senders.keys_like(term), *senders.with_vat_id(term)]
    if len(keys) > MOST_SENDERS:
        return Document.sender.is_not(None)
    return Document.sender.in_(keys) if keys else false()


def _is_named(term: str, ledger: Ledger) -> ColumnElement[bool]:
    """By its parts, so that "post.pdf" finds the piece "post (page 3).pdf"."""
    parts = words_in(term)[:MOST_TERMS]
    holds = and_(*(Document.folded_names.contains(part, autoescape=True) for part in parts))
    with ledger.session() as session:
        ids = session.scalars(select(Document.id).where(holds).limit(FEW_NAMES + 1)).all()
    if len(ids) > FEW_NAMES:
        return holds
    return Document.id.in_(ids) if ids else false()
