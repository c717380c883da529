"""The DAGs in dags/, on a real scheduler with LocalExecutor."""

import email.policy
import json
import socket
import threading
from datetime import timedelta
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from types import SimpleNamespace

import pytest
from aiosmtpd.controller import Controller
from sqlalchemy import update

from logospot_ops.demo.letters import scanned
from logospot_ops.mailroom.ledger.tables import Document, now
from logospot_ops.mailroom.mailroom import Mailroom
from tests.mail import drop, invoice, note, summons
from tests.pipeline import counts, documents, make_mailroom, new_run, placed, route, take_in
from tests.scheduler import Run, free_port, running_airflow, wait_for

pytestmark = pytest.mark.full

PROJECT = Path(__file__).parents[2]
FOLLOW_UP = "example_follow_up"


@pytest.fixture(scope="module")
def erp():
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            if server.up:
                server.posted.append(body["delivery"]["name"])
            self.send_response(204 if server.up else 503)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.up, server.posted = True, []
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture(scope="module")
def smtp():
    async def receive(server, session, envelope):
        controller.received.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
        return "250 OK"

    controller = Controller(SimpleNamespace(handle_DATA=receive), hostname="127.0.0.1", port=free_port())
    controller.received = []
    controller.start()
    yield controller
    controller.stop()


@pytest.fixture(scope="module")
def statsd():
    def listen():
        while packet := listener.recv(65536).decode():
            lines.extend(line for line in packet.splitlines() if ".logospot." in line)

    with socket.socket(type=socket.SOCK_DGRAM) as listener:
        listener.bind(("127.0.0.1", 0))
        lines, thread = [], threading.Thread(target=listen, daemon=True)
        thread.start()
        yield SimpleNamespace(port=listener.getsockname()[1], lines=lines)
        listener.sendto(b"", listener.getsockname())
        thread.join()


@pytest.fixture(scope="module")
def room(tmp_path_factory):
    room = make_mailroom(tmp_path_factory.mktemp("mailroom"), "batch_size = 2")
    with (room / "gallery/ashgrove-pike/sender.toml").open("a") as file:
        file.write('phrases = ["Ashgrove & Pike"]')
    return room


@pytest.fixture(scope="module")
def api(room, tmp_path_factory, erp, smtp, statsd):
    plain = {"disable_ssl": True, "disable_tls": True, "from_email": "post@example.com"}
    settings = {
        "AIRFLOW__CORE__PLUGINS_FOLDER": str(PROJECT / "plugins"),
        "AIRFLOW__CORE__DAGS_ARE_PAUSED_AT_CREATION": "True",
        "AIRFLOW__METRICS__STATSD_ON": "True",
        "AIRFLOW__METRICS__STATSD_HOST": "127.0.0.1",
        "AIRFLOW__METRICS__STATSD_PORT": str(statsd.port),
        "AIRFLOW_CONN_ERP": f"http://127.0.0.1:{erp.server_port}",
        "AIRFLOW_CONN_SMTP_DEFAULT": json.dumps({"host": "127.0.0.1", "port": smtp.port, "extra": plain}),
    }
    home = tmp_path_factory.mktemp("airflow")
    with running_airflow(Mailroom(room), home, PROJECT / "dags", **settings) as (_, api):
        for dag_id in (FOLLOW_UP, "example_by_hand", "example_legal_team", "example_alerts"):
            api.pause(dag_id, False)
        yield api


def deliveries_run(run):
    return {
        task.rpartition("to_")[2] for task in run.tasks("success") if task.startswith(("mail.to_", "to_"))
    }


def test_only_departments_with_mail_run_and_a_failed_action_catches_up(api, room, erp):
    drop(room, "a.pdf", invoice(1), age=100)
    drop(room, "b.pdf", invoice(2))
    erp.up = False
    first = api.run(FOLLOW_UP)
    assert deliveries_run(first) == {"accounts"}
    assert {"mail.ocr", "mail.to_legal", "file_with_counsel", "send_digest"} <= first.tasks("skipped")
    assert first.output("list_invoices") == ["a.pdf", "b.pdf"]
    assert (first.state, first.tasks("failed"), erp.posted) == ("failed", {"post_to_erp"}, [])

    erp.up = True
    idle = api.run(FOLLOW_UP)
    assert (idle.state, deliveries_run(idle), erp.posted) == ("success", set(), ["a.pdf", "b.pdf"])
    assert {"mail.rasterize", "mail.spot_logos", "list_invoices"} <= idle.tasks("skipped")


