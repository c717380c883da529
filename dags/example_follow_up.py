"""Four ways to hang your own work on a department. It has no schedule, so that it takes no mail unasked."""

from airflow.sdk import DAG, task
from mail_digest import send_digest
from mail_webhook import WebhookOperator

from logospot_ops.airflow import Delivery, MailRouting

with DAG("example_follow_up", max_active_runs=1):
    mail = MailRouting()

    @task
    def list_invoices(deliveries: list[Delivery]) -> list[str]:
        return [delivery["name"] for delivery in deliveries]

    list_invoices(mail.department("accounts").output)

    @task
    def file_with_counsel(delivery: Delivery) -> str:
        return f"{delivery['name']} from {delivery['sender']}"

    file_with_counsel.expand(delivery=mail.department("legal").output)

    mail.department("accounts") >> WebhookOperator(
        task_id="post_to_erp", department="accounts", http_conn_id="erp"
    )

    task(send_digest)(mail.department("review").output, to="clerks@example.com")
