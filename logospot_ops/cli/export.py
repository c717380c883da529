"""`logospot export`"""

import sys
from datetime import UTC
from typing import Annotated

import typer

from logospot_ops.cli.common import MailroomArgument, open_mailroom
from logospot_ops.errors import LogospotError


def export(
    mailroom: MailroomArgument,
    find: Annotated[str, typer.Option(help="Words, a sender, a file's name or a VAT id.")] = "",
    text: Annotated[str, typer.Option(help="Words or a number in the letter.")] = "",
    name: Annotated[str, typer.Option(help="A part of its file name, or of its message's.")] = "",
    outcome: Annotated[
        str, typer.Option(help="routed, review, quarantined, duplicate, discarded, erased or in_progress.")
    ] = "",
    department: str = "",
    sender: str = "",
    since: Annotated[str, typer.Option(help="The first day, as 2026-03-01, in UTC.")] = "",
    until: Annotated[str, typer.Option(help="The last day.")] = "",
    run: Annotated[str, typer.Option(help="The id of an Airflow run that handled it.")] = "",
    dag: Annotated[str, typer.Option(help="That run's DAG.")] = "",
) -> None:
    """Print the documents as CSV in UTF-8, oldest first."""
    asked = dict(locals())
    from pydantic import ValidationError

    from logospot_ops.mailroom.finding.export import export_csv
    from logospot_ops.mailroom.finding.filters import Filters

    try:
        filters = Filters.model_validate(asked)
    except ValidationError as error:
        option = error.errors()[0]["loc"][0]
        raise LogospotError(f"--{option} cannot be {asked[str(option)]!r}. See --help.") from None
    room = open_mailroom(mailroom)
    for lines in export_csv(room, filters.conditions(room, UTC)):
        sys.stdout.buffer.write(lines.encode())
