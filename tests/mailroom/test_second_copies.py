"""Printed invoices through the ledger: their values, their copies and their corrections."""

import json
from concurrent.futures import ThreadPoolExecutor
from email.message import EmailMessage

import pytest

from logospot_ops.demo.letters import letter, scanned
from logospot_ops.mailroom.correcting_values import correct_values
from logospot_ops.mailroom.delivery.actions import catch_up
from logospot_ops.mailroom.erasing.erase import erase
from logospot_ops.mailroom.invoices import stored_invoice
from logospot_ops.mailroom.review import send_to
from tests.documents.invoices import CII, VALUES, holding, xml
from tests.faults import restore_ledger
from tests.mail import drop, message
from tests.pipeline import make_mailroom, named, opened, placed, route
from tests.web.hosting import clerk_of, words

TARN = "Tarn & Söhne KG", "Kai 1", "24103 Kiel", "Tel 0431 55 01"
OTHER_IBAN = "IBAN GB29 NWBK 6016 1331 9268 19"


def bill(title="Invoice R-17", net=100, date="31 March 2026", head=TARN, more=()):
    sums = f"Rope\t{net:.2f}", f"VAT 19%\t{net * 0.19:.2f}", f"Total\tEUR {net * 1.19:.2f}"
    return letter(letterhead=head, subject=title, date=date, body=[*sums, *more])


def in_a_body():
    email = EmailMessage()
    email["From"], email["To"], email["Subject"] = "ap@tarn.example", "post@marlowe.example", "Invoice R-17"
    email.set_content("Date: 31 March 2026\nRope 100.00\nVAT 19.00\nTotal EUR 119.00\nPlease pay in April.")
    return bytes(email)


@pytest.fixture
def room(tmp_path):
    root = make_mailroom(tmp_path, senders={})
    (root / "gallery/tarn").mkdir()
    numbers = f'vat_ids = ["{VALUES["vat_id"]}"]\nibans = ["{VALUES["iban"]}"]\nemails = ["tarn.example"]'
    details = f'name = "{TARN[0]}"\nphrases = ["{TARN[0]}"]\ndepartment = "accounts"\n{numbers}'
    (root / "gallery/tarn/sender.toml").write_text(details)
    return root


def receive(room, name, data):
    drop(room, name, data)
    route(room)
    return named(room, name).destination


def test_a_delivery_has_the_values_and_where_they_stand(room):
    receive(room, "a.pdf", scanned(bill()))
    invoice = json.loads((room / "departments/accounts/a.pdf.json").read_text())["invoice"]
    stated = [invoice[key] for key in ("source", "number", "date", "total", "currency")]
    assert stated == ["scan", "R-17", "2026-03-31", "119.00", "EUR"]
    assert invoice["boxes"]["number"]["box"][:2] == pytest.approx([62, 280], abs=15)  # In the PDF's points.


SECONDS = {
    "on paper": ("duplicates", lambda: scanned(bill())),
    "as XML": ("duplicates", xml),
    "as Factur-X": ("duplicates", lambda: holding(bill(), xml(CII))),
    "in a body": ("duplicates", in_a_body),
    "with another total": ("review", lambda: bill(net=200)),
    "with another date": ("review", lambda: bill(date="31 March 2027")),
    "without its prefix": ("review", lambda: bill("Invoice 0017")),
    "with the same characters": ("review", lambda: bill("Invoice R1-7")),
    "without its number": ("review", lambda: bill("Invoice")),
    "with a changed IBAN": ("review", lambda: bill(more=[OTHER_IBAN])),
    "a reminder": ("accounts", lambda: bill("Reminder for invoice R-17")),
    "a credit note": ("accounts", lambda: bill("Credit note R-17")),
    "next month's": ("accounts", lambda: bill("Invoice R-18", date="30 April 2026")),
}


@pytest.mark.parametrize(("place", "second"), SECONDS.values(), ids=SECONDS)
def test_what_comes_after_an_invoice(room, place, second):
    assert (receive(room, "a.pdf", bill()), receive(room, "b", second())) == ("accounts", place)
    assert (named(room, "b").evidence.get("first_copy") == named(room, "a.pdf").id) == (place != "accounts")


