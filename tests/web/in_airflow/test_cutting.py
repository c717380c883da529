"""A clerk cuts a stack, and later corrects the cut."""

import pytest
from playwright.sync_api import expect

from logospot_ops.demo.letters import joined
from logospot_ops.mailroom.review import send_to
from tests.mail import note
from tests.pipeline import documents, opened, route
from tests.stacks.paper import front, later
from tests.web.hosting import named
from tests.web.in_airflow.steps import arrive, open_tab, press, saved

pytestmark = pytest.mark.full


def pieces(root):
    live = (each for each in documents(root) if each.stack_id and each.state == "done")
    return sorted((piece.piece["pages"], piece.destination) for piece in live)


def clear_the_queue(root):
    for document in documents(root):
        if (document.state, document.destination) == ("done", "review"):
            send_to(opened(root), document.id, document.revision, "legal", "nobody")


def test_by_keyboard_in_the_queue_and_by_mouse_after_delivery(root, page, pages, url):
    clear_the_queue(root)
    letters = front("brightquay", "A"), later("A2"), front("Dr Vogel", "B"), front("ashgrove-pike", "C")
    arrive(root, {"post.pdf": joined(*letters)})
    open_tab(pages, "Review")
    accept = pages.locator(".cuts button")
    expect(accept).to_contain_text("Accept as 3 letters")
    for key in "ArrowRight", "ArrowRight", ",":
        page.keyboard.press(key)
    expect(pages.locator(".viewer output")).to_have_text("Page 2 of 4")
    expect(pages.get_by_label("A letter starts on page 2")).to_be_checked()
    page.keyboard.press("s")
    expect(accept).to_contain_text("Accept as 2 letters")
    page.keyboard.press("c")
    expect(pages.get_by_text("All clear")).to_be_visible()
    route(root)
    assert pieces(root) == [([1, 2, 3], "accounts"), ([4], "legal")]

    page.goto(f"{url}/logospot/documents/{named(root, 'post (pages 1-3).pdf').id}")
    page.get_by_role("link", name="Correct its cuts").click()
    page.get_by_label("A letter starts on page 3").click()
    page.get_by_role("button", name="Accept as 3 letters").click()
    expect(page.get_by_role("status")).to_contain_text("The next run makes the cuts")
    route(root)
    assert pieces(root) == [([1, 2], "accounts"), ([3], "review"), ([4], "legal")]

    page.goto(f"{url}/logospot/review")
    expect(page.locator(".queue > li")).to_be_focused()
    page.keyboard.press("c")
    expect(page.locator(".cuts li")).to_have_count(4)
    page.keyboard.press("s")
    page.keyboard.press("c")
    expect(page.get_by_text("All clear")).to_be_visible()
    route(root)
    assert pieces(root) == [([1, 2, 3], "accounts"), ([4], "legal")]


def test_no_key_on_a_stack_misleads_or_loses_work(root, page, pages):
    clear_the_queue(root)
    letters = front("brightquay", "D"), later("D2"), front("ashgrove-pike", "E")
    arrive(root, {"before.pdf": note(301), "tray.pdf": joined(*letters), "after.pdf": note(302)})
    open_tab(pages, "Review")
    expect(pages.locator(".queue > li").first).to_be_focused()
    accept, viewer = pages.locator(".cuts button"), pages.locator(".viewer output")

    press(page, "122")
    expect(pages.get_by_role("alert")).to_contain_text("tray.pdf seems to hold 2 letters. Nothing was sent.")
    assert named(root, "tray.pdf").destination == "review"
    press(page, "y")
    saved(pages)
    assert named(root, "tray.pdf").destination == "legal"
    press(page, "u")
    expect(accept).to_contain_text("Accept as 2 letters")
    expect(pages.get_by_role("alert")).to_have_count(0)

    pages.locator(".cuts li").first.locator("img").click()
    pages.get_by_role("button", name="Next page").click()
    expect(viewer).to_have_text("Page 2 of 3")
    expect(pages.locator(".cuts [aria-current]")).to_have_attribute("data-page", "2")
    press(page, "sjk")
    expect(accept).to_contain_text("Accept as 3 letters")
    expect(viewer).to_have_text("Page 2 of 3")
    expect(pages.locator(".cuts [aria-current]")).to_have_attribute("data-page", "2")

    press(page, "c")
    expect(pages.locator(".queue > li")).to_have_count(1)
    press(page, "u")
    expect(pages.get_by_role("alert")).to_contain_text("Cuts cannot be undone")
    assert named(root, "before.pdf").destination == "accounts"
