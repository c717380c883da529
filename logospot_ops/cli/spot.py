"""`logospot spot`: logos only, with no mailroom."""

import math
from enum import StrEnum
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from logospot_ops.cli.common import CORES, JobsOption, JsonOption, print_json, print_table, with_progress
from logospot_ops.errors import SetupError

if TYPE_CHECKING:
    from logospot_ops.api import Finding, Match


class Method(StrEnum):
    default = "default"
    paper = "paper"


def _positive(threshold: float | None) -> float | None:
    if threshold is not None and not 0 < threshold < math.inf:
        raise typer.BadParameter("T must be a number above 0.")
    return threshold


GalleryOption = Annotated[Path, typer.Option(metavar="DIR", help="Holds a folder of logos for each sender.")]
MethodOption = Annotated[Method, typer.Option(help="'paper' is Le et al.'s method, the baseline.")]
ThresholdOption = Annotated[
    float | None,
    typer.Option(metavar="T", callback=_positive, help="The score from which a logo counts, up to 1."),
]


def spot(
    files: Annotated[list[str], typer.Argument(metavar="FILE...", help="PDFs and images.")],
    gallery: GalleryOption,
    method: MethodOption = Method.default,
    threshold: ThresholdOption = None,
    jobs: JobsOption = CORES,
    draw: Annotated[Path | None, typer.Option(metavar="DIR", help="Save pages with boxes drawn on.")] = None,
    json: JsonOption = False,
) -> None:
    """Name each file's sender by its logo alone."""
    from logospot_ops.api import LogoFinder

    finder = LogoFinder(gallery, method.value, threshold=threshold)
    rows = []
    for finding in with_progress(finder.find_all(files, jobs), len(files), "Spotting"):
        if draw and not finding.error:
            _save_drawing(finding, draw)
        if json:
            print_json(_line(finding))
        else:
            rows.append(_row(finding))
    if not json:
        print_table(["File", "Sender", "Score", "Page", "Note"], rows)


def _line(finding: "Finding") -> dict[str, Any]:
    best = _evidence(finding.best) if finding.best else dict.fromkeys(["logo", "score", "box", "angle"])
    return {
        "file": finding.file,
        "sender": finding.sender,
        "guess": finding.best.sender if finding.best and not finding.sender else None,
        "page": finding.page,
        **best,
        "logos": [{"sender": match.sender, **_evidence(match)} for match in finding.logos],
        "error": finding.error,
    }


def _evidence(match: "Match") -> dict[str, Any]:
    score, angle = round(match.score, 3), round(match.angle) % 360
    return {"logo": match.logo, "score": score, "box": list(match.box), "angle": angle}


def _row(finding: "Finding") -> list[object]:
    if finding.best is None:
        return [finding.file, None, None, None, finding.error or "no logo"]
    if finding.sender:
        note = None
    elif finding.logos:
        note = "unsure: " + " or ".join(match.sender for match in finding.logos)
    else:
        note = f"best guess: {finding.best.sender}" + (", too plain to decide" if finding.best.plain else "")
    return [finding.file, finding.sender, f"{finding.best.score:.2f}", finding.page, note]


def _save_drawing(finding: "Finding", folder: Path) -> None:
    from logospot_ops.spotting.drawing import draw

    stem = Path(finding.file).stem[:60]
    targets = (folder / f"{stem}{f'-{number}' if number > 1 else ''}.png" for number in count(1))
    picture = draw(finding)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        picture.save(next(target for target in targets if not target.exists()))
    except OSError as error:
        raise SetupError(f"Cannot save drawings in {folder}: {error.strerror}.") from None
