"""Route the mailroom that `[logospot] mailroom` names, every five minutes."""

from airflow.sdk import DAG

from logospot_ops.airflow import MailRouting

with DAG("route_mail", schedule="*/5 * * * *", max_active_runs=1):
    mail = MailRouting()
