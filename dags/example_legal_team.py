"""Another team's DAG: it starts when legal gets mail, and asks for what it has not yet handled."""

import logging

from airflow.sdk import DAG

from logospot_ops.airflow import Delivery, MailActionOperator, department_asset


def open_matter(delivery: Delivery) -> None:
    logging.getLogger(__name__).info(
        "Opening a matter for %s, kept at %s.", delivery["name"], delivery["path"]
    )


with DAG("example_legal_team", schedule=[department_asset("legal", dag_id="route_mail")], max_active_runs=1):
    MailActionOperator(task_id="open_matters", department="legal", python_callable=open_matter)
