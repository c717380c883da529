"""Right and wrong routes on the stations' first pages, under harsh wear.

Augraphy's wear is made by other code than the training's. It asks for a second OpenCV, so install it with
`pip install --no-deps --group wear`.
"""

import random
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from benchmarks import spotting_pages as pages
from benchmarks.spotting_accuracy import HEADINGS, report
from benchmarks.spotting_stages import grainy, washed_out
from logospot_ops.api import LogoFinder
from logospot_ops.documents.page import PAGE_DPI, Grey
from logospot_ops.documents.reading import read_pages

AUGRAPHY = ("InkBleed", "Letterpress", "Hollow", "Dithering", "DirtyDrum")
HEAD = 0.25
"""The share of a page that is kept, since Augraphy is slow. The stations' logos all lie in it."""


def augraphy_wear(name: str, page: Grey) -> Grey:
    """With the library's default settings."""
    import augraphy

    worn = getattr(augraphy, name)()(cv2.cvtColor(page, cv2.COLOR_GRAY2BGR), force=True)
    return np.asarray(Image.fromarray(worn).convert("L").resize(page.shape[::-1]))


def worn_head(file: Path, wear: Callable[[Grey], Grey], folder: Path) -> Path:
    (page,) = read_pages(file, only=[1])
    random.seed(file.name)
    np.random.seed(random.getrandbits(32))  # Augraphy draws from the global generators
    head = wear(page.image[: round(HEAD * max(page.image.shape))].copy())
    sheet = np.full_like(page.image, 255)
    sheet[: len(head)] = head
    Image.fromarray(sheet).save(path := folder / f"{file.stem}.tif", dpi=(PAGE_DPI, PAGE_DPI))
    return path


def main(folder: Path) -> None:
    """Each row has all the files with a logo, and a third of the strangers'."""
    data = pages.data_folder() / "stations"
    finder, labels = LogoFinder(data / "gallery"), pages.labelled(data)
    kinds: dict[str, Callable[[Grey], Grey]] = {"washed out": washed_out, "grainy": grainy}
    kinds |= {f"Augraphy's {name}": partial(augraphy_wear, name) for name in AUGRAPHY}
    print(HEADINGS)
    for turn, (kind, wear) in enumerate(kinds.items()):
        some = [label for number, label in enumerate(labels) if label[1] or number % 3 == turn % 3]
        report(kind, finder, some, partial(worn_head, wear=wear, folder=folder))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
