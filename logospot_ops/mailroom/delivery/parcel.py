"""One document on its way into a folder: stage, record, publish, confirm."""

from contextlib import AbstractContextManager
from io import BytesIO
from itertools import count
from pathlib import Path
from typing import IO, cast

from sqlalchemy import select, update

from logospot_ops.deciding.decision import Evidence, in_units
from logospot_ops.mailroom.delivery.message_copy import MessageCopy
from logospot_ops.mailroom.delivery.outbox import Outbox
from logospot_ops.mailroom.delivery.record import Delivery
from logospot_ops.mailroom.delivery.sidecars import enter_sidecar, remove_sidecar, sidecar
from logospot_ops.mailroom.invoices import stored_invoice
from logospot_ops.mailroom.ledger.changes import Actor, advance
from logospot_ops.mailroom.ledger.tables import DeliveryRow, Document, Made, PageRow, State, Trace, now
from logospot_ops.mailroom.ledger.traces import IS_KEPT, enter, moved_key, strike_out, traces_of
from logospot_ops.mailroom.mailroom import Mailroom
from logospot_ops.mailroom.storage.names import tagged


class Parcel:
    """The document, its .json, and a copy of the message that it came in. Hold the destination's lock.

    `file` holds the document's bytes. Of a document that was lost, only the .json is delivered.
    """

    def __init__(
        self,
        mailroom: Mailroom,
        outbox: Outbox,
        document: Document,
        file: Path | None,
        message: MessageCopy | None,
    ) -> None:
        self._mailroom, self._outbox = mailroom, outbox
        self._document, self._file, self._message = document, file, message
        self._shares_message = False

    def stage(self) -> DeliveryRow:
        """Until the row is recorded, nothing is visible and all can be done again."""
        row = self._describe()
        with self._mailroom.ledger.session() as session:
            moved_here = Trace.kind == Made.MOVED, Trace.destination == row.destination, IS_KEPT
            for trace in traces_of(session, [row.document_id], *moved_here):
                row.name = str(trace.name)
        return self._stage_unnamed_files(row)

    def resume(self, row: DeliveryRow) -> DeliveryRow:
        """Go on with a delivery that a dead run began. A part may have left its message since."""
        message = self._message
        if not message or row.details["original_path"] == message.address:
            return row
        with self._mailroom.ledger.session() as session:
            if self._outbox.unstage(rf"{row.id}\.original_name"):
                strike_out(session, _message_key(row))
            remove_sidecar(session, self._outbox, row)
        row.original_name, row.original_sha256 = message.name, message.sha256
        row.details = row.details | {"original_path": message.address}
        return self._stage_unnamed_files(row)

    def _stage_unnamed_files(self, row: DeliveryRow) -> DeliveryRow:
        """A file that has its name already lies in the folder."""
        self._shares_message = bool(row.original_name)
        for column, received in self._names(row).items():
            if not getattr(row, column):
                setattr(row, column, self._free_name(row, received))
                with self._content(column) as content:
                    self._outbox.stage(f"{row.id}.{column}", content)
        row.name = row.name or self._free_name(row, self._document.name)
        self._record(row)
        return row

    def publish(self, row: DeliveryRow, actor: Actor) -> None:
        """The .json comes last, so that a program which waits for it finds the document there."""
        for column, received in self._names(row).items():
            while not self._published(row, column):
                setattr(row, column, self._free_name(row, received))
                self._record(row)
        if self._message and row.original_sha256 == self._message.sha256:
            self._message.name = row.original_name
        try:
            self._outbox.publish(f"{row.id}.json", BytesIO(sidecar(row)), f"{row.name}.json")
        except (FileExistsError, FileNotFoundError):  # The latter, if a person put it in a subfolder.
            self._outbox.publish(f"{row.id}.json", BytesIO(sidecar(row)), f"{row.id}.json")
        with self._mailroom.ledger.session() as session:
            done = {"state": State.DONE, "revision": self._document.revision + 1, "finished_at": now()}
            done |= {"before_decision": None, "to_do": self._document.companion != "twin"}
            advance(session, self._document, actor, f"Delivered to {row.destination} as {row.name}.", **done)
            confirmed = {"delivered_at": now(), "dag_id": actor.dag_id, "run_id": actor.run_id}
            session.execute(update(DeliveryRow).filter_by(id=row.id).values(confirmed))

    def _names(self, row: DeliveryRow) -> dict[str, str]:
        """The received name of each file to write, by the column that holds its name in the folder."""
        names = {"name": self._document.name} if self._file else {}
        if self._message and row.original_sha256 and not self._shares_message:
            return {"original_name": self._message.container.name} | names
        return names

    def _content(self, column: str) -> AbstractContextManager[IO[bytes]]:
        if column == "original_name" and self._message:
            return self._message.content()
        return Path(str(self._file)).open("rb")

    def _published(self, row: DeliveryRow, column: str) -> bool:
        """False if someone took the name after we chose it."""
        try:
            with self._content(column) as content:
                self._outbox.publish(f"{row.id}.{column}", content, getattr(row, column))
        except FileExistsError:
            return False
        return True

    def _record(self, row: DeliveryRow) -> None:
        self._outbox.stage(f"{row.id}.json", BytesIO(sidecar(row)))
        with self._mailroom.ledger.session() as session:
            session.merge(row)
            enter_sidecar(session, row)
            if self._file:
                where = {"destination": row.destination, "name": row.name, "size": self._document.size}
                strike_out(session, moved_key(row.document_id, row.destination))
                enter(session, [row.document_id], Made.COPY, f"{row.id}.name", self._document.sha256, **where)
            if self._message and "original_name" in self._names(row):
                self._message.enter(session, _message_key(row), str(row.original_name))

    def _free_name(self, row: DeliveryRow, received: str) -> str:
        """A clash is tagged with the id: counting up would take ever longer for a scanner's one name."""
        name, attempts = received, count(1)
        while any(n == row.original_name or self._outbox.is_taken(n) for n in (name, f"{name}.json")):
            attempt = next(attempts)
            name = tagged(received, row.id[:8] if attempt == 1 else f"{row.id[:8]}-{attempt}")
        return name

    def _describe(self) -> DeliveryRow:
        document, message, archive = self._document, self._message, self._mailroom.archive
        row = DeliveryRow(
            id=f"{document.id}-{document.revision + 1}",
            document_id=document.id,
            destination=document.destination,
        )
        invoice = stored_invoice(self._mailroom, document.id)
        with self._mailroom.ledger.session() as session:
            pages = session.scalars(select(PageRow).filter_by(document_id=document.id))
            units = {page.number: (page.unit_x, page.unit_y) for page in pages}
        if message and message.sha256:
            row.original_name, row.original_sha256 = message.name, message.sha256
        row.details = dict(
            Delivery(
                id=row.id,
                document_id=document.id,
                name=document.name,
                path=self._mailroom.address(archive.path(document.sha256)),
                sha256=document.sha256,
                received_at=document.received_at.isoformat(timespec="seconds"),
                department=row.destination,
                sender=document.sender,
                sender_number=document.sender and self._mailroom.registry.number_of(document.sender),
                guess=document.guess,
                kind=document.kind,
                personal=document.personal,
                companion=document.companion if document.follows else None,
                decided_by=document.decided_by,
                reason=document.reason,
                evidence=dict(in_units(cast(Evidence, document.evidence or {}), units.__getitem__)),
                invoice=invoice.summary(units) if invoice else None,
                original_path=message.address if message else None,
                message=document.message,
            )
        )
        return row


def _message_key(row: DeliveryRow) -> str:
    """With the digest of its first version, since a resumed delivery may write a second copy."""
    return f"{row.id}.{row.details['original_path'][-8:]}"
