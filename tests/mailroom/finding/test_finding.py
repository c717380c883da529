import csv
from datetime import UTC

from sqlalchemy import select

from logospot_ops.demo.letters import letter_from, scanned
from logospot_ops.mailroom.finding import export, word_index
from logospot_ops.mailroom.finding.filters import Filters
from logospot_ops.mailroom.finding.indexing import update_word_index
from logospot_ops.mailroom.ledger.tables import Document, WordsRow
from logospot_ops.mailroom.mailroom import Mailroom
from tests.command import logospot
from tests.documents.invoices import xml
from tests.mail import drop, invoice, message, note, summons
from tests.pipeline import documents, route


def found(mailroom, **asked):
    with mailroom.ledger.session() as session:
        return set(session.scalars(select(Document.name).where(*Filters(**asked).conditions(mailroom, UTC))))


def test_a_letter_is_found_by_its_words_and_numbers_however_they_are_typed(on_each_database, monkeypatch):
    monkeypatch.setattr(word_index, "MANY_HITS", 1)  # So that words in two letters count as common.
    room, opened = on_each_database
    drop(
        room,
        "a.pdf",
        letter_from("brightquay", subject="Invoice BQ-26/0042", body="Dear Frau Müller, marzipan."),
    )
    drop(room, "b.pdf", letter_from("ashgrove-pike", subject="Matter 42", body="It is about marzipan."))
    drop(room, "c.xml", xml())
    route(opened())
    assert (update_word_index(opened()), update_word_index(opened())) == (3, 0)
    for typed, names in {
        "MARZIPAN": {"a.pdf", "b.pdf"},
        "marzi muller": {"a.pdf"},
        "müller": {"a.pdf"},
        "BQ-26/0042": {"a.pdf"},
        "bq260042": {"a.pdf"},
        "42": {"b.pdf"},
        "heron r-17": {"c.xml"},
        "marzipan OR heron": set(),
        '"marzipan* & (\0': {"a.pdf", "b.pdf"},
        "'); -- !": set(),
    }.items():
        assert found(opened(), text=typed) == names, typed


def test_a_word_is_found_across_a_lines_end_and_without_its_strokes(room):
    drop(room, "a.pdf", letter_from("brightquay", body=["We ask for full indemni-", "fication from you."]))
    drop(room, "Łódź.xml", xml(note="Łódź"))
    route(room)
    update_word_index(Mailroom(room))
    assert found(Mailroom(room), text="indemnification") == {"a.pdf"}
    assert found(Mailroom(room), text="Lodz") == found(Mailroom(room), name="lodz") == {"Łódź.xml"}


def test_a_scan_that_its_logo_decided_is_read_only_if_the_settings_ask(room):
    drop(room, "a.pdf", scanned(letter_from("brightquay", body="The codeword is marzipan.")))
    (room / "mailroom.toml").write_text("logo_alone = true\n" + (room / "mailroom.toml").read_text())
    route(room)
    for asked in (False, True):
        update_word_index(Mailroom(room))
        with Mailroom(room).ledger.session() as session:
            assert session.scalar(select(WordsRow.is_whole)) == asked
        assert found(Mailroom(room), text="marzipan") == ({"a.pdf"} if asked else set())
        (room / "mailroom.toml").write_text('departments = ["accounts"]\nread_all = true')


def test_names_match_as_shown_and_a_message_is_found_by_its_own(room):
    (room / "gallery/brightquay/sender.toml").write_text(
        'name = "Müller Freight plc"\ndepartment = "accounts"'
    )
    drop(room, "Gebühr 100%.pdf", invoice())
    drop(room, "From Monday.eml", message(a_pdf=summons()))
    route(mailroom := Mailroom(room))
    for asked in (
        {"sender": "MULLER freight plc"},
        {"name": "GEBÜHR"},
        {"name": "%"},
        {"department": "Accounts"},
    ):
        assert found(mailroom, **asked) == {"Gebühr 100%.pdf"}
    assert found(mailroom, name="from monday.eml") == {"a.pdf"}


def test_an_export_has_a_row_a_document_and_no_cell_that_a_spreadsheet_would_run(room, monkeypatch):
    names = ["=1+1.pdf", "a;@SUM(A1).pdf", '-2, "x".pdf']
    for number, name in enumerate(names):
        drop(room, name, note(number), age=100 - number)
    drop(room, "bill.xml", xml())
    drop(room, "routed.pdf", invoice(), age=-1)
    route(room)
    rows = list(csv.DictReader(logospot("export", room, "--outcome", "review").stdout.splitlines()))
    assert [row["name"] for row in rows] == ["'=1+1.pdf", "a;'@SUM(A1).pdf", '\'-2, "x".pdf', "bill.xml"]
    assert [row["id"] for row in rows] == [document.id for document in documents(room)[:4]]
    assert (rows[3]["invoice_number"], rows[3]["department"]) == ("R-17", "review")
    assert "--since cannot be" in logospot("export", room, "--since", "May", code=1).stderr
    whole = "".join(export.export_csv(Mailroom(room), []))
    monkeypatch.setattr(export, "ROWS_AT_ONCE", 2)
    assert "".join(export.export_csv(Mailroom(room), [])) == whole and whole.count("\n") == 6
