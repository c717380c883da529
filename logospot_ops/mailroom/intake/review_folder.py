"""Notice what people did in the review folder itself."""

import json
from contextlib import suppress

from sqlalchemy import select, update

from logospot_ops.deciding.decision import DecidedBy
from logospot_ops.destinations import REVIEW
from logospot_ops.mailroom.delivery.folders import open_outbox
from logospot_ops.mailroom.delivery.message_copy import MESSAGES_LOCK, MessageCopy
from logospot_ops.mailroom.delivery.outbox import Outbox
from logospot_ops.mailroom.delivery.sidecars import remove_sidecar
from logospot_ops.mailroom.intake.moved_by_hand import deliver_moved_files, take_back_moved_file
from logospot_ops.mailroom.intake.receiving import receive
from logospot_ops.mailroom.ledger.changes import (
    IS_LIVE,
    TAKEN_BY_HAND,
    WAITS_FOR_REVIEW,
    Actor,
    advance,
    note,
)
from logospot_ops.mailroom.ledger.tables import DeliveryRow, Document, Outcome, now
from logospot_ops.mailroom.mailroom import Mailroom
from logospot_ops.mailroom.storage.archive import ARCHIVE_LOCK, snapshot
from logospot_ops.mailroom.storage.names import VERSION_MARK, readable


def look_in_review_folder(mailroom: Mailroom, actor: Actor) -> None:
    """A file that has left the folder counts as handled until it comes back. A renamed one still waits."""
    outbox = open_outbox(mailroom, REVIEW)
    in_review = select(Document, DeliveryRow).join(DeliveryRow)
    in_review = in_review.where(DeliveryRow.destination == REVIEW, DeliveryRow.recalled_at.is_(None))
    with mailroom.ledger.session() as session:
        lying = session.execute(in_review.where(Document.decided_by.is_distinct_from(DecidedBy.HAND))).all()
    # Listed after the query, so that what another run delivers meanwhile does not seem gone.
    present = outbox.names()
    ours = {name for _, row in lying for name in (row.name, f"{row.name}.json", row.original_name)}
    others = _by_digest(outbox, present - ours)
    for document, row in lying:
        # Some shares list accents in another form than they were written in, so each is asked for again.
        if row.delivered_at and row.name not in present and not outbox.is_taken(row.name):
            outbox.check()
            _notice_gone(mailroom, outbox, row, others.pop(document.sha256, None), actor)
    for sha256, name in others.items():
        is_back = _notice_returned(mailroom, sha256, name, actor) or take_back_moved_file(
            mailroom, sha256, name, actor
        )
        if not is_back and f"{name}.json" in present:
            _take_in_forgotten(mailroom, outbox, sha256, name, actor)
    left_beside = select(Document.parent_id).join(DeliveryRow).where(TAKEN_BY_HAND, IS_LIVE).distinct()
    with mailroom.ledger.session() as session:
        containers = session.scalars(left_beside.where(DeliveryRow.original_sha256.is_not(None))).all()
    for container_id in containers:
        with mailroom.ledger.lock(MESSAGES_LOCK):
            MessageCopy(mailroom, str(container_id), REVIEW, outbox)
    deliver_moved_files(mailroom, actor)


def _notice_gone(
    mailroom: Mailroom, outbox: Outbox, row: DeliveryRow, new_name: str | None, actor: Actor
) -> None:
    still_waits = (
        select(Document).join(DeliveryRow).where(DeliveryRow.id == row.id, IS_LIVE, WAITS_FOR_REVIEW)
    )
    with mailroom.ledger.session() as session:
        if not (document := session.scalar(still_waits)):
            return
        remove_sidecar(session, outbox, row)
        if new_name:
            session.execute(update(DeliveryRow).filter_by(id=row.id).values(name=new_name))
            note(session, document, actor, f"Renamed to {new_name} in the review folder.")
        else:
            what = "Taken out of the review folder by hand."
            handled = {"outcome": Outcome.ROUTED, "decided_by": DecidedBy.HAND, "finished_at": now()}
            advance(session, document, actor, what, revision=document.revision + 1, reason=what, **handled)


def _notice_returned(mailroom: Mailroom, sha256: str, name: str, actor: Actor) -> bool:
    taken = select(Document, DeliveryRow).join(DeliveryRow).where(TAKEN_BY_HAND, IS_LIVE)
    with mailroom.ledger.session() as session:
        found = session.execute(taken.where(Document.sha256 == sha256, Document.purged_at.is_(None))).first()
        if not found:
            return False
        document, row = found
        waiting = {"outcome": Outcome.REVIEW, "decided_by": None, "reason": row.details["reason"]}
        if advance(
            session, document, actor, "Back in the review folder.", revision=document.revision + 1, **waiting
        ):
            row.name = name
    return True


def _take_in_forgotten(mailroom: Mailroom, outbox: Outbox, sha256: str, name: str, actor: Actor) -> None:
    """Mail that we put there, and that the ledger and the archive both lost, as to a backup."""
    details = {}
    if sidecar := outbox.open(f"{name}.json"):
        with sidecar, suppress(ValueError, TypeError):
            details = dict(json.load(sidecar))
    with mailroom.ledger.session() as session:
        if details.get("sha256") != sha256 or session.get(Document, str(details.get("document_id"))):
            return
    if not (file := outbox.open(name)):
        return
    with mailroom.ledger.lock(ARCHIVE_LOCK), file, snapshot(file) as content:
        mailroom.archive.keep(content)
        with mailroom.ledger.session() as session:
            receive(
                session, actor, content, arrival=str(details.get("id")), name=name, source=f"review/{name}"
            )
    outbox.remove(name)
    outbox.remove(f"{name}.json")


def _by_digest(outbox: Outbox, names: set[str]) -> dict[str, str]:
    found = {}
    for name in names:
        usable = name == readable(name) and VERSION_MARK not in name
        if usable and not name.startswith(".") and not name.endswith(".json"):
            with suppress(PermissionError):
                if digest := outbox.digest(name):
                    found[digest] = name
    return found
