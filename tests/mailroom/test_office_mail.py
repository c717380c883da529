"""Office files in a run: decided, checked, found, shown and erased like any letter."""

import pytest

from logospot_ops.demo.logos import logo
from logospot_ops.mailroom.erasing.erase import erase
from logospot_ops.mailroom.finding.indexing import update_word_index
from logospot_ops.mailroom.mailroom import Mailroom
from tests.documents.forms import saved
from tests.documents.office_files import ADDRESS, FORMATS, as_bytes, word, word_document
from tests.mail import drop
from tests.pipeline import documents, make_mailroom, route
from tests.web.hosting import clerk_of, words

LOGO = saved(logo("brightquay"), "PNG")
OLD, NEW = "IBAN DE89 3704 0044 0532 0130 00", "IBAN GB82 WEST 1234 5698 7654 32"


@pytest.fixture
def room(tmp_path):
    root = make_mailroom(tmp_path / "mailroom")
    (root / "gallery/brightquay/sender.toml").write_text(f'department = "accounts"\nibans = ["{OLD[5:]}"]')
    return root


@pytest.mark.parametrize("make", FORMATS)
def test_the_header_s_logo_routes_the_original_unless_something_holds_it(make, room):
    usual = make(logo=LOGO, foot=OLD)
    drop(room, "usual", usual)
    drop(room, "changed", make(logo=LOGO, foot=NEW))
    drop(room, "personal", make(logo=LOGO, address=["Private and confidential", *ADDRESS]))
    assert route(room) == {"accounts": ["usual"], "review": ["changed", "personal"]}
    assert (room / "departments/accounts/usual").read_bytes() == usual
    reasons = {each.name: each.reason for each in documents(room)}
    assert "IBAN on page 1" in reasons["changed"] and "personal" in reasons["personal"]


def test_a_file_among_the_stacks_is_never_cut(room):
    document = word_document(logo=LOGO, text="Dear Sir\nPlease pay.\nYours faithfully")
    document.add_section().header.is_linked_to_previous = False
    document.add_paragraph("\n".join(["Tarn Werke GmbH", "", *ADDRESS, "", "3 March 2026", "", "Dear Madam"]))
    document.add_paragraph("We write about the lease.\nYours faithfully")
    (room / "inbox/stacks").mkdir(exist_ok=True)
    drop(room, "stacks/two.docx", data := as_bytes(document))
    assert route(room) == {"review": ["two.docx"]}
    assert "never cut" in documents(room)[0].reason
    assert (room / "review/two.docx").read_bytes() == data


def test_it_is_found_and_shown_until_it_is_erased(room):
    drop(room, "offer.docx", word(logo=LOGO, text="About the quillfeather."))
    route(room)
    update_word_index(Mailroom(room))
    clerk, (document,) = clerk_of(room), documents(room)
    assert "offer.docx" in words(clerk.get("/documents", params={"text": "quillfeather"}))
    assert clerk.get(f"/documents/{document.id}/pages/1/image").headers["content-type"].startswith("image/")
    assert erase(Mailroom(room), document.id, "dpo") == ([], [])
    assert not list(room.glob(".logospot/pages/*/*/*"))
    assert "offer.docx" not in words(clerk.get("/documents", params={"text": "quillfeather"}))
