"""Both methods on fixed samples of real mail. benchmarks/spotting_accuracy.py runs the whole sets."""

from itertools import cycle
from random import Random

import pytest
from PIL import Image

from benchmarks import spotting_pages as pages
from benchmarks import spotting_stages as stages
from logospot_ops.api import LogoFinder
from logospot_ops.documents.page import PAGE_DPI
from logospot_ops.documents.reading import read_pages

pytestmark = pytest.mark.full


def sample(folder, known, strangers):
    labels, random = pages.labelled(folder), Random(0)
    return [
        *random.sample([label for label in labels if label[1]], known),
        *random.sample([label for label in labels if not label[1]], strangers),
    ]


def routes(finder, labels):
    """The share of the known senders' files that are named rightly, and the files named wrongly."""
    named = [(file.name, truth, finder.find(file).sender) for file, truth in labels]
    right = [sender == truth for _, truth, sender in named if truth]
    return sum(right) / len(right), [name for name, truth, sender in named if sender not in (truth, None)]


@pytest.mark.parametrize(("name", "least"), [("stations", 0.97), ("tobacco", 0.94), ("modern", 0.97)])
def test_real_mail(data, name, least):
    right, wrong = routes(LogoFinder(data / name / "gallery"), sample(data / name, 40, 20))
    assert right >= least
    assert wrong == []


def test_loose_boxes_and_an_office_scanner(data, tmp_path):
    crops = [logo for logo in pages.prints(data / "stations") if logo.cropped]
    finder = LogoFinder(pages.boxed_gallery(tmp_path / "gallery", crops, slack=4))
    labels = zip(sample(data / "stations", 30, 12), cycle(pages.SCANNERS))
    right, wrong = routes(
        finder, [(pages.scan(file, kind, tmp_path), sender) for (file, sender), kind in labels]
    )
    assert right >= 0.96
    assert wrong == []


def test_distorted_scans(data, tmp_path):
    labels = zip(sample(data / "tobacco", 42, 0), cycle(pages.DISTORTIONS))
    distorted = [(pages.distort(file, kind, tmp_path), sender) for (file, sender), kind in labels]
    right, wrong = routes(LogoFinder(data / "tobacco/gallery"), distorted)
    assert right >= 0.92
    assert wrong == []


def test_hundreds_of_icons_and_their_strangers(data, tmp_path):
    homes = Random(0).sample(sorted((data / "distractors").iterdir()), 320)
    finder = LogoFinder(pages.merged_gallery(tmp_path / "gallery", homes[:300]))
    icons = [
        (pages.print_icon(home / "logo.png", letter, tmp_path, seed), home.name if seed < 20 else None)
        for seed, (home, (letter, _)) in enumerate(
            zip(homes[280:], sample(data / "tobacco", 0, 40), strict=True)
        )
    ]
    right, wrong = routes(finder, icons)
    assert right >= 0.9
    assert wrong == []


def test_digits_and_lines_of_text_are_none_of_a_thousand_icons(data):
    finder, labels = LogoFinder(data / "distractors"), sample(data / "stations", 0, 40)
    assert [file.name for file, _ in labels if finder.find(file).sender] == []


def test_the_papers_method(data):
    right, wrong = routes(LogoFinder(data / "tobacco/gallery", "paper"), sample(data / "tobacco", 10, 4))
    assert right >= 0.8
    assert len(wrong) <= 1


@pytest.mark.parametrize(("wear", "least"), [(stages.washed_out, 0.9), (stages.grainy, 0.9)])
def test_harsh_wear(data, tmp_path, wear, least):
    worn = []
    for file, sender in sample(data / "stations", 30, 10):
        (page,) = read_pages(file, only=[1])
        Image.fromarray(wear(page.image)).save(path := tmp_path / f"{file.stem}.tif", dpi=(PAGE_DPI,) * 2)
        worn.append((path, sender))
    right, wrong = routes(LogoFinder(data / "stations/gallery"), worn)
    assert right >= least
    assert wrong == []
