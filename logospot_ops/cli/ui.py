"""`logospot ui`"""

import signal
import time
from contextlib import suppress
from typing import Annotated

import typer

from logospot_ops.cli.common import MailroomArgument, err, open_mailroom, out
from logospot_ops.errors import SetupError


def ui(mailroom: MailroomArgument, port: Annotated[int, typer.Option(min=1, max=65535)] = 8080) -> None:
    """Start a local Airflow that routes the mail every minute and serves the mailroom pages."""
    from filelock import FileLock, Timeout

    from logospot_ops.cli.embedded.home import environment
    from logospot_ops.cli.embedded.servers import USER, LocalAirflow

    room = open_mailroom(mailroom)
    home = room.local_state / "airflow"
    airflow = LocalAirflow(environment(room, home), port)
    endings = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)

    def interrupt(*_: object) -> None:
        for ending in endings:
            signal.signal(ending, signal.SIG_IGN)  # A second Ctrl-C must not cut the stopping short.
        err.print("Stopping Airflow ...")
        raise KeyboardInterrupt

    for ending in endings:
        signal.signal(ending, interrupt)
    try:
        with FileLock(home / "ui.lock", timeout=0), suppress(KeyboardInterrupt), airflow:
            err.print("Starting Airflow, which takes about half a minute ...")
            airflow.start()
            out.print(
                f"Mailroom: {airflow.url}/logospot/\nAirflow:  {airflow.url}/\n"
                f"User:     {USER}\nPassword: {airflow.password}\nCtrl-C stops it.",
                soft_wrap=True,
            )
            while True:
                airflow.check()
                time.sleep(1)
    except Timeout:
        raise SetupError(f"`logospot ui` is already running for {mailroom}.") from None
