"""Tell somebody of mail that has waited too long and of runs that fail, without saying so in every run."""

from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING, Any, cast

from airflow.sdk import Context, TriggerRule, Variable

from logospot_ops.airflow.base import MailroomOperator

if TYPE_CHECKING:
    from logospot_ops.mailroom.ledger.changes import Actor
    from logospot_ops.mailroom.mailroom import Mailroom

Notifier = Callable[[Context], None]
"""One of Airflow's notifiers, or any function that takes a task's context."""


def at_most_every(interval: timedelta, notifier: Notifier, variable: str) -> Notifier:
    """Wrap a notifier so that it is skipped within `interval` of its last successful call.

    That call's time is kept in an Airflow Variable, since the ledger may be the very thing that is down.
    """

    def notify(context: Context) -> None:
        now = datetime.now(UTC)
        try:
            is_due = now - datetime.fromisoformat(Variable.get(variable, default="")) >= interval
        except (ValueError, TypeError):  # Never set, or edited by hand.
            is_due = True
        if is_due:
            notifier(context)
            Variable.set(variable, now.isoformat(), "When Logospot last reported a failed run.")

    return notify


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
