"""Both methods on fixed samples of real mail. benchmarks/spotting_accuracy.py runs the whole sets."""

import pytest

from benchmarks import spotting_pages as pages
from logospot_ops.api import LogoFinder

pytestmark = pytest.mark.full


@pytest.fixture(scope="module")
def with_logo(data):
    return [(file, sender) for file, sender in pages.labelled(data / "tobacco") if sender]


@pytest.fixture(scope="module")
def logo_free(data):
    return [(file, sender) for file, sender in pages.labelled(data / "tobacco") if not sender]


@pytest.fixture(scope="module")
def tobacco(data):
    return LogoFinder(data / "tobacco/gallery")


def routes(finder, labels):
    """The share of the known senders' files that are named rightly, and the files named wrongly."""
    named = [(file.name, truth, finder.find(file).sender) for file, truth in labels]
    right = [sender == truth for _, truth, sender in named if truth]
    return sum(right) / len(right), [name for name, truth, sender in named if sender not in (truth, None)]


def test_scans(tobacco, with_logo, logo_free):
    right, wrong = routes(tobacco, with_logo + logo_free[::10])
    assert right >= 0.96
    assert wrong == []


def test_modern_mail_and_its_look_alikes(data):
    right, wrong = routes(LogoFinder(data / "modern/gallery"), pages.labelled(data / "modern"))
    assert right >= 45 / 46
    assert wrong == []


def test_distorted_scans(tobacco, with_logo, tmp_path):
    kinds, labels = list(pages.DISTORTIONS), []
    for number, (file, sender) in enumerate(with_logo):
        labels.append((pages.distort(file, kinds[number % len(kinds)], tmp_path), sender))
    right, wrong = routes(tobacco, labels)
    assert right >= 0.93
    assert wrong == []


def test_a_thousand_more_logos(data, with_logo, logo_free, tmp_path):
    homes = sorted((data / "distractors").iterdir())
    finder = LogoFinder(pages.merged_gallery(tmp_path / "all", (data / "tobacco/gallery").iterdir(), homes))
    icons = [
        (pages.print_icon(home / "logo.png", letter, tmp_path, seed), home.name)
        for seed, (home, (letter, _)) in enumerate(zip(homes[::16], logo_free[::9], strict=False))
    ]
    for labels, least in (with_logo[::3], 0.94), (icons, 0.85):
        right, wrong = routes(finder, labels)
        assert right >= least
        assert wrong == []


def test_the_papers_method(data, with_logo, logo_free):
    finder, strangers = LogoFinder(data / "tobacco/gallery", "paper"), logo_free[::19]
    right, wrong = routes(finder, with_logo[::12] + strangers)
    assert right >= 0.8
    assert len(wrong) <= 0.1 * len(strangers)
