"""One operator for each step from the inbox to the departments."""

import time
from datetime import timedelta
from typing import TYPE_CHECKING, Any

from airflow.sdk import Context, TriggerRule, XComArg
from airflow.sdk.bases.branch import BranchMixIn
from airflow.sdk.exceptions import AirflowFailException, AirflowSkipException

from logospot_ops.airflow import metrics
from logospot_ops.airflow.base import PROBLEMS, MailroomOperator
from logospot_ops.airflow.links import DocumentsLink
from logospot_ops.destinations import DISCARDED
from logospot_ops.errors import SetupError
from logospot_ops.mailroom.delivery.record import Delivery

if TYPE_CHECKING:
    from logospot_ops.mailroom.batches import Step
    from logospot_ops.mailroom.ledger.changes import Actor
    from logospot_ops.mailroom.mailroom import Mailroom


class IntakeOperator(MailroomOperator):
    """Archive the inbox's ready mail. Returns batches of document ids, earlier runs' leftovers included."""

    operator_extra_links = (DocumentsLink(),)

    def work(self, mailroom: "Mailroom", actor: "Actor", context: Context) -> list[list[str]]:
        from logospot_ops.mailroom.intake.take_in import take_in

        return take_in(mailroom, actor)


class LearnOperator(MailroomOperator):
    """Learn from people's decisions, and look at the waiting mail again if that taught anything.

    It belongs between intake and the search for logos, so that no new mail is routed by an outdated lesson.
    """

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.execution_timeout = self.execution_timeout or timedelta(hours=2)

    def work(self, mailroom: "Mailroom", actor: "Actor", context: Context) -> None:
        from logospot_ops.mailroom.learning.step import learn

        learn(mailroom, actor)


