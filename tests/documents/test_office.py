"""Word, Excel and OpenDocument files as pages with text."""

import io
import time
import zipfile

import pytest
from docx.oxml import OxmlElement
from docx.shared import Mm

from logospot_ops.analysis.page import analyse
from logospot_ops.analysis.roles import Role
from logospot_ops.documents.containers.unpacking import unpack
from logospot_ops.documents.reading import looks_whole, read_pages
from logospot_ops.documents.text.reader import TextReader, read_text
from logospot_ops.errors import UnsupportedDocument
from tests.documents.emails import SIGNATURE_PICTURE, zipped
from tests.documents.office_files import (
    ADDRESS,
    FORMATS,
    PROSE,
    ROW,
    as_bytes,
    excel,
    open_sheet,
    with_xml,
    word,
    word_document,
)

IBAN = "GB82 WEST 1234 5698 7654 32"


def words_in(path):
    reader = TextReader(path, may_ocr=False)
    return [" ".join(line.text for line in reader.whole(page.number).lines) for page in read_pages(path)]


def with_members(data, members):
    with zipfile.ZipFile(io.BytesIO(data)) as package:
        return zipped({name: package.read(name) for name in package.namelist()} | members)


@pytest.mark.parametrize("make", FORMATS)
def test_a_letter_keeps_its_layout(make, file_of):
    path = file_of(make(head="Tarn Werke GmbH", foot="Registered in Bremen"))
    assert looks_whole(path) and not list(unpack(path))
    (page,) = read_pages(path)
    found = analyse(text := read_text(path, 1))
    roles = {line.text: role for line, role in found.roles.items()}
    assert (roles["Tarn Werke GmbH"], roles["Registered in Bremen"]) == (Role.LETTERHEAD, Role.FOOTER)
    assert [line.text for line in found.lines_in(Role.ADDRESSEE)][:3] == ADDRESS
    assert [line.text for line in found.lines if found.is_large(line)] == ["Invoice 77"]
    label = next(line for line in found.lines if line.text == ROW[0])
    assert [line.text for line in found.right_of(label)] == ROW[1:]
    for line in text.lines:
        assert text.on_page(line.box, *page.image.shape[::-1]).crop(page.image).min() < 100


def test_long_text_runs_on_under_its_header_with_true_page_numbers(file_of):
    document = word_document(text=f"{PROSE} Pay to {IBAN}. " * 60, head="Page ")
    header = document.sections[0].header.paragraphs[0]._p
    field = header.makeelement(
        header.tag.replace("}p", "}fldSimple"), {header.tag.replace("}p", "}instr"): "PAGE"}
    )
    header.append(field)
    pages = words_in(file_of(as_bytes(document)))
    assert [page[:6] for page in pages] == ["Page 1", "Page 2", "Page 3"]
    assert sum(page.count(IBAN) for page in pages) == 60


def test_a_text_box_stands_in_its_place(file_of):
    box = """<w:r><w:drawing><wp:anchor>
    <wp:positionH relativeFrom="page"><wp:posOffset>3810000</wp:posOffset></wp:positionH>
    <wp:positionV relativeFrom="page"><wp:posOffset>1270000</wp:posOffset></wp:positionV>
    <wp:extent cx="2540000" cy="635000"/>
    <a:graphic><w:txbxContent><w:p><w:r><w:t>Our ref 5</w:t></w:r></w:p></w:txbxContent></a:graphic>
    </wp:anchor></w:drawing></w:r>"""
    lines = read_text(file_of(with_xml(word_document(), box)), 1).lines
    assert [line.box[:2] for line in lines if line.text == "Our ref 5"] == [(4 * 300, 4 * 100)]


def test_text_is_read_as_a_reader_sees_it(file_of):
    changes = """<w:r><w:t>In</w:t></w:r><w:ins><w:r><w:t>ser</w:t></w:r></w:ins>
    <w:del><w:r><w:delText>deleted</w:delText></w:r></w:del>
    <w:r><w:rPr><w:vanish/></w:rPr><w:t>hidden</w:t></w:r>
    <w:sdt><w:sdtContent><w:r><w:t>ted</w:t></w:r></w:sdtContent></w:sdt>"""
    assert words_in(file_of(with_xml(word_document(), changes)))[0].endswith(" Inserted")


def on_a_later_page_only():
    document = word_document(foot=IBAN)
    document.sections[0].different_first_page_header_footer = True
    return as_bytes(document)


