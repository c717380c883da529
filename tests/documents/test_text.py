import io

import numpy as np
import psutil
import pytest
from PIL import Image, ImageDraw, ImageFont
from pydantic import TypeAdapter
from pypdf import PdfReader, PdfWriter
from reportlab.lib.pagesizes import A4
from reportlab.pdfgen.canvas import Canvas

from logospot_ops.demo import letters
from logospot_ops.demo.logos import logo
from logospot_ops.documents.limits import Limits
from logospot_ops.documents.page import Box
from logospot_ops.documents.reading import read_pages
from logospot_ops.documents.sandbox.decoder import stop_decoder
from logospot_ops.documents.text import scans
from logospot_ops.documents.text.reader import NeedsOcr, PageText, TextReader, read_text
from logospot_ops.errors import SetupError, UnreadableDocument
from tests.deciding.typeset import BODY, typeset

NAME = "Acme Tools Limited"
LETTER = letters.letter(letterhead=[NAME], addressee=(), body=letters.BODY[:2])


@pytest.fixture
def file(tmp_path):
    return tmp_path / "mail"


def read(file, content, number=1, **options):
    file.write_bytes(content)
    return read_text(file, number, **options)


def assert_the_name_is_placed(text, file, least_ink=0.15):
    (line,) = (line for line in text.lines if line.text == NAME)
    assert line.box.y < 0.1 * text.height
    assert line.box.x > 0.6 * text.width
    (page,) = read_pages(file)
    box = text.on_page(line.box, *page.image.shape[::-1])
    assert (box.crop(page.image) < 128).mean() > least_ink


def overlaid(pdf, lines, invisible=False):
    canvas = Canvas(io.BytesIO(), pagesize=A4)
    for text, (x, y, _, height) in lines:
        canvas.setFontSize(height)
        canvas.drawString(x, A4[1] - y - 0.8 * height, text, mode=3 if invisible else 0)
    writer, result = PdfWriter(clone_from=io.BytesIO(pdf)), io.BytesIO()
    writer.pages[0].merge_page(PdfReader(io.BytesIO(canvas.getpdfdata())).pages[0])
    writer.write(result)
    return result.getvalue()


@pytest.mark.parametrize("turn", [0, 90, 180, 270])
def test_a_pdfs_own_text_is_used_however_its_page_is_turned_and_cropped(file, turn):
    writer = PdfWriter(clone_from=io.BytesIO(LETTER))
    writer.pages[0].rotate(turn).cropbox.lower_left = (30, 60)
    writer.write(file)
    text = read_text(file, 1)
    assert (text.ocr, text.turn) == (False, turn)
    assert_the_name_is_placed(text, file)


@pytest.mark.parametrize("turn", [0, 90, 180, 270])
def test_a_scan_is_read_whichever_way_up_it_lies(file, turn):
    text = read(file, letters.scanned(LETTER, skew=turn + 0.5, kind="TIFF", bitonal=True))
    assert (text.ocr, text.turn) == (True, turn)
    assert_the_name_is_placed(text, file)


def test_a_page_that_seems_upside_down_is_turned_back_if_it_reads_as_gibberish(file, monkeypatch):
    honest = scans.uprightness
    monkeypatch.setattr(scans, "uprightness", lambda boxes: -honest(boxes))
    text = read(file, letters.scanned(typeset((60, 30, "ACME TOOLS LIMITED", 24), BODY)))
    assert (text.turn, text.lines[0].text) == (0, "ACME TOOLS LIMITED")


