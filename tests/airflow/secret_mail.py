"""A mailroom full of secrets, and a check that Airflow shows a department's user none of them."""

import json
import os
from pathlib import Path

from logospot_ops.demo.letters import letter_from, scanned
from logospot_ops.mailroom.mailroom import Mailroom
from tests.documents.invoices import CII, holding, xml
from tests.mail import DAMAGED, drop, invoice, message, note, summons
from tests.pipeline import SENDERS, decide_all, documents, make_mailroom, placed
from tests.scheduler import Run

SECRET = "dismissal"
DAG = """
from pathlib import Path

from airflow.sdk import DAG, task

from logospot_ops.airflow import MailRouting

with DAG("shared", schedule=None):
    mail = MailRouting({room!r}, departments=["accounts", "legal", "research"])

    def copy_to_a_missing_share(delivery):
        Path(mail.mailroom, "share", delivery["name"]).write_bytes(Path(delivery["path"]).read_bytes())

    mail.action("legal", copy_to_a_missing_share)
    mail.action("review", lambda delivery: None, task_id="note_review")

    @task
    def count_research(deliveries):
        return len(deliveries)

    count_research(mail.department("research").output)
"""
"""Only research has a task that needs its deliveries."""


def write_dag(dags, room):
    (dags / "shared.py").write_text(DAG.format(room=str(room)))


def fill(room):
    senders = SENDERS | {"voltessa": "research"}
    make_mailroom(room, '[access]\nresearch = ["grace"]\n', senders)
    drop(room, f"{SECRET}-lost.pdf", invoice(2))
    decide_all(room)
    os.truncate(Mailroom(room).archive.path(documents(room)[0].sha256), 10)
    bill = holding(invoice(), xml(CII, seller="Brightquay"))
    for name, data in {
        f"{SECRET}.eml": message(f"About the {SECRET}", **{f"{SECRET}-summons_pdf": summons()}),
        f"{SECRET}-bill.pdf": bill,
        f"{SECRET}-copy.pdf": bill,
        f"{SECRET}-scan.pdf": scanned(note(SECRET)),
        f"{SECRET}-damaged.pdf": DAMAGED,
        "samples.pdf": letter_from("voltessa"),
    }.items():
        drop(room, name, data)
    (room / "inbox" / f"{SECRET}-link.pdf").symlink_to(room / "mailroom.toml")
    return room


def all_that_is_shown(run):
    """By task and kind."""
    api, shown = run.api, {("run", "asset events"): run.api.get("assets/events", source_dag_id=run.dag_id)}
    for instance in run.instances():
        task_id, index = instance["task_id"], {"map_index": instance["map_index"]}
        path = f"{run.path}/taskInstances/{task_id}"
        found = {"instance": instance}
        if instance["try_number"]:
            found["log"] = api.get(f"{path}/logs/1", **index)
        for entry in api.get(f"{path}/xcomEntries", **index)["xcom_entries"]:
            found[entry["key"]] = run.output(task_id, entry["key"], **index)
        for kind, value in found.items():
            shown.setdefault((task_id, kind), []).append(value)
    return {where: json.dumps(value) for where, value in shown.items()}


def check_that_a_run_shows_no_secret(room, admin, grace):
    run = Run(grace, "shared", admin.run("shared").id)
    assert (failed := run.tasks("failed")) == {"copy_to_a_missing_share", "mail.report"}, failed
    shown = all_that_is_shown(run)
    assert {Path(path).parent.name for path in placed(room)} == {
        *("accounts", "legal", "research", "review", "quarantine", "duplicates")
    }
    values = json.loads(next(room.glob("departments/accounts/*.json")).read_text())["invoice"]
    secrets = [SECRET, "brightquay", "ashgrove", "office@example.com", f'"{values["total"]}"']
    leaks = [(where, word) for where in shown for word in secrets if word in shown[where].lower()]
    assert not leaks, leaks
    assert "samples.pdf" in shown["mail.to_research", "return_value"]
    assert documents(room)[0].id in shown["mail.to_accounts", "problems"]
    assert documents(room)[-1].id in shown["mail.rasterize", "log"]
    assert "FileNotFoundError" in shown["copy_to_a_missing_share", "log"]
    assert '"documents": 1' in shown["run", "asset events"]
