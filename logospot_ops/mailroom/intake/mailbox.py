"""An IMAP mailbox as a second source. A message is touched only once it is archived, and never deleted."""

import logging
import ssl
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO

from imapclient import SEEN, IMAPClient
from imapclient.exceptions import IMAPClientError, LoginError
from sqlalchemy import select

from logospot_ops.errors import SetupError
from logospot_ops.mailroom.intake.receiving import receive
from logospot_ops.mailroom.intake.take_in import room_in_run
from logospot_ops.mailroom.ledger.changes import Actor
from logospot_ops.mailroom.ledger.tables import Document, MailboxPosition
from logospot_ops.mailroom.mailroom import Mailroom
from logospot_ops.mailroom.storage.archive import ARCHIVE_LOCK, snapshot
from logospot_ops.mailroom.storage.locations import Connection

log = logging.getLogger(__name__)

TIMEOUT_SECONDS = 120


def fetch_mail(
    mailroom: Mailroom, connection: Connection, folder: str, move_to: str | None, actor: Actor
) -> int:
    """Receive the folder's new messages, then mark each as read or move it. Returns how many."""
    mailbox = f"imap://{connection.login}@{connection.host}/{folder}"
    with mailroom.ledger.lock(mailbox), _logged_in(connection) as client:
        if move_to and not client.has_capability("MOVE"):
            raise SetupError(
                f"{connection.host} cannot move messages. Leave out move_to, to mark them as read."
            )
        if move_to and not client.folder_exists(move_to):
            client.create_folder(move_to)
        position = _position(mailroom, mailbox, client.select_folder(folder)[b"UIDVALIDITY"])
        # "n:*" always includes the newest message, even when its UID is below n.
        new = sorted(
            uid for uid in client.search(["UID", f"{position.last_uid + 1}:*"]) if uid > position.last_uid
        )
        taken = new[: room_in_run(mailroom)]
        for uid in taken:
            message = client.fetch([uid], ["BODY.PEEK[]"]).get(uid, {}).get(b"BODY[]")
            if message is not None:
                _receive(mailroom, position, uid, message, actor)
                client.move([uid], move_to) if move_to else client.add_flags([uid], [SEEN])
            elif client.search(["UID", str(uid)]):
                raise SetupError(
                    f"{connection.host} lists message {uid} but did not send it. It is tried again."
                )
            position.last_uid = uid
            with mailroom.ledger.session() as session:
                session.merge(position)
    return len(taken)


def _position(mailroom: Mailroom, mailbox: str, uidvalidity: int) -> MailboxPosition:
    with mailroom.ledger.session() as session:
        known = session.get(MailboxPosition, mailbox)
    if known and known.uidvalidity == uidvalidity:
        return known
    if known:
        log.info("The server has renumbered %s, so all its messages are compared with the archive.", mailbox)
    return MailboxPosition(mailbox=mailbox, uidvalidity=uidvalidity, last_uid=0)


def _receive(mailroom: Mailroom, position: MailboxPosition, uid: int, message: bytes, actor: Actor) -> None:
    any_numbering = f"{position.mailbox};UIDVALIDITY="
    numbering = f"{any_numbering}{position.uidvalidity}/"
    with mailroom.ledger.lock(ARCHIVE_LOCK), snapshot(BytesIO(message)) as content:
        with mailroom.ledger.session() as session:
            sources = session.scalars(select(Document.source).filter_by(sha256=content.sha256)).all()
        if any(source.startswith(any_numbering) and not source.startswith(numbering) for source in sources):
            return  # Received before the server renumbered the folder.
        mailroom.archive.keep(content)
        source = f"{numbering};UID={uid}"
        with mailroom.ledger.session() as session:
            receive(session, actor, content, arrival=source, name=f"message-{uid}.eml", source=source)


@contextmanager
def _logged_in(connection: Connection) -> Iterator[IMAPClient]:
    """Always over verified TLS: from the start, or through STARTTLS if the extra `use_ssl` is false."""
    host, extra = connection.host, connection.extra_dejson
    implicit = str(extra.get("use_ssl", True)).lower() != "false"
    context = ssl.create_default_context(cafile=extra.get("ca_file"))
    try:
        client = IMAPClient(host, connection.port, ssl=implicit, ssl_context=context, timeout=TIMEOUT_SECONDS)
        if not implicit:
            client.starttls(context)
        client.login(connection.login, connection.password)
    except ssl.SSLCertVerificationError as error:
        raise SetupError(
            f"The certificate of {host} is not trusted: {error.verify_message}. "
            "For a private authority, name its certificate in the connection's extra `ca_file`."
        ) from None
    except LoginError:
        raise SetupError(f"{host} refused the login. Check the connection's login and password.") from None
    except (OSError, IMAPClientError) as error:
        raise SetupError(f"Cannot reach the mailbox on {host}: {error}. Check the connection.") from None
    try:
        with client:
            yield client
    except IMAPClientError as error:
        raise SetupError(f"{host} answered: {error}. The next run goes on from here.") from None
