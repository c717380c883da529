from collections import Counter

import pytest

from logospot_ops.demo.batch import PIECES, STACK, make_demo
from logospot_ops.demo.letters import letter_from, scanned
from logospot_ops.demo.logos import UNKNOWN_SENDER
from logospot_ops.documents.reading import looks_whole
from logospot_ops.documents.sandbox.programs import run_program
from logospot_ops.errors import SetupError
from logospot_ops.mailroom.settings import Settings
from logospot_ops.senders.loading import load_registry
from logospot_ops.toml_files import parse_toml


def test_the_demo_is_a_sound_mailroom_with_mail_for_every_place(tmp_path):
    places = make_demo(tmp_path)
    settings = parse_toml(Settings, (tmp_path / "mailroom.toml").read_bytes(), "mailroom.toml")
    gallery = load_registry(tmp_path / "gallery")
    assert set(places.values()) == {*settings.departments, "review", "quarantine", "duplicates"}
    assert {sender.department for sender in gallery.senders.values()} < set(settings.departments)
    assert UNKNOWN_SENDER not in gallery.senders

    copies = Counter()
    for path in sorted((tmp_path / "inbox").glob("*.*"), key=lambda path: path.stat().st_mtime):
        place = places.pop(path.name)
        assert looks_whole(path) == (place != "quarantine")
        assert bool(copies[path.read_bytes()]) == (place == "duplicates")
        copies[path.read_bytes()] += 1
    assert places == PIECES and looks_whole(tmp_path / "inbox/stacks" / STACK)


def test_the_demo_leaves_a_folder_in_use_alone(tmp_path):
    (tmp_path / "mailroom.toml").write_text("ours")
    with pytest.raises(SetupError, match="in use"):
        make_demo(tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["ours"]


def test_a_scan_has_no_text_and_is_the_same_every_time():
    letter = letter_from("voltessa")
    scan = scanned(letter, dpi=72)
    assert scan == scanned(letter_from("voltessa"), dpi=72)
    assert b"Dear Sir" in run_program(["pdftotext", "-", "-"], stdin=letter)
    assert not run_program(["pdftotext", "-", "-"], stdin=scan).strip()
