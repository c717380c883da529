"""Whether looking for an invoice's first copy grows with the ledger: python -m benchmarks.copies

Exits with 1 if it does. The invented invoices come at a hundred a day, from 500 senders.
"""

import sys
import tempfile
import time
from datetime import date, timedelta
from pathlib import Path

from sqlalchemy import insert

from benchmarks.learning_sets import empty_mailroom
from logospot_ops.deciding.decision import Decision
from logospot_ops.documents.invoices.invoice import Invoice
from logospot_ops.languages.kinds import Kind
from logospot_ops.mailroom.invoices import as_second_copy
from logospot_ops.mailroom.ledger.tables import Document, InvoiceRow
from logospot_ops.mailroom.mailroom import Mailroom

SIZES, LOOKS, MOST_RATIO = (1000, 100_000), 500, 1.5


def values(number: int) -> dict[str, str]:
    day = date(2020, 1, 1) + timedelta(days=number // 100)
    return {"number": f"R{number}", "total": f"{number % 5000}.00", "date": day.isoformat()}


def seconds_a_look(count: int) -> float:
    routed = {"name": "", "source": "", "sha256": "", "size": 0, "state": "done", "outcome": "routed"}
    with tempfile.TemporaryDirectory() as folder:
        mailroom = Mailroom(empty_mailroom(Path(folder, "mailroom"), ["accounts"]))
        with mailroom.ledger.session() as session:
            session.execute(
                insert(Document), [routed | {"id": str(n), "sender": str(n % 500)} for n in range(count)]
            )
            rows = (
                {"document_id": str(n), "content": {"syntax": None} | values(n)} | values(n)
                for n in range(count)
            )
            session.execute(insert(InvoiceRow), list(rows))
            start = time.process_time()
            for n in range(LOOKS):
                copy = Decision(
                    "", "accounts", str(n % 500), kind=Kind.INVOICE, invoice=Invoice(None, **values(n))
                )
                assert as_second_copy(session, Document(id="new"), copy).department == "duplicates"
            return (time.process_time() - start) / LOOKS


if __name__ == "__main__":
    few, many = map(seconds_a_look, SIZES)
    print(f"A look costs {many / few:.2f} times as much among {SIZES[1]} invoices as among {SIZES[0]}.")
    sys.exit(many / few > MOST_RATIO)
