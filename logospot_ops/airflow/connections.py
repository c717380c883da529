"""Open a mailroom with Airflow's connections."""

from typing import TYPE_CHECKING

from airflow.sdk import BaseHook
from airflow.sdk.exceptions import AirflowNotFoundException

from logospot_ops.errors import SetupError

if TYPE_CHECKING:
    from logospot_ops.mailroom.mailroom import Mailroom
    from logospot_ops.mailroom.storage.locations import Connection


def get_connection(conn_id: str) -> "Connection":
    try:
        return BaseHook.get_connection(conn_id)
    except AirflowNotFoundException:
        raise SetupError(
            f"Airflow has no connection {conn_id!r}. Add it, or set AIRFLOW_CONN_{conn_id.upper()}."
        ) from None


def open_mailroom(location: str) -> "Mailroom":
    # Not at the top: parsing a DAG should load no database or image library.
    from logospot_ops.mailroom.mailroom import Mailroom

    return Mailroom(location, get_connection)
