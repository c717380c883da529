"""Install into an empty environment outside the checkout, and use what was installed."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
import venv
from pathlib import Path

import pytest

from logospot_ops.demo.letters import scanned
from tests.command import json_lines, logospot
from tests.mail import drop, invoice, note
from tests.pipeline import make_mailroom, placed
from tests.scheduler import Api, free_port, wait_for

pytestmark = pytest.mark.full

PROJECT = Path(__file__).parents[2]
GIT_URL = f"git+{PROJECT.as_uri()}"


def uv(*arguments):
    subprocess.run([sys.executable, "-m", "uv", *arguments, "--quiet"], check=True)


def install_with_uv(folder, *arguments):
    uv("venv", "--python", sys.executable, folder)
    uv("pip", "install", "--python", folder, *arguments)
    return folder / "bin"


@pytest.fixture(scope="module")
def by_pip(tmp_path_factory):
    """From a wheel, with the newest versions that the declared ranges admit."""
    folder = tmp_path_factory.mktemp("pip")
    uv("build", "--wheel", "--out-dir", folder, PROJECT)
    venv.create(folder / "venv", with_pip=True)
    wanted = f"{next(folder.glob('*.whl'))}[postgres,s3]"
    subprocess.run([folder / "venv/bin/pip", "install", "--quiet", "--no-compile", wanted], check=True)
    return folder / "venv/bin"


@pytest.fixture(scope="module")
def by_uv(tmp_path_factory):
    """From git, with the newest versions that the declared ranges admit."""
    return install_with_uv(tmp_path_factory.mktemp("uv"), GIT_URL)


@pytest.fixture(scope="module")
def on_oldest_airflow(tmp_path_factory):
    """What is installed stays at its pinned version, unless the older Airflow needs another."""
    folder = tmp_path_factory.mktemp("oldest")
    programs = install_with_uv(folder, "--constraints", PROJECT / "constraints.txt", GIT_URL)
    oldest = re.search(r'"apache-airflow>=([\d.]+)', (PROJECT / "pyproject.toml").read_text())[1]
    uv("pip", "install", "--python", folder, f"apache-airflow=={oldest}")
    uv("pip", "check", "--python", folder)
    return programs


@pytest.mark.parametrize("source", ["by_pip", "by_uv"])
def test_an_install_without_constraints_routes_mail(request, source, room):
    drop(room, "a.pdf", invoice())
    drop(room, "b.pdf", scanned(note()))
    logospot("run", room, program=request.getfixturevalue(source) / "logospot", cwd=room)
    assert set(placed(room)) == {"departments/accounts/a.pdf", "review/b.pdf"}


@pytest.mark.parametrize("source", ["by_pip", "on_oldest_airflow"])
def test_airflow_lists_it_and_it_serves_its_pages_and_routes_mail(request, source, room, monkeypatch):
    programs = request.getfixturevalue(source)
    monkeypatch.chdir(room)
    for listing, name in [(["providers", "list"], "logospot-ops"), (["plugins"], "logospot")]:
        listed = subprocess.run(
            [programs / "airflow", *listing, "-o", "json"], check=True, capture_output=True
        )
        assert name in [
            row.get("package_name") or row["name"] for row in json.loads(listed.stdout.splitlines()[-1])
        ]

    drop(room, "a.pdf", invoice())
    with subprocess.Popen(
        [programs / "logospot", "ui", room, "--port", str(free_port())], stdout=subprocess.PIPE, text=True
    ) as ui:
        try:
            printed = dict(ui.stdout.readline().split() for _ in range(4))
            wait_for(lambda: "departments/accounts/a.pdf" in placed(room))
            page = Api(printed["Airflow:"], printed["User:"], printed["Password:"]).http.get(
                "/logospot/documents"
            )
            assert "a.pdf" in page.text
        finally:
            os.kill(ui.pid, signal.SIGINT)


def test_real_mail_ends_in_exactly_one_place_each(by_pip, data, tmp_path):
    room = make_mailroom(tmp_path, senders={})
    shutil.copytree(data / "modern/gallery", room / "gallery", dirs_exist_ok=True)
    (room / "gallery").chmod(0o700)
    for file in sorted((data / "modern/mail").iterdir())[::4]:
        shutil.copy(file, room / "inbox")
    sent = {file.name: file.read_bytes() for file in (room / "inbox").iterdir()}
    logospot("run", room, program=by_pip / "logospot", cwd=room)
    assert sorted((Path(path).name, content) for path, content in placed(room).items()) == sorted(
        sent.items()
    )
    (status,) = json_lines("status", room, program=by_pip / "logospot", cwd=room)
    assert (status["received"], status["in_progress"], status["reconciled"]) == (len(sent), 0, True)
