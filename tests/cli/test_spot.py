import pytest
from PIL import Image

from logospot_ops.demo import letters, logos
from tests.command import json_lines, logospot
from tests.spotting.sheets import BANK, QUAY, STRANGER, sheet, stamped, write_gallery

MILLIMETRE = 72 / 25.4


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("spot")
    write_gallery(folder / "gallery")
    (folder / "late.pdf").write_bytes(letters.joined(letters.blank_page(), letters.letter_from(BANK)))
    (folder / "broken.pdf").write_bytes(b"%PDF-1.7\nnothing more")
    sheet(logos.logo(QUAY)).resize((1600, 1280)).save(folder / "scan.png", dpi=(300, 300))
    sheet(logos.logo(STRANGER)).save(folder / "stranger.png", dpi=(150, 150))
    both = stamped(sheet(logos.logo(BANK)), logos.logo(QUAY), width=250, at=(500, 190))
    both.save(folder / "both.png", dpi=(150, 150))
    return folder


FILES = ["late.pdf", "broken.pdf", "missing.pdf", "./scan.png", "stranger.png", "both.png", "gallery"]


@pytest.fixture(scope="module")
def lines(folder):
    found = json_lines("spot", "--gallery", "gallery", *FILES, "--jobs", 2, "--draw", "drawn", cwd=folder)
    assert [line["file"] for line in found] == FILES
    return dict(zip(FILES, found, strict=True))


def test_a_pdfs_first_logo_is_boxed_in_points(lines):
    line = lines["late.pdf"]
    assert (line["sender"], line["guess"], line["page"], line["error"]) == (BANK, None, 2, None)
    assert line["box"][:3] == pytest.approx([mm * MILLIMETRE for mm in (letters.LEFT, 16, 62)], abs=4)


def test_an_images_logo_is_boxed_in_its_pixels(lines):
    assert lines["./scan.png"]["box"][:3] == pytest.approx([120, 100, 600], abs=8)


@pytest.mark.parametrize("file", ["broken.pdf", "missing.pdf", "gallery"])
def test_a_bad_file_gets_a_line_with_the_same_keys(lines, file):
    assert lines[file]["error"]
    assert lines[file]["sender"] is None
    assert lines[file].keys() == lines["late.pdf"].keys()


def test_a_stranger_and_two_senders_are_unsure(lines):
    assert (lines["stranger.png"]["sender"], lines["stranger.png"]["logos"]) == (None, [])
    both = lines["both.png"]
    assert both["sender"] is None
    assert both["guess"] in {logo["sender"] for logo in both["logos"]} == {BANK, QUAY}


def test_draws_each_readable_file(lines, folder):
    assert {path.stem for path in (folder / "drawn").iterdir()} == {"late", "scan", "stranger", "both"}
    with Image.open(folder / "drawn" / "scan.png") as picture:
        red, green, _ = picture.getpixel((200, 51))
    assert green > red + 50


def test_people_get_a_table_and_the_threshold_is_theirs(folder):
    table = logospot("spot", "--gallery", "gallery", "scan.png", "--threshold", 1, cwd=folder).stdout
    assert f"best guess: {QUAY}" in table


def test_a_missing_gallery_is_an_error(folder):
    assert "is missing" in logospot("spot", "--gallery", "none", "scan.png", code=1, cwd=folder).stderr
