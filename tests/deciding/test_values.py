import random
from decimal import Decimal

import pytest

from logospot_ops.analysis.kinds import kind_of_page
from logospot_ops.analysis.page import analyse
from logospot_ops.analysis.values.reading import read_values
from logospot_ops.demo.letters import scanned
from logospot_ops.documents.page import Box
from logospot_ops.documents.text.page_text import Line, PageText
from logospot_ops.documents.text.reader import read_text
from tests.deciding.typeset import text_of, typeset

HEAD = (
    (120, 18, "Tarn Fixings Ltd\n4 Mill Road\nKelsby KB4 2FT"),
    (22, 55, "Marlowe Ltd\n27 Foundry Street\nKelsby KB1 6MI"),
)


def rows(y, *pairs):
    return [
        block
        for at, (label, value) in enumerate(pairs)
        for block in ((100, y + 6 * at, label), (165, y + 6 * at, value))
    ]


def columns(y, *pairs):
    return [
        block
        for at, (label, value) in enumerate(pairs)
        for block in ((22 + 42 * at, y, label), (22 + 42 * at, y + 5, value))
    ]


def values_of(folder, title, *blocks, asked=None):
    page = analyse(text_of(folder, *HEAD, (22, 90, title, 16), *blocks))
    return {name: found.value for name, found in read_values([page], kind_of_page(page), {}, asked).items()}


LANGUAGES = {
    "en": ("Invoice", "Invoice no.", "Invoice date", "3 April 2026", "Subtotal", "VAT 20%", "Total"),
    "de": ("Rechnung", "Beleg-Nr.", "Datum", "03.04.26", "Summe netto", "USt. 20 %", "Gesamtbetrag"),
    "fr": ("Facture", "N° de facture", "Date de facture", "03/04/2026", "Total HT", "TVA 20 %", "Total TTC"),
    "nl": ("Factuur", "Factuurnummer", "Factuurdatum", "03-04-2026", "Totaal excl. btw", "Btw 20%", "Totaal"),
    "it": (
        "Fattura",
        "Numero",
        "Data documento",
        "3 aprile 2026",
        "Totale imponibile",
        "IVA 20%",
        "Totale documento",
    ),
    "es": (
        "Factura",
        "Nº factura",
        "Fecha",
        "3 de abril de 2026",
        "Base imponible",
        "IVA 20 %",
        "Total factura",
    ),
    "pl": (
        "Faktura",
        "Nr faktury",
        "Data wystawienia",
        "2026-04-03",
        "Razem netto",
        "VAT 20%",
        "Razem brutto",
    ),
}


@pytest.mark.parametrize("layout", [rows, columns])
@pytest.mark.parametrize("words", LANGUAGES.values(), ids=LANGUAGES)
def test_labels_beside_or_over_their_values(tmp_path, words, layout):
    title, number, dated, date, net, tax, total = words
    sums = layout(160, (net, "1.000,00"), (tax, "200,00"), (total, "1.200,00 €"))
    found = values_of(tmp_path, title, *layout(105, (number, "FV 17/2026"), (dated, date)), *sums)
    assert found == {"number": "FV 17/2026", "date": "2026-04-03", "total": "1200.00", "currency": "EUR"}


def test_a_deposit_parts_the_amount_due_from_the_total(tmp_path):
    fields = rows(105, ("Your order", "PO-4"), ("Due date", "30 April 2026"))
    sums = rows(
        160,
        ("Goods", "100.00"),
        ("VAT", "20.00"),
        ("Total", "120.00"),
        ("Less deposit", "20.00"),
        ("Amount due", "100.00"),
    )
    assert values_of(tmp_path, "Invoice 17 dated 31 March 2026", *fields, *sums) == {
        **{"number": "17", "date": "2026-03-31", "total": "120.00"},
        **{"amount_due": "100.00", "due_date": "2026-04-30", "order_number": "PO-4"},
    }


def test_a_credit_note_has_its_own_number(tmp_path):
    assert (
        values_of(tmp_path, "Credit note", *rows(105, ("Invoice no.", "17"), ("Credit note no.", "C3")))[
            "number"
        ]
        == "C3"
    )


def test_a_total_needs_support(tmp_path):
    sums = rows(160, ("Bolts", "70.00"), ("Total", "170.00"))
    assert "total" not in values_of(tmp_path, "Invoice", *sums)
    assert values_of(tmp_path, "Invoice", *sums, asked=Decimal(170))["total"] == "170.00"
    twice = rows(160, ("Bolts", "170.00"), ("Total", "170.00"))
    assert "total" not in values_of(tmp_path, "Invoice", *twice, asked=Decimal(770))


