"""The DAG that `logospot run` and `logospot ui` give their Airflow."""

import json
import os
from datetime import timedelta

from airflow.sdk import DAG

from logospot_ops.airflow import MailRouting

failures: list[BaseException] = []
"""For `logospot run`, whose tasks run in its own process."""

with DAG(
    "route_mail",
    schedule=timedelta(minutes=1),
    max_active_runs=1,
    default_args={"on_failure_callback": lambda context: failures.append(context["exception"])},
) as dag:
    MailRouting(**json.loads(os.environ["LOGOSPOT_ROUTING"]))
