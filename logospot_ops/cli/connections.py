"""Airflow's connections for a command.

They are looked up in a child process, because importing Airflow fixes its configuration for good, and
`logospot run` has yet to give it its own.
"""

import json
import subprocess
import sys
from functools import cache
from types import SimpleNamespace
from typing import cast

from logospot_ops.errors import SetupError
from logospot_ops.mailroom.storage.locations import Connection

_FIELDS = ("host", "port", "schema", "login", "password", "extra_dejson")


@cache
def ask_airflow(conn_id: str) -> Connection:
    child = subprocess.run([sys.executable, "-P", "-m", __name__, conn_id], capture_output=True, text=True)
    if child.returncode:
        raise SetupError(child.stderr.strip().rpartition("\n")[2])
    return cast("Connection", SimpleNamespace(**json.loads(child.stdout.splitlines()[-1])))


if __name__ == "__main__":
    from logospot_ops.airflow.connections import get_connection

    try:
        connection = get_connection(sys.argv[1])
    except SetupError as error:
        sys.exit(str(error))
    print(json.dumps({field: getattr(connection, field) for field in _FIELDS}))
