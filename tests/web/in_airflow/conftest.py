"""One Airflow, with FAB and with its database and the ledger in PostgreSQL, and one browser tab."""

import shutil
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from tests import servers
from tests.airflow import secret_mail
from tests.mail import invoice
from tests.pipeline import CONNECTIONS, make_mailroom
from tests.web.hosting import airflow_with_fab, chromium
from tests.web.in_airflow.steps import arrive, log_in, open_mailroom

PATIENCE_MS = 60_000
SETTINGS = """
[storage]
ledger_conn_id = "mail_ledger"
[access]
"*" = ["role:clerk"]
accounts = ["viewer", "bookkeeper"]
"""


@pytest.fixture(scope="package")
def postgres():
    with servers.postgres("airflow", "ledger") as port:
        yield port


@pytest.fixture(scope="package")
def root(postgres, tmp_path_factory):
    root = make_mailroom(tmp_path_factory.mktemp("live") / "mailroom", SETTINGS)
    CONNECTIONS[root] = servers.connections(None, postgres)
    arrive(root, {"invoice.pdf": invoice()})
    return root


@pytest.fixture(scope="package")
def url(root, postgres):
    dags = shutil.copytree(Path(__file__).parents[1] / "dags", root.with_name("dags"))
    secret_mail.write_dag(dags, root.with_name("secret"))
    with airflow_with_fab(root, root.with_name("airflow"), dags, postgres) as url:
        yield url


@pytest.fixture(scope="package")
def tab(url):
    """A page, the clerk's cookies and the faults met. Tests share it, since Airflow is slow to load."""
    expect.set_options(timeout=PATIENCE_MS)
    faults = []
    with chromium() as browser:
        page = browser.new_page(timezone_id="UTC")
        page.set_default_timeout(PATIENCE_MS)
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        page.on("pageerror", lambda error: "/logospot/" in error.stack and faults.append(error.stack))
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda request: urlsplit(url).netloc in request.url or faults.append(request.url))
        log_in(page, f"{url}/logospot/")
        yield page, page.context.cookies(), faults


@pytest.fixture
def page(tab):
    """The clerk's tab. Fails its test if our pages break their policy, raise an error or reach outside."""
    page, login, faults = tab
    faults.clear()
    page.context.clear_cookies()
    page.context.add_cookies(login)
    page.evaluate("localStorage.clear()")
    page.set_viewport_size({"width": 1360, "height": 900})
    yield page
    assert faults == []


@pytest.fixture
def pages(page, url):
    return open_mailroom(page, url)
