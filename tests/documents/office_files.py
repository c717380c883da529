"""One letter as a Word, Excel or OpenDocument file."""

import io

import docx
import odfdo
import xlsxwriter
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.shared import Mm, Pt

ADDRESS = ["Marlowe Instruments Ltd", "12 Canal Street", "Dunmarsh DM1 4AB"]
PROSE = "We thank you for your order, and ask you to pay the sum below within thirty days of this letter."
ROW = ["Freight", "1250.50"]


def as_bytes(document):
    document.save(file := io.BytesIO())
    return file.getvalue()


def word_document(head="", foot="", logo=None, title="Invoice 77", text=PROSE, address=ADDRESS):
    document = docx.Document()
    section = document.sections[0]
    section.top_margin = Mm(50)
    run = section.header.paragraphs[0].add_run(head)
    if logo:
        run.add_picture(io.BytesIO(logo), Mm(60))
    section.footer.paragraphs[0].text = foot
    document.add_paragraph("\n".join(address))
    document.add_paragraph().add_run(title).font.size = Pt(18)
    document.add_paragraph(text)
    for cell, value in zip(document.add_table(1, 2).rows[0].cells, ROW, strict=True):
        cell.text = value
    return document


def word(**parts):
    return as_bytes(word_document(**parts))


def with_xml(document, xml):
    """Add a paragraph with that content."""
    document.add_paragraph()._p.extend(parse_xml(f"<w:p {nsdecls('w', 'wp', 'a')}>{xml}</w:p>"))
    return as_bytes(document)


def excel(
    head="", foot="", logo=None, title="Invoice 77", text=PROSE, address=ADDRESS, more=lambda book: None
):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as book:
        sheet = book.add_worksheet()
        picture = {"image_left": "logo.png", "image_data_left": io.BytesIO(logo)} if logo else {}
        sheet.set_header(f"&L{head}{'&G' * bool(logo)}", picture)
        sheet.set_footer(f"&L{foot}")
        sheet.set_column(0, 0, 50)
        sheet.write_column(6, 0, address)
        sheet.write(11, 0, title, book.add_format({"font_size": 18}))
        sheet.write(13, 0, text)
        sheet.write(15, 0, ROW[0])
        sheet.write(15, 1, float(ROW[1]), book.add_format({"num_format": "#,##0.00"}))
        more(book)
    return file.getvalue()


def _opendocument(kind, head, foot, logo):
    document = odfdo.Document(kind)
    document.body.clear()
    header = odfdo.Paragraph(head)
    if logo:
        link = document.add_file(io.BytesIO(logo))
        header.append(odfdo.Frame.image_frame(link, size=("6cm", "2cm"), anchor_type="as-char"))
    for master in document.get_styles("master-page"):
        for margin in master.children:
            master.delete(margin)
        master.set_page_header(header.clone)
        master.set_page_footer(foot)
    return document


def open_text(head="", foot="", logo=None, title="Invoice 77", text=PROSE, address=ADDRESS):
    document = _opendocument("text", head, foot, logo)
    large = document.insert_style(odfdo.Style("paragraph", name="large", area="text", size="18pt"))
    table = odfdo.Table("sums")
    table.set_values([ROW])
    above = [odfdo.Paragraph(line) for line in ["", "", "", "\n".join(address), ""]]
    document.body.extend([*above, odfdo.Paragraph(title, style=large), odfdo.Paragraph(text), table])
    return as_bytes(document)


def open_sheet(head="", foot="", logo=None, title="Invoice 77", text=PROSE, address=ADDRESS, repeated=1):
    document = _opendocument("spreadsheet", head, foot, logo)
    large = document.insert_style(odfdo.Style("table-cell", name="large", area="text", size="18pt"))
    table = odfdo.Table("letter")
    table.set_values([*[[None]] * 6, *([line] for line in address), [None], [None], [text]])
    table.set_value((0, 10), title, style=large)
    table.append_row(odfdo.Row(repeated=1_000_000))
    table.append_row(row := odfdo.Row(repeated=repeated), clone=False)
    row.set_values(ROW)
    document.body.append(table)
    return as_bytes(document)


FORMATS = [word, excel, open_text, open_sheet]
