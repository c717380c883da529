"""The entry point. Commands import what is heavy inside their functions, so that `--help` is quick."""

import gc
import sys

import typer

from logospot_ops.cli.common import err
from logospot_ops.cli.enroll import enroll
from logospot_ops.cli.erase import erase
from logospot_ops.cli.evaluate import evaluate
from logospot_ops.cli.explain import explain
from logospot_ops.cli.export import export
from logospot_ops.cli.importing import import_list
from logospot_ops.cli.init import init
from logospot_ops.cli.learn import learn
from logospot_ops.cli.repair import repair
from logospot_ops.cli.replay import replay
from logospot_ops.cli.run import run
from logospot_ops.cli.search import search
from logospot_ops.cli.separator import separator
from logospot_ops.cli.spot import spot
from logospot_ops.cli.status import status
from logospot_ops.cli.suggest import suggest
from logospot_ops.cli.ui import ui
from logospot_ops.errors import LogospotError
from logospot_ops.mailroom.storage.faults import storage_errors

NEW_OBJECTS_PER_COLLECTION = 50_000
"""With Python's 700, a fifth of the time that Airflow takes to start goes into looking for garbage."""

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)


@app.callback()
def logospot() -> None:
    """Route incoming business mail by who sent it, what it is and whom it is for."""


app.command()(init)
app.command()(learn)
app.command()(run)
app.command()(ui)
app.command()(status)
app.command()(export)
app.command()(erase)
app.command()(repair)
app.command("import")(import_list)
app.command()(enroll)
app.command()(explain)
app.command()(replay)
app.command()(separator)
app.command()(spot)
app.command()(evaluate)
app.command()(search)
app.command()(suggest)


def main() -> None:
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    gc.set_threshold(NEW_OBJECTS_PER_COLLECTION)
    try:
        app()
    except Exception as error:
        if not isinstance(error, (LogospotError, *storage_errors())):
            raise
        err.print(f"Error: {error}", style="red", soft_wrap=True)
        sys.exit(1)