class BatchOperator(MailroomOperator):
    """A step that is mapped over batches.

    :param batch: Document ids.
    :param jobs: How many documents to work on at once, in threads.
    """

    template_fields = (*MailroomOperator.template_fields, "batch")

    def __init__(self, *, batch: list[str], jobs: int = 1, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.batch = batch
        self.jobs = jobs
        # A document that hangs the task itself must not hold the run for ever.
        self.execution_timeout = self.execution_timeout or timedelta(hours=2)

    def apply(self, step: "Step", state: str, mailroom: "Mailroom", actor: "Actor") -> None:
        from logospot_ops.mailroom.batches import count_pages, work_through

        started = time.monotonic()
        done = work_through(mailroom, self.batch, state, step, actor, self.jobs)
        metrics.time_a_page(step.__name__, time.monotonic() - started, count_pages(mailroom, done))


class RasterizeOperator(BatchOperator):
    """Unpack messages and portfolios, and store an image of every page."""

    def work(self, mailroom: "Mailroom", actor: "Actor", context: Context) -> None:
        from logospot_ops.mailroom.steps import State, rasterize

        self.apply(rasterize, State.RECEIVED, mailroom, actor)


class SpotLogosOperator(BatchOperator):
    """Search every page for the gallery's logos, and decide the documents that need no OCR."""

    def work(self, mailroom: "Mailroom", actor: "Actor", context: Context) -> None:
        from logospot_ops.mailroom.steps import State, spot_logos

        self.log.info("T is %s.", mailroom.spotter.threshold)
        self.apply(spot_logos, State.RASTERIZED, mailroom, actor)


class CutStacksOperator(BatchOperator):
    """Cut stacks into their letters. It belongs between SpotLogosOperator and NeedsOcrOperator."""

    def work(self, mailroom: "Mailroom", actor: "Actor", context: Context) -> None:
        from logospot_ops.mailroom.stacks.cutting import State, cut_stack

        self.apply(cut_stack, State.NEEDS_CUTTING, mailroom, actor)


class OcrOperator(BatchOperator):
    """Decide the documents whose text only OCR can read.

    In a DAG without a CutStacksOperator, it cuts the stacks first.
    """

    def work(self, mailroom: "Mailroom", actor: "Actor", context: Context) -> None:
        from logospot_ops.mailroom.stacks.cutting import cut_stack
        from logospot_ops.mailroom.steps import State, read_and_decide

        try:
            self.apply(cut_stack, State.NEEDS_CUTTING, mailroom, actor)
        finally:
            self.apply(read_and_decide, State.NEEDS_TEXT, mailroom, actor)


class _BranchOperator(MailroomOperator, BranchMixIn):
    """Reads the ledger and not its upstream tasks, so it runs however they ended."""

    inherits_from_skipmixin = True

    def __init__(self, *, trigger_rule: str = TriggerRule.ALL_DONE, **kwargs: Any) -> None:
        super().__init__(trigger_rule=trigger_rule, **kwargs)


class NeedsOcrOperator(_BranchOperator):
    """Follow the OcrOperator below only if a document needs its text. Returns their batches."""

    def work(self, mailroom: "Mailroom", actor: "Actor", context: Context) -> list[list[str]]:
        from logospot_ops.mailroom.batches import State, batches_in

        batches = batches_in(mailroom, [State.NEEDS_CUTTING, State.NEEDS_TEXT])
        self.log.info("Documents that need their text: %d.", sum(map(len, batches)))
        follow = [task for task in self.downstream_list if batches or not _is_a(task, OcrOperator)]
        self.do_branch(context, [task.task_id for task in follow])
        return batches


class RouteOperator(_BranchOperator):
    """Follow each DeliverOperator below that has mail. Mail for a department without one waits in review.

    :param all_departments: Fail instead, if a department of mailroom.toml has no DeliverOperator below.
    """

    def __init__(self, *, all_departments: bool = False, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.all_departments = all_departments

    def work(self, mailroom: "Mailroom", actor: "Actor", context: Context) -> None:
        from logospot_ops.mailroom.delivery.deliver import deliver, destinations_with_mail

        served = {
            task.department: task.task_id
            for task in self.downstream_list
            if isinstance(task, DeliverOperator)
        }
        if self.all_departments and (missing := set(mailroom.settings.departments) - served.keys()):
            raise SetupError(
                f"The DAG has no task for {', '.join(sorted(missing))}, since mailroom.toml could not be "
                "read where the DAG is parsed. Make it readable there, or pass departments= to MailRouting."
            )
        waiting = destinations_with_mail(mailroom, actor, [*served, DISCARDED])
        if DISCARDED in waiting - served.keys():  # A DAG that is wired by hand needs no task for it.
            deliver(mailroom, DISCARDED, actor)
        idle = {served[name] for name in served.keys() - waiting}
        self.do_branch(context, sorted(self.downstream_task_ids - idle))


class DeliverOperator(MailroomOperator):
    """Deliver one department's mail.

    If a user's task hangs on it, it returns what this run delivered there, the same after a retry.
    Otherwise it returns nothing, since all who can see the DAG can read its XCom.

    :param department: A department, or ``review``, ``quarantine`` or ``duplicates``.
    """

    operator_extra_links = (DocumentsLink(),)
    ui_color = "#dff2dd"

    def __init__(self, *, department: str, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.department = department

    def work(self, mailroom: "Mailroom", actor: "Actor", context: Context) -> list[Delivery] | None:
        from logospot_ops.mailroom.delivery.deliver import deliver

        deliveries = deliver(mailroom, self.department, actor)
        if not deliveries:
            raise AirflowSkipException("Another run delivered this mail, or a person took it back.")
        self.log.info("Documents delivered: %d.", len(deliveries))
        metrics.count_deliveries(self.department, len(deliveries))
        for asset in self.outlets:
            context["outlet_events"][asset].extra = {"documents": len(deliveries)}
        return deliveries if any(map(self._may_be_read_by, self.downstream_list)) else None

    def _may_be_read_by(self, task: Any) -> bool:
        """Tell whether a task below may pull the result. Ours read the ledger, unless given `.output`."""
        return not isinstance(task, MailroomOperator) or any(
            source.task_id == self.task_id for source, _ in XComArg.iter_xcom_references(task)
        )


class IndexLogosOperator(MailroomOperator):
    """Add new mail to the logo library and the word index. It belongs after delivery.

    :param jobs: How many pages to work on at once, in threads.
    """

    def __init__(self, *, jobs: int = 1, trigger_rule: str = TriggerRule.ALL_DONE, **kwargs: Any) -> None:
        super().__init__(trigger_rule=trigger_rule, **kwargs)
        self.jobs = jobs

    def work(self, mailroom: "Mailroom", actor: "Actor", context: Context) -> None:
        from logospot_ops.mailroom.finding.indexing import update_word_index
        from logospot_ops.mailroom.library.keeping import update_library

        started = time.monotonic()
        pages = update_library(mailroom, self.jobs)
        self.log.info("Pages added to the logo library: %d.", pages)
        metrics.time_a_page("index_logos", time.monotonic() - started, pages)
        self.log.info("Documents added to the word index: %d.", update_word_index(mailroom))


class ReportOperator(MailroomOperator):
    """End the run with the size of the review queue, and fail it if any task above failed or met a fault.

    The steps above carry on past a failed batch, so without this leaf such a run would be green.
    """

    operator_extra_links = (DocumentsLink(),)

    def __init__(self, *, trigger_rule: str = TriggerRule.ALL_DONE, retries: int = 0, **kwargs: Any) -> None:
        super().__init__(trigger_rule=trigger_rule, retries=retries, **kwargs)

    def work(self, mailroom: "Mailroom", actor: "Actor", context: Context) -> None:
        from logospot_ops.mailroom.ledger.counts import count_in_review, oldest_in_review

        backlog = count_in_review(mailroom.ledger)
        self.log.info("Documents that wait for review: %d.", backlog)
        metrics.gauge_review(backlog, oldest_in_review(mailroom.ledger))
        above = sorted(self.get_flat_relative_ids(upstream=True))
        states = context["ti"].get_task_states(
            dag_id=self.dag_id, task_ids=above, run_ids=[context["run_id"]]
        )
        if failed := sorted(task for task, state in states[context["run_id"]].items() if state == "failed"):
            raise AirflowFailException(f"Failed: {', '.join(failed)}. The next run takes up their mail.")
        passed_on = context["ti"].xcom_pull(task_ids=above, key=PROBLEMS) if above else None
        problems = [*mailroom.problems, *filter(None, passed_on or ()), *mailroom.registry.faults.values()]
        if problems:
            raise SetupError(" ".join(dict.fromkeys(problems)))


def _is_a(task: Any, operator: type) -> bool:
    """A mapped task stands in for its operator and is no instance of it."""
    return issubclass(getattr(task, "operator_class", type(task)), operator)
