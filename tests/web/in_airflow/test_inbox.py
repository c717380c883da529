"""A department's user works through the inbox by keys."""

from email.message import EmailMessage

import pytest
from playwright.sync_api import expect

from logospot_ops.mailroom.review import send_to
from tests.mail import invoice
from tests.pipeline import opened, route
from tests.web.hosting import named
from tests.web.in_airflow.steps import arrive, log_in, open_mailroom, open_tab, press, saved

pytestmark = pytest.mark.full


def test_read_mark_undo_and_pass_on_with_only_that_grant(root, url, page):
    route(root)  # So that nothing else is delivered with them.
    arrive(root, {f"bill-{number}.pdf": invoice(number) for number in (201, 202, 203)})
    log_in(page, f"{url}/logospot/", "bookkeeper")
    pages = open_mailroom(page, url)
    in_hand = pages.locator(".queue > [aria-current]")
    expect(in_hand).to_be_focused()
    expect(pages.locator(".preview img")).to_have_attribute("alt", "Page 1 of bill-203.pdf")
    press(page, "ddu12ud2")  # The 1 is its own department, and does nothing.
    saved(pages)
    expect(pages.get_by_role("alert")).to_have_count(0)
    letters = [named(root, f"bill-{number}.pdf") for number in (203, 202, 201)]
    expected = [("accounts", False), ("accounts", False), ("legal", True)]
    assert [(each.destination, each.to_do) for each in letters] == expected


def test_keys_reach_the_end_of_a_covering_text_the_foot_of_the_page_and_the_name_field(root, page, pages):
    email = EmailMessage()
    email["From"] = "office@example.com"
    email.set_content("\n".join(f"Remark {number}." for number in range(30)))
    email.add_attachment(invoice(204), "application", "pdf", filename="covered.pdf")
    route(root)
    arrive(root, {"covering.eml": bytes(email)})
    held = named(root, "covered.pdf")  # A stranger wrote much about it.
    send_to(opened(root), held.id, held.revision, "accounts", "clerk")
    route(root)
    open_tab(pages, "Inbox")
    expect(pages.locator(".content")).to_contain_text("Remark 29.")
    expect(pages.locator(".preview img")).to_have_css("rotate", "0deg")
    press(page, ["Shift+ArrowDown"] * 9)
    unseen = "frame => Math.round(frame.scrollHeight - frame.clientHeight - frame.scrollTop)"
    assert [pages.locator(frame).evaluate(unseen) for frame in (".content", ".preview")] == [0, 0]
    expect(pages.locator(".viewer")).to_be_in_viewport(ratio=1)

    press(page, "j" * pages.locator(".queue > li").count())
    expect(pages.locator(".preview img")).to_have_css("rotate", "0deg")
    pages.locator("html").evaluate("scrollTo(0, document.body.scrollHeight)")
    press(page, "/")
    expect(pages.get_by_label("Send to the department called")).to_be_in_viewport(ratio=1)
