"""How long each mailroom page takes on a large ledger. Exits with 1 if any is over the limit."""

import random
import statistics
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from datetime import timedelta
from pathlib import Path
from typing import Any

from fastapi.testclient import TestClient
from sqlalchemy import insert, select

from logospot_ops.demo.letters import letter_from, rendered
from logospot_ops.demo.logos import logo
from logospot_ops.languages.kinds import Kind
from logospot_ops.learning.letters import How
from logospot_ops.mailroom.learning.stored import SENDER
from logospot_ops.mailroom.ledger.tables import (
    DeliveryRow,
    Document,
    Event,
    FilingRow,
    InvoiceRow,
    LearnedSenderRow,
    LetterRow,
    PageRow,
    WordsRow,
    now,
)
from logospot_ops.mailroom.mailroom import Mailroom
from logospot_ops.senders.habits import Tally
from logospot_ops.senders.learned import LearnedSender, Standing, Stationery
from logospot_ops.senders.letterhead import Letterhead
from logospot_ops.web.access import Visitor
from logospot_ops.web.app import create_app

DOCUMENTS, SENDERS, DAYS = 100_000, 10_000, 90
LEARNED_SENDERS, FILED_EACH = 2000, 5
LIMIT_SECONDS, LIMIT_DOCUMENT_PAGES = 0.3, 10
"""The larger holds."""
WORDS = [f"word{number}x" for number in range(50_000)]
ACCESS = '[access]\naccounts = ["clerk"]\nreview = ["clerk"]'
DEPARTMENTS = ["accounts", "legal", "research", "sales", "personnel"]
TRAYS = {"review": "review", "quarantined": "quarantine", "duplicate": "duplicates"}
BOX = [130, 95, 366, 110]


def fill(root: Path) -> None:
    """The busiest sender has 8% of the mail, and 5% of it waits for review."""
    (root / "gallery").mkdir(parents=True)
    (root / "mailroom.toml").write_text(f"departments = {DEPARTMENTS}\n{ACCESS}")
    logo("brightquay").save(root / "logo.png")
    for number in range(SENDERS):
        home = root / "gallery" / f"sender-{number}"
        home.mkdir()
        (home / "logo.png").hardlink_to(root / "logo.png")
        department = DEPARTMENTS[number % len(DEPARTMENTS)]
        (home / "sender.toml").write_text(f'name = "Sender {number}"\ndepartment = "{department}"\n')
    chance, tables = random.Random(0), defaultdict(list)
    for number in range(DOCUMENTS):
        for table, row in rows_of(number, chance):
            tables[table].append(row)
    for number in range(LEARNED_SENDERS):
        for table, row in learned_rows_of(number, chance):
            tables[table].append(row)
    with Mailroom(root).ledger.engine.begin() as connection:
        for table, rows in tables.items():
            connection.execute(insert(table), rows)


def rows_of(number: int, chance: random.Random) -> list[tuple[Any, dict[str, Any]]]:
    key, name = chance.randbytes(10).hex(), f"scan-{number:06}.pdf"
    at = now() - timedelta(DAYS * (1 - number / DOCUMENTS))
    outcome = chance.choices(["routed", *TRAYS], [92, 5, 1, 2])[0]
    rank = int((SENDERS + 1) ** chance.random()) - 1
    sender, place = f"sender-{rank}", TRAYS.get(outcome, DEPARTMENTS[rank % len(DEPARTMENTS)])
    routed, run = outcome == "routed", {"dag_id": "route_mail", "run_id": f"run-{number // 1000}"}
    match = {"logo": "logo.png", "box": BOX, "score": 0.9 if routed else 0.6}
    document = {
        "id": key,
        "name": name,
        "folded_names": name,
        "source": f"inbox/{name}",
        "sha256": chance.randbytes(32).hex(),
        "size": 80_000,
        "received_at": at,
        "finished_at": at,
        "to_do": True,
        "state": "done",
        "outcome": outcome,
        "destination": place,
        "sender": sender if routed else None,
        "guess": None if routed else sender,
        "decided_by": chance.choices(["logo", "text", "person"], [80, 15, 5])[0] if routed else None,
        "corrected": routed and chance.random() < 0.005,
        "reason": f"The logo of {sender} is on page 1.",
        "evidence": match | {"page": 1, "threshold": 0.75, "runner_up": "sender-1", "runner_up_score": 0.3},
    }
    of = {"document_id": key}
    page = {"number": 1, "width": 1240, "height": 1754, "unit_x": 1, "unit_y": 1}
    details = {field: str(value) for field, value in document.items()}
    delivery = {"id": f"{key}-1", "destination": place, "name": name, "details": details, "delivered_at": at}
    words = " ".join(
        ["invoice", f"inv{number}", *chance.choices(WORDS[:2000], k=120), *chance.choices(WORDS, k=30)]
    )
    invoice = {"syntax": None, "source": "text", "number": f"INV-{number}", "total": "12.50"}
    return [
        (Document, document),
        *[(InvoiceRow, of | {"content": invoice})] * (number % 2),
        (WordsRow, of | {"words": words, "is_whole": chance.random() < 0.7, "wants_ocr": False}),
        (PageRow, of | page | {"survey": {"matches": [match | {"sender": sender}]}}),
        (DeliveryRow, of | run | delivery),
        *(
            (Event, of | run | {"at": at, "what": what})
            for what in ("Received.", "Rendered.", "For.", "Done.")
        ),
    ]


