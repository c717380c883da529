"""One document on its way into a folder: stage, record, publish, confirm."""

import json
from io import BytesIO
from itertools import count
from typing import Any

from sqlalchemy import Select, select, update

from logospot_ops.documents.page import Box
from logospot_ops.mailroom.delivery.outbox import holds, open_outbox
from logospot_ops.mailroom.delivery.record import Delivery
from logospot_ops.mailroom.ledger.changes import IS_LIVE, Actor, advance
from logospot_ops.mailroom.ledger.tables import DeliveryRow, Document, PageRow, State, now
from logospot_ops.mailroom.mailroom import Mailroom
from logospot_ops.mailroom.storage.names import tagged


class Parcel:
    """The document, its .json, and the message or portfolio that it came in. Hold the destination's lock."""

    def __init__(self, mailroom: Mailroom, document: Document) -> None:
        self._mailroom = mailroom
        self._document = document
        self._outbox = open_outbox(mailroom, str(document.destination))
        with mailroom.ledger.session() as session:
            self._original = session.get_one(Document, document.parent_id) if document.parent_id else None

    def stage(self) -> DeliveryRow:
        """Until the row is recorded, nothing is visible and all can be done again."""
        row = self._describe()
        if self._original:
            row.original_name = self._original_already_there(self._original)
        for column, file in self._files():
            if not getattr(row, column):
                setattr(row, column, self._free_name(row, file.name))
                with self._mailroom.archive.path(file.sha256).open("rb") as content:
                    self._outbox.stage(f"{row.id}.{column}", content)
        self._record(row)
        return row

    def publish(self, row: DeliveryRow, actor: Actor) -> None:
        """The .json comes last, so that a program which waits for it finds the document there."""
        for column, file in self._files():
            while not self._published(row, column, file):
                setattr(row, column, self._free_name(row, file.name))
                self._record(row)
        try:
            self._outbox.publish(f"{row.id}.json", BytesIO(sidecar(row)), f"{row.name}.json")
        except FileExistsError:
            self._outbox.publish(f"{row.id}.json", BytesIO(sidecar(row)), f"{row.id}.json")
        with self._mailroom.ledger.session() as session:
            done = {"state": State.DONE, "revision": self._document.revision + 1, "finished_at": now()}
            advance(session, self._document, actor, f"Delivered to {row.destination} as {row.name}.", **done)
            confirmed = {"delivered_at": now(), "dag_id": actor.dag_id, "run_id": actor.run_id}
            session.execute(update(DeliveryRow).filter_by(id=row.id).values(confirmed))

    def _files(self) -> list[tuple[str, Document]]:
        """Each with the column that holds its name in the folder."""
        original = [("original_name", self._original)] if self._original else []
        return [*original, ("name", self._document)]

    def _published(self, row: DeliveryRow, column: str, file: Document) -> bool:
        """False if someone took the name after we chose it."""
        try:
            with self._mailroom.archive.path(file.sha256).open("rb") as content:
                self._outbox.publish(f"{row.id}.{column}", content, getattr(row, column))
        except FileExistsError:
            return False
        return True

    def _record(self, row: DeliveryRow) -> None:
        self._outbox.stage(f"{row.id}.json", BytesIO(sidecar(row)))
        with self._mailroom.ledger.session() as session:
            session.merge(row)

    def _free_name(self, row: DeliveryRow, received: str) -> str:
        """A clash is tagged with the id: counting up would take ever longer for a scanner's one name."""
        name, attempts = received, count(1)
        while any(n == row.original_name or self._outbox.is_taken(n) for n in (name, f"{name}.json")):
            attempt = next(attempts)
            name = tagged(received, row.id[:8] if attempt == 1 else f"{row.id[:8]}-{attempt}")
        return name

    def _original_already_there(self, original: Document) -> str | None:
        """Parts that go to one folder share one copy of it, for as long as that copy stays."""
        destination = str(self._document.destination)
        with self._mailroom.ledger.session() as session:
            name = session.scalar(originals_beside_siblings(self._document, destination).limit(1))
        return name if name and holds(self._mailroom.folder(destination) / name, original.sha256) else None

    def _evidence(self) -> dict[str, Any]:
        """With the box in the file's own units, as the commands print it."""
        evidence = self._document.evidence or {}
        if "box" not in evidence:
            return evidence
        with self._mailroom.ledger.session() as session:
            page = session.get_one(PageRow, (self._document.id, evidence["page"]))
        return evidence | {"box": list(Box(*evidence["box"]).scaled(page.unit_x, page.unit_y))}

    def _describe(self) -> DeliveryRow:
        document, address = self._document, self._mailroom.archive_address
        details = Delivery(
            id=f"{document.id}-{document.revision + 1}",
            document_id=document.id,
            name=document.name,
            path=address(document.sha256),
            sha256=document.sha256,
            received_at=document.received_at.isoformat(timespec="seconds"),
            department=str(document.destination),
            sender=document.sender,
            guess=document.guess,
            decided_by=document.decided_by,
            reason=document.reason,
            evidence=self._evidence(),
            original_path=address(self._original.sha256) if self._original else None,
        )
        return DeliveryRow(
            id=details["id"], document_id=document.id, destination=document.destination, details=details
        )


def originals_beside_siblings(part: Document, destination: str) -> Select[str | None]:
    """The names under which its container was delivered there with its other parts, latest first."""
    siblings = (Document.parent_id == part.parent_id) & (Document.id != part.id)
    query = select(DeliveryRow.original_name).join(Document)
    query = query.where(siblings, DeliveryRow.destination == destination, IS_LIVE)
    return query.order_by(DeliveryRow.delivered_at.desc())


def sidecar(row: DeliveryRow) -> bytes:
    details = row.details | {"original": row.original_name}
    return json.dumps(details, indent=2, ensure_ascii=False).encode() + b"\n"
