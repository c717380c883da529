"""Review can decide anything: junk, e-mails, e-invoices, and what is urgent."""

import html
import re

from sqlalchemy import update

from logospot_ops.mailroom.erasing.erase import erase
from logospot_ops.mailroom.finding.indexing import update_word_index
from logospot_ops.mailroom.ledger.tables import Document
from logospot_ops.web import desk
from logospot_ops.web.access import Visitor
from tests.documents.invoices import xml
from tests.faults import restore_ledger
from tests.learning.office import Office, typed
from tests.mail import drop, message, note
from tests.pipeline import counts, listed, opened, route
from tests.web.hosting import HOSTILE, clerk_of, named, seen, words


def discard(clerk, document, action="send"):
    return clerk.post(f"/review/{action}", data={"seen": seen(document), "department": "discarded"})


def test_discarded_mail_is_counted_apart_found_undone_and_erased(tmp_path):
    office = Office(tmp_path, '[access]\nreview = ["rex"]\n')
    office.receive(junk=typed(1), kept=note(1))
    root, clerk = office.root, clerk_of(office.root, visitor=Visitor("rex", "route_mail", True, True))
    for name in "junk", "kept":
        assert f"The next run discards {name}.pdf" in words(discard(clerk, office.document(name)))
    assert discard(clerk, office.document("kept"), "undo").is_success
    assert route(root) == {"discarded": ["junk.pdf"]}
    update_word_index(opened(root))
    assert "junk.pdf" in clerk.get("/documents", params={"text": "Anvil", "outcome": "discarded"}).text
    assert "junk.pdf" not in clerk.get("/documents", params={"outcome": "routed"}).text
    assert ",discarded,discarded," in clerk.get("/export").text
    restore_ledger(root)
    route(root)
    now = counts(root)
    assert (now.routed, now.discarded, now.review, now.reconciled) == (0, 1, 1, True)
    assert "Discarded 1" in words(clerk.get("/"))
    erase(opened(root), office.document("junk").id, "ada")
    assert listed(root / "departments/discarded") == set()


def test_discarding_is_learned_and_can_be_corrected(tmp_path):
    office = Office(tmp_path)
    office.receive(a=typed(1), b=typed(2))
    for name in "ab":
        office.send(name, "discarded")
    assert office.receive(c=typed(3)) == {"discarded": ["a.pdf", "b.pdf", "c.pdf"]}
    office.send("c", "legal")
    assert office.receive(d=typed(4)) == {"legal": ["c.pdf"], "review": ["d.pdf"]}


def test_a_rule_discards(tmp_path):
    office = Office(tmp_path, '[[rules]]\nphrases = ["Note 1"]\ndepartment = "Discarded"\n')
    assert office.receive(a=note(1), b=note(2)) == {"discarded": ["a.pdf"], "review": ["b.pdf"]}


def test_the_viewer_gets_an_e_mail_an_e_invoice_and_a_covering_text(root, clerk):
    drop(root, "bare.eml", message(HOSTILE))
    drop(root, "bill.xml", xml(seller="Tarn Paper Ltd"))
    route(root)
    for name, shown in (
        ("bare.eml", "The message From <office@example.com>"),
        ("bill.xml", "Tarn Paper Ltd"),
        ("attached.pdf", "Please find enclosed."),
    ):
        answer = clerk.get(f"/documents/{named(root, name).id}/content")
        assert shown in words(answer) and HOSTILE not in answer.text


def test_urgent_letters_come_first_and_say_why_across_loads(root, clerk, monkeypatch):
    monkeypatch.setattr(desk, "MOST_ROWS", 1)
    with opened(root).ledger.session() as session:
        session.execute(update(Document).filter_by(name="unknown-2.pdf").values(kind="legal"))
    page, order = clerk.get("/review"), []
    assert "It is from a court, a bailiff or a lawyer, so a deadline may be running." in words(page)
    while row := re.search(r'<li class="card".*?aria-label="(.*?)".*?data-after="(.*?)"', page.text, re.S):
        order.append(html.unescape(row[1]))
        page = clerk.get(f"/review?{html.unescape(row[2])}")
    assert order == ["unknown-2.pdf", "unknown-1.pdf", f"{HOSTILE}.pdf"]
