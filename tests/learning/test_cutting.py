import numpy as np
import pytest
from PIL import Image, ImageDraw

from logospot_ops.analysis.logo_candidates import logo_candidates
from logospot_ops.analysis.page import analyse
from logospot_ops.demo.letters import letter, scanned
from logospot_ops.demo.logos import COMPANIES, logo
from logospot_ops.documents.page import CELL
from logospot_ops.documents.text.reader import TextReader
from tests.learning.office import FERROW


def head_of(data, tmp_path):
    (tmp_path / "letter.pdf").write_bytes(data)
    text = TextReader(tmp_path / "letter.pdf")
    page = analyse(text.ends(1))
    return logo_candidates(text.picture(1), page).boxes, [w.name for w in page.writers if w.is_backed]


@pytest.mark.parametrize(("company", "skew"), [(name, None) for name in COMPANIES] + [("brightquay", 90.5)])
def test_emblem_and_name_are_cut_as_one_without_the_address(tmp_path, company, skew):
    data = letter(logo(company), letterhead=COMPANIES[company].letterhead, subject="Invoice")
    ((x, _, width, _),), names = head_of(scanned(data, skew=skew) if skew else data, tmp_path)
    assert (x / CELL, width / CELL) == pytest.approx((22, 62), abs=3)
    assert names[0] == COMPANIES[company].name


@pytest.mark.parametrize(
    "address",
    [
        COMPANIES["wrenwick"].address,
        ("Berth 9, Old Quay", "Saltwick SW3 8LD"),
        ("Zollkai 4", "20457 Hamburg"),
        ("3 Chancel Court", "Norbury Cross NC2 1AP"),
    ],
)
def test_an_address_beside_a_logo_has_no_name(tmp_path, address):
    marks, names = head_of(letter(logo("wrenwick"), letterhead=address), tmp_path)
    assert (names, len(marks)) == ([], 1)


def cells(rows, columns):
    return Image.fromarray(np.random.default_rng(0).random((rows, columns)) < 0.5).resize((240, 240))


def scrawl():
    image = Image.new("L", (400, 140), 255)
    points = [(10 + 9 * step + 25 * np.cos(step), 70 + 60 * np.sin(step)) for step in np.arange(2, 40, 0.1)]
    ImageDraw.Draw(image).line(points, 0, 4)
    return image


def test_barcodes_and_handwriting_are_no_logos(tmp_path):
    for code in cells(20, 20), cells(1, 80).resize((480, 120)):
        assert not head_of(letter(code.convert("L"), letterhead=FERROW, logo_width=30), tmp_path)[0]
    head = head_of(scanned(letter(scrawl(), letterhead=FERROW, logo_width=40)), tmp_path)
    assert head == ([], ["Ferrow Tools Ltd"])
