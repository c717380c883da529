"""Nobody gets a byte, a name or a search hit of mail that is not theirs. Every route of the app is walked."""

import shutil

import pytest
from sqlalchemy import delete, func, select, text

from logospot_ops.demo.letters import letter, letter_from
from logospot_ops.errors import SetupError
from logospot_ops.mailroom.finding.indexing import update_word_index
from logospot_ops.mailroom.ledger.scope import scoped_ledger
from logospot_ops.mailroom.ledger.tables import Document, Event, PageRow
from logospot_ops.mailroom.library.keeping import update_library
from logospot_ops.web.access import Visitor
from tests.mail import DAMAGED, drop, invoice, message, summons
from tests.pipeline import documents, make_mailroom, opened, route
from tests.web.hosting import ADMIN, LOGO_BOX, clerk_of, logo_file, named, seen, words

ACCESS = '[access]\nAccounts = "Ada"\nlegal = ["role:Lawyers"]\nreview = ["rex"]\n'
SECRETS = {
    "accounts": ["bill.pdf", "bill-again.pdf", "fee.pdf", "brightquay"],
    "legal": ["writ.pdf", "claim.pdf", "ashgrove"],
    "review": ["unknown.pdf"],
    "nobody's": ["torn.pdf"],
}
VISITORS = {
    "accounts": Visitor("ada", "route_mail", True, True),
    "legal": Visitor("grace", "route_mail", True, True, frozenset({"lawyers"})),
    "review": Visitor("rex", "route_mail", True, True),
    "reader": Visitor("role:Lawyers", "route_mail", True, True, frozenset({"Op"})),
    "stranger": Visitor("ada", "route_mail", False, False, frozenset({"Admin"})),
}
QUERIES = [
    {},
    {"name": "pdf"},
    {"name": "a"},
    {"outcome": "duplicate"},
    {"department": "legal"},
    {"text": "Dear"},
    {"find": "pdf"},
    {"find": "ash"},
]
"""Each is sent to every page. Add the parameters by which a new page finds mail."""


@pytest.fixture(scope="module")
def routed(tmp_path_factory):
    root = make_mailroom(tmp_path_factory.mktemp("departments") / "mailroom", ACCESS)
    mail = {
        "bill.pdf": invoice(),
        "writ.pdf": summons(),
        "bill-again.pdf": invoice(),
        "mixed.eml": message(fee_pdf=invoice(2), claim_pdf=summons(2)),  # Both departments get its name.
        "unknown.pdf": letter(subject="Lunch"),
        "torn.pdf": DAMAGED,
    }
    for position, (name, data) in enumerate(mail.items()):
        drop(root, name, data, age=100 - position)
    route(root)
    update_library(opened(root))
    update_word_index(opened(root))
    return root


@pytest.fixture
def root(routed, tmp_path):
    return shutil.copytree(routed, tmp_path / "copy")


def requests(client, documents, senders):
    """Every route, for each of the documents and senders."""
    for found in client.app.routes:
        subjects = [{"key": key} for key in senders] if "{key}" in found.path else [{}]
        if "{document_id}" in found.path:
            subjects = [{"document_id": document.id} for document in documents]
        for values in subjects:
            name = "style.css" if "static" in found.path else "logo.png"
            for method in found.methods:
                yield method, found.path.format(name=name, number=1, **values), bool(values)


def secrets_of(root, places):
    names = [name for place in places for name in SECRETS[place]]
    return names + [document.id for document in documents(root) if document.name in names]


def everything_shown(client, root, documents):
    shown = []
    for method, path, particular in requests(client, documents, ["brightquay", "ashgrove-pike"]):
        for query in [] if method != "GET" else [LOGO_BOX] if particular else QUERIES:
            response = client.get(path, params=query)
            assert response.status_code < 500, path
            shown.append((path, response.text.lower().replace(path, "")))
    hits = client.post("/search", files=logo_file("ashgrove-pike"), data={"everything": "on"})
    return [*shown, ("/search", hits.text.lower())]


@pytest.mark.parametrize("who", VISITORS)
def test_no_page_names_another_department_s_mail(root, who):
    client = clerk_of(root, visitor=VISITORS[who])
    own = [document for document in documents(root) if document.name in SECRETS.get(who, ())]
    shown = everything_shown(client, root, own)
    for secret in secrets_of(root, SECRETS.keys() - {who}):
        if who != "review" or secret not in ("brightquay", "ashgrove"):  # The queue may guess any sender.
            assert [path for path, page in shown if secret in page] == [], secret
    for secret in secrets_of(root, SECRETS.keys() & {who}):
        assert any(secret in page for _, page in shown), secret


