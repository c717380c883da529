"""Real letters as scans without text, to be shuffled into stacks. What is slow to make is kept in a cache."""

import csv
import random
import re
import shutil
import zlib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

from PIL import Image
from pydantic import TypeAdapter

from benchmarks.invented_letters import invented_letter, sender_of
from benchmarks.spotting_pages import data_folder
from logospot_ops.analysis.survey import SpottedPage, survey
from logospot_ops.demo.logos import COMPANIES, logo
from logospot_ops.documents.page import Grey
from logospot_ops.documents.qr_codes import QrCode
from logospot_ops.documents.reading import read_pages
from logospot_ops.documents.text.page_text import PageText
from logospot_ops.documents.text.reader import TextReader
from logospot_ops.mailroom.mailroom import Mailroom

SCAN_DPI = 200
MOST_PAGES = 6
"""Longer files of the tobacco set are bundles of several papers."""
SAMPLES = {"fitting": {"stations": 120, "tobacco": 280}, "held-out": {"stations": 60, "tobacco": 120}}
INVENTED = 70

_SURVEYS = TypeAdapter(list[SpottedPage])


@dataclass(frozen=True)
class Letter:
    name: str
    sender: str
    """Its own name if nobody has labelled its sender."""
    files: tuple[Path, ...]

    @property
    def part(self) -> str:
        """All letters of a sender are on one side."""
        return "held-out" if zlib.crc32(self.sender.encode()) % 3 == 0 else "fitting"


def sample(part: str) -> dict[str, list[Letter]]:
    """By set, in an order that depends on nothing but their names."""
    found = {"stations": _stations(), "tobacco": _tobacco()}
    return {
        name: sorted((one for one in found[name] if one.part == part), key=_shuffled)[:count]
        for name, count in SAMPLES[part].items()
    }


def scans_of(letter: Letter, folder: Path) -> list[Path]:
    """A bitonal TIFF for each page. A PDF's pages are fed in a little askew, as a scanner would."""
    if letter.files[0].suffix == ".tif":
        return list(letter.files)
    home = folder / "scans" / letter.name
    if not home.exists():
        chance, unfinished = random.Random(letter.name), home.with_suffix(".part")
        unfinished.mkdir(parents=True, exist_ok=True)
        for page in read_pages(letter.files[0], dpi=SCAN_DPI):
            shift = chance.randint(-12, 12), chance.randint(-12, 12)
            fed = Image.fromarray(page.image).rotate(
                chance.uniform(-0.8, 0.8), Image.Resampling.BILINEAR, translate=shift, fillcolor=255
            )
            scan = fed.point(lambda grey: 255 * (grey > 170), "1")
            scan.save(unfinished / f"{page.number}.tif", compression="group4", dpi=(SCAN_DPI, SCAN_DPI))
        unfinished.rename(home)
    return sorted(home.iterdir())


def invented(folder: Path) -> list[Letter]:
    """They serve only for fitting, and keep their own text."""
    letters = [
        Letter(f"invented-{n}", sender_of(n), (folder / f"invented-{n}.pdf",)) for n in range(INVENTED)
    ]
    for seed, letter in enumerate(letters):
        letter.files[0].write_bytes(invented_letter(seed))
    return letters


class Leaf(NamedTuple):
    """One page of a letter, searched for logos."""

    letter: Letter
    page: SpottedPage
    reader: TextReader


def leaves_of(letter: Letter, folder: Path, as_scans: bool = True) -> list[Leaf]:
    files = scans_of(letter, folder) if as_scans else letter.files
    leaves = []
    for index, file in enumerate(files, 1):
        shelf = _Shelf(folder / "texts", f"{letter.name}-{index if as_scans else 'own'}")
        if not (kept := shelf.get("survey")):
            spotter = mailroom_in(folder).spotter
            kept = _SURVEYS.dump_json([survey(page.number, page.image, spotter) for page in read_pages(file)])
            shelf.put("survey", kept)
        reader = TextReader(file, shelf=shelf)
        leaves += [Leaf(letter, page, reader) for page in _SURVEYS.validate_json(kept)]
    return leaves


