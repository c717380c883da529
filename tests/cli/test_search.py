"""`search` and `suggest`."""

from pathlib import Path

import pytest
from PIL import Image

from logospot_ops.demo.letters import joined, letter_from, scanned
from logospot_ops.demo.logos import logo
from logospot_ops.mailroom.library.keeping import update_library
from logospot_ops.mailroom.mailroom import Mailroom
from tests.command import json_lines, logospot
from tests.mail import drop, note
from tests.pipeline import make_mailroom, route


@pytest.fixture
def room(tmp_path):
    room = make_mailroom(tmp_path / "room", senders={})
    logo("voltessa").save(tmp_path / "logo.png")
    drop(room, "[red]a.pdf", letter_from("voltessa"))
    drop(room, "b.tif", scanned(letter_from("voltessa"), dpi=300, skew=0, bitonal=True, kind="TIFF"))
    drop(room, "c.pdf", joined(note(), letter_from("voltessa")))
    drop(room, "d.pdf", letter_from("zymora-labs"))
    route(room)
    update_library(Mailroom(room))
    return room


def test_search_gives_boxes_in_each_files_units_and_crops_for_people(room):
    query = "search", room, "--logo", room.parent / "logo.png"
    *hits, last = json_lines(*query, "--all")
    assert (last["file"], last["sure"]) == ("d.pdf", False)
    hits = {hit["file"]: hit for hit in hits}
    assert {name: hit["page"] for name, hit in hits.items()} == {"[red]a.pdf": 1, "b.tif": 1, "c.pdf": 2}
    points = hits["c.pdf"]["box"]
    assert points[0] == pytest.approx(22 / 25.4 * 72, abs=8)
    assert hits["b.tif"]["box"] == pytest.approx([value * 300 / 72 for value in points], abs=10)

    drop(room, "late.pdf", note(2))
    route(room)
    shown = logospot(*query)
    assert "[red]a.pdf" in shown.stdout
    assert "d.pdf" not in shown.stdout
    assert "library lacks" in shown.stderr
    crops = list(room.glob(".logospot/crops/search/*"))
    assert [Image.open(crop).width for crop in crops] == pytest.approx([points[2] * 150 / 72] * 3, abs=6)


def test_a_suggested_logo_can_be_enrolled_as_it_is(room):
    (group,) = json_lines("suggest", room)
    assert sorted(group["files"]) == ["[red]a.pdf", "b.tif"]
    assert Path(group["logo"]).stat().st_mode & 0o077 == 0
    logospot("enroll", room, "Voltessa", group["logo"], "--department", "accounts")
    assert route(room) == {"accounts": ["[red]a.pdf", "b.tif"]}
    assert "No unknown logo" in logospot("suggest", room).stdout
    assert not Path(group["logo"]).exists()
