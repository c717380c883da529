"""Be told of overdue mail and of failed runs. It has no schedule, so that it takes no mail unasked."""

from datetime import timedelta

from airflow.providers.smtp.notifications.smtp import SmtpNotifier
from airflow.sdk import DAG

from logospot_ops.airflow import MailRouting

with DAG("example_alerts", max_active_runs=1):
    mail = MailRouting()
    mail.on_overdue(
        SmtpNotifier(
            to="clerks@example.com",
            subject="{{ overdue.documents }} overdue in review",
            html_content="The oldest letter has waited {{ overdue.oldest_hours }} hours.",
        ),
        after=timedelta(days=2),
    )
    mail.on_failure(
        SmtpNotifier(
            to="admins@example.com",
            subject="Mail is not being routed",
            html_content="The run {{ run_id }} ended with {{ reason }}.",
        ),
        stuck_after=timedelta(hours=6),
    )
