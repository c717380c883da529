"""The pages with and without Airflow, and a browser for them."""

import re
import shutil
from contextlib import contextmanager
from io import BytesIO

from fastapi.testclient import TestClient
from markupsafe import Markup
from playwright.sync_api import sync_playwright

from logospot_ops.cli.embedded.home import environment
from logospot_ops.cli.embedded.servers import HOST, LocalAirflow
from logospot_ops.demo.logos import logo
from logospot_ops.mailroom.mailroom import Mailroom
from logospot_ops.mailroom.storage.locations import no_connections
from logospot_ops.web.access import Visitor
from logospot_ops.web.app import create_app
from tests.pipeline import documents, opened
from tests.scheduler import Api, free_port, wait_for
from tests.servers import POSTGRES_PASSWORD

PASSWORD = "only-for-tests"
HOSTILE = "<img src=x onerror=alert(1)>{{7*7}}"
ROLES = {
    "clerk": [("can_read", "DAG:route_mail"), ("can_edit", "DAG:route_mail")],
    "bookkeeper": [("can_read", "DAG:route_mail"), ("can_edit", "DAG:route_mail")],
    "viewer": [("can_read", "DAG:route_mail")],
    "stranger": [("can_read", "DAG:payroll"), ("can_edit", "DAG:payroll")],
}


LOGO_BOX = {"x": 115, "y": 80, "width": 400, "height": 150}
"""Around the logo of a demo letter."""


ADMIN = Visitor("ada", "route_mail", True, True, frozenset({"Admin"}))


def clerk_of(root, connections=no_connections, visitor=ADMIN):
    """A client of the pages, as a browser would be."""
    app = create_app(lambda: visitor, lambda: Mailroom(root, connections))
    return TestClient(app, headers={"Sec-Fetch-Site": "same-origin"})


def words(response):
    """What a person reads on the page."""
    return Markup(
        re.sub(r"<(style|title)>.*?</\1>", "", response.text, flags=re.S).replace("<", " <")
    ).striptags()


def accepting(refusal):
    assert refusal.status_code == 409
    return re.search(r'name="accept" value="(\w+)"', refusal.text)[1]


def named(root, name):
    return next(document for document in documents(root) if document.name == name)


def seen(document):
    return f"{document.id}:{document.revision}"


def logo_file(sender):
    file = BytesIO()
    logo(sender).save(file, "PNG")
    return {"logo": ("logo.png", file.getvalue(), "image/png")}


@contextmanager
def airflow_with_fab(root, home, dags, postgres_port):
    """Start Airflow on PostgreSQL and under a path prefix, with an admin and ROLES. Yields its address."""
    port = free_port()
    url = f"http://{HOST}:{port}/flow"
    server = f"mailroom:{POSTGRES_PASSWORD}@{HOST}:{postgres_port}"
    env = environment(opened(root), home, dags) | {
        "AIRFLOW__API__BASE_URL": url,
        "AIRFLOW__CORE__EXECUTION_API_SERVER_URL": f"{url}/execution/",
        "AIRFLOW__CORE__AUTH_MANAGER": "airflow.providers.fab.auth_manager.fab_auth_manager.FabAuthManager",
        "AIRFLOW__FAB__AUTH_RATE_LIMITED": "False",
        "AIRFLOW__DATABASE__SQL_ALCHEMY_CONN": f"postgresql+psycopg2://{server}/airflow",
        "AIRFLOW_CONN_MAIL_LEDGER": f"postgres://{server}/ledger",
        "AIRFLOW__DAG_PROCESSOR__MIN_FILE_PROCESS_INTERVAL": "3600",  # No test changes a DAG.
    }
    with LocalAirflow(env, port) as airflow:
        airflow.start()
        names = ["-u", "admin", "-f", "Ada", "-l", "Admin", "-e", "admin@example.com"]
        airflow.command("users", "create", *names, "-r", "Admin", "-p", PASSWORD)
        _add_users(Api(url, "admin", PASSWORD))
        yield url


def add_user(admin, name, role):
    user = {"username": name, "first_name": name, "last_name": name, "email": f"{name}@example.com"}
    user |= {"password": PASSWORD, "roles": [{"name": role}]}
    admin.http.post("/auth/fab/v1/users", json=user).raise_for_status()


def _add_users(admin):
    for dag_id in ("route_mail", "payroll"):  # Their permissions exist once they are parsed.
        wait_for(lambda dag_id=dag_id: admin.http.get(f"/api/v2/dags/{dag_id}/tasks").is_success)
    for name, rights in ROLES.items():
        granted = [*rights, ("can_read", "Website"), ("can_read", "Plugins")]
        actions = [{"action": {"name": action}, "resource": {"name": thing}} for action, thing in granted]
        admin.http.post("/auth/fab/v1/roles", json={"name": name, "actions": actions}).raise_for_status()
        add_user(admin, name, name)


@contextmanager
def chromium():
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
    quiet.append(f"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE {HOST}")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=quiet)
        yield browser
        browser.close()
