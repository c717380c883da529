"""A run that hangs is ended and reported, and a pause is shown, on a real scheduler."""

import pytest

from tests.pipeline import make_mailroom, opened
from tests.scheduler import running_airflow, wait_for

pytestmark = pytest.mark.full

DAG = """
import time
from datetime import timedelta
from pathlib import Path

from airflow.sdk import DAG, task

from logospot_ops.airflow import MailRouting

with DAG("route_mail", max_active_runs=1):
    mail = MailRouting()
    mail.on_failure(lambda context: Path({told!r}).write_text(context["reason"]), timedelta(seconds=5))
    task(task_id="hang")(lambda: time.sleep(60))() >> mail.intake
"""


def test_a_stuck_run_is_reported_and_a_pause_is_shown(tmp_path):
    (dags := tmp_path / "dags").mkdir()
    (dags / "stuck.py").write_text(DAG.format(told=str(told := tmp_path / "told")))
    with running_airflow(opened(make_mailroom(tmp_path / "mailroom")), tmp_path / "home", dags) as (_, api):
        assert api.run("route_mail").state == "failed"
        assert wait_for(lambda: told.exists() and told.read_text(), seconds=120) == "timed_out"
        assert "is paused" not in api.http.get("/logospot/overview").text
        api.pause("route_mail", True)
        assert "is paused" in api.http.get("/logospot/overview").text
