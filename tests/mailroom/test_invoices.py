import csv
import json

import pytest

from logospot_ops.deciding.explain import Explainer
from logospot_ops.demo.letters import letter, letter_from
from logospot_ops.mailroom.enrollment import import_suppliers
from logospot_ops.mailroom.invoices import stored_invoice
from logospot_ops.mailroom.retention import purge_expired
from tests.command import json_lines, logospot
from tests.documents.invoices import CII, UBL, holding, xml
from tests.mail import drop, message
from tests.pipeline import documents, make_mailroom, new_run, opened, route

SUPPLIERS = """name,department,vat_id,iban
Tarn & Söhne KG,accounts,DE136695976,DE89370400440532013000
Tarn Labs GmbH,research,DE811907980,
Tarn Law GmbH,legal,DE811907980,
Marlowe Ltd,legal,GB980780684,
Heron Ropes,research,,
"""
RULES = """
[[rules]]
heading = ["Gutschrift"]
department = "legal"

[[rules]]
phrases = ["Project Osprey"]
unless = ["cancelled"]
department = "research"
"""
STRANGER = {"seller": "Other AG", "vat_id": "DE999999999", "iban": "DE02120300000000202051"}
NO_IBAN = STRANGER | {"iban": ""}
SELF_BILLED = UBL.replace("380", "389")
BILLED_BY_US = SELF_BILLED.replace("GB980780684", "GB 123 4567 82").replace("Marlowe Ltd", "Us Ltd")
OWN = '[own]\nvat_ids = ["GB123456782"]\n'


def brightquay(**values):
    return holding(letter_from("brightquay"), xml(CII, **values))


@pytest.fixture(scope="module")
def explain(tmp_path_factory):
    room = make_mailroom(tmp_path_factory.mktemp("room"), RULES + OWN)
    (room / "gallery/brightquay/sender.toml").write_text('name = "Brightquay"\ndepartment = "research"\n')
    import_suppliers(opened(room), SUPPLIERS.encode(), "ada")
    mailroom = opened(room)
    explainer = Explainer(mailroom.settings, mailroom.registry, mailroom.spotter)

    def explain(data):
        (room / "file").write_bytes(data)
        return explainer.explain(str(room / "file"))

    return explain


@pytest.mark.parametrize(
    ("make", "department", "reason"),
    [
        (xml, "accounts", "has the VAT id of Tarn & Söhne KG"),
        (lambda: xml(seller="A new name"), "accounts", "VAT id"),
        (lambda: xml(vat_id=""), "accounts", "has the name of"),
        (lambda: xml(**NO_IBAN | {"seller": "HERON ROPES Ltd."}), "research", "has the name of"),
        (lambda: xml(**NO_IBAN | {"seller": "Heron Ropes Holding"}), None, "no known sender"),
        (lambda: xml(seller="Tarn Law GmbH", vat_id="DE 811 907 980"), "legal", "name of Tarn Law"),
        (lambda: xml(seller="Tarn Group", vat_id="DE811907980"), None, "Tarn Labs GmbH and Tarn Law GmbH"),
        (lambda: xml(seller="Tarn Law GmbH"), None, "clues disagree"),
        (lambda: xml(vat_id="DE999999999"), None, "another VAT id"),
        (lambda: xml(iban=STRANGER["iban"]), None, "is none of those on file"),
        (lambda: xml(seller="Other AG", vat_id=""), None, "nothing else confirms it"),
        (lambda: xml(**STRANGER), None, "from no known sender"),
        (lambda: xml(SELF_BILLED), "legal", "buyer, who issued it, has the VAT id of Marlowe Ltd"),
        (lambda: xml(SELF_BILLED.replace("GB980780684", "")), "legal", "has the name of Marlowe Ltd"),
        (lambda: xml(SELF_BILLED.replace("GB980780684", "GB999999973")), None, "another VAT id"),
        (lambda: xml(BILLED_BY_US.replace("4567 82", "9999 99")), "accounts", "seller has the VAT id"),
        (lambda: xml(BILLED_BY_US, **STRANGER), None, "from no known sender"),
        (lambda: xml(SELF_BILLED, seller="Heron Ropes", vat_id="GB123456782"), "legal", "of Marlowe Ltd"),
        (lambda: xml(BILLED_BY_US), "accounts", "seller has the VAT id of Tarn & Söhne KG"),
        (lambda: xml(BILLED_BY_US, iban=STRANGER["iban"]), None, "is none of those on file"),
        (lambda: xml(UBL.replace("Invoice", "CreditNote")), "legal", 'finds "Gutschrift" in the e-invoice'),
        (lambda: xml(note="For project Osprey"), "research", "rule 2"),
        (lambda: xml(note="Project Osprey is cancelled"), "accounts", "VAT id"),
        (lambda: holding(letter(None), xml(CII)), "accounts", "VAT id"),
        (brightquay, None, "clues disagree"),
        (lambda: brightquay(**STRANGER), None, "names another seller"),
        (lambda: brightquay(**STRANGER | {"seller": "Brightquay Freight Ltd"}), "research", "logo"),
        (lambda: message(a_xml=xml()), "accounts", "VAT id"),
    ],
)
def test_the_seller_decides(make, department, reason, explain):
    found = explain(make())
    assert (found.department, found.outcome) == (department, "routed" if department else "review")
    assert reason in found.reason
    assert found.invoice["number"] == "R-17"


def test_other_xml_is_for_a_person_and_a_cut_invoice_is_refused(explain):
    other = explain(b'<?xml version="1.0"?><Order><Seller>Tarn Law GmbH</Seller></Order>')
    assert (other.outcome, other.invoice) == ("review", None)
    assert explain(xml()[:-50]).outcome == "quarantine"


def test_a_waiting_invoice_is_delivered_with_its_values_once_its_seller_is_imported(tmp_path):
    room = make_mailroom(tmp_path, "retention_days = 1e-9", senders={})
    drop(room, "a.xml", xml())
    drop(room, "b.pdf", holding(letter(None), xml(CII.replace("R-17", "R-18"))))
    assert route(room) == {"review": ["a.xml", "b.pdf"]}
    import_suppliers(opened(room), SUPPLIERS.encode(), "ada")
    assert route(room) == {"accounts": ["a.xml", "b.pdf"]}
    for name, number in ("a.xml", "R-17"), ("b.pdf", "R-18"):
        delivery = json.loads((room / f"departments/accounts/{name}.json").read_text())
        values = [delivery["invoice"][key] for key in ("number", "date", "total", "currency", "type_code")]
        assert values == [number, "2026-03-31", "119.00", "EUR", "380"]
        assert (delivery["invoice"]["is_payable"], delivery["decided_by"]) == (True, "invoice")
    purge_expired(opened(room), new_run())
    assert [stored_invoice(opened(room), document.id) for document in documents(room)] == [None, None]


@pytest.mark.full
def test_real_e_invoices_are_routed_with_their_values(data, tmp_path):
    folder = data / "e-invoices"
    rows = list(csv.DictReader((folder / "expected.csv").read_text().splitlines()))
    (tmp_path / "gallery").mkdir()
    departments = sorted({row["department"] for row in rows})
    (tmp_path / "mailroom.toml").write_text(f"departments = {json.dumps(departments)}")
    logospot("import", tmp_path, folder / "suppliers.csv")
    lines = json_lines("explain", tmp_path, *(folder / row["file"] for row in rows))
    keys = "number", "date", "total", "currency"
    assert [[line["department"], *(line["invoice"][key] or "" for key in keys)] for line in lines] == [
        [row[key] for key in ("department", *keys)] for row in rows
    ]