@pytest.mark.parametrize("who", VISITORS)
def test_no_route_serves_or_changes_another_department_s_mail(root, who):
    client, before = clerk_of(root, visitor=VISITORS[who]), opened(root).registry
    foreign = [document for document in documents(root) if document.name not in SECRETS.get(who, ())]
    senders = [key for key, sender in before.senders.items() if sender.department != who]
    refused = 403 if who == "stranger" else 404
    for method, path, particular in requests(client, foreign, senders):
        if particular or who == "stranger":
            assert client.request(method, path, params=LOGO_BOX).status_code == refused, path
    for document in foreign:
        response = client.post("/review/send", data={"seen": seen(document), "department": "research"})
        assert response.status_code >= 400
        assert document.name not in response.text
    if who == "accounts":
        assert client.post("/senders/brightquay/merge", data={"into": "ashgrove-pike"}).status_code == 404
    naming = {"sender": "ashgrove-pike" if who != "legal" else "brightquay", "department": "research"}
    assert client.post("/gallery", data=naming, files=logo_file("voltessa")).status_code == 403
    suppliers = {"suppliers": ("list.csv", "name,department\nbrightquay,research")}
    assert client.post("/gallery/import", files=suppliers).status_code == 403
    assert opened(root).registry == before
    assert "research" not in {document.destination for document in documents(root)}


def test_a_reader_sees_the_counts_and_an_admin_all(root):
    assert "Received 7" in words(clerk_of(root, visitor=VISITORS["reader"]).get("/"))
    admin = clerk_of(root, visitor=ADMIN)
    assert all(admin.get(f"/documents/{document.id}").is_success for document in documents(root))


def test_words_find_only_one_s_own_mail_and_only_an_admin_erases(root):
    lawyer = clerk_of(root, visitor=VISITORS["legal"])
    assert "2 documents" in words(lawyer.get("/documents", params={"text": "Dear"}))
    assert lawyer.get("/export", params={"text": "Dear"}).text.count("\n") == 3
    assert lawyer.post(f"/documents/{named(root, 'writ.pdf').id}/erase").status_code == 403
    assert not named(root, "writ.pdf").erased_at


def test_a_letter_leaves_the_clerk_when_it_is_delivered(root):
    clerk, document = clerk_of(root, visitor=VISITORS["review"]), named(root, "unknown.pdf")
    assert clerk.post("/review/send", data={"seen": seen(document), "department": "legal"}).is_success
    assert clerk.get(f"/documents/{document.id}").is_success
    route(root)
    assert clerk.get(f"/documents/{document.id}").status_code == 404


def test_nobody_marks_another_department_s_mail_as_done(root):
    lawyer = clerk_of(root, visitor=VISITORS["legal"])
    refusal = lawyer.post("/inbox/done", data={"seen": seen(named(root, "bill.pdf")), "desk": "inbox"})
    assert refusal.status_code == 409 and "bill.pdf" not in refusal.text
    assert named(root, "bill.pdf").to_do


def test_a_message_is_seen_where_all_its_parts_are(root):
    drop(root, "own.eml", message(one_pdf=letter_from("brightquay", subject="One")))
    route(root)
    download = f"/documents/{named(root, 'own.eml').id}/download"
    statuses = [
        clerk_of(root, visitor=VISITORS[who]).get(download).status_code for who in ("accounts", "legal")
    ]
    assert statuses == [200, 404]


def test_any_query_is_scoped_and_none_writes(root):
    ledger = scoped_ledger(opened(root).ledger, frozenset({"legal", "o'brien"}))
    with ledger.session() as session:
        assert session.scalar(select(func.count()).where(Document.size > 0)) == 2
        assert session.scalar(select(func.count()).select_from(select(PageRow).cte())) == 2
        assert session.scalar(text("SELECT count(DISTINCT document_id) FROM events")) == 2
        assert session.scalar(text("SELECT count(*) FROM marked_folders")) == 0
        with pytest.raises(TypeError, match="read-only"):
            session.execute(delete(Event))


def test_a_grant_of_no_such_place_is_refused(tmp_path):
    with pytest.raises(SetupError, match="access: 'legl' is none of accounts, legal"):
        opened(make_mailroom(tmp_path, '[access]\nlegl = ["ada"]', senders={}))
