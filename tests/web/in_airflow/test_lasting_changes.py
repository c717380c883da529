"""Controls that change the gallery or what is learned say so, ask first, and can be undone."""

import pytest
from playwright.sync_api import expect

from logospot_ops.demo import wording as says
from logospot_ops.demo.letters import letter_from
from logospot_ops.mailroom.review import send_to
from tests.learning.office import typed
from tests.pipeline import named, opened, route
from tests.web.in_airflow.steps import arrive, open_tab, press, saved, upload

pytestmark = pytest.mark.full

FERROW = "Ferrow Tools Ltd"


def test_always_says_what_it_teaches_for_a_sender_with_a_set_department(root, page, pages):
    route(root)  # So that nothing else is delivered with it.
    arrive(root, {"haulage.pdf": letter_from("brightquay", **says.HAULAGE._asdict())})
    open_tab(pages, "Inbox")
    expect(pages.get_by_role("listitem", name="haulage.pdf")).to_be_focused()
    press(page, "a2")
    expect(pages.locator("#remark")).to_contain_text("a contract from brightquay goes to legal")
    press(page, "u")
    saved(pages)
    expect(pages.locator("#remark")).to_have_count(0)
    assert named(root, "haulage.pdf").destination == "accounts"


def test_a_supplier_list_is_saved_only_after_its_changes_were_shown(root, pages):
    open_tab(pages, "Gallery")
    suppliers = {"name": "list.csv", "mimeType": "text/csv", "buffer": b"Name;Department\nTarn Ltd;legal\n"}
    pages.locator("[name=suppliers]").set_input_files(suppliers)
    pages.get_by_role("button", name="Check the list").click()
    expect(pages.get_by_role("alert")).to_contain_text("department from 'Department'")
    expect(pages.get_by_role("alert")).to_contain_text("Tarn Ltd, new: department legal")
    assert "tarn-ltd" not in opened(root).registry.senders
    pages.get_by_role("button", name="Import these").click()
    expect(pages.get_by_role("status")).to_contain_text("1 added")
    assert opened(root).registry.department_of("tarn-ltd") == "legal"


def test_a_learned_sender_keeps_its_name_and_department_through_a_logo_and_a_merge(root, pages):
    def open_sender(name):
        open_tab(pages, "Gallery")
        pages.locator(".cards").get_by_role("link", name=name).click()
        expect(pages.get_by_role("heading", level=1)).to_have_text(name)

    def merge_into(name):
        pages.get_by_label("That sender").fill(name)
        pages.get_by_role("button", name="Merge", exact=True).click()

    (root / "gallery/seal").mkdir()
    (root / "gallery/seal/sender.toml").write_text("ignore = true")
    arrive(root, {f"ferrow-{number}.pdf": typed(number) for number in (1, 2)})
    for letter in named(root, "ferrow-1.pdf"), named(root, "ferrow-2.pdf"):
        send_to(opened(root), letter.id, letter.revision, "legal", "grace")
    route(root)
    open_sender(FERROW)
    upload(pages, "halvern-bank")
    pages.get_by_role("button", name="Add it").click()
    expect(pages.get_by_role("status")).to_contain_text(f"Enrolled a logo of {FERROW}")

    open_sender("brightquay")
    pages.get_by_text("Merge it into another sender").click()
    merge_into("seal")
    expect(pages.get_by_role("alert")).to_contain_text("Not merged yet")
    merge_into(FERROW)
    expect(pages.get_by_role("heading", level=1)).to_have_text(FERROW)
    expect(pages.get_by_role("combobox", name="Department", exact=True)).to_have_value("legal")
    assert named(root, "invoice.pdf").sender == "ferrow-tools-ltd"
    pages.get_by_role("button", name="Undo the merge").click()
    expect(pages.get_by_role("status")).to_contain_text("brightquay is a sender of its own again")
    assert named(root, "invoice.pdf").sender == "brightquay"
