"""Run the real DAG in this process, without a scheduler."""

import math
import os
import runpy
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from filelock import FileLock
from sqlalchemy import distinct, func, select
from sqlalchemy.exc import DatabaseError

from logospot_ops.cli.embedded.home import DAGS, environment
from logospot_ops.errors import LogospotError
from logospot_ops.mailroom.batches import count_to_decide_again
from logospot_ops.mailroom.ledger.counts import count_documents
from logospot_ops.mailroom.ledger.tables import Event
from logospot_ops.mailroom.mailroom import Mailroom
from logospot_ops.mailroom.storage.faults import explained
from logospot_ops.mailroom.storage.files import PRIVATE_FOLDER, make_folder, remove_folder


@dataclass(frozen=True)
class Runs:
    ids: list[str]
    failure: str | None


def run_until_done(mailroom: Mailroom, jobs: int) -> Runs:
    """Make DAG runs until the ready mail is done, or the rest cannot move."""
    home = mailroom.local_state / "run"
    make_folder(mailroom.local_state, PRIVATE_FOLDER)
    with FileLock(home.with_suffix(".lock")):
        # All that matters is in the ledger, so Airflow starts anew and a kill leaves nothing to mend.
        remove_folder(home)
        make_folder(home, PRIVATE_FOLDER)
        log = home / "airflow.log"
        try:
            with _output_to(log):
                return _run(mailroom, *_load_dag(environment(mailroom, home, jobs=jobs)), log)
        except DatabaseError as error:  # Of Airflow's own database, which lies in the mailroom.
            raise explained(OSError(f"Cannot write to {home}: {error.orig}")) from None


def _run(mailroom: Mailroom, dag: Any, failures: list[BaseException], log: Path) -> Runs:
    ids, failure, stale = [], None, math.inf
    while True:
        run = dag.test()
        ids.append(run.run_id)
        if run.state != "success":
            failure = failure or _cause(failures, log)
        before, stale = stale, count_to_decide_again(mailroom)
        if not (_more_may_wait(mailroom, run.run_id) or 0 < stale < before):
            return Runs(ids, failure)


def _load_dag(env: dict[str, str]) -> tuple[Any, list[BaseException]]:
    os.environ.clear()
    os.environ.update(env)
    from airflow.utils.db import initdb

    initdb()
    _serve_one_api_version()
    module = runpy.run_path(str(DAGS / "route_mail.py"))
    return module["dag"], module["failures"]


def _serve_one_api_version() -> None:
    """Have Airflow build only the newest version of its task API. Building all takes a third of a small run.

    This reaches into Airflow, so it is done only in the releases that it was tested with.
    """
    from airflow import __version__

    if __version__.startswith("3.3."):
        from airflow.api_fastapi.execution_api import routes, versions

        newest = versions.Version(versions.bundle.versions[0].value)
        versions.bundle = versions.VersionBundle(versions.HeadVersion(), newest)
        served: list[Any] = routes.execution_api_router.routes
        served[:] = [route for route in served if "_CADWYN_DELETED_ROUTE" not in getattr(route, "tags", ())]


def _more_may_wait(mailroom: Mailroom, run_id: str) -> bool:
    with mailroom.ledger.session() as session:
        touched = session.scalars(
            select(func.count(distinct(Event.document_id))).filter_by(run_id=run_id)
        ).one()
    was_full = touched >= mailroom.settings.documents_per_run
    return was_full or (touched > 0 and count_documents(mailroom.ledger).in_progress > 0)


def _cause(failures: list[BaseException], log: Path) -> str:
    if failures and isinstance(failures[0], LogospotError):
        return str(failures[0])
    for failure in failures:  # This log is private, so it gets what the task withheld.
        traceback.print_exception(failure.__context__ or failure)
    return f"A task failed. Its traceback is in {log}."


@contextmanager
def _output_to(log: Path) -> Iterator[IO[str]]:
    """Airflow keeps hold of the streams that it first sees, so they are swapped before it is imported."""
    streams = sys.stdout, sys.stderr
    sys.stdout = sys.stderr = log.open("w", buffering=1)
    try:
        yield sys.stdout
    finally:
        sys.stdout, sys.stderr = streams