def test_two_numbers_give_none(tmp_path):
    assert values_of(tmp_path, "Invoice", *rows(105, ("Invoice no.", "17"), ("Invoice number", "18"))) == {}


@pytest.mark.parametrize(
    ("date", "more"),
    [
        (None, ("Total", "5.00")),
        ("2026-04-03", ("Total", "£5.00")),
        ("2026-03-04", ("Total", "USD 5.00")),
        ("2026-03-04", ("Due date", "04/15/2026")),
    ],
)
def test_whether_the_day_comes_first(tmp_path, date, more):
    assert (
        values_of(tmp_path, "Invoice", *rows(105, ("Invoice date", "03/04/2026"), more)).get("date") == date
    )


def test_a_till_receipt(tmp_path):
    lines = "KELSBY STORES\n17/03/2026 12:40\nTea 2.00\nBuns 3.10\nTotal 5.10\nCash 10.00\nChange 4.90"
    page = analyse(text_of(tmp_path, (22, 20, lines)))
    found = read_values([page], kind := kind_of_page(page), {})
    assert (kind.kind, found["date"].value, found["total"].value) == ("invoice", "2026-03-17", "5.10")


def test_any_jumble_of_labels_and_amounts_is_read_to_an_end():
    chance = random.Random(0)
    texts = (
        "Invoice",
        "Total",
        "Total",
        "Invoice no.",
        "Date",
        "Cash",
        "Change",
        "12.00",
        "2.00",
        "10.00",
        "1.2.26",
    )
    for _ in range(300):
        sizes = [chance.randint(8, 24) for _ in range(12)]
        boxes = [Box(chance.randrange(4) * 200, chance.randrange(90), 90, size) for size in sizes]
        lines = [Line(t := chance.choice(texts), box, box.height, (99,) * len(t.split())) for box in boxes]
        page = analyse(PageText(tuple(lines), 1240, 1754))
        total = read_values([page], kind_of_page(page), {}).get("total")
        assert total is None or total.line.text == total.value


TAXED = ("Subtotal", "100.00"), ("VAT", "20.00")
TOTALS = {
    "a payment": ("120.00", *TAXED, ("Total", "120.00"), ("Payments", "-50.00"), ("Balance due", "70.00")),
    "an old balance": (
        "120.00",
        *TAXED,
        ("Total", "120.00"),
        ("Brought forward", "30.00"),
        ("Total due", "150.00"),
    ),
    "only what is left": (None, *TAXED, ("Less deposit", "50.00"), ("Total", "70.00")),
    "two taxes": (
        "113.00",
        ("Rope", "100.00"),
        ("Total", "100.00"),
        ("VAT", "4.00"),
        ("VAT", "9.00"),
        ("To pay", "113.00"),
    ),
    "a reversal": ("-120.00", ("Subtotal", "-100.00"), ("VAT", "-20.00"), ("Total", "-£120.00")),
}


@pytest.mark.parametrize("case", TOTALS.values(), ids=TOTALS)
def test_the_total_among_other_sums(tmp_path, case):
    assert values_of(tmp_path, "Invoice", *rows(160, *case[1:])).get("total") == case[0]


@pytest.mark.parametrize("skew", [-1.2, 0.8])
def test_a_scan_that_lies_a_little_askew_keeps_each_amount_with_its_label(tmp_path, skew):
    sums = enumerate([*TAXED, ("Total", "120.00")])
    wide = [
        each for at, (label, sum_) in sums for each in ((22, 160 + 5 * at, label), (175, 160 + 5 * at, sum_))
    ]
    (tmp_path / "scan.pdf").write_bytes(scanned(typeset(*HEAD, (22, 90, "Invoice", 18), *wide), skew=skew))
    page = analyse(read_text(tmp_path / "scan.pdf", 1))
    assert read_values([page], kind_of_page(page), {})["total"].value == "120.00"


@pytest.mark.parametrize("title", ["Invoice for order no. 9001", "Annual invoice 2026", "Invoice 03/2026"])
def test_another_number_in_the_title_is_not_the_invoices(tmp_path, title):
    assert values_of(tmp_path, title, *rows(105, ("Invoice no.", "17")))["number"] == "17"


def test_a_credit_note_takes_neither_number_nor_date_of_the_invoice_that_it_cites(tmp_path):
    cited = rows(105, ("Invoice no.", "17"), ("Invoice date", "1 March 2026"), ("Date", "9 March 2026"))
    assert values_of(tmp_path, "Credit note", *cited) == {"date": "2026-03-09"}