def in_a_comment():
    document = word_document()
    document.add_comment(document.paragraphs[0].runs, IBAN)
    return as_bytes(document)


def on_a_hidden_sheet(book):
    sheet = book.add_worksheet()
    sheet.write(900_000, 3, IBAN)
    sheet.hide()


@pytest.mark.parametrize(
    "make",
    [
        on_a_later_page_only,
        in_a_comment,
        lambda: word(address=[""] * 200 + [IBAN]),
        lambda: excel(more=on_a_hidden_sheet),
        lambda: excel(more=lambda book: book.worksheets()[0].insert_textbox(20, 0, IBAN)),
        lambda: excel(more=lambda book: book.worksheets()[0].write_comment(20, 0, IBAN)),
    ],
)
def test_text_out_of_the_way_is_read_too(make, file_of):
    assert IBAN in " ".join(words_in(file_of(make())))


@pytest.mark.parametrize(
    ("value", "number_format", "shown"),
    [
        (2.675, '#,##0.00\\ "€"', "2.68 €"),
        (1200, "[$CHF-807] #,##0.00;[Red]-#,##0.00", "1200.00 CHF"),
        (0.19, "0%", "19 %"),
        (46084, "dd/mm/yyyy", "2026-03-03"),
        (20418, "General", "20418"),
    ],
)
def test_a_cell_shows_its_decimals_and_unit(value, number_format, shown, file_of):
    def write(book):
        book.worksheets()[0].write(20, 0, value, book.add_format({"num_format": number_format}))

    assert words_in(file_of(excel(more=write)))[0].endswith(f"{ROW[1]} {shown}")


def test_a_page_with_a_large_picture_is_left_to_ocr(file_of):
    document = word_document()
    document.add_picture(io.BytesIO(SIGNATURE_PICTURE), Mm(150), Mm(80))
    assert TextReader(file_of(as_bytes(document))).own(1) is None
    assert TextReader(file_of(word(logo=SIGNATURE_PICTURE))).own(1)


def chart(book):
    drawn = book.add_chart({"type": "pie"})
    drawn.add_series({"values": "=Sheet1!$B$16:$B$16"})
    book.worksheets()[0].insert_chart(20, 0, drawn)


def with_imported_text():
    document = word_document()
    document.element.body.insert(0, OxmlElement("w:altChunk"))
    return as_bytes(document)


def sheet_of(xml):
    main = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
    return with_members(excel(), {"xl/worksheets/sheet1.xml": f'<worksheet xmlns="{main}">{xml}</worksheet>'})


REFUSED = {
    "a bomb": (lambda: with_members(word(), {"word/document.xml": b" " * 30_000_000}), "too large"),
    "a far cell": (lambda: excel(more=lambda book: book.worksheets()[0].write("XFD99999", 1)), "too large"),
    "an endless merge": (
        lambda: sheet_of('<mergeCells><mergeCell ref="A1:XFD999999"/></mergeCells>'),
        "large",
    ),
    "repeated rows": (lambda: open_sheet(repeated=40_000), "too large"),
    "endless words": (lambda: word(text="a " * 1_000_000), "too large"),
    "endless paragraphs": (lambda: with_xml(word_document(), "<w:p/>" * 500_000), "too large"),
    "a book": (lambda: word(text="Line\n" * 5000), "too large"),
    "a chart": (lambda: excel(more=chart), "a chart"),
    "a metafile": (
        lambda: with_members(word(logo=SIGNATURE_PICTURE), {"word/media/image1.png": b"\1"}),
        "drawn",
    ),
    "text to be computed": (
        lambda: sheet_of('<sheetData><row><c><f>"GB"&amp;82</f></c></row></sheetData>'),
        "formula",
    ),
    "imported text": (with_imported_text, "another file"),
    "bad XML": (lambda: with_members(word(), {"word/document.xml": b"<"}), "damaged"),
    "slides": (lambda: zipped({"[Content_Types].xml": b"", "ppt/presentation.xml": b""}), "does not read"),
}


@pytest.mark.parametrize(("make", "why"), REFUSED.values(), ids=REFUSED)
def test_what_cannot_be_shown_whole_gives_no_page(make, why, file_of):
    path, started = file_of(make()), time.monotonic()
    with pytest.raises(UnsupportedDocument, match=why):
        next(read_pages(path))
    assert time.monotonic() - started < 20