def test_a_letterhead_is_read_through_the_speckles_of_tinted_paper(file):
    (page,) = letters.rendered(typeset((60, 30, "ACME TOOLS LIMITED", 24), BODY))
    pixels = np.array(page)
    head = pixels[: len(pixels) // 5]
    head[np.random.default_rng(0).random(head.shape) < 0.25] = 0
    Image.fromarray(pixels > 128).save(file, "TIFF", dpi=(200, 200))
    assert any("ACME TOOLS LIMITED" in line.text for line in read_text(file, 1).lines)


@pytest.mark.parametrize("skew", [8, -8, 4, 97, 172])
def test_a_tilted_scan_is_straightened(file, skew):
    page = typeset((130, 28, NAME, 14), BODY)
    text = read(file, letters.scanned(page, skew=skew, kind="JPEG"))
    assert text.turn + text.tilt == pytest.approx(skew, abs=0.6)
    assert_the_name_is_placed(text, file, least_ink=0.05)


def test_cells_are_read_close_beside_a_tables_borders(file):
    cells = ["Nettobetrag", "Skonto", "Zahlbetrag", "2.141,00", "406,79", "12,50", "Fracht", "Rabatt"] * 3
    canvas = Canvas(pdf := io.BytesIO(), A4)
    canvas.setFont("Helvetica", 8)
    for number, cell in enumerate(cells):
        x, y = 70 + 150 * (number % 3), 700 - 36 * (number // 3)
        canvas.rect(x, y, 150, 36)
        canvas.drawString(x + 3, y + 25, cell)
    canvas.save()
    text = read(file, letters.scanned(pdf.getvalue(), bitonal=True, skew=1.2))
    assert sorted(line.text.split()[-1] for line in text.lines) == sorted(cells)


def test_white_type_on_a_dark_band_is_read(file):
    (page,) = letters.rendered(typeset((22, 22, NAME, 20), BODY))
    pixels = np.array(page)
    pixels[60:260] = 255 - pixels[60:260]
    Image.fromarray(pixels).save(file, "PNG", dpi=(200, 200))
    assert NAME in [line.text for line in read_text(file, 1).lines]


def test_faint_type_is_read_beside_a_scans_black_edge(file):
    (page,) = letters.rendered(LETTER)
    pixels = 160 + np.array(page) // 3
    pixels[:, :60] = 0
    Image.fromarray(pixels).save(file, "PNG", dpi=(200, 200))
    assert NAME in [line.text for line in read_text(file, 1).lines]


class Shelf(dict):
    put = dict.__setitem__


@pytest.mark.parametrize("skew", [0.5, 180])
def test_a_scans_ends_are_read_first_and_nothing_twice(file, skew):
    body = [*letters.BODY[:2], *letters.BODY[1:2] * 3, "The invoice is overdue."]
    page = letters.letter(letterhead=[NAME], body=body, footer="Registered in Kelsby")
    file.write_bytes(letters.scanned(page, skew=skew, kind="PNG"))
    shelf = Shelf()
    said = [line.text for line in TextReader(file, shelf=shelf).ends(1).lines]
    assert {NAME, "Registered in Kelsby"} <= set(said) and body[-1] not in said
    with pytest.raises(NeedsOcr):
        TextReader(file, shelf=shelf, may_ocr=False).whole(1)

    whole = TextReader(file, shelf=shelf).whole(1)
    heights = {line.text: line.box.y for line in whole.lines}
    assert heights[NAME] < heights["Dear Sir or Madam,"] < heights[body[-1]] < heights["Registered in Kelsby"]
    file.unlink()
    assert TextReader(file, shelf=shelf).whole(1) == whole


def test_a_digital_pdf_is_read_without_drawing_it(file):
    file.write_bytes(letters.joined(*[LETTER] * 50, letters.letter(subject="The last page")))
    reader = TextReader(file, picture=lambda number: pytest.fail("Its picture was asked for."))
    assert NAME in [line.text for line in reader.whole(50).lines]
    assert "The last page" in [line.text for line in reader.whole(51).lines]


def test_a_reader_that_hangs_is_ended_and_the_next_scan_is_read(file):
    scan, limits = letters.scanned(LETTER, kind="PNG"), Limits(page_seconds=5)
    stop_decoder()
    others = psutil.Process().children()
    read(file, scan, limits=limits)
    children = (child for child in psutil.Process().children() if child not in others)
    (reader,) = (child for child in children if any("onnxruntime" in m.path for m in child.memory_maps()))
    reader.suspend()
    with pytest.raises(UnreadableDocument, match="the reader was stopped at the time limit"):
        read(file, scan, limits=limits)
    assert not reader.is_running()
    assert NAME in [line.text for line in read(file, scan).lines]


def test_latin_scripts_need_no_tesseract(file, monkeypatch):
    words = "Müller & Söhne, garçon, señor"
    scan = letters.scanned(typeset((22, 60, words, 12), BODY), kind="PNG")
    monkeypatch.setenv("PATH", "")
    assert words in [line.text for line in read(file, scan, languages=["eng", "deu", "pol"]).lines]


@pytest.mark.full
def test_tesseract_reads_a_script_that_the_networks_lack(file):
    page = Image.new("L", (1240, 1754), 255)
    ImageDraw.Draw(page).text((130, 200), "Счёт на оплату", 0, ImageFont.truetype("DejaVuSans.ttf", 40))
    page.save(file, "PNG", dpi=(150, 150))
    assert "оплату" in " ".join(line.text for line in read_text(file, 1, languages=["eng", "rus"]).lines)


def test_a_letterhead_that_is_a_picture_in_a_pdf_with_text_is_read_when_asked_for(file):
    file.write_bytes(letters.letter(logo("brightquay")))
    reader = TextReader(file)
    assert "brightquay" in " ".join(line.text for line in reader.lettered(1).lines).lower()
    assert "brightquay" not in " ".join(line.text for line in reader.own(1).lines).lower()
    file.write_bytes(LETTER)
    assert TextReader(file, may_ocr=False).lettered(1) == read_text(file, 1)


def test_a_stamp_over_a_scan_is_not_taken_for_its_text(file):
    stamp = "Received by the post room and scanned for the archive on 3 May 2025"
    text = read(file, overlaid(letters.scanned(LETTER), [(stamp, Box(40, 800, 0, 8))]))
    assert NAME in [line.text for line in text.lines]


@pytest.mark.parametrize(
    ("encode", "usable"),
    [
        (str, True),
        (lambda text: "".join(chr(ord(c) - 29) if c.isalpha() else c for c in text), False),
        (lambda text: "".join("#$%&*+"[ord(c) % 6] if c.isalpha() else c for c in text), False),
    ],
    ids=["sound", "glyph numbers", "symbols"],
)
def test_a_hidden_text_layer_is_used_unless_it_is_garbled(file, encode, usable):
    own = read(file, LETTER)
    points = A4[0] / own.width
    layer = [(encode(line.text), line.box.scaled(points, points)) for line in own.lines]
    text = read(file, overlaid(letters.scanned(LETTER, skew=0), layer, invisible=True))
    assert text.ocr is not usable
    assert NAME in [line.text for line in text.lines]


def test_the_page_asked_for_is_read_and_survives_json(file):
    text = read(file, letters.joined(letters.fax_cover(), LETTER), 2)
    assert NAME in [line.text for line in text.lines]
    adapter = TypeAdapter(PageText)
    assert adapter.validate_json(adapter.dump_json(text)) == text


@pytest.mark.full
def test_a_missing_language_says_what_to_install(file):
    with pytest.raises(SetupError, match="tesseract-ocr-xx-yy"):
        read(file, letters.scanned(LETTER, dpi=50, kind="PNG"), languages=["eng", "xx_yy"])
