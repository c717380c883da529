"""Nothing of a personal letter gets out before it is opened. Every route of the app is walked."""

import json
import re
import shutil
from dataclasses import replace

import pytest
from sqlalchemy import select, update

from logospot_ops.demo.letters import ADDRESSEE, BODY, joined, letter, letter_from
from logospot_ops.demo.logos import UNKNOWN_SENDER, logo
from logospot_ops.mailroom.finding.indexing import update_word_index
from logospot_ops.mailroom.ledger.tables import Document, LibraryRow, WordsRow
from logospot_ops.mailroom.library.keeping import pages_owed, update_library
from logospot_ops.mailroom.library.suggest import suggest
from tests.command import logospot
from tests.documents.invoices import xml
from tests.faults import back_up_ledger, restore_ledger
from tests.mail import drop, invoice, message
from tests.pipeline import documents, make_mailroom, opened, route
from tests.stacks.paper import SEPARATOR
from tests.web.hosting import ADMIN, LOGO_BOX, clerk_of, logo_file, named, seen, words
from tests.web.test_departments import requests

SECRET = "zebraloan"
OPEN_TO_ALL = {"fee.pdf", "stack (page 3).pdf", "scans (page 3).pdf", "plain.pdf"}


def personal(number, company=UNKNOWN_SENDER):
    addressee = ("Private and confidential", "Ms Okafor", *ADDRESSEE)
    return letter(logo(company), addressee=addressee, subject=f"Notice of termination {SECRET} {number}")


def run(root):
    for _ in range(2):  # An attached stack is cut by the second.
        route(root)
    update_library(opened(root))
    update_word_index(opened(root))


@pytest.fixture(scope="module")
def routed(tmp_path_factory):
    root = make_mailroom(tmp_path_factory.mktemp("sealed") / "mailroom")
    loan = personal(1)
    mail = {
        "loan.pdf": loan,
        "loan-again.pdf": loan,
        "bank.pdf": personal(2, "brightquay"),
        "stack.pdf": joined(personal(3), SEPARATOR, invoice(3)),
        "mixed.eml": message(f"About {SECRET}", private_pdf=personal(4), fee_pdf=invoice(2)),
        "wrapped.eml": message(SECRET, scans_pdf=joined(personal(5), SEPARATOR, invoice(4))),
        "bare.eml": message(f"Private and confidential: {SECRET}"),
        "xml.eml": message("Private and confidential", bill_xml=xml(note=SECRET, seller=f"{SECRET} Ltd")),
        "plain.pdf": letter_from(UNKNOWN_SENDER, body=BODY),
    }
    for position, (name, data) in enumerate(mail.items()):
        drop(root, name, data, age=100 - position)
    run(root)
    return root


@pytest.fixture
def root(routed, tmp_path):
    return shutil.copytree(routed, tmp_path / "copy")


def test_no_route_gives_out_any_of_it(root, clerk):
    everything = documents(root)
    withheld = [each for each in everything if each.name not in OPEN_TO_ALL]
    assert len(everything) - len(withheld) == len(OPEN_TO_ALL)
    for method, path, _ in requests(clerk, everything, ["brightquay"]):
        if method == "GET":
            response = clerk.get(path, params=LOGO_BOX)
            assert response.status_code < 500, path
            assert not re.search(rf"{SECRET}|termination\b", response.text.lower()), path
            for document in withheld:
                assert f"{document.id}/pages/" not in response.text.replace(path, ""), (path, document.name)
    for document in withheld:
        fields = LOGO_BOX | {"sender": "Bank", "department": "legal", "seen": seen(document), "starts": 1}
        fields["revision"] = document.revision
        for method, path, particular in requests(clerk, [document], []):
            if particular and not path.endswith((document.id, "open", "erase", "retry", "dealt-with")):
                response = clerk.request(method, path, params=LOGO_BOX, data=fields)
                refusal = 409 if (method, path[-4:]) == ("POST", "cuts") and not document.personal else 403
                assert response.status_code == refusal, (method, path, document.name)
    for box in "text", "find":
        assert "0 documents" in words(clerk.get("/documents", params={box: SECRET}))
    assert clerk.get(f"/documents/{named(root, 'fee.pdf').id}/download").is_success


