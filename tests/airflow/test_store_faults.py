"""Each store is unreachable, empty or full from some step of a run on, and is then restored.

A test tries a seeded few of these cases, and `make soak` all of them.
"""

import hashlib
import itertools
import json
import os
import random
import tempfile
from contextlib import ExitStack
from pathlib import Path

import pytest

from logospot_ops.demo.letters import joined, scanned
from logospot_ops.destinations import TRAYS
from logospot_ops.documents.excerpts.copying import excerpts
from logospot_ops.documents.limits import DEFAULT_LIMITS
from logospot_ops.mailroom.mailroom import Mailroom
from logospot_ops.mailroom.review import send_to
from logospot_ops.mailroom.storage.locations import locate
from tests import servers
from tests.faults import FAULTS, bucket_fault, folder_fault, ledger_fault
from tests.mail import invoice, message, note, summons
from tests.pipeline import SENDERS, counts, documents, enroll
from tests.real_dag import dag_for
from tests.stacks.paper import SEPARATOR, front

pytestmark = pytest.mark.full

STORES = (
    ".logospot/archive",
    ".logospot/pages",
    "ledger",
    "departments/accounts",
    "departments/legal",
    "review",
)
STEPS = ("intake", "rasterize", "spot_logos", "cut_stacks", "ocr", "route", "to_", "index_logos")
SETTINGS = 'departments = ["accounts", "legal"]\nsettle_seconds = 0\n'


def cases(seed):
    """Unless soaking, one for each store, which between them have each kind of fault twice."""
    if os.environ.get("LOGOSPOT_SOAK"):
        return list(itertools.product(STORES, FAULTS, STEPS))
    chance = random.Random(seed)
    return list(zip(STORES, chance.sample(FAULTS * 2, 6), chance.sample(STEPS[:-1], 6), strict=True))


class Post:
    """A mailroom that gets new mail and a clerk's decision in each round, and knows where all should lie."""

    def __init__(self, location, connections=None):
        self.open = lambda: Mailroom(location, connections)
        self.root, self.expected, self.rounds = self.open().root, {}, itertools.count()
        enroll(self.open().gallery_folder, SENDERS)
        # A phrase makes a scan without a logo pass through `ocr`.
        self.scan = scanned(note(), dpi=100, bitonal=True)
        details = 'department = "legal"\nphrases = ["Ashgrove & Pike"]'
        (self.root / "gallery/ashgrove-pike/sender.toml").write_text(details)

    def bring_mail(self):
        for waiting in (document for document in documents(self.open()) if document.outcome == "review"):
            send_to(self.open(), waiting.id, waiting.revision, "legal", "ada")
            self.expected[f"departments/legal/{waiting.name}"] = self.expected.pop(f"review/{waiting.name}")
        number = next(self.rounds)
        bill, letter, stray = (data + b"%% %d\n" % number for data in (invoice(), summons(), self.scan))
        attached = message(**{f"{number}-letter_pdf": letter})
        stack = joined(front("brightquay", f"A{number}"), SEPARATOR, front("ashgrove-pike", f"B{number}"))
        with tempfile.NamedTemporaryFile() as file:
            Path(file.name).write_bytes(stack)
            first, second = excerpts(Path(file.name), [[1], [3]], DEFAULT_LIMITS)
        for name, data in {
            f"{number}-stack.pdf": stack,
            f"{number}-bill.pdf": bill,
            f"{number}.eml": attached,
            f"{number}-note.pdf": stray,
        }.items():
            (self.root / "inbox" / name).write_bytes(data)
        self.expected |= {
            f"departments/accounts/{number}-stack (page 1).pdf": first,
            f"departments/legal/{number}-stack (page 3).pdf": second,
            f"departments/accounts/{number}-bill.pdf": bill,
            f"departments/legal/{number}-letter.pdf": letter,
            f"departments/legal/{number}.eml": attached,
            f"review/{number}-note.pdf": stray,
        }

    def misplaced(self):
        found = {}
        for top in ("inbox", "departments", *TRAYS):
            for file in (self.root / top).glob("**/*") if (self.root / top).exists() else ():
                if file.suffix != ".json" and (file.is_file() if isinstance(file, Path) else file.suffix):
                    found[str(file).removeprefix(f"{self.root}/")] = file.read_bytes()
        differing = found.items() ^ self.expected.items()
        return sorted((path, hashlib.sha256(data).hexdigest()[:6]) for path, data in differing)


def endure(post, run, fault_of, seed):
    post.bring_mail()
    assert run().state == "success"
    for case in cases(seed):
        store, fault, step = case
        post.bring_mail()
        during = run(step, fault_of(store, fault))
        assert during.state == "failed" or not post.misplaced(), f"{case}: green, with mail stuck"
        if post.misplaced() or during.state == "failed":
            after = run()
            # A ledger that had to catch up says so once.
            assert after.state == "success" or "has caught up" in after.errors, (case, after.errors)
        assert not post.misplaced(), case
        if store == "ledger":
            run()
        found = counts(post.open())
        assert found.reconciled and (found.review, found.quarantined, found.in_progress) == (1, 0, 0), case
        assert found.received == sum(path.endswith(".pdf") for path in post.expected), case


def test_on_folders_with_sqlite(tmp_path):
    (tmp_path / "inbox").mkdir()
    (tmp_path / "mailroom.toml").write_text(SETTINGS)
    post = Post(tmp_path)

    def fault_of(store, fault):
        return (
            ledger_fault(post.open(), fault) if store == "ledger" else folder_fault(tmp_path / store, fault)
        )

    with dag_for(tmp_path) as run:
        endure(post, run, fault_of, seed=1)


def test_on_s3_with_postgresql():
    with ExitStack() as stack:
        s3, postgres = stack.enter_context(servers.s3()), stack.enter_context(servers.postgres("ledger"))
        location, connections = "s3://mail_s3@post/room", servers.connections(s3, postgres)
        root = locate(location, connections)
        root.fs.mkdir("post")
        (root / "mailroom.toml").write_text(f'{SETTINGS}storage.ledger_conn_id = "mail_ledger"')
        post = Post(location, connections)

        def fault_of(store, fault):
            return (
                ledger_fault(post.open(), fault)
                if store == "ledger"
                else bucket_fault(f"room/{store}", fault)
            )

        environment = {"ROUTING": json.dumps({"departments": ["accounts", "legal"]})}
        for name in ("mail_s3", "mail_ledger"):
            values = dict(vars(connections(name)))
            environment[f"AIRFLOW_CONN_{name.upper()}"] = json.dumps(
                {"extra": values.pop("extra_dejson")} | values
            )
        with dag_for(location, **environment) as run:
            endure(post, run, fault_of, seed=2)
