"""Tell somebody of mail that has waited too long for review."""

from collections.abc import Callable
from datetime import timedelta
from typing import TYPE_CHECKING, Any, cast

from airflow.sdk import Context, TriggerRule

from logospot_ops.airflow.base import MailroomOperator

if TYPE_CHECKING:
    from logospot_ops.mailroom.ledger.changes import Actor
    from logospot_ops.mailroom.mailroom import Mailroom

Notifier = Callable[[Context], None]
"""One of Airflow's notifiers, or any function that takes a task's context."""


class OverdueOperator(MailroomOperator):
    """Call a notifier while mail has waited too long for review. It belongs after delivery.

    :param notifier: Its context also holds `overdue`, with `documents`, `oldest_hours` and `oldest_id`.
    :param after: How long a letter may wait, from its receipt.
    :param every: The least time between two calls. One that fails is made again by the next run.
    """

    def __init__(
        self,
        *,
        notifier: Notifier,
        after: timedelta = timedelta(days=2),
        every: timedelta = timedelta(days=1),
        trigger_rule: str = TriggerRule.ALL_DONE,
        **kwargs: Any,
    ) -> None:
        super().__init__(trigger_rule=trigger_rule, **kwargs)
        self.notifier, self.after, self.every = notifier, after, every

    def work(self, mailroom: "Mailroom", actor: "Actor", context: Context) -> None:
        from logospot_ops.mailroom.overdue import Overdue, report_overdue

        def tell(overdue: Overdue) -> None:
            self.log.info("Documents that are overdue: %d.", overdue["documents"])
            self.notifier(cast(Context, {**context, "overdue": overdue}))

        report_overdue(mailroom, actor, self.task_id, self.after, self.every, tell)
