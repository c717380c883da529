"""The operator for users' work that must miss no delivery."""

from collections.abc import Callable
from datetime import datetime
from functools import partial
from typing import TYPE_CHECKING, Any

from airflow.sdk import Context, TriggerRule
from airflow.sdk.exceptions import AirflowSkipException

from logospot_ops.airflow.base import MailroomOperator
from logospot_ops.airflow.failures import WithheldError
from logospot_ops.destinations import TRAYS
from logospot_ops.errors import SetupError
from logospot_ops.mailroom.delivery.record import Delivery

if TYPE_CHECKING:
    from logospot_ops.mailroom.ledger.changes import Actor
    from logospot_ops.mailroom.mailroom import Mailroom


class MailActionOperator(MailroomOperator):
    """Call your code for each delivery to a department until it has succeeded once.

    Pass ``python_callable``, or override ``handle``. It runs however the tasks above ended, so that it
    catches up, and is skipped when it has nothing to do. A crash just after your code returns repeats the
    call, so use the delivery's ``id`` to make it idempotent.

    :param department: A department, or ``review``, ``quarantine`` or ``duplicates``.
    :param python_callable: Called with one Delivery.
    :param on_recall: Called with a Delivery that this action was given and that has since gone elsewhere.
    :param action_id: The name under which the ledger remembers its progress. By default ``dag_id.task_id``.
    :param since: Leave out earlier deliveries. By default a new action gets all that is still archived.
    """

    ui_color = "#fdf0d5"

    def __init__(
        self,
        *,
        department: str,
        python_callable: Callable[[Delivery], object] | None = None,
        on_recall: Callable[[Delivery], object] | None = None,
        action_id: str | None = None,
        since: datetime | None = None,
        trigger_rule: str = TriggerRule.ALL_DONE,
        **kwargs: Any,
    ) -> None:
        super().__init__(trigger_rule=trigger_rule, **kwargs)
        if not python_callable and type(self).handle is MailActionOperator.handle:
            raise TypeError("Pass python_callable, or override handle().")
        self.department = department
        self.python_callable = python_callable
        self.on_recall = on_recall
        self.action_id = action_id
        self.since = since

    def handle(self, delivery: Delivery, context: Context) -> None:
        if self.python_callable:
            self.python_callable(delivery)

    def recall(self, delivery: Delivery, context: Context) -> None:
        if self.on_recall:
            self.on_recall(delivery)
        else:
            self.log.warning(
                "Delivery %s was recalled from %s after this action got it.", delivery["id"], self.department
            )

    def work(self, mailroom: "Mailroom", actor: "Actor", context: Context) -> None:
        from logospot_ops.mailroom.delivery.actions import catch_up

        handled = catch_up(
            mailroom,
            self.action_id or f"{self.dag_id}.{self.task_id}",
            self.department,
            on_delivery=partial(self.handle, context=context),
            on_recall=partial(self.recall, context=context),
            since=self.since,
        )
        if handled:
            return
        if self.department not in (*mailroom.settings.places, *TRAYS):
            raise SetupError(
                f"mailroom.toml has no department {self.department!r}, only "
                f"{', '.join(mailroom.settings.places)}. Correct the name in the DAG, or add the department."
            )
        raise AirflowSkipException("No delivery waits for this action.")

    def explained(self, error: Exception) -> Exception:
        return WithheldError(type(error).__name__)  # An OSError here need not be a fault of the storage.
