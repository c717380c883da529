import pytest

from logospot_ops.analysis.kinds import kind_of_message, kind_of_page
from logospot_ops.analysis.page import analyse
from logospot_ops.analysis.personal import is_personal_subject, personal_mark
from tests.deciding.typeset import BODY, text_of

HEAD = 120, 18, "Tarn Fixings Ltd\n4 Mill Road\nKelsby KB4 2FT"
ADDRESS = "Marlowe Instruments Ltd\n27 Foundry Street\nKelsby KB1 6MI"
TABLE = (22, 150, "Bolts\nTotal"), (160, 150, "120.00\n120.00")


def letter(subject, body, salutation="Dear Sir or Madam,"):
    return [(22, 105, subject), (22, 118, f"{salutation}\n\n{body}")]


PAGES = {
    "a title": ("invoice", [(22, 100, "Invoice", 18), *TABLE]),
    "the longer of two names": ("order_confirmation", [(22, 100, "Order confirmation", 18), *TABLE]),
    "the first of two forms": ("credit_note", [(22, 100, "Gutschrift zur Rechnung 4711", 14), *TABLE]),
    "a title over a cited order": (
        "delivery_note",
        [(22, 90, "Your order 12"), (22, 100, "Packing list"), *TABLE],
    ),
    "only a number's label": ("invoice", [(22, 100, "Invoice no: 4711"), *TABLE]),
    "a number under an unknown title": (
        "letter",
        [(22, 90, "Job sheet", 18), (22, 100, "Invoice no: 4711"), *TABLE],
    ),
    "a plain title over it": (
        "reminder",
        [(22, 90, "Payment reminder"), (22, 100, "Invoice no: 4711"), *TABLE],
    ),
    "a cited number": (
        "invoice",
        [(22, 90, "Invoice for May", 14), (22, 100, "Ref"), (60, 100, "Order 12"), *TABLE],
    ),
    "a pro forma": ("letter", [(22, 100, "Pro forma invoice", 18), *TABLE]),
    "a compound": ("application", letter("Initiativbewerbung", "anbei meine Unterlagen.", "Guten Tag,")),
    "an inflection": ("complaint", letter("Zgłoszenie reklamacji", "Prosimy o kontakt.", "Dzień dobry,")),
    "a look-alike compound": (
        "letter",
        letter("Ankündigung", "wir ziehen um, bitte die Karte.", "Guten Tag,"),
    ),
    "a topic after a form": ("reminder", letter("Invoice 4711 is overdue", "Please see to it.")),
    "a cited invoice": ("complaint", letter("Invoice 4711", "The pump is faulty, and we expect a refund.")),
    "a cited delivery note": ("letter", letter("Delivery note 4711", "Two of the six sacks had set hard.")),
    "one word in passing": ("letter", letter("Parking", "We have had a complaint about the gate.")),
    "no subject": ("termination", letter("", "I wish to give notice. My last working day is 30 June.")),
}


@pytest.mark.parametrize(("kind", "blocks"), PAGES.values(), ids=PAGES)
def test_the_kind_of_a_page(tmp_path, kind, blocks):
    assert kind_of_page(analyse(text_of(tmp_path, HEAD, (22, 55, ADDRESS), *blocks))).kind == kind


@pytest.mark.parametrize(
    ("kind", "writer", "blocks"),
    [
        ("legal", "Pike Solicitors LLP", letter("Final demand", "Pay within seven days.")),
        ("invoice", "Pike Solicitors LLP", [(22, 100, "Invoice", 18), *TABLE]),
        ("official", "Kelsby Borough Council", letter("Your bins", "Collections move to Friday.")),
        ("letter", "Tennis Court Paints Ltd", letter("New address", "We have moved.")),
    ],
)
def test_the_kind_by_the_writer(tmp_path, kind, writer, blocks):
    page = analyse(text_of(tmp_path, (100, 18, writer, 14), (22, 55, ADDRESS), *blocks))
    assert kind_of_page(page).kind == kind


def test_a_message_that_only_tells_of_an_invoice_is_none():
    assert kind_of_message("Invoice 4711", "It is ready in our portal.").kind == "letter"
    assert (
        kind_of_message("Invoice 4711", "Bolts 100.00\nTotal due 120.00\nPlease pay in May.").kind
        == "invoice"
    )


@pytest.mark.parametrize(
    ("is_personal", "address"),
    [
        (True, "Persönlich / Vertraulich\nFrau Dr. Keller"),
        (True, "Frau Dr. Keller persönlich"),
        (True, "Herrn Ocker\n- persönlicb -"),
        (True, "Personnel et confidentiel"),
        (True, "À n'ouvrir que par le destinataire\nMonsieur Luc Bréhault"),
        (True, "Strikt vertrouwelijk\nDe heer De Winter"),
        (True, "Riservata personale"),
        (True, "P E R S O N A L"),
        (True, "Private & Confidential by hand"),
        (True, "Strictly Confidential\nJohn Hale"),
        (True, "Entregar solo al destinatario"),
        (True, "Do rak wlasnych"),
        (False, "Confidential"),
        (False, "For the attention of Ms Okafor"),
        (False, "Private Banking Desk"),
        (False, "Einschreiben\nHerrn Ocker"),
    ],
)
def test_a_mark_at_the_address(tmp_path, is_personal, address):
    page = analyse(text_of(tmp_path, HEAD, (22, 55, f"{address}\n{ADDRESS}"), BODY))
    assert bool(personal_mark(page)) == is_personal


def test_the_same_words_in_the_body_or_the_footer_are_no_mark(tmp_path):
    blocks = (22, 150, "Private and confidential"), (22, 282, "Private and confidential", 8)
    assert not personal_mark(analyse(text_of(tmp_path, HEAD, (22, 55, ADDRESS), BODY, *blocks)))
    assert is_personal_subject("[Private] Your loan") and not is_personal_subject("Private parking")
