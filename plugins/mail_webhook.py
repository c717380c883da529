"""An action that tells another system of each delivery. It needs apache-airflow-providers-http."""

from typing import Any

from airflow.sdk import Context

from logospot_ops.airflow import Delivery, MailActionOperator


class WebhookOperator(MailActionOperator):
    def __init__(self, *, http_conn_id: str, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.http_conn_id = http_conn_id

    def handle(self, delivery: Delivery, context: Context) -> None:
        self._post("delivered", delivery)

    def recall(self, delivery: Delivery, context: Context) -> None:
        self._post("recalled", delivery)

    def _post(self, event: str, delivery: Delivery) -> None:
        from airflow.providers.http.hooks.http import HttpHook

        HttpHook("POST", self.http_conn_id).run(
            json={"event": event, "delivery": delivery},
            headers={"Idempotency-Key": f"{event}-{delivery['id']}"},
            extra_options={"timeout": 30},
        )
