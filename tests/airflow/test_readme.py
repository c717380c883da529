"""The README's example, run as it stands against a small ERP."""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest
from airflow.sdk import DAG

from logospot_ops.demo.letters import letter_from
from logospot_ops.mailroom.mailroom import Mailroom
from logospot_ops.mailroom.review import send_to
from tests.documents.invoices import VALUES, holding, xml
from tests.mail import drop, message
from tests.pipeline import named, route

README = (Path(__file__).parents[2] / "README.md").read_text()
BILL = ["Invoice no. 4711", "Net 100.00", "VAT 20.00", "Total GBP 120.00"]


class Erp(BaseHTTPRequestHandler):
    def do_PUT(self):
        values = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if not self.server.is_down:
            self.server.booked[self.path] = values
        self.answer(503 if self.server.is_down else 200)

    def do_DELETE(self):
        self.answer(200 if self.server.booked.pop(self.path, None) else 404)

    def answer(self, status):
        self.send_response(status)
        self.end_headers()


@pytest.fixture
def erp(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Erp) as server:
        server.booked, server.is_down = {}, False
        threading.Thread(target=server.serve_forever).start()
        yield server
        server.shutdown()


@pytest.fixture
def run(room, erp):
    """Routes the inbox, runs the example's action, and gives what the ERP has booked."""
    (room / "gallery/brightquay/sender.toml").write_text(
        f'department = "accounts"\nnumber = "70014"\nvat_ids = ["{VALUES["vat_id"]}"]'
    )
    (code,) = re.findall(r"## In your DAG\s+```python\n(.*?)```", README, re.S)
    code = code.replace("/srv/mailroom", str(room)).replace("with DAG(", "with (dag := DAG(")
    exec(code.replace("max_active_runs=1):", "max_active_runs=1)):"), example := {})
    example["ERP"] = f"http://127.0.0.1:{erp.server_port}"
    assert isinstance(example["dag"], DAG)

    def run():
        route(room)
        example["dag"].get_task("post_to_erp").execute({"run_id": "run"})
        return [(each["supplier"], each["invoice"]["total"]) for each in erp.booked.values()]

    return run


def test_only_invoices_are_booked_even_after_an_outage_and_until_they_are_recalled(room, erp, run):
    drop(room, "bill.pdf", letter_from("brightquay", subject="Invoice", body=BILL))
    drop(room, "statement.pdf", letter_from("brightquay", subject="Statement of account", body=BILL[1:]))
    erp.is_down = True
    with pytest.raises(Exception, match="HTTPError"):
        run()
    erp.is_down = False
    assert run() == [("70014", "120.00")]
    for document in named(room, "bill.pdf"), named(room, "statement.pdf"):
        assert document.destination == "accounts"
        send_to(Mailroom(room), document.id, document.revision, "legal", "ada")
    assert run() == []


def test_an_invoice_that_comes_as_pdf_and_xml_is_booked_once(room, run):
    drop(
        room,
        "a.eml",
        message(a_pdf=holding(letter_from("brightquay", subject="Invoice"), xml()), a_xml=xml()),
    )
    assert [supplier for supplier, _ in run()] == ["70014"]
    assert named(room, "a.xml").destination == "accounts"
