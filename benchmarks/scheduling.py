"""What Airflow adds: a scheduled run against `logospot explain` on the same files and cores, and parsing."""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from datetime import datetime
from pathlib import Path

from logospot_ops.cli.common import CORES
from logospot_ops.mailroom.mailroom import Mailroom
from tests.command import json_lines
from tests.pipeline import documents, make_mailroom
from tests.scheduler import Run, running_airflow, wait_for

DAGS = Path(__file__).parents[1] / "dags"
PARSE = """
import runpy, sys, time
from airflow.sdk import DAG
started = time.process_time()
runpy.run_path(sys.argv[1])
print(time.process_time() - started)
"""


def parsing(room: Path, home: Path) -> None:
    env = os.environ | {"AIRFLOW_HOME": str(home), "AIRFLOW__LOGOSPOT__MAILROOM": str(room)}
    command = [sys.executable, "-c", PARSE, str(DAGS / "route_mail.py")]
    seconds = [float(subprocess.check_output(command, env=env).split()[-1]) for _ in range(5)]
    print(f"Parsing the DAG adds {statistics.median(seconds):.2f} s to importing Airflow")


def scheduled_run(room: Path, home: Path) -> float:
    """From the run's start to its end, by Airflow's own record."""
    dags = home / "dags"
    dags.mkdir(parents=True)
    shutil.copy(DAGS / "route_mail.py", dags)
    with running_airflow(Mailroom(room), home, dags) as (_, api):
        wait_for(lambda: documents(room))
        first = api.get("dags/route_mail/dagRuns", order_by="start_date")["dag_runs"][0]
        run = Run(api, "route_mail", first["dag_run_id"])
        wait_for(lambda: run.state != "running", seconds=7200, pause=10)
        record = api.get(run.path)
    assert record["state"] == "success"
    return (
        datetime.fromisoformat(record["end_date"]) - datetime.fromisoformat(record["start_date"])
    ).total_seconds()


def main(data: Path, scratch: Path) -> None:
    room = make_mailroom(scratch / "mailroom", senders={})
    parsing(room, scratch / "parsing")
    shutil.copytree(data / "gallery", room / "gallery", dirs_exist_ok=True)
    (room / "gallery").chmod(0o700)
    files = [Path(shutil.copy(file, room / "inbox")) for file in sorted((data / "mail").iterdir())[::3]]

    started = time.monotonic()
    explained = json_lines("explain", room, *files, "--jobs", CORES)
    explain = time.monotonic() - started
    run = scheduled_run(room, scratch / "airflow")

    routed = {document.name: document.sender for document in documents(room) if document.outcome == "routed"}
    assert routed == {Path(line["file"]).name: line["sender"] for line in explained if line["department"]}
    print(f"On {CORES} cores: explain {explain:.0f} s, scheduled {run:.0f} s, ratio {run / explain:.2f}")
    read = len({file.parent for file in room.glob(".logospot/pages/*/*/*.json")})
    print(f"A file takes {run * CORES / len(files):.2f} core-seconds, with the text of {read} files read")
    for part in ("archive/*/*", "pages/*/*/*", "ledger.sqlite*"):
        size = sum(file.stat().st_size for file in room.glob(f".logospot/{part}"))
        print(f"{part.strip('/*')}: {size / len(files) / 1000:.0f} kB a file")


if __name__ == "__main__":
    if not os.environ.get("LOGOSPOT_DATA"):
        sys.exit("Set LOGOSPOT_DATA to the folder that holds tobacco/.")
    with tempfile.TemporaryDirectory() as folder:
        main(Path(os.environ["LOGOSPOT_DATA"], "tobacco"), Path(folder))
