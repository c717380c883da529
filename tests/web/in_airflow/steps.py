"""What the mail and a clerk do."""

import time

from playwright.sync_api import expect

from logospot_ops.mailroom.library.keeping import update_library
from tests.mail import drop
from tests.pipeline import opened, route
from tests.web.hosting import PASSWORD, logo_file


def arrive(root, mail):
    for position, (name, data) in enumerate(mail.items()):
        drop(root, name, data, age=100 - position)
    route(root)
    update_library(opened(root))


def log_in(page, address, user="clerk"):
    """From nobody's visit to one of our pages, by way of Airflow's login, and back to that page."""
    page.context.clear_cookies()
    assert page.goto(address).status == 401
    page.get_by_role("link", name="Log in").click()
    page.locator("#username").fill(user)
    page.locator("#password").fill(PASSWORD)
    page.locator("#password").press("Enter")
    expect(page).to_have_url(address)


def open_mailroom(page, url):
    """Its first page, in Airflow's frame. Airflow is loaded only if the tab has left it."""
    if page.url.startswith(f"{url}/plugin/mailroom"):
        page.locator("iframe").element_handle().content_frame().goto(f"{url}/logospot/")
    else:
        page.goto(f"{url}/plugin/mailroom")
    return page.frame_locator("iframe")


def press(page, keys, pause=0):
    for key in keys:
        page.keyboard.press(key)
        time.sleep(pause)


def saved(pages):
    expect(pages.locator("body.saving")).to_have_count(0)


def open_tab(pages, name):
    pages.get_by_role("navigation", name="Mailroom").get_by_role("link", name=name).click()
    expect(pages.locator(".top [aria-current]")).to_contain_text(name)


def go_back(pages):
    pages.locator("html").evaluate("history.back()")


def upload(pages, sender):
    name, data, kind = logo_file(sender)["logo"]
    pages.locator("[name=logo]").set_input_files({"name": name, "mimeType": kind, "buffer": data})
