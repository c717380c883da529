import os
import subprocess
import sys
from datetime import date, datetime

import pytest
from airflow.sdk import DAG

from logospot_ops.airflow import MailActionOperator, MailRouting, RouteOperator
from tests.mail import drop, note
from tests.pipeline import decide_all, listed, make_mailroom, new_run, opened

TRAYS = {"mail.to_review", "mail.to_quarantine", "mail.to_duplicates", "mail.to_discarded"}


def deliveries(dag):
    return dag.get_task("mail.route").downstream_task_ids


def test_departments_come_from_the_settings_and_have_one_parent(room):
    (room / "mailroom.toml").write_text('departments = ["Accounts Payable", "Büro"]', "utf-8-sig")
    with DAG("post") as dag:
        MailRouting(room)
    assert deliveries(dag) == {"mail.to_Accounts_Payable", "mail.to_Büro", *TRAYS}
    assert all(dag.get_task(task).upstream_task_ids == {"mail.route"} for task in deliveries(dag))
    assert [leaf.task_id for leaf in dag.leaves] == ["mail.report"]


@pytest.mark.parametrize(
    "settings", ["departments = [", "departments = 3", "departments = [3]", "", "departments = ['/']"]
)
def test_broken_settings_leave_the_dag_and_the_users_tasks_standing(room, settings):
    (room / "mailroom.toml").write_text(settings)
    with DAG("post") as dag:
        MailRouting(room).action("accounts", print)
    assert dag.get_task("print").upstream_task_ids == {"mail.to_accounts"}


def test_a_mailbox_that_fails_does_not_hold_back_the_inbox(room):
    with DAG("post") as dag:
        MailRouting(room, departments=["legal"]).add_mailbox("office", move_to="Routed")
    intake = dag.get_task("mail.intake")
    assert (intake.upstream_task_ids, intake.trigger_rule) == ({"mail.fetch_office"}, "all_done")
    assert deliveries(dag) == {"mail.to_legal", *TRAYS}


@pytest.mark.parametrize("since", [date(2026, 3, 2), datetime(2026, 3, 2, 9, 30)])
def test_a_mailbox_starts_on_a_day(room, since):
    with DAG("post"):
        assert MailRouting(room).add_mailbox("office", since=since).since == date(2026, 3, 2)


def test_an_action_without_code_is_refused():
    with pytest.raises(TypeError, match="python_callable"):
        MailActionOperator(task_id="nothing", department="legal")


def test_parsing_a_dag_loads_no_heavy_library(room):
    script = "import runpy, sys; runpy.run_path('dags/route_mail.py'); print(*sys.modules)"
    env = os.environ | {"AIRFLOW__LOGOSPOT__MAILROOM": str(room)}
    loaded = subprocess.run(
        [sys.executable, "-c", script], env=env, check=True, capture_output=True, text=True
    )
    assert "logospot_ops.airflow.routing" in loaded.stdout.split()
    assert not {"cv2", "sklearn", "faiss", "PIL", "logospot_ops.mailroom.mailroom"} & set(
        loaded.stdout.split()
    )


def test_a_dag_without_a_task_for_it_still_discards(tmp_path):
    root = make_mailroom(tmp_path / "junk", '[[rules]]\ndepartment = "discarded"\n')
    drop(root, "junk.pdf", note())
    decide_all(root)
    with DAG("by_hand"):
        route = RouteOperator(task_id="route")
    route.do_branch = lambda context, tasks: None  # It needs a running task.
    route.work(opened(root), new_run(), {})
    assert listed(root / "departments/discarded") == {"junk.pdf", "junk.pdf.json"}
