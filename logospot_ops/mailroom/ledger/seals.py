"""Which documents may not be shown, indexed or searched, since they could give away a personal letter."""

from collections import defaultdict
from collections.abc import Collection, Iterator

from sqlalchemy import exists, select, true
from sqlalchemy.orm import Session, aliased

from logospot_ops.mailroom.ledger.tables import Document, Outcome, State

OPENED = "Opened, though it is marked as personal."
"""The history's line."""
UNREAD = State.RECEIVED, State.RASTERIZED, State.NEEDS_CUTTING, State.NEEDS_TEXT
"""No run has looked for a personal mark on such a document yet."""

_leader = aliased(Document)
IS_OPEN = (
    ~Document.is_sealed
    & Document.state.not_in(UNREAD)
    & ~exists().where(_leader.id == Document.follows, _leader.is_sealed)
)
"""For documents with pages or values of their own. Containers and copies need `seals_on`."""
_SEALED = select(_leader.id).where(_leader.personal == true(), _leader.is_sealed)  # The first is indexed.
NOT_OPEN = (
    _SEALED,
    select(Document.id).where(Document.state.in_(UNREAD)),
    select(Document.id).where(Document.companion > "", Document.follows.in_(_SEALED)),
)
"""Between them the ids of all others, found by indexes. That is quicker than asking of each of many rows."""


def seals_on(session: Session, ids: Collection[str]) -> dict[str, Document]:
    """For those of the documents that are withheld, the sealed or unread letter that is the cause.

    That is the document itself, or one that it holds, copies or goes with. Pass a session on the whole
    ledger: the letter may lie in another department.
    """
    seals: dict[str, Document] = {}
    exposed_by: dict[str, set[str]] = defaultdict(set)
    met = set(ids)
    documents = list(session.scalars(select(Document).where(Document.id.in_(met))))
    while documents:
        seals |= {each.id: each for each in documents if each.is_sealed or each.state in UNREAD}
        found = {}
        for outer, inner in _contents(session, documents):
            exposed_by[inner.id].add(outer)
            found[inner.id] = inner
        documents = [document for document in found.values() if document.id not in met]
        met |= found.keys()
    spreading = sorted(seals, key=lambda key: seals[key].is_sealed)  # A seal outranks being unread.
    while spreading:
        key = spreading.pop()
        for outer in exposed_by[key] - seals.keys():
            seals[outer] = seals[key]
            spreading.append(outer)
    return {key: seals[key] for key in ids if key in seals}


def seals_on_messages(session: Session, documents: Collection[Document]) -> dict[str, Document]:
    """Like `seals_on`, for the subject and text of the message that each document is or came in."""
    stacks = select(Document.id, Document.parent_id).where(
        Document.id.in_({d.stack_id for d in documents} - {None})
    )
    parents = dict(session.execute(stacks).all())
    messages = {
        each.id: each.parent_id or parents.get(each.stack_id or "") or each.id
        for each in documents
        if each.message
    }
    seals = seals_on(session, set(messages.values()))
    return {key: seals[message] for key, message in messages.items() if message in seals}


def _contents(session: Session, documents: list[Document]) -> Iterator[tuple[str, Document]]:
    """Pairs of a document's id and another document whose content it would show."""
    ids = [document.id for document in documents]
    for column in Document.parent_id, Document.stack_id:
        for outer, part in session.execute(select(column, Document).where(column.in_(ids))):
            if not (part.stack_id and part.state == State.UNPACKED):  # Other pieces have its pages now.
                yield str(outer), part
    for document in documents:
        if document.follows and (leader := session.get(Document, document.follows)):
            yield document.id, leader
        if document.outcome == Outcome.DUPLICATE:
            # By digests too, since a restored ledger has no evidence.
            is_first = Document.id == (document.evidence or {}).get("first_copy", "")
            is_first |= Document.sha256 == document.sha256
            if document.message_digest:
                is_first |= Document.message_digest == document.message_digest
            firsts = select(Document).where(is_first, Document.outcome.is_distinct_from(Outcome.DUPLICATE))
            yield from ((document.id, first) for first in session.scalars(firsts).all())
