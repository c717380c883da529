"""`logospot import`"""

import getpass
from pathlib import Path
from typing import Annotated

import typer

from logospot_ops.cli.common import (
    JsonOption,
    MailroomArgument,
    err,
    open_mailroom,
    out,
    print_json,
    warn_of_gallery_faults,
)

FILE_HELP = "CSV or XLSX with a column headed name, and any of department, vat_id, iban, email and number."
COLUMN_HELP = 'The column for a field, as in "iban=Bank account", or none, as in "iban=". May be repeated.'
DEPARTMENT_HELP = "The department of the suppliers who would have none."


def import_list(
    mailroom: MailroomArgument,
    file: Annotated[Path, typer.Argument(exists=True, dir_okay=False, help=FILE_HELP)],
    column: Annotated[list[str] | None, typer.Option(metavar="FIELD=HEADING", help=COLUMN_HELP)] = None,
    department: Annotated[str | None, typer.Option(metavar="NAME", help=DEPARTMENT_HELP)] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Say what would change, and save nothing.")
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """Add or update senders from a supplier list. One bad row refuses it all."""
    from logospot_ops.mailroom.enrollment import import_suppliers
    from logospot_ops.senders.supplier_table import MOST_BYTES

    with file.open("rb") as opened:
        data = opened.read(MOST_BYTES + 1)
    room = open_mailroom(mailroom)
    warn_of_gallery_faults(room)
    result = import_suppliers(
        room, data, getpass.getuser(), columns=column or (), department=department, dry_run=dry_run
    )
    if as_json:
        keys = {"added": list(result.added), "updated": list(result.updated)}
        columns = {"columns": result.columns, "unused_columns": result.unused_columns}
        print_json(keys | {"unchanged": result.unchanged, "warnings": result.warnings} | columns)
        return
    if result.warnings:
        err.print("\n".join(result.warnings), soft_wrap=True)
    out.print(result.column_summary, soft_wrap=True)
    ending = " Nothing was saved, as this is a dry run." if dry_run else ""
    out.print(f"Senders: {result.summary}{ending}", soft_wrap=True)
