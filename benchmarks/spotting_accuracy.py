"""How often the default method is right, on real, scanned and distorted mail, and among look-alikes.

Name some of the parts as arguments to run only those. $JOBS limits the processes.
"""

import csv
import os
import sys
import tempfile
from collections.abc import Callable, Sequence
from functools import partial
from itertools import product
from pathlib import Path

from benchmarks import spotting_pages as pages
from logospot_ops.api import LogoFinder
from logospot_ops.cli.common import CORES
from logospot_ops.demo.letters import letter, scanned
from logospot_ops.evaluation.measures import Trial, measure, run_trial
from logospot_ops.spotting.findings import search_pages
from logospot_ops.spotting.gallery import Gallery
from logospot_ops.spotting.jobs import map_files
from logospot_ops.spotting.match import VARIANT
from logospot_ops.spotting.methods import make_spotter, user_cache
from tests.spotting.surrounds import SURROUNDS, surrounded

Labels = Sequence[tuple[Path, str | None]]
ENROLLED = ("BERGER", "HOLDEN", "Martens", "NORDEX", "KWB")
STRANGERS = ("BECKER", "HARDEN", "Morrison", "NORTON", "DALTON", "MILLER", "MRS")
ROW = "{:<38}{:>6}{:>10}{:>10}{:>12}{:>7}{:>12}"
HEADINGS = ROW.format("", "Files", "Right", "Held out", "Or variant", "Wrong", "Best false")
JOBS = int(os.environ.get("JOBS", CORES))


def report(name: str, finder: LogoFinder, labels: Labels, make: Callable[[Path], Path] = Path) -> None:
    """`make` turns each labelled file into the one that is searched."""
    truth = {str(file): sender for file, sender in labels}

    def trial(file: str) -> Trial:
        return run_trial(str(make(Path(file))), truth[file], finder.spotter)

    print_row(name, finder, list(map_files(trial, list(truth), JOBS)))


def print_row(name: str, finder: LogoFinder, trials: list[Trial]) -> None:
    def right(trials: list[Trial]) -> int:
        return measure(trials, finder.gallery, finder.spotter.threshold).counts["right"]

    def best(trial: Trial, own: bool) -> float:
        matches = [match for page in trial.pages for match in page.matches if not match.plain]
        return max((match.score for match in matches if (match.sender == trial.truth) == own), default=0)

    known = [trial for trial in trials if trial.truth]
    held_out = [trial for trial in known if pages.is_held_out(trial.truth or "")]
    variants = sum(best(trial, own=True) >= VARIANT for trial in known)
    wrong = [
        outcome
        for outcome in measure(trials, finder.gallery, finder.spotter.threshold).mistakes
        if outcome.sender
    ]
    shares = f"{right(known)}/{len(known)}", f"{right(held_out)}/{len(held_out)}", variants
    print(
        ROW.format(name, len(trials), *shares, len(wrong), f"{max(best(t, own=False) for t in trials):.2f}"),
        flush=True,
    )
    for file, _, sender in wrong:
        print(f"    {Path(file).name} went to {sender}")


def real(data: Path, folder: Path) -> None:
    for name in "stations", "tobacco", "modern":
        report(name, LogoFinder(data / name / "gallery"), pages.labelled(data / name))


def marks(data: Path, folder: Path) -> None:
    """Each first page against every mark of the other senders."""
    logos = {(logo.sender, logo.mark): logo for logo in pages.prints(data / "stations")}
    gallery = pages.boxed_gallery(folder / "marks", logos.values())
    with (data / "stations/logos.csv").open(newline="") as file:
        senders = {str(data / "stations" / row["file"]): row["sender"] for row in csv.DictReader(file)}
    finder = LogoFinder(gallery)

    def trial(file: str) -> Trial:
        others = Gallery(tuple(logo for logo in finder.gallery.logos if logo.sender != senders[file]))
        return Trial(file, None, [next(search_pages(file, make_spotter(others, cache=user_cache())))])

    print_row("stations against others' marks", finder, list(map_files(trial, list(senders), JOBS)))