def test_an_unlisted_firm_is_the_same_by_its_letterhead(room):
    heron = "Heron Ropes Ltd", "3 Quay Lane", "Kelsby KB2 1HS"
    assert receive(room, "a.pdf", bill(head=heron)) == "review"
    assert receive(room, "b.pdf", scanned(bill(head=heron))) == "duplicates"
    assert receive(room, "c.pdf", bill(net=300)) == "accounts"


def test_overlapping_runs_let_one_copy_through(room):
    for number in range(4):
        drop(room, f"{number}.pdf", bill(more=[f"Printed on press {number}"]))
    with ThreadPoolExecutor(2) as runs:
        list(runs.map(route, [room, room]))
    route(room)
    assert sorted(named(room, f"{number}.pdf").destination for number in range(4)) == [
        "accounts",
        *["duplicates"] * 3,
    ]


def test_a_copy_does_not_lift_the_first_ones_hold_and_can_be_sent_on_with_its_twin(room):
    assert receive(room, "a.pdf", bill(more=[OTHER_IBAN])) == "review"
    drop(room, "b.eml", message("Again", b_pdf=bill(), b_xml=xml()))
    assert route(room) == {"duplicates": ["b.pdf", "b.xml"]}
    copy = named(room, "b.pdf")
    send_to(opened(room), copy.id, copy.revision, "accounts", "ada")
    assert route(room) == {"accounts": ["b.pdf", "b.xml"]}
    assert named(room, "a.pdf").destination == "review"


def test_a_lost_ledger_still_knows_the_first_and_an_erased_first_is_forgotten(room):
    receive(room, "a.pdf", bill())
    restore_ledger(room)
    assert receive(room, "b.pdf", scanned(bill())) == "duplicates"
    erase(opened(room), named(room, "a.pdf").id, "ada")
    assert receive(room, "c.xml", xml()) == "accounts"


def test_a_corrected_number_may_show_a_second_copy(room):
    receive(room, "a.pdf", bill())
    assert receive(room, "b.pdf", bill("Invoice R-71")) == "accounts"
    copy = named(room, "b.pdf")
    correct_values(opened(room), copy.id, copy.revision, {"number": "R-17"}, {}, "ada")
    assert route(room) == {"duplicates": ["b.pdf"]}


def test_a_correction_reaches_actions_and_teaches_where_the_value_stands(room):
    heard = []

    def listen():
        on_delivery, on_recall = (
            lambda d, what=what: heard.append((what, d["invoice"]["number"])) for what in "+-"
        )
        catch_up(opened(room), "erp", "accounts", on_delivery=on_delivery, on_recall=on_recall)

    receive(room, "a.pdf", bill("Invoice", more=["Our mark: K-4471"]))
    listen()
    clerk, document = clerk_of(room), named(room, "a.pdf")
    assert 'data-value="total"' in clerk.get(f"/documents/{document.id}").text
    total = stored_invoice(opened(room), document.id).boxes["total"].box
    click = {"name": "number", "x": 150, "y": total[1] + 57}
    assert clerk.get(f"/documents/{document.id}/pages/1/value", params=click).json() == "K-4471"
    form = {"revision": document.revision, "number": "K-4471", "total": "119,00"}
    assert "two decimals" in words(
        clerk.post(f"/documents/{document.id}/values", data=form | {"total": "1.190"})
    )
    assert "Corrected its number." in words(clerk.post(f"/documents/{document.id}/values", data=form))
    route(room)
    listen()
    assert heard == [("+", None), ("-", None), ("+", "K-4471")]
    assert len([path for path in placed(room) if str(path).endswith(".pdf")]) == 1
    receive(room, "b.pdf", scanned(bill("Invoice", 50, "2 May 2026", more=["Thank you", "Our mark: K-4503"])))
    assert stored_invoice(opened(room), named(room, "b.pdf").id).number == "K-4503"