class Stack:
    """Leaves as the pages and the DocumentText of one file."""

    def __init__(self, leaves: Sequence[Leaf]) -> None:
        self.leaves = dict(enumerate(leaves, 1))
        self.pages = [replace(leaf.page, number=number) for number, leaf in self.leaves.items()]
        self.read: set[int] = set()

    def own(self, number: int) -> PageText | None:
        return self.leaves[number].reader.own(self.leaves[number].page.number)

    def read_so_far(self, number: int) -> PageText | None:
        return self.leaves[number].reader.read_so_far(self.leaves[number].page.number)

    def qr_codes(self, number: int) -> Sequence[QrCode]:
        return self.leaves[number].reader.qr_codes(self.leaves[number].page.number)

    def picture(self, number: int) -> Grey:
        return self.leaves[number].reader.picture(self.leaves[number].page.number)

    def head(self, number: int) -> PageText:
        self.read.add(number)
        return self.leaves[number].reader.head(self.leaves[number].page.number)

    def opening(self, number: int) -> PageText:
        self.read.add(number)
        return self.leaves[number].reader.opening(self.leaves[number].page.number)

    def ends(self, number: int) -> PageText:
        self.read.add(number)
        return self.leaves[number].reader.ends(self.leaves[number].page.number)

    def lettered(self, number: int) -> PageText:
        self.read.add(number)
        return self.leaves[number].reader.lettered(self.leaves[number].page.number)

    def whole(self, number: int) -> PageText:
        self.read.add(number)
        return self.leaves[number].reader.whole(self.leaves[number].page.number)


@dataclass(frozen=True)
class _Shelf:
    folder: Path
    prefix: str

    def get(self, name: str) -> bytes | None:
        file = self.folder / f"{self.prefix}.{name}"
        return file.read_bytes() if file.exists() else None

    def put(self, name: str, data: bytes) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        (self.folder / f"{self.prefix}.{name}").write_bytes(data)


@cache
def mailroom_in(folder: Path) -> Mailroom:
    """With both sets' galleries, which know about half of the stations and a few tobacco companies."""
    root = folder / "mailroom"
    if not root.exists():
        for name in "stations", "tobacco":
            gallery = data_folder() / name / "gallery"
            shutil.copytree(gallery, root / "gallery", copy_function=shutil.copyfile, dirs_exist_ok=True)
            (root / "gallery").chmod(0o755)
        for sender in list(COMPANIES)[::2]:
            (root / "gallery" / sender).mkdir()
            logo(sender).save(root / "gallery" / sender / "logo.png")
        (root / "mailroom.toml").write_text('departments = ["accounts", "legal", "research"]')
    return Mailroom(root)


def _stations() -> list[Letter]:
    folder = data_folder() / "stations"
    senders = {row["file"]: row["sender"] for row in _rows(folder / "logos.csv")}
    return [Letter(Path(file).stem, sender, (folder / file,)) for file, sender in senders.items()]


def _tobacco() -> list[Letter]:
    folder = data_folder() / "tobacco"
    labels = [*_rows(folder / "logos.csv"), *_rows(folder / "text-truth.csv"), *_rows(folder / "truth.csv")]
    senders = {Path(row["file"]).name[:8]: row["sender"] for row in labels if row["sender"]}
    pages: dict[str, dict[int, Path]] = defaultdict(dict)
    for file in (folder / "mail").iterdir():
        number = re.search(r"_(\d+)$", file.stem)
        pages[file.name[:8]][int(number[1]) if number else 1] = file
    return [
        Letter(name, senders.get(name, name), tuple(files[number] for number in sorted(files)))
        for name, files in pages.items()
        if max(files) == len(files) <= MOST_PAGES
    ]


def _rows(file: Path) -> list[dict[str, str]]:
    return list(csv.DictReader(file.read_text("utf-8-sig").splitlines()))


def _shuffled(letter: Letter) -> int:
    return zlib.crc32(f"order {letter.name}".encode())
