"""Time every command on one letter and on a hundred: python -m benchmarks.commands

The letters are real, half of them scans and half digital. Costs are given in seconds of processor time, and
in pages of plain OCR as measured in the same run. Child processes count.
"""

import csv
import random
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.deciding import DEPARTMENTS, invented_suppliers
from benchmarks.processor_time import seconds_of
from benchmarks.spotting import ocr, scanned_pdfs, seconds_a_page
from benchmarks.spotting_pages import data_folder
from logospot_ops.demo.logos import logo
from logospot_ops.mailroom.mailroom import Mailroom
from tests.pipeline import documents

SIZES = 1, 100
SUPPLIERS_PER_LETTER = 20


def mixed_mail(folder: Path, count: int) -> list[Path]:
    scans, digital = (
        random.Random(0).sample(sorted((data_folder() / name / "mail").iterdir()), count // 2)
        for name in ("tobacco", "stations")
    )
    return [
        file for pair in zip(scanned_pdfs(scans, folder, len(scans)), digital, strict=True) for file in pair
    ]


def commands(folder: Path, mail: list[Path]) -> Iterator[tuple[str, list[str | Path]]]:
    """Each command's title and arguments. The mailroom is made ready for each as it is asked for."""
    room, old, suppliers, crop = (folder / name for name in ("room", "old", "suppliers.csv", "logo.png"))
    yield "init", ["init", room]
    (room / "mailroom.toml").write_text(f"departments = {list(DEPARTMENTS)}\nsettle_seconds = 0")
    gallery = data_folder() / "tobacco/gallery"
    shutil.copytree(gallery, room / "gallery", dirs_exist_ok=True, copy_function=shutil.copyfile)
    rows = invented_suppliers(SUPPLIERS_PER_LETTER * len(mail))
    with suppliers.open("w", newline="") as file:
        csv.writer(file).writerows([rows[0], *(row.values() for row in rows)])
    yield "import", ["import", room, suppliers]
    logo("voltessa").save(crop)
    yield "enroll", ["enroll", room, "Voltessa", crop, "--department", DEPARTMENTS[0]]
    yield "spot", ["spot", "--gallery", gallery, *mail]
    yield "explain", ["explain", room, *mail]
    for file in mail:
        shutil.copyfile(file, room / "inbox" / file.name)
    yield "run", ["run", room]
    yield "run, with no mail", ["run", room]
    for name in "status", "export", "replay", "suggest", "repair":
        yield name, [name, room]
    yield "search", ["search", room, "--logo", crop]
    yield "erase", ["erase", room, documents(Mailroom(room))[0].id, "--yes"]
    for number, file in enumerate(mail):
        (home := old / DEPARTMENTS[number % len(DEPARTMENTS)]).mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, home / file.name)
    shutil.rmtree(room / ".logospot")
    yield "learn", ["learn", room, old]


def main(folder: Path) -> None:
    mail = mixed_mail(folder, max(SIZES))
    page = seconds_a_page(ocr, mail[:20:2])
    print(f"Plain OCR takes {page:.2f} s a page.")
    for size in SIZES:
        for title, arguments in commands(folder / str(size), mail[:size]):
            seconds = seconds_of(*arguments)
            print(f"{size:>4} letters  {title:<18}{seconds:6.1f} s{seconds / page:6.1f} pages", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
