import tomllib

import pytest

from logospot_ops.demo.letters import letter_from
from logospot_ops.demo.logos import logo
from tests.command import json_lines, logospot
from tests.mail import drop
from tests.pipeline import route


@pytest.fixture
def logo_file(tmp_path):
    logo("voltessa").save(tmp_path / "logo.png")
    return tmp_path / "logo.png"


def test_init_and_one_logo_make_a_working_mailroom(tmp_path, logo_file):
    room = tmp_path / "new"
    logospot("init", room)
    logospot(
        "enroll", room, "Voltessa Énergie", logo_file, "--department", "accounts", "--phrase", "Voltessa"
    )
    details = tomllib.loads((room / "gallery/voltessa-énergie/sender.toml").read_text())
    assert details == {"name": "Voltessa Énergie", "department": "accounts", "phrases": ["Voltessa"]}
    drop(room, "bill.pdf", letter_from("voltessa"), age=60)
    assert route(room) == {"accounts": ["bill.pdf"]}


def test_init_keeps_what_is_there(room):
    before = (room / "mailroom.toml").read_text()
    logospot("init", room)
    assert (room / "mailroom.toml").read_text() == before


def test_the_box_that_spot_prints_enrolls_a_further_logo(room, tmp_path, logo_file):
    (tmp_path / "gallery/voltessa").mkdir(parents=True)
    logo_file.rename(tmp_path / "gallery/voltessa/logo.png")
    bill = drop(room, "bill.pdf", letter_from("voltessa"))
    (found,) = json_lines("spot", "--gallery", tmp_path / "gallery", bill)
    details = room / "gallery/ashgrove-pike/sender.toml"
    details.write_text("# Our solicitors\n" + details.read_text())
    assert "off the page" in logospot("enroll", room, "x", bill, "--box", "500,10,400,100", code=1).stderr
    done = logospot("enroll", room, "Ashgrove Pike", bill, "--box", found["box"], "--department", "research")
    assert "research" in done.stderr and "legal" in done.stderr
    assert details.read_text() == '# Our solicitors\ndepartment = "research"\n'
    assert route(room) == {"research": ["bill.pdf"]}


def test_a_collision_or_a_wrong_department_changes_nothing(room, logo_file):
    assert (
        "brightquay"
        in logospot("enroll", room, "copycat", room / "gallery/brightquay/logo.png", code=1).stderr
    )
    assert "'legal'" in logospot("enroll", room, "voltessa", logo_file, "--department", "legl", code=1).stderr
    assert sorted(folder.name for folder in (room / "gallery").iterdir()) == ["ashgrove-pike", "brightquay"]
