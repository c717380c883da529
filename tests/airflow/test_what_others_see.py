"""Airflow shows logs, XCom, rendered fields and asset events to all who can see the DAG."""

import json
import traceback

import pytest
from airflow.sdk import DAG, task
from airflow.sdk.exceptions import AirflowFailException, AirflowSkipException
from sqlalchemy import text
from structlog.testing import capture_logs

from logospot_ops.airflow import MailActionOperator, MailRouting
from logospot_ops.airflow.base import MailroomOperator
from logospot_ops.mailroom.mailroom import Mailroom
from logospot_ops.mailroom.review import send_to
from tests.airflow import secret_mail
from tests.airflow.secret_mail import SECRET
from tests.mail import drop, summons
from tests.pipeline import decide_all, documents, placed, route
from tests.scheduler import Api, running_airflow


class Failing(MailroomOperator):
    def __init__(self, *, fault, **kwargs):
        super().__init__(task_id="failing", **kwargs)
        self.fault = fault

    def work(self, mailroom, actor, context):
        self.fault(mailroom)


def open_a_missing_file(mailroom):
    (mailroom.root / "departments/legal" / f"{SECRET}.pdf").read_bytes()


def query_a_missing_table(mailroom):
    with mailroom.ledger.session() as session:
        session.execute(text("SELECT 1 FROM missing WHERE name = :name"), {"name": SECRET})


def take_a_word_for_a_number(mailroom):
    int(SECRET)


@pytest.mark.parametrize(
    ("fault", "said"),
    [
        (open_a_missing_file, "No such file or directory in .*departments/legal"),
        (query_a_missing_table, "no such table"),
        (take_a_word_for_a_number, "ValueError"),
    ],
)
def test_a_traceback_says_what_failed_and_where_but_quotes_nothing(room, fault, said):
    with pytest.raises(Exception, match=said) as raised:
        Failing(mailroom=str(room), fault=fault).execute({"run_id": "run"})
    printed = "".join(traceback.format_exception(raised.value))
    assert SECRET not in printed and fault.__name__ in printed


@pytest.mark.parametrize("signal", [AirflowFailException, AirflowSkipException])
def test_an_action_can_still_tell_airflow_how_to_end(room, signal):
    def refuse(delivery):
        raise signal("Not today.") from KeyError(delivery["name"])

    drop(room, f"{SECRET}.pdf", summons())
    route(room)
    action = MailActionOperator(task_id="a", mailroom=str(room), department="legal", python_callable=refuse)
    with pytest.raises(signal, match="Not today") as raised:
        action.execute({"run_id": "run"})
    assert SECRET not in "".join(traceback.format_exception(raised.value))


def test_a_recall_that_no_code_handles_is_logged_by_its_id(room):
    drop(room, f"{SECRET}.pdf", summons())
    route(room)
    heard = []
    action = MailActionOperator(
        task_id="a", mailroom=str(room), department="legal", python_callable=heard.append
    )
    action.execute({"run_id": "run"})
    (letter,) = documents(room)
    send_to(Mailroom(room), letter.id, letter.revision, "research", "ada")
    route(room)
    with capture_logs() as lines:
        action.execute({"run_id": "run"})
    assert f"{heard[0]['id']} was recalled" in str(lines) and SECRET not in str(lines)


class Forwarding(MailActionOperator):
    template_fields = (*MailActionOperator.template_fields, "recent")

    def __init__(self, *, recent=None, **kwargs):
        super().__init__(task_id="forward", department="legal", python_callable=print, **kwargs)
        self.recent = recent


@task
def take(deliveries=None):
    pass


HANGING = {
    "nothing": (lambda legal: None, False),
    "an action": (lambda legal: legal >> Forwarding(), False),
    "an action with the output": (lambda legal: Forwarding(recent=legal.output), True),
    "a task with the output": (lambda legal: take(legal.output), True),
    "a mapped task": (lambda legal: take.expand(deliveries=legal.output), True),
    "a task that may pull it": (lambda legal: legal >> take(), True),
}


@pytest.mark.parametrize("what", HANGING)
def test_deliveries_are_returned_only_for_a_user_s_task(room, what):
    hang, is_returned = HANGING[what]
    with DAG("post"):
        legal = MailRouting(room).department("legal")
        hang(legal)
    drop(room, "a.pdf", summons())
    decide_all(room)
    legal.outlets = []
    returned = legal.execute({"run_id": "run"})
    assert set(placed(room)) == {"departments/legal/a.pdf"}
    assert [delivery["name"] for delivery in returned or ()] == ["a.pdf"] * is_returned


@pytest.mark.full
def test_a_department_s_user_learns_nothing_of_other_departments_mail(tmp_path):
    """With the simple auth manager. tests/web/in_airflow does the same with FAB."""
    room, home = secret_mail.fill(tmp_path / "mailroom"), tmp_path / "airflow"
    (dags := tmp_path / "dags").mkdir()
    secret_mail.write_dag(dags, room)
    users = {"AIRFLOW__CORE__SIMPLE_AUTH_MANAGER_USERS": "admin:admin,grace:viewer"}
    with running_airflow(Mailroom(room), home, dags, **users) as (airflow, admin):
        grace = Api(airflow.url, "grace", json.loads((home / "passwords.json").read_text())["grace"])
        secret_mail.check_that_a_run_shows_no_secret(room, admin, grace)
