"""`logospot init`"""

from importlib.resources import files
from pathlib import Path
from typing import Annotated

import typer

from logospot_ops.cli.common import open_mailroom, out
from logospot_ops.errors import SetupError


def init(folder: Annotated[Path, typer.Argument(metavar="MAILROOM", help="The folder to create.")]) -> None:
    """Create a mailroom's folders and a commented mailroom.toml. What is already there is kept."""
    from logospot_ops.destinations import TRAYS
    from logospot_ops.mailroom.delivery.folders import folder_mode
    from logospot_ops.mailroom.intake.inbox import STACKS
    from logospot_ops.mailroom.mailroom import SETTINGS_FILE
    from logospot_ops.mailroom.storage.files import make_folder

    if folder.exists() and not folder.is_dir():
        raise SetupError(f"{folder} is a file. Name a folder.")
    folder.mkdir(parents=True, exist_ok=True)
    settings = folder / SETTINGS_FILE
    if not settings.exists():
        settings.write_bytes(files("logospot_ops.mailroom").joinpath("template.toml").read_bytes())
    mailroom = open_mailroom(str(folder))
    make_folder(mailroom.inbox, 0o770)
    make_folder(mailroom.inbox / STACKS, 0o770)
    make_folder(mailroom.gallery_folder, 0o777)
    for destination in TRAYS:
        make_folder(mailroom.folder(destination), folder_mode(mailroom))
    make_folder(mailroom.departments_folder, 0o770)
    out.print(
        f"The mailroom {folder} is ready. Next:\n"
        f"  1. Name your departments in {settings}\n"
        f"  2. logospot import {folder} SUPPLIER_LIST\n"
        f"  3. logospot learn {folder} OLD_MAIL, which has a folder for each department\n"
        f"  4. Put mail in {mailroom.inbox}, and then: logospot run {folder}",
        soft_wrap=True,
    )