def learned_rows_of(number: int, chance: random.Random) -> list[tuple[Any, dict[str, Any]]]:
    """A sender's filed letters, of the size of real ones, and what was learned from them."""
    key, department = f"sender-{number}", DEPARTMENTS[number % len(DEPARTMENTS)]
    lines = tuple(" ".join(chance.choices(WORDS, k=5)) for _ in range(6))
    kinds = chance.choices(list(Kind), k=FILED_EACH)
    sender = LearnedSender(
        f"Sender {number}",
        Standing.AGREED,
        {department: FILED_EACH},
        ("filed.pdf",),
        (Stationery((Letterhead(lines),) * 2, (), trusted=True),),
        {kind: Tally({department: kinds.count(kind)}, department, ("filed.pdf",)) for kind in kinds},
    )
    rows: list[tuple[Any, dict[str, Any]]] = [
        (LearnedSenderRow, {"key": key, "details": SENDER.dump_python(sender, mode="json"), "basis": ""})
    ]
    letter = {"name": "filed.pdf", "title": "", "routed": False, "key": key, "runs": bytes(2400)}
    letter |= {"letterhead": {"lines": lines * 2}, "wording": {"words": WORDS[:300]}}
    for kind in kinds:
        of = {"sha256": chance.randbytes(32).hex()}
        filing = {"how": How.FOLDER, "department": department, "person": "clerk"}
        rows += [(LetterRow, of | letter | {"kind": kind}), (FilingRow, of | filing)]
    return rows


def addresses(mailroom: Mailroom) -> list[str]:
    with mailroom.ledger.session() as session:
        key = session.scalars(select(Document.id).filter_by(destination="accounts").limit(1)).one()
    image = mailroom.pages.image_path(key, 1)
    image.parent.mkdir(parents=True, exist_ok=True)
    rendered(letter_from("brightquay"), 150)[0].convert("L").save(image)
    filters = [
        "page=1000",
        "page=2000",
        "name=0999",
        "find=invoice",
        "find=INV-4242",
        "find=invoice+word17x",
        "find=scan",
        "find=sender",
        "find=Sender+17+word17x",
        "text=invoice",
        "text=INV-4242",
        "text=word17x+word1234x",
        "outcome=routed&page=900",
        "department=accounts",
        "sender=sender-0",
        "sender=Sender+1",
        f"since={now() - timedelta(60):%F}&until={now():%F}&name=scan&department=accounts",
        f"since={now() - timedelta(60):%F}&dates=delivered",
        "outcome=routed&way=corrected",
        "run=run-50",
        "run=run-50&department=accounts",
    ]
    return [
        *(f"documents/{key}", "", "?days=90", "documents"),
        *(f"documents?{query}" for query in filters),
        *(f"documents/{key}/pages/1/{part}" for part in ("box", "image", "thumbnail")),
        *(
            "inbox",
            "inbox?department=accounts",
            "review",
            "review?rows=600",
            "suggestions",
            "search",
            "gallery",
            "learned",
            "learned?name=99",
            "gallery?name=99",
            "senders?name=se",
        ),
        *("senders/sender-0", "senders/sender-0/logos/logo.png"),
    ]


def seconds_for(client: TestClient, address: str) -> float:
    """The median processor time of three requests."""
    seconds = []
    for _ in range(3):
        start = time.process_time()
        client.get(f"/{address}").raise_for_status()
        seconds.append(time.process_time() - start)
    return statistics.median(seconds)


def identity(visitor: Visitor) -> Callable[[], Visitor]:
    return lambda: visitor


def measure(root: Path) -> int:
    """Prints each page's cost for an admin and for a clerk, and returns how many are over the limit."""
    visitors = (
        Visitor("admin", "route_mail", True, True, frozenset(["Admin"])),
        Visitor("clerk", "route_mail", True, True),
    )
    clients = [TestClient(create_app(identity(who), lambda: Mailroom(root))) for who in visitors]
    pages = addresses(Mailroom(root))
    limit = max(LIMIT_SECONDS, LIMIT_DOCUMENT_PAGES * seconds_for(clients[0], pages[0]))
    print(f"The limit is {limit:.2f} s.\n admin  clerk")
    over = 0
    for address in pages:
        costs = [seconds_for(client, address) for client in clients]
        over += max(costs) > limit
        print(*(f"{cost:6.3f}" for cost in costs), f" /{address}", "(over)" * (max(costs) > limit))
    return over


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        fill(Path(folder))
        sys.exit(measure(Path(folder)) > 0)
