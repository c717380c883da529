"""Build mailrooms, and call the steps one after another, for tests of the steps themselves.

The first fault ends such a run. What happens after a fault is up to the DAG: test that with tests.real_dag.
"""

import hashlib
import uuid
from pathlib import Path

from sqlalchemy import select

from logospot_ops.demo.logos import logo
from logospot_ops.destinations import TRAYS
from logospot_ops.mailroom import steps
from logospot_ops.mailroom.batches import batches_in, work_through
from logospot_ops.mailroom.delivery.deliver import deliver, destinations_with_mail
from logospot_ops.mailroom.delivery.outbox import MARKER
from logospot_ops.mailroom.intake.take_in import take_in
from logospot_ops.mailroom.journal import sync_journal
from logospot_ops.mailroom.learning.step import learn
from logospot_ops.mailroom.ledger.changes import Actor
from logospot_ops.mailroom.ledger.counts import count_documents
from logospot_ops.mailroom.ledger.tables import Document, Event, State
from logospot_ops.mailroom.mailroom import Mailroom
from logospot_ops.mailroom.stacks.cutting import cut_stack
from logospot_ops.mailroom.storage.files import make_folder
from logospot_ops.mailroom.storage.locations import no_connections

SENDERS = {"brightquay": "accounts", "ashgrove-pike": "legal"}
CONNECTIONS = {}
"""By a mailroom's folder, the connections that a fixture has started servers for."""


def make_mailroom(root, settings="", senders=SENDERS, settle_seconds=0):
    (root / "inbox").mkdir(parents=True)
    (root / "gallery").mkdir()
    departments = 'departments = ["accounts", "legal", "research"]'
    (root / "mailroom.toml").write_text(f"{departments}\nsettle_seconds = {settle_seconds}\n{settings}")
    enroll(root / "gallery", senders)
    return root


def enroll(gallery, senders):
    for sender, department in senders.items():
        make_folder(gallery / sender, 0o777)
        with (gallery / sender / "logo.png").open("wb") as file:
            logo(sender).save(file, "PNG")
        (gallery / sender / "sender.toml").write_text(f'department = "{department}"\n')


def opened(mailroom):
    return (
        mailroom
        if isinstance(mailroom, Mailroom)
        else Mailroom(mailroom, CONNECTIONS.get(mailroom, no_connections))
    )


def new_run():
    return Actor("route_mail", uuid.uuid4().hex)


def decide_all(mailroom, actor=None, read=steps.read_and_decide):
    mailroom, actor = opened(mailroom), actor or new_run()
    batches = take_in(mailroom, actor)
    mailroom = learn(mailroom, actor)
    for batch in batches:
        work_through(mailroom, batch, State.RECEIVED, steps.rasterize, actor)
        work_through(mailroom, batch, State.RASTERIZED, steps.spot_logos, actor)
        work_through(mailroom, batch, State.NEEDS_CUTTING, cut_stack, actor)
    for batch in batches_in(mailroom, [State.NEEDS_TEXT]):
        work_through(mailroom, batch, State.NEEDS_TEXT, read, actor)


def deliver_all(mailroom, actor=None):
    mailroom, actor = opened(mailroom), actor or new_run()
    waiting = destinations_with_mail(mailroom, actor, [*mailroom.settings.places, *TRAYS])
    delivered = {destination: deliver(mailroom, destination, actor) for destination in sorted(waiting)}
    sync_journal(mailroom, actor)
    return delivered


def route(mailroom):
    """One run. Returns the names delivered, by destination."""
    mailroom, actor = opened(mailroom), new_run()
    decide_all(mailroom, actor)
    delivered = deliver_all(mailroom, actor)
    return {place: sorted(delivery["name"] for delivery in mail) for place, mail in delivered.items()}


def placed(root):
    """The bytes of each delivered file, by its path in the mailroom. Sidecars are left out."""
    files = (file for top in ("departments", *TRAYS) for file in Path(root, top).rglob("*") if file.is_file())
    return {str(file.relative_to(root)): file.read_bytes() for file in files if file.suffix != ".json"}


def listed(folder):
    return {entry.name for entry in folder.iterdir()} - {MARKER}


def archived(root):
    return {file.read_bytes() for file in root.glob(".logospot/archive/??/*")}


def documents(mailroom):
    with opened(mailroom).ledger.session() as session:
        return list(session.scalars(select(Document).order_by(Document.received_at)))


def named(mailroom, name):
    return next(document for document in documents(mailroom) if document.name == name)


def history(mailroom, name):
    lines = select(Event.what).filter_by(document_id=named(mailroom, name).id).order_by(Event.id)
    with opened(mailroom).ledger.session() as session:
        return session.scalars(lines).all()


def counts(mailroom):
    return count_documents(opened(mailroom).ledger)


def digests(contents):
    return sorted(hashlib.sha256(content).hexdigest() for content in contents)
