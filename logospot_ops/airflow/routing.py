"""The task group that wires the operators."""

import logging
import os
import tomllib
from collections.abc import Iterable
from datetime import timedelta
from pathlib import Path
from typing import Any

from airflow.sdk import TaskGroup, TriggerRule

from logospot_ops.airflow.actions import MailActionOperator
from logospot_ops.airflow.alerts import Notifier, OverdueOperator, at_most_every
from logospot_ops.airflow.assets import department_asset
from logospot_ops.airflow.base import configured_mailroom
from logospot_ops.airflow.imap import ImapIntakeOperator
from logospot_ops.airflow.operators import (
    CutStacksOperator,
    DeliverOperator,
    IndexLogosOperator,
    IntakeOperator,
    LearnOperator,
    NeedsOcrOperator,
    OcrOperator,
    RasterizeOperator,
    ReportOperator,
    RouteOperator,
    SpotLogosOperator,
)
from logospot_ops.destinations import DISCARDED, TRAYS, check_departments, slug
from logospot_ops.toml_files import tidy

log = logging.getLogger(__name__)


class MailRouting(TaskGroup):
    """Route a mailroom's mail, from intake to a task for each department.

    :param mailroom: The folder or URL that holds mailroom.toml. By default, ``[logospot] mailroom``.
    :param departments: By default, those in mailroom.toml when the DAG is parsed. A URL needs them given.
    :param jobs: How many documents each batch task works on at once.
    :param parallel_batches: How many batches of one step may run at once.
    """

    def __init__(
        self,
        mailroom: str | os.PathLike[str] | None = None,
        *,
        departments: Iterable[str] | None = None,
        jobs: int = 1,
        parallel_batches: int = 4,
        group_id: str = "mail",
        **kwargs: Any,
    ) -> None:
        super().__init__(group_id=group_id, **kwargs)
        self.mailroom = os.fspath(mailroom or configured_mailroom())
        names = _departments_in(self.mailroom) if departments is None else list(departments)
        check_departments(names)
        self._shared: dict[str, Any] = {"mailroom": self.mailroom, "task_group": self, "dag": self.dag}
        shared = self._shared
        mapped = shared | {"jobs": jobs, "max_active_tis_per_dagrun": parallel_batches}

        self.intake = IntakeOperator(task_id="intake", **shared)
        batches = self.intake.output
        rasterize = RasterizeOperator.partial(task_id="rasterize", **mapped).expand(batch=batches)
        spot = SpotLogosOperator.partial(
            task_id="spot_logos", trigger_rule=TriggerRule.ALL_DONE, **mapped
        ).expand(batch=batches)
        cut = CutStacksOperator.partial(
            task_id="cut_stacks", trigger_rule=TriggerRule.ALL_DONE, **mapped
        ).expand(batch=batches)
        needs_ocr = NeedsOcrOperator(task_id="needs_ocr", **shared)
        ocr = OcrOperator.partial(task_id="ocr", **mapped).expand(batch=needs_ocr.output)
        self._route = RouteOperator(
            task_id="route", all_departments=departments is None and not names, **shared
        )
        self._index = IndexLogosOperator(task_id="index_logos", jobs=jobs, **shared)
        self._report = ReportOperator(task_id="report", **shared)
        self._index >> self._report

        # Departments have `route` as their only parent: a second one would run or skip them wrongly.
        rasterize >> spot >> cut >> needs_ocr >> ocr >> self._route
        needs_ocr >> self._route
        self.intake >> LearnOperator(task_id="learn", **shared) >> [spot, needs_ocr]
        self._deliveries: dict[str, DeliverOperator] = {}
        for name in dict.fromkeys([*names, *TRAYS, DISCARDED]):
            self._add_delivery(name)

    def department(self, name: str) -> DeliverOperator:
        """The task for a department, or for ``review``, ``quarantine``, ``duplicates`` or ``discarded``."""
        if name not in self._deliveries:
            # Raising would make the DAG vanish whenever mailroom.toml is broken or loses a department.
            log.warning("The DAG asks for the department %r, which the mailroom does not list.", name)
            self._add_delivery(name)
        return self._deliveries[name]

    def action(self, department: str, python_callable: Any, **kwargs: Any) -> MailActionOperator:
        """A MailActionOperator after the department's task, named after the function."""
        kwargs = {"task_id": python_callable.__name__, "dag": self.dag} | kwargs
        action = MailActionOperator(
            mailroom=self.mailroom, department=department, python_callable=python_callable, **kwargs
        )
        self.department(department) >> action
        return action

    def add_mailbox(self, imap_conn_id: str, **kwargs: Any) -> ImapIntakeOperator:
        """Take mail from an IMAP mailbox too. If it fails, the run is red and the other mail goes on."""
        kwargs = {"task_id": f"fetch_{slug(imap_conn_id)}"} | self._shared | kwargs
        fetch = ImapIntakeOperator(imap_conn_id=imap_conn_id, **kwargs)
        self.intake.trigger_rule = TriggerRule.ALL_DONE
        fetch >> self.intake
        return fetch

    def on_overdue(self, notifier: Notifier, **kwargs: Any) -> OverdueOperator:
        """Call a notifier while mail has waited too long for review. See OverdueOperator for the times."""
        kwargs = {"task_id": "overdue"} | self._shared | kwargs
        check = OverdueOperator(notifier=notifier, **kwargs)
        self._index >> check >> self._report
        return check

    def on_failure(
        self,
        notifier: Notifier,
        stuck_after: timedelta = timedelta(hours=6),
        every: timedelta = timedelta(hours=6),
    ) -> None:
        """Call a notifier when a run fails, at most once in `every`.

        A run that lasts longer than `stuck_after` is failed. That is safe at any step, and lets the next
        run take up the mail. A shorter `dagrun_timeout` stays.
        """
        dag, earlier = self.dag, self.dag.on_failure_callback or []
        callbacks = earlier if isinstance(earlier, list) else [earlier]
        variable = f"logospot.{dag.dag_id}.failure_reported.{len(callbacks)}"  # One for each notifier.
        dag.on_failure_callback = [*callbacks, at_most_every(every, notifier, variable)]
        dag.has_on_failure_callback = True  # The scheduler sees only this, which the DAG set as it was made.
        dag.dagrun_timeout = min(dag.dagrun_timeout or stuck_after, stuck_after)

    def _add_delivery(self, name: str) -> None:
        outlets = [department_asset(name, self.dag.dag_id)]
        task = DeliverOperator(task_id=f"to_{slug(name)}", department=name, outlets=outlets, **self._shared)
        self._route >> task >> self._index
        self._deliveries[name] = task


def _departments_in(mailroom: str) -> list[str]:
    """Empty if the settings cannot be read: the DAG must stay, so that a task can fail with the cause."""
    if "://" in mailroom:
        raise ValueError("A mailroom at a URL is not read when the DAG is parsed. Pass departments=.")
    try:
        names = tomllib.loads(Path(mailroom, "mailroom.toml").expanduser().read_text("utf-8-sig"))[
            "departments"
        ]
        names = [tidy(name) for name in names] if isinstance(names, list) else []
        check_departments(names)
    except (OSError, ValueError, KeyError, TypeError):
        return []
    return names