def scanned_stations(data: Path, folder: Path) -> None:
    """In each mode, all the files with a logo and a third of the strangers'."""
    finder, labels = LogoFinder(data / "stations/gallery"), pages.labelled(data / "stations")
    for mode, kind in enumerate(pages.SCANNERS):
        some = [
            (file, sender) for number, (file, sender) in enumerate(labels) if sender or number % 3 == mode
        ]
        report(f"stations {kind}", finder, some, partial(pages.scan, kind=kind, folder=folder))


def loose(data: Path, folder: Path) -> None:
    logos = [logo for logo in pages.prints(data / "stations") if logo.cropped]
    finder = LogoFinder(pages.boxed_gallery(folder / "loose", logos, slack=4))
    report("stations, boxes up to 4 mm too wide", finder, pages.labelled(data / "stations"))


def distorted(data: Path, folder: Path) -> None:
    finder = LogoFinder(data / "tobacco" / "gallery")
    with_logo = [(file, sender) for file, sender in pages.labelled(data / "tobacco") if sender]
    for kind in pages.DISTORTIONS:
        report(f"tobacco {kind}", finder, with_logo, partial(pages.distort, kind=kind, folder=folder))


def crowded(data: Path, folder: Path) -> None:
    homes = (data / "tobacco/gallery").iterdir(), (data / "distractors").iterdir()
    finder = LogoFinder(pages.merged_gallery(folder / "all", *homes))
    report("tobacco with 1,000 more logos", finder, pages.labelled(data / "tobacco"))
    strangers = [(file, None) for name in ("stations", "modern") for file, _ in pages.labelled(data / name)]
    report("stations and modern against those", finder, strangers)


def icons(data: Path, folder: Path) -> None:
    """Half of them are enrolled, and some of either half are printed 2 cm wide on scanned letters."""
    homes = sorted((data / "distractors").iterdir())
    letters = [file for file, sender in pages.labelled(data / "tobacco") if not sender]

    def printed(home: Path) -> Path:
        number = homes.index(home)
        return pages.print_icon(home / "logo.png", letters[number % len(letters)], folder, seed=number)

    labels = [(home, home.name) for home in homes[::10]] + [(home, None) for home in homes[1::4]]
    report(
        "icons, 500 enrolled", LogoFinder(pages.merged_gallery(folder / "half", homes[::2])), labels, printed
    )


def alike(data: Path, folder: Path) -> None:
    """Five senders and seven strangers share each surround, printed at two sizes, clean and faxed."""
    for surround in SURROUNDS:
        home, labels = folder / surround, []
        for name in ENROLLED:
            (home / "gallery" / name).mkdir(parents=True)
            surrounded(name, surround).save(home / "gallery" / name / "logo.png")
        for name, width, faxed in product(ENROLLED + STRANGERS, (25, 45), (False, True)):
            pdf = letter(surrounded(name, surround), logo_at=(140, 10), logo_width=width)
            file = home / f"{name}-{width}-{faxed}.pdf"
            file.write_bytes(scanned(pdf, dpi=100, bitonal=True) if faxed else pdf)
            labels.append((file, name if name in ENROLLED else None))
        report(f"names in the same {surround}", LogoFinder(home / "gallery"), labels)


PARTS = {
    "real": real,
    "marks": marks,
    "scanned": scanned_stations,
    "loose": loose,
    "distorted": distorted,
    "crowded": crowded,
    "icons": icons,
    "alike": alike,
}

if __name__ == "__main__":
    if not set(sys.argv[1:]) <= set(PARTS):
        sys.exit(f"The parts are {', '.join(PARTS)}.")
    print(HEADINGS)
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["XDG_CACHE_HOME"] = f"{scratch}/cache"
        for part in sys.argv[1:] or PARTS:
            PARTS[part](pages.data_folder(), Path(scratch))
