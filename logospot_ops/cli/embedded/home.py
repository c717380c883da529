"""Where the embedded Airflow lives, and how it is configured."""

import json
import os
from pathlib import Path
from typing import Any

from logospot_ops.mailroom.ledger.database import sqlite_url
from logospot_ops.mailroom.mailroom import Mailroom

DAGS = Path(__file__).with_name("dags")


def environment(mailroom: Mailroom, home: Path, dags: Path = DAGS, **routing: Any) -> dict[str, str]:
    """The user's environment, less any setting that would point at their own Airflow. Connections stay."""
    if not isinstance(mailroom.root, Path):
        routing["departments"] = mailroom.settings.departments
    inherited = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(("AIRFLOW__", "AIRFLOW_CONFIG"))
    }
    return inherited | {
        "AIRFLOW_HOME": str(home),
        "AIRFLOW__DATABASE__SQL_ALCHEMY_CONN": sqlite_url(home / "airflow.db").render_as_string(),
        "AIRFLOW__CORE__DAGS_FOLDER": str(dags),
        "AIRFLOW__CORE__LOAD_EXAMPLES": "False",
        "AIRFLOW__CORE__DAGS_ARE_PAUSED_AT_CREATION": "False",
        "AIRFLOW__LOGOSPOT__MAILROOM": mailroom.location,
        "LOGOSPOT_ROUTING": json.dumps(routing),
    }
