from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from tests.mail import invoice
from tests.pipeline import make_mailroom
from tests.web.hosting import airflow_with_roles, chromium
from tests.web.in_airflow.steps import arrive, log_in

PATIENCE_MS = 120_000
ACCESS = '[access]\n"*" = ["role:clerk"]\naccounts = ["viewer", "bookkeeper"]\n'


@pytest.fixture(scope="package")
def root(tmp_path_factory):
    root = make_mailroom(tmp_path_factory.mktemp("live") / "mailroom", ACCESS)
    arrive(root, {"invoice.pdf": invoice()})
    return root


@pytest.fixture(scope="package")
def url(root, tmp_path_factory):
    with airflow_with_roles(root, tmp_path_factory.mktemp("airflow")) as url:
        yield url


@pytest.fixture(scope="package")
def browser():
    expect.set_options(timeout=PATIENCE_MS)
    with chromium() as browser:
        yield browser


@pytest.fixture
def page(browser, url):
    """Fails its test if our pages break their own policy, raise an error or reach outside."""
    faults = []
    with browser.new_context(viewport={"width": 1360, "height": 900}, timezone_id="UTC") as context:
        context.set_default_timeout(PATIENCE_MS)
        page = context.new_page()
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        page.on("pageerror", lambda error: "/logospot/" in error.stack and faults.append(error.stack))
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda request: urlsplit(url).netloc in request.url or faults.append(request.url))
        yield page
    assert faults == []


@pytest.fixture(scope="package")
def login(browser, url):
    with browser.new_context() as context:
        context.set_default_timeout(PATIENCE_MS)
        page = context.new_page()
        page.goto(f"{url}/api/v2/auth/login")
        log_in(page, "clerk")
        return context.cookies()


@pytest.fixture
def pages(page, url, login):
    """The mailroom in Airflow's frame, for the clerk."""
    page.context.add_cookies(login)
    page.goto(f"{url}/plugin/mailroom")
    return page.frame_locator("iframe")
