"""Pairs from real prints, which wear in ways that nobody would make up. Held-out senders are not used."""

import io
import math
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from random import Random

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from benchmarks.spotting_pages import Print, is_held_out, labelled, prints
from logospot_ops.documents.page import Box, Grey
from logospot_ops.documents.reading import read_pages
from logospot_ops.spotting.default.alignment import Pyramid
from logospot_ops.spotting.default.forms import forms_of, intricacy_of, outline_of
from logospot_ops.spotting.default.pairs import Pair, pair_of
from logospot_ops.spotting.default.plainness import is_plain
from logospot_ops.spotting.default.spotter import DefaultSpotter
from logospot_ops.spotting.gallery import Gallery, Logo
from training import designs, wear
from training.examples import Answer, Example

SETS = {"tobacco": 0.78, "stations": 0.88}
"""With the correlation from which two prints of a mark are the same. The labels lump variants with them."""
RELATED = 0.7
"""The correlation from which another sender's logo is a variant."""
CROPS_OF_A_MARK, SCANS_OF_A_PRINT = 12, 6
MADE_UP_LOGOS = 1000


def real_examples(data: Path, seed: int) -> Iterator[Example]:
    random = Random(seed)
    for name, same in SETS.items():
        known = [
            logo for logo in prints(data / name) if logo.sender != "other" and not is_held_out(logo.sender)
        ]
        cutouts = {logo: _cut_out(logo) for logo in known}
        spotter = DefaultSpotter(_gallery(random, {logo: crop for logo, (crop, _) in cutouts.items()}))
        for logo, (_, image) in cutouts.items():
            for scan in range(SCANS_OF_A_PRINT):
                device = wear.scanner(random, 0.6 * random.random())
                inked = wear.inked(random, image, 0.5 * random.random())
                worn, to_page = wear.printed(random, inked, random.uniform(0.6, 1), device)
                if scan and _lost_a_part(image, worn, to_page):
                    continue
                page = Pyramid(worn if scan else image)
                for pose, _, correlation in spotter.verifier.align(page, spotter.propose(page)):
                    found, pair = (
                        spotter.logos_of(pose.form)[0],
                        pair_of(spotter.index.forms[pose.form], page, pose),
                    )
                    if found.sender != logo.sender:
                        yield Example(pair, Answer.VARIANT if correlation > RELATED else Answer.OTHER)
                    elif found.name == logo.mark and correlation > same:
                        yield Example(pair, Answer.SAME)


def chance_likenesses(data: Path, seed: str) -> Iterator[Example]:
    """What the spotter takes for made-up logos on real pages: digits, headings, stamps and handwriting.

    Simple logos are mistaken most, so they have a gallery of their own.
    """
    random = Random(seed)
    spotters = [DefaultSpotter(_made_up_gallery(random, most_parts)) for most_parts in (1, math.inf)]
    for page in _pages(data):
        for spotter in spotters:
            for _, pair in _likenesses(spotter, page):
                yield Example(pair, Answer.OTHER)


def chance_outlines(data: Path, seed: str) -> Iterator[tuple[float, Pair]]:
    """What the spotter takes for outlines of simple made-up logos, each with the solid logo's intricacy."""
    random, logos, intricacies = Random(seed), list[Logo](), dict[str, float]()
    while len(logos) < MADE_UP_LOGOS:
        logo = designs.design(random)
        for form in forms_of(logo.artwork)[:1] if len(logo.parts) == 1 else ():
            if (outline := outline_of(form)) is not None and not is_plain(form):
                logos.append(Logo(str(len(logos)), "logo", _as_png(np.pad(outline, 8, constant_values=255))))
                intricacies[logos[-1].sender] = intricacy_of(form)
    spotter = DefaultSpotter(Gallery(tuple(logos)))
    for page in _pages(data):
        for found, pair in _likenesses(spotter, page):
            yield intricacies[found.sender], pair


def _pages(data: Path) -> Iterator[Pyramid]:
    for name in SETS:
        senders = dict(labelled(data / name)) | {logo.file: logo.sender for logo in prints(data / name)}
        for file, sender in senders.items():
            if not is_held_out(sender or file.name[:8]):
                yield Pyramid(next(iter(read_pages(file, only=[1]))).image)


def _likenesses(spotter: DefaultSpotter, page: Pyramid) -> Iterator[tuple[Logo, Pair]]:
    for pose, _, _ in spotter.verifier.align(page, spotter.propose(page)):
        yield spotter.logos_of(pose.form)[0], pair_of(spotter.index.forms[pose.form], page, pose)


def _made_up_gallery(random: Random, most_parts: float) -> Gallery:
    """Without plain logos, which a digit may well be."""
    logos: list[Logo] = []
    while len(logos) < MADE_UP_LOGOS:
        logo = designs.design(random)
        if len(logo.parts) <= most_parts and not all(map(is_plain, forms_of(logo.artwork))):
            logos.append(Logo(str(len(logos)), "logo", _as_png(logo.artwork)))
    return Gallery(tuple(logos))


def _lost_a_part(image: Grey, worn: Grey, to_page: NDArray) -> bool:
    """A scan without a pale part would teach the network that such parts do not count."""
    scan = wear.laid_back(worn, to_page, image.shape)
    had, has = (cv2.morphologyEx(one, cv2.MORPH_GRADIENT, np.ones((5, 5))) > 30 for one in (image, scan))
    return bool(np.count_nonzero(had & ~has) > 0.12 * np.count_nonzero(had))


def _as_png(image: Grey) -> bytes:
    Image.fromarray(image).save(file := io.BytesIO(), "PNG")
    return file.getvalue()


def _cut_out(logo: Print) -> tuple[Grey, Grey]:
    """The logo, and its surroundings."""
    page, box = logo.on_page()
    by = round(0.3 * math.sqrt(box.width * box.height))
    return box.crop(page).copy(), Box(box.x - by, box.y - by, box.width + 2 * by, box.height + 2 * by).crop(
        page
    ).copy()


def _gallery(random: Random, crops: dict[Print, Grey]) -> Gallery:
    """Each logo is named after its mark."""
    marks = defaultdict(list)
    for logo, crop in crops.items():
        marks[logo.sender, logo.mark].append(Logo(logo.sender, logo.mark, _as_png(crop)))
    return Gallery(
        tuple(
            logo for each in marks.values() for logo in random.sample(each, min(len(each), CROPS_OF_A_MARK))
        )
    )
