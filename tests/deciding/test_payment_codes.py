"""EPC and Swiss payment codes, from their content to the hold that they may cause."""

import io
from decimal import Decimal

import numpy as np
import pytest
import zxingcpp
from PIL import Image, ImageDraw
from pypdf import PdfReader, PdfWriter
from reportlab.lib.units import mm
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

from logospot_ops.analysis.survey import SpottedPage
from logospot_ops.deciding.inquiry import Inquiry
from logospot_ops.demo.letters import joined, letter, scanned
from logospot_ops.documents.limits import DEFAULT_LIMITS
from logospot_ops.documents.page import Box
from logospot_ops.documents.payment_codes import payment_code
from logospot_ops.documents.qr_codes import read_qr_codes
from logospot_ops.documents.reading import read_pages
from logospot_ops.documents.text.reader import TextReader
from tests.deciding.sheets import knowledge_of
from tests.documents.emails import word_file
from tests.documents.forms import saved
from tests.mail import drop, message
from tests.pipeline import documents, make_mailroom, route

OLD, NEW, SWISS = "DE89370400440532013000", "GB82WEST12345698765432", "CH4431999123000889012"
REFERENCE, BOX = "210000000003139471430009017", Box(0, 0, 1, 1)


def epc(iban=OLD, amount="EUR1250.5", coding="1", text="Invoice 77"):
    return "\n".join(["BCD", "002", coding, "SCT", "", "Łódź Stal", iban, amount, "", "", text])


def swiss(iban=SWISS, amount="1949.75"):
    creditor, debtor = (
        ["S", name, "Rue du Lac", "12", "2501", "Biel", "CH"] for name in ("Zürcher AG", "Us")
    )
    lines = [
        "SPC",
        "0200",
        "1",
        iban,
        *creditor,
        *[""] * 7,
        amount,
        "CHF",
        *debtor,
        "QRR",
        REFERENCE,
        "May",
        "EPD",
    ]
    return "\r\n".join(lines)


def picture_of(content):
    code = zxingcpp.create_barcode(content, zxingcpp.BarcodeFormat.QRCode, ec_level="M")
    return Image.fromarray(np.asarray(code.to_image(scale=8, add_quiet_zones=False)))


def bill(code, side=30):
    """A letter that prints the usual IBAN, with a code of so many millimetres, 130 from the left."""
    canvas = Canvas(overlay := io.BytesIO())
    picture = picture_of(code) if isinstance(code, str) else code
    canvas.drawImage(ImageReader(picture), 130 * mm, 45 * mm, side * mm, side * mm)
    canvas.save()
    writer = PdfWriter(io.BytesIO(letter(letterhead=["Tarn Tools Ltd", "4 Mill Road"], footer=f"IBAN {OLD}")))
    writer.pages[0].merge_page(PdfReader(overlay).pages[0])
    writer.write(file := io.BytesIO())
    return file.getvalue()


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (epc().encode(), (OLD, Decimal("1250.50"), "EUR", "Łódź Stal", "Invoice 77")),
        (epc(coding="3").encode("iso8859-2"), (OLD, Decimal("1250.50"), "EUR", "Łódź Stal", "Invoice 77")),
        (epc(amount="", text="").strip().encode(), (OLD, None, "EUR", "Łódź Stal", None)),
        (
            epc("de89 3704 0044 0532 0130 00", "EUR1,250").encode(),
            (OLD, None, "EUR", "Łódź Stal", "Invoice 77"),
        ),
        (swiss().encode(), (SWISS, Decimal("1949.75"), "CHF", "Zürcher AG", REFERENCE)),
        (swiss(amount="0.00").encode(), (SWISS, None, "CHF", "Zürcher AG", REFERENCE)),
    ],
    ids=["EPC", "in Latin-2", "without an amount", "sloppy", "Swiss", "a notice not to pay"],
)
def test_a_code_gives_its_values(content, expected):
    assert payment_code(content, 2, BOX) == (*expected, 2, BOX)


@pytest.mark.parametrize("content", [b"", b"https://tarn.example", b"BCD\n002", b"\xff\x00"])
def test_other_content_is_no_payment_code(content):
    assert payment_code(content, 1, BOX) is None


def test_an_inquiry_gives_each_code_with_its_page_and_place(tmp_path):
    (path := tmp_path / "a.pdf").write_bytes(joined(bill("https://tarn.example"), bill(swiss(), 46)))
    pages = [SpottedPage(page.number, *page.image.shape[::-1], False, ()) for page in read_pages(path)]
    (code,) = Inquiry(pages, TextReader(path), knowledge_of(), ()).payment_codes()
    assert (code.amount, code.page) == (Decimal("1949.75"), 2)
    assert np.allclose((code.box.x, code.box.width), np.array([130, 46]) * 150 / 25.4, atol=5)


@pytest.mark.parametrize(("side", "drawn"), [(30, []), (10, [450])])
def test_a_page_is_drawn_again_only_for_a_code_that_is_too_fine(side, drawn, tmp_path):
    content, asked = epc(text="Thank you. " * 12).replace("Łódź", "Lodz"), []
    (path := tmp_path / "a.pdf").write_bytes(bill(content, side))

    def redraw(dpi):
        asked.append(dpi)
        return next(read_pages(path, dpi=dpi)).image

    (code,) = read_qr_codes(next(read_pages(path)).image, redraw, DEFAULT_LIMITS)
    assert (code.content, asked) == (content.encode(), drawn)


def test_a_code_s_iban_is_checked_in_a_run(tmp_path):
    room = make_mailroom(tmp_path / "mailroom")
    (room / "gallery/tarn").mkdir()
    (room / "gallery/tarn/sender.toml").write_text(
        f'phrases = ["Tarn Tools"]\ndepartment = "accounts"\nibans = ["{OLD}"]\nemails = ["example.com"]'
    )
    blotted = picture_of(epc())
    ImageDraw.Draw(blotted).rectangle([side * share for share in (0.3, 0.75) for side in blotted.size], 0)
    in_word = word_file("Tarn Tools Ltd", picture=saved(picture_of(epc(NEW)), "PNG"))
    usual = {"same": bill(epc()), "link": bill("https://tarn.example"), "scan": scanned(bill(epc(), 22))}
    changed = {
        "epc": bill(epc(NEW)),
        "swiss": joined(bill(epc()), bill(swiss(), 46)),
        "scanned": scanned(bill(epc(NEW), 22), bitonal=True, skew=181),
        "word": message(a_docx=in_word),
    }
    for name, data in (usual | changed | {"blotted": bill(blotted)}).items():
        drop(room, name, data)
    assert route(room)["accounts"] == sorted(usual)
    reasons = {each.name: each.reason for each in documents(room) if each.destination == "review"}
    assert "Not all of a QR code on page 1 can be read" in reasons.pop("blotted")
    assert ["in the payment code" in reason for reason in reasons.values()] == [True] * len(changed)
