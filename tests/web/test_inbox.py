"""A department's inbox, and counts that lead to their documents."""

import html
import re
import shutil
from datetime import timedelta

import pytest
from sqlalchemy import update

from logospot_ops.demo import wording as says
from logospot_ops.demo.letters import letter_from
from logospot_ops.mailroom.erasing.erase import erase
from logospot_ops.mailroom.ledger.tables import Document, now
from logospot_ops.mailroom.review import send_to
from logospot_ops.web import desk
from logospot_ops.web.access import Visitor
from tests.faults import restore_ledger
from tests.mail import drop, invoice, note, summons
from tests.pipeline import history, make_mailroom, opened, route
from tests.web.hosting import clerk_of, named, seen, words

ADA = Visitor("ada", "route_mail", True, True)


def send(root, name, department):
    document = named(root, name)
    send_to(opened(root), document.id, document.revision, department, "rex")
    route(root)


@pytest.fixture(scope="module")
def routed(tmp_path_factory):
    """old.pdf came a week before the others, and was delivered last."""
    root = make_mailroom(tmp_path_factory.mktemp("inbox") / "mailroom", '[access]\naccounts = ["ada"]\n')
    bill = letter_from("brightquay", **says.SHIPPING._asdict())
    mail = {
        "old.pdf": note(),
        "bill.pdf": bill,
        "fee.pdf": invoice(),
        "writ.pdf": summons(),
        "odd.pdf": note(2),
    }
    for position, (name, data) in enumerate(mail.items()):
        drop(root, name, data, age=100 - position)
    route(root)
    with opened(root).ledger.session() as session:
        session.execute(update(Document).filter_by(name="old.pdf").values(received_at=now() - timedelta(7)))
    send(root, "old.pdf", "accounts")
    return root


@pytest.fixture
def root(routed, tmp_path):
    return shutil.copytree(routed, tmp_path / "copy")


@pytest.fixture
def ada(root):
    return clerk_of(root, visitor=ADA)


def in_inbox(client):
    return re.findall(r'<li class="card".*?aria-label="(.*?)"', client.get("/inbox").text)


def test_a_department_lands_on_its_newest_delivery_with_kind_sender_and_values(ada, monkeypatch):
    page = ada.get("/")
    assert in_inbox(ada) == ["old.pdf", "fee.pdf", "bill.pdf"]
    assert re.search(r"bill.pdf invoice .* brightquay · No\. \S+ .*· [0-9.]+", words(page))
    places = re.findall(r'data-place="(.*?)"', page.text)
    assert len(places) == 3 and places == sorted(places)
    monkeypatch.setattr(desk, "MOST_ROWS", 1)
    after = html.unescape(re.search(r'data-after="(.*?)"', page.text)[1])
    assert 'aria-label="fee.pdf"' in ada.get(f"/inbox?{after}").text


def test_from_today_finds_what_was_delivered_today(ada):
    today = {"since": f"{now():%F}"}
    assert "old.pdf" in ada.get("/documents", params=today | {"dates": "delivered"}).text
    assert "old.pdf" not in ada.get("/documents", params=today).text


def test_done_is_recorded_undone_and_outlives_the_ledger(root, ada):
    first = seen(named(root, "bill.pdf"))
    for name in "bill.pdf", "fee.pdf":
        assert ada.post("/inbox/done", data={"seen": seen(named(root, name))}).is_success
    assert history(root, "bill.pdf")[-1] == "Marked as done."
    assert "Somebody has dealt with" in words(ada.post("/inbox/done", data={"seen": first, "desk": "inbox"}))
    assert ada.post("/inbox/undo", data={"seen": seen(named(root, "fee.pdf"))}).is_success
    assert route(root) == {}
    restore_ledger(root)
    route(root)
    assert in_inbox(ada) == ["old.pdf", "fee.pdf"]


def test_mail_that_is_passed_on_or_erased_leaves_and_mail_that_returns_is_new(root, ada):
    ada.post("/inbox/done", data={"seen": seen(named(root, "bill.pdf"))})
    send(root, "bill.pdf", "legal")
    send(root, "bill.pdf", "accounts")
    assert ada.post(
        "/review/send", data={"seen": seen(named(root, "fee.pdf")), "department": "legal"}
    ).is_success
    erase(opened(root), named(root, "old.pdf").id, "dpo")
    assert in_inbox(ada) == ["bill.pdf"]


def test_each_count_leads_to_just_its_documents_and_says_what_access_hides(root, ada):
    send(root, "fee.pdf", "research")
    erase(opened(root), named(root, "writ.pdf").id, "dpo")
    overview = ada.get("/overview").text
    counts = re.findall(r'href="(/documents[^"]*)">[^/]*?(?:/span> )?(?:<b>)?(\d+)</', overview)
    assert len(counts) > 10
    for address, count in counts:
        page = words(ada.get(html.unescape(address)))
        shown, hidden = (
            re.search(r"(\d+) documents?", page),
            re.search(r"(\d+) further documents? \w+ counted", page),
        )
        assert int(shown[1]) + int(hidden[1] if hidden else 0) == int(count), address
    assert "further document" in words(ada.get("/documents"))
    assert "further document" not in words(ada.get("/documents", params={"name": "fee"}))


def test_a_held_letter_warns_the_clerk_and_then_its_department(root, ada):
    details = 'name = "Brightquay S.p.A."\ndepartment = "accounts"\nibans = ["DE89370400440532013000"]\n'
    (root / "gallery/brightquay/sender.toml").write_text(details)
    drop(root, "fraud.pdf", letter_from("brightquay", subject="Pay to IBAN GB29 NWBK 6016 1331 9268 19"))
    route(root)
    queue = clerk_of(root).get("/review")
    assert re.search(r'class="note caution slim">[^<]*IBAN', queue.text) and "A.</b>." not in queue.text
    assert "It was held" not in ada.get("/inbox").text
    send(root, "fraud.pdf", "accounts")
    for address in "/inbox", f"/documents/{named(root, 'fraud.pdf').id}":
        assert "It was held for review. The IBAN on page 1 is none of those" in words(ada.get(address))
