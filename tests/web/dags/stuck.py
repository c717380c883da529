import time
from datetime import timedelta
from pathlib import Path

from airflow.sdk import DAG, task

from logospot_ops.airflow import MailRouting


def tell(name):
    def notify(context):
        with Path(mail.mailroom).with_name(name).open("a") as file:
            print(context["reason"], file=file)

    return notify


with DAG("stuck", max_active_runs=1):
    mail = MailRouting()
    mail.on_failure(tell("now and then"), stuck_after=timedelta(seconds=3))
    mail.on_failure(tell("each time"), every=timedelta(0))
    task(task_id="hang")(lambda: time.sleep(60))() >> mail.intake
