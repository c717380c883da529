import csv
import os
import resource
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import httpx
import psutil
import pytest

from logospot_ops.demo.batch import OLD_MAIL, PIECES, make_demo
from tests.command import LOGOSPOT, json_lines, logospot
from tests.mail import drop, invoice, summons
from tests.pipeline import archived, counts, decide_all, documents, make_mailroom, opened, placed
from tests.scheduler import free_port, wait_for


def test_the_demo_mail_goes_where_it_belongs_over_several_runs(tmp_path):
    room = tmp_path / "100% mail?"
    expected = make_demo(room)
    sent = {file.name: file.read_bytes() for file in (room / "inbox").glob("*.*")}
    (room / "mailroom.toml").write_text("documents_per_run = 15\n" + (room / "mailroom.toml").read_text())
    learned = logospot("learn", room, room / OLD_MAIL).stdout
    assert "split by its kind: 1" in learned and "inconsistently: 0" in learned
    assert {line["file"]: line["department"] for line in json_lines("run", room)} == expected
    whole = {Path(path).name: data for path, data in placed(room).items() if Path(path).name not in PIECES}
    assert whole == sent
    (status,) = json_lines("status", room)
    assert (status["received"], status["in_progress"], status["inbox"], status["reconciled"]) == (
        len(expected),
        0,
        0,
        True,
    )


def test_ctrl_c_stops_a_run_at_once(room):
    for number in range(30):
        drop(room, f"{number}.pdf", invoice() + b"%% %d\n" % number)
    with subprocess.Popen([LOGOSPOT, "run", room], stderr=subprocess.PIPE, text=True) as run:
        wait_for(lambda: documents(room), pause=0.05)
        run.send_signal(signal.SIGINT)
        assert "next run goes on" in run.stderr.read()
    assert run.returncode == 130 and placed(room) == {}


def test_a_red_run_exits_with_its_cause(room):
    drop(room, "a.pdf", invoice())
    drop(room, "b.pdf", summons())
    (room / "gallery/brightquay/logo.png").write_text("not a picture")
    failed = logospot("run", room, code=1)
    assert "logo.png" in failed.stderr and "Traceback" not in failed.stderr
    assert set(placed(room)) == {"review/a.pdf", "departments/legal/b.pdf"}


def test_an_error_names_the_file_at_the_terminal_and_not_in_the_log(room):
    drop(room, "lost.pdf", invoice())
    decide_all(room)
    (lost,) = documents(room)
    os.truncate(opened(room).archive.path(lost.sha256), 10)
    assert f"{lost.id} (lost.pdf)" in logospot("run", room, code=1).stderr
    log = (room / ".logospot/run/airflow.log").read_text()
    assert lost.id in log and "lost.pdf" not in log


@pytest.mark.full
def test_an_unforeseen_error_stands_in_full_in_the_run_s_own_log(room):
    breaking = "import logospot_ops.mailroom.steps as steps; steps.rasterize = lambda _, d, a: int(d.name)"
    script = f"{breaking}; from logospot_ops.cli.main import main; main()"
    drop(room, "a.pdf", invoice())
    log = room / ".logospot/run/airflow.log"
    assert str(log) in logospot("-c", script, "run", room, program=sys.executable, code=1).stderr
    assert "with base 10: 'a.pdf'" in log.read_text()


@pytest.mark.full
def test_the_awkward_files_end_as_expected_within_two_gigabytes(tmp_path, data):
    room = make_mailroom(tmp_path)
    with (room / "gallery/brightquay/sender.toml").open("a") as file:
        file.write('phrases = ["Brightquay"]')  # So that every file's text is read too.
    shutil.copytree(data / "awkward/mail", room / "inbox", dirs_exist_ok=True, copy_function=shutil.copyfile)
    (room / "inbox").chmod(0o700)
    logospot("run", room, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30)))
    for row in csv.DictReader((data / "awkward/expected.csv").read_text().splitlines()):
        source = row["file"].replace("mail/", "inbox/", 1)
        made = [document for document in documents(room) if document.source == source]
        # A file with separator sheets is delivered as its pieces, two of which may be alike.
        was_cut = any(document.stack_id for document in made)
        outcomes = {document.outcome for document in made} - {None, "duplicate" if was_cut else None}
        allowed = {
            outcome
            for word, outcome in [("read", "review"), ("refuse", "quarantined")]
            if word in row["expect"]
        }
        assert outcomes and outcomes <= allowed, row["file"]
        assert (data / "awkward" / row["file"]).read_bytes() in (
            archived(room) if was_cut else placed(room).values()
        )
    assert counts(room).reconciled


@pytest.mark.full
def test_ui_routes_mail_on_loopback_and_stops_all_that_it_started(room):
    drop(room, "a.pdf", invoice())
    port = free_port()
    ui = psutil.Popen([LOGOSPOT, "ui", room, "--port", str(port)], stdout=subprocess.PIPE, text=True)
    try:
        printed = dict(ui.stdout.readline().split() for _ in range(4))
        login = {"username": printed["User:"], "password": printed["Password:"]}
        token = httpx.post(f"{printed['Airflow:']}auth/token", json=login, timeout=60, trust_env=False).json()
        bearer = {"Authorization": f"Bearer {token['access_token']}"}
        assert httpx.get(printed["Mailroom:"], headers=bearer, timeout=60, trust_env=False).status_code == 200
        wait_for(lambda: "departments/accounts/a.pdf" in placed(room))
        started = ui.children(recursive=True)
        listening = {
            c.laddr.ip
            for c in psutil.net_connections()
            if c.pid in {p.pid for p in started} and c.status == "LISTEN"
        }
        assert listening == {"127.0.0.1"}
    finally:
        os.kill(ui.pid, signal.SIGINT)
        code = ui.wait(120)
    assert code == 0
    assert [p for p in started if p.is_running() and p.status() != psutil.STATUS_ZOMBIE] == []