def test_the_library_and_the_preview_leave_it_out(root, clerk, tmp_path):
    (file := tmp_path / "logo.png").write_bytes(logo_file(UNKNOWN_SENDER)["logo"][1])
    hits = logospot("search", root, "--logo", file, "--all", "--json").stdout.splitlines()
    assert {"plain.pdf"} <= {json.loads(hit)["file"] for hit in hits} <= OPEN_TO_ALL
    assert (suggest(opened(root)), pages_owed(opened(root))) == ([], 0)
    preview = clerk.post(
        "/gallery", data={"sender": "Bank", "department": "legal"}, files=logo_file(UNKNOWN_SENDER)
    )
    assert "plain.pdf" in preview.text and "loan.pdf" not in preview.text


def test_opening_shows_it_with_its_copy_and_its_message(root, clerk):
    for name in "loan.pdf", "private.pdf":
        page = clerk.post(f"/documents/{named(root, name).id}/open")
        assert "marked as personal. 20" in words(page) and "by ada" in words(page)
    for name in "loan.pdf", "loan-again.pdf", "mixed.eml":
        assert clerk.get(f"/documents/{named(root, name).id}/download").is_success
    run(root)
    assert "3 documents" in words(clerk.get("/documents", params={"text": SECRET}))
    assert len(suggest(opened(root))[0].documents) == 3
    assert clerk.post(f"/documents/{named(root, 'loan.pdf').id}/open").status_code == 409


def test_a_reader_cannot_open_it_and_a_clerk_sends_it_on_unopened(root, clerk):
    bank = named(root, "bank.pdf")
    assert (
        clerk_of(root, visitor=replace(ADMIN, may_edit=False)).post(f"/documents/{bank.id}/open").status_code
        == 403
    )
    assert "→ accounts" not in words(clerk.get("/review"))
    assert clerk.post("/review/send", data={"seen": seen(bank), "department": "legal"}).is_success
    assert route(root) == {"legal": ["bank.pdf"]}
    assert clerk.get(f"/documents/{bank.id}/download").status_code == 403


@pytest.mark.parametrize("from_a_backup", [True, False])
def test_the_opening_and_the_other_seals_outlive_the_ledger(root, clerk, tmp_path, from_a_backup):
    back_up_ledger(root, tmp_path / "backup")
    clerk.post(f"/documents/{named(root, 'bank.pdf').id}/open")
    restore_ledger(root, tmp_path / "backup" if from_a_backup else None)
    route(root)
    history = words(clerk.get(f"/documents/{named(root, 'bank.pdf').id}"))
    assert history.count("Opened, though") == 1 and "by ada" in history
    served = {each.name for each in documents(root) if clerk.get(f"/documents/{each.id}/download").is_success}
    assert served == {"bank.pdf", *OPEN_TO_ALL}


def test_a_waiting_letter_that_is_found_to_be_personal_leaves_the_indexes(root):
    loan = named(root, "loan.pdf")

    def indexed():
        with opened(root).ledger.session() as session:
            return [
                bool(session.scalar(select(table).filter_by(document_id=loan.id)))
                for table in (WordsRow, LibraryRow)
            ]

    with opened(root).ledger.session() as session:  # As an earlier release left it.
        session.execute(update(Document).filter_by(id=loan.id).values(personal=False, fingerprint="old"))
    update_library(opened(root))
    update_word_index(opened(root))
    assert indexed() == [True, True]
    route(root)
    assert indexed() == [False, False]


def test_mail_that_no_run_has_read_is_withheld(root, clerk):
    plain = named(root, "plain.pdf")
    with opened(root).ledger.session() as session:
        session.execute(update(Document).filter_by(id=plain.id).values(state="needs_text"))
    assert "Not read yet" in words(clerk.get(f"/documents/{plain.id}"))
    assert clerk.get(f"/documents/{plain.id}/pages/1/image").status_code == 403


def test_review_offers_the_department_that_the_filing_suggests(root, clerk):
    plain = named(root, "plain.pdf")
    with opened(root).ledger.session() as session:
        values = {"evidence": {"likely": "research"}, "kind": "order_confirmation"}
        session.execute(update(Document).filter_by(id=plain.id).values(values))
    assert "Best guess → research" in words(clerk.get("/review"))
    for path in "/review", "/documents", f"/documents/{plain.id}":
        assert "order confirmation" in words(clerk.get(path))
