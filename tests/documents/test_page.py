import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFilter, ImageFont, ImageOps

from logospot_ops.demo.letters import blank_page, scanned
from logospot_ops.demo.logos import FONTS, SANS, logo
from logospot_ops.documents.page import is_blank
from logospot_ops.documents.reading import read_pages
from tests.documents.forms import picture


def used_sheet(hole=36):
    """Grain, dust, two punched holes, a fold, a slanting shadow on two edges and show-through."""
    front = ImageOps.mirror(picture(150)).filter(ImageFilter.GaussianBlur(1))
    sheet = front.point(lambda grey: 215 + grey // 10)
    pen, random = ImageDraw.Draw(sheet), np.random.default_rng(0)
    for x, y in random.integers(0, sheet.size, (80, 2)):
        pen.rectangle((x, y, x + 2, y + 2), 60)
    for y in 640, 1113:
        pen.circle((70, y), hole / 2, 20)
    pen.line((0, 580, 1240, 584), 180, 2)
    pen.polygon([(0, 0), (1240, 0), (1240, 12), (25, 28), (8, 1754), (0, 1754)], 30)
    sheet = sheet.filter(ImageFilter.GaussianBlur(0.7))
    return Image.fromarray((np.asarray(sheet) + random.normal(0, 3, sheet.size[::-1])).astype(np.uint8))


@pytest.mark.parametrize("hole", [30, 36, 47])
def test_a_used_back_side_is_blank(hole):
    assert is_blank(np.asarray(used_sheet(hole)))


@pytest.mark.parametrize("bitonal", [False, True])
def test_a_scanned_empty_sheet_is_blank(bitonal, file_of):
    (page,) = read_pages(file_of(scanned(blank_page(), bitonal=bitonal)))
    assert is_blank(page.image)


@pytest.mark.parametrize(
    ("words", "place", "grey"),
    [
        ("Paid", (600, 900), 0),
        ("Paid", (600, 1700), 0),
        ("See over", (300, 40), 0),
        ("With compliments", (500, 1200), 170),
    ],
)
def test_a_few_words_are_not_blank(words, place, grey):
    sheet = used_sheet()
    ImageDraw.Draw(sheet).text(place, words, grey, ImageFont.truetype(FONTS / SANS, 19))
    assert not is_blank(np.asarray(sheet))


@pytest.mark.parametrize("shrink", [2, 5])
def test_a_faint_logo_is_not_blank(shrink):
    sheet = Image.new("L", (1240, 1754), 255)
    sheet.paste(215, (60, 30), logo("voltessa").reduce(shrink))
    assert not is_blank(np.asarray(sheet))


def test_a_plain_shape_is_not_blank():
    sheet = np.full((1754, 1240), 255, np.uint8)
    sheet[150:250, 150:400] = 200
    assert not is_blank(sheet)
