"""`logospot search`"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from logospot_ops.cli.common import (
    JsonOption,
    MailroomArgument,
    err,
    open_mailroom,
    out,
    print_json,
    print_table,
)
from logospot_ops.retrieval.variants import Variant

if TYPE_CHECKING:
    from logospot_ops.mailroom.mailroom import Mailroom

VARIANT_HELP = "The default verifies each hit. The others are Veershetty's plain descriptors."


def search(
    mailroom: MailroomArgument,
    logo: Annotated[Path, typer.Option(exists=True, dir_okay=False, help="An image of the logo.")],
    everything: Annotated[bool, typer.Option("--all", help="Rank on past the cut-off.")] = False,
    variant: Annotated[Variant, typer.Option(help=VARIANT_HELP)] = Variant.DEFAULT,
    crops: Annotated[
        bool | None, typer.Option(help="Save each hit's crop. On for tables, off with --json.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Find past mail that carries a logo, enrolled or not, best first."""
    from logospot_ops.mailroom.library import search as searching
    from logospot_ops.mailroom.library.crops import save_crops
    from logospot_ops.spotting.logo_image import decode_logo

    room = open_mailroom(mailroom)
    pixels = decode_logo(logo.read_bytes()).pixels
    hits = searching.search(room, pixels, variant=variant, everything=everything)
    warn_if_behind(room)
    paths = save_crops(room, "search", hits) if crops or (crops is None and not as_json) else []
    lines = [
        {
            "file": hit.name,
            "page": hit.page,
            "box": list(box),
            "score": round(hit.score, 4),
            "sure": hit.sure,
            "document": hit.document_id,
            "crop": str(paths[place]) if paths else None,
        }
        for place, (hit, box) in enumerate(zip(hits, searching.boxes_in_files(room, hits), strict=True))
    ]
    if as_json:
        for line in lines:
            print_json(line)
    elif not lines:
        out.print("No mail carries this logo." + ("" if everything else " --all shows the nearest."))
    else:
        rows = [
            [line["file"], hit.page, line["box"], f"{hit.score:.2f}{'' if hit.sure else ' (unsure)'}"]
            for hit, line in zip(hits, lines, strict=True)
        ]
        for row, path in zip(rows, paths, strict=False):
            row.append(path.name)
        print_table(["File", "Page", "Box", "Score"] + ["Crop"] * bool(paths), rows)
        if paths:
            out.print(f"The crops are in {paths[0].parent} until the next search.", soft_wrap=True)


def warn_if_behind(room: "Mailroom") -> None:
    from logospot_ops.mailroom.library.keeping import pages_owed

    if owed := pages_owed(room):
        err.print(f"Pages not looked at, since the library lacks them until a run adds them: {owed}.")
