"""What the pages need of Airflow: who is asking, which mailroom to show, and how its DAG is doing."""

from typing import Any

from airflow.api_fastapi.core_api.security import GetUserDep, requires_access_dag
from airflow.models.dag import DagModel
from airflow.models.dagrun import DagRun
from airflow.sdk import conf
from airflow.utils.session import create_session
from fastapi import HTTPException, Request
from sqlalchemy import select

from logospot_ops.airflow.base import configured_mailroom
from logospot_ops.airflow.connections import open_mailroom
from logospot_ops.errors import SetupError
from logospot_ops.mailroom.mailroom import Mailroom
from logospot_ops.web.access import Visitor
from logospot_ops.web.pages.overview import LastRun


def airflow_visitor(request: Request, user: GetUserDep) -> Visitor:
    # Never empty: without an id, Airflow asks whether the user may read any DAG at all.
    dag_id = conf.get("logospot", "dag_id", fallback="") or "route_mail"

    def may(method: Any) -> bool:
        try:
            requires_access_dag(method, param_dag_id=dag_id)(request, user)
        except HTTPException:
            return False
        return True

    return Visitor(user.get_name(), dag_id, may("GET"), may("PUT"), _roles_of(user))


def _roles_of(user: Any) -> frozenset[str]:
    """Airflow has no interface for roles. The FAB auth manager gives a user several, the simple one one."""
    roles = [getattr(role, "name", None) for role in getattr(user, "roles", ())]
    return frozenset(role for role in (*roles, getattr(user, "role", None)) if isinstance(role, str))


def last_run(dag_id: str) -> LastRun | None:
    query = select(DagRun.run_id, DagRun.state, DagRun.end_date).where(
        DagRun.dag_id == dag_id, DagRun.state.in_(["success", "failed"]), DagRun.end_date.is_not(None)
    )
    with create_session(scoped=False) as session:
        run = session.execute(query.order_by(DagRun.id.desc()).limit(1)).first()
    return LastRun(run.run_id, run.state == "failed", run.end_date) if run else None


def has_run(dag_id: str, run_id: str) -> bool:
    with create_session(scoped=False) as session:
        return session.scalar(select(DagRun.id).filter_by(dag_id=dag_id, run_id=run_id)) is not None


def is_paused(dag_id: str) -> bool:
    with create_session(scoped=False) as session:
        return bool(session.scalar(select(DagModel.is_paused).filter_by(dag_id=dag_id)))


def shown_mailroom() -> Mailroom:
    location = configured_mailroom()
    if not location:
        raise SetupError(
            "No mailroom is set. Set AIRFLOW__LOGOSPOT__MAILROOM, or `mailroom` under [logospot] in "
            "airflow.cfg, to the folder or URL that holds mailroom.toml. Then restart the API server."
        )
    return open_mailroom(location)
