"""A department's user works through the inbox by keys."""

import pytest
from playwright.sync_api import expect

from tests.mail import invoice
from tests.pipeline import route
from tests.web.hosting import named
from tests.web.in_airflow.steps import arrive, log_in

pytestmark = pytest.mark.full


def test_read_mark_undo_and_pass_on_with_only_that_grant(root, url, page):
    route(root)  # So that nothing else is delivered with them.
    arrive(root, {f"bill-{number}.pdf": invoice(number) for number in (201, 202, 203)})
    page.goto(f"{url}/api/v2/auth/login")
    log_in(page, "bookkeeper")
    page.goto(f"{url}/plugin/mailroom")
    pages = page.frame_locator("iframe")
    in_hand = pages.locator(".queue > [aria-current]")
    expect(in_hand).to_be_focused()
    expect(pages.locator(".preview img")).to_have_attribute("alt", "Page 1 of bill-203.pdf")
    for key in "ddu12ud":  # The 1 is its own department, and does nothing.
        page.keyboard.press(key)
    page.keyboard.press("2")
    expect(pages.locator("body.saving")).to_have_count(0)
    expect(pages.get_by_role("alert")).to_have_count(0)
    letters = [named(root, f"bill-{number}.pdf") for number in (203, 202, 201)]
    expected = [("accounts", False), ("accounts", False), ("legal", True)]
    assert [(each.destination, each.to_do) for each in letters] == expected
