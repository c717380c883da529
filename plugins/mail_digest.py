"""An e-mail that lists a run's deliveries. It needs apache-airflow-providers-smtp."""

from html import escape

from logospot_ops.airflow import Delivery


def send_digest(deliveries: list[Delivery], to: str) -> None:
    from airflow.providers.smtp.hooks.smtp import SmtpHook

    # Strangers choose the file names.
    items = "".join(f"<li>{escape(d['name'])}: {escape(d['reason'] or '')}</li>" for d in deliveries)
    with SmtpHook() as smtp:
        subject = f"{len(deliveries)} new in {deliveries[0]['department']}"
        smtp.send_email_smtp(to=to, subject=subject, html_content=f"<ul>{items}</ul>")