def test_ocr_gets_only_the_documents_that_need_it_and_each_task_its_own(api, room, smtp, statsd):
    drop(room, "c.pdf", invoice(3), age=300)
    drop(room, "d.pdf", summons(1), age=200)
    drop(room, "e.pdf", summons(2), age=100)
    drop(room, "<b>{{ 6 * 7 }}.pdf", scanned(note()))
    run = api.run(FOLLOW_UP)
    assert (run.state, deliveries_run(run)) == ("success", {"accounts", "legal", "review"})
    assert run.output("mail.needs_ocr") == [[documents(room)[-1].id]] and "mail.ocr" in run.tasks("success")
    assert run.output("list_invoices") == ["c.pdf"]
    filed = [run.output("file_with_counsel", map_index=index) for index in (0, 1)]
    assert filed == ["d.pdf from ashgrove-pike", "e.pdf from ashgrove-pike"]
    (digest,) = smtp.received
    assert "&lt;b&gt;{{ 6 * 7 }}.pdf" in digest.get_body().get_content()

    log = api.get(f"{run.path}/taskInstances/mail.to_legal/logs/1")["content"]
    assert "Documents delivered: 2." in [line["event"] for line in log]
    link = api.get(f"{run.path}/taskInstances/mail.to_legal/links")["extra_links"]["Documents"]
    assert "/logospot/documents?run=" in link and link.endswith("&department=legal")
    metrics = {"department.legal:2|c", "documents.review:1|c", "review.backlog:1|g"}
    assert {f"airflow.logospot.{metric}" for metric in metrics} <= set(statsd.lines)
    assert any(line.startswith("airflow.logospot.page_time.spot_logos:") for line in statsd.lines)


def test_a_failed_batch_makes_the_run_red_and_holds_back_no_other(api, room):
    for age, name in enumerate(["h.pdf", "g.pdf", "f.pdf"]):
        drop(room, name, invoice(name), age=600 * age)
    mailroom = Mailroom(room)
    take_in(mailroom, new_run())
    lost = mailroom.archive.path(documents(room)[-1].sha256)
    lost.unlink()
    red = api.run(FOLLOW_UP)
    assert (red.state, red.tasks("failed")) == ("failed", {"mail.rasterize", "mail.report"})
    assert red.output("list_invoices") == ["f.pdf", "g.pdf"]

    lost.write_bytes(invoice("h.pdf"))
    by_hand = api.run("example_by_hand")
    assert (by_hand.state, deliveries_run(by_hand)) == ("success", {"accounts"})
    assert placed(room)["departments/accounts/h.pdf"] == invoice("h.pdf") and counts(room).in_progress == 0


def test_another_teams_dag_starts_on_its_departments_mail(api, room):
    drop(room, "i.pdf", summons(3))
    api.pause("route_mail", False)
    api.trigger("route_mail")
    runs = wait_for(lambda: api.get("dags/example_legal_team/dagRuns")["dag_runs"])
    api.pause("route_mail", True)
    run = Run(api, "example_legal_team", runs[0]["dag_run_id"]).wait()
    log = api.get(f"{run.path}/taskInstances/open_matters/logs/1")["content"]
    opened = f"Opening a matter for document {documents(room)[-1].id}."
    assert run.state == "success" and opened in [line["event"] for line in log]


def test_overdue_mail_is_reported_once_and_a_failed_run_too(api, room, smtp):
    drop(room, "forgotten.pdf", note(77))
    route(room)
    with Mailroom(room).ledger.session() as session:
        session.execute(
            update(Document).filter_by(name="forgotten.pdf").values(received_at=now() - timedelta(3))
        )
    smtp.received.clear()
    assert api.run("example_alerts").state == "success"
    (room / "gallery/brightquay/broken.png").write_text("No picture.")
    try:
        failed = api.run("example_alerts")
        wait_for(lambda: len(smtp.received) > 1, seconds=120)
    finally:
        (room / "gallery/brightquay/broken.png").unlink()
    overdue, failure = ((each["Subject"], each.get_body().get_content()) for each in smtp.received)
    assert overdue == ("1 overdue in review", "The oldest letter has waited 72 hours.")
    assert failure == ("Mail is not being routed", f"The run {failed.id} ended with task_failure.")


# It leaves the shared mailroom broken, so it comes last.
def test_broken_settings_fail_intake_with_the_cause(api, room):
    (room / "mailroom.toml").write_text("departments = [")
    run = api.run(FOLLOW_UP)
    assert run.state == "failed" and "mail.intake" in run.tasks("failed")
    assert "is not valid TOML" in json.dumps(api.get(f"{run.path}/taskInstances/mail.intake/logs/1"))
    assert api.get("importErrors")["import_errors"] == []
