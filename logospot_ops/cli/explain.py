"""`logospot explain`: the whole decision, moving nothing."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from logospot_ops.cli.common import (
    CORES,
    JobsOption,
    JsonOption,
    MailroomArgument,
    open_mailroom,
    print_json,
    print_table,
    warn_of_gallery_faults,
    with_progress,
)

if TYPE_CHECKING:
    from logospot_ops.deciding.explain import Explanation


def explain(
    mailroom: MailroomArgument,
    files: Annotated[list[str], typer.Argument(metavar="FILE...", help="PDFs, images and emails.")],
    stack: Annotated[bool, typer.Option("--stack", help="As if the files lay in inbox/stacks/.")] = False,
    folder: Annotated[str, typer.Option(help="As if the files lay in this folder under inbox/.")] = "",
    jobs: JobsOption = CORES,
    json: JsonOption = False,
) -> None:
    """Show where each file would go and why, without moving anything."""
    from logospot_ops.deciding.explain import Explainer
    from logospot_ops.spotting.jobs import map_files

    room = open_mailroom(mailroom)
    warn_of_gallery_faults(room)
    explainer = Explainer(room.settings, room.registry, room.spotter, stack, folder.strip("/"))
    rows = []
    for explanation in with_progress(map_files(explainer.explain, files, jobs), len(files), "Deciding"):
        if json:
            print_json(asdict(explanation))
        else:
            rows += [_row(explanation), *(_row(part, "  - ") for part in explanation.documents)]
    if not json:
        print_table(["File", "Goes to", "Sender", "Kind", "Score", "Why"], rows)


def _row(explanation: "Explanation", indent: str = "") -> list[object]:
    sender = explanation.sender or (explanation.guess and f"{explanation.guess}?")
    score = explanation.evidence.get("score")
    destination = explanation.department or explanation.outcome
    return [
        indent + explanation.file,
        destination,
        sender,
        explanation.kind,
        score and f"{score:.2f}",
        explanation.reason,
    ]
