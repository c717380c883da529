"""A supplier's number, from the ERP's list to what the ERP is handed."""

import csv
import json

import pytest

from logospot_ops.demo.letters import letter
from logospot_ops.errors import LogospotError
from logospot_ops.mailroom import enrollment
from logospot_ops.mailroom.learning import merging
from tests.command import json_lines, logospot
from tests.mail import drop, message
from tests.pipeline import make_mailroom, opened, route
from tests.web.hosting import clerk_of

TARN, FELL = "007,Tarn Paper Ltd,DE136695976", "V-8,Fell Tools Ltd,GB980780684"


@pytest.fixture
def room(tmp_path):
    root = make_mailroom(tmp_path / "room", senders={})
    imported(root, TARN, FELL)
    return root


def imported(room, *rows, heading="number"):
    data = "\n".join([f"{heading},name,vat_id", *rows]).encode()
    return enrollment.import_suppliers(opened(room), data, "ada", department="accounts")


def numbers(room):
    return {sender.name: sender.number for sender in opened(room).registry.senders.values()}


def test_the_number_reaches_the_delivery_the_export_and_explain(room, tmp_path):
    data = letter(letterhead=["Tarn Paper Ltd", "4 Mill Road"])
    drop(room, "a.pdf", data)
    drop(room, "b.pdf", letter())
    route(room)
    sidecars = room / "departments/accounts/a.pdf.json", room / "review/b.pdf.json"
    assert [json.loads(file.read_text())["sender_number"] for file in sidecars] == ["007", None]
    rows = csv.DictReader(logospot("export", room).stdout.splitlines())
    assert {row["name"]: row["sender_number"] for row in rows} == {"a.pdf": "007", "b.pdf": ""}
    (tmp_path / "a.eml").write_bytes(message(a=data))
    (found,) = json_lines("explain", room, tmp_path / "a.eml")
    assert (found["sender_number"], found["documents"][0]["sender_number"]) == ("007", "007")


@pytest.mark.parametrize(
    "heading", ["Supplier No.", "Vendor ID", "Kreditorennummer", "N° fournisseur", "Vendor"]
)
def test_usual_headings_are_known(heading, room):
    imported(room, "70015,Mere Glass Ltd,", heading=heading)
    assert numbers(room)["Mere Glass Ltd"] == "70015"


@pytest.mark.parametrize("heading", ["No.", "ID", "Creditor ID"])
def test_a_column_that_may_hold_something_else_is_not_used(heading, room):
    assert imported(room, "1,Mere Glass Ltd,", heading=heading).unused_columns == [heading]


@pytest.mark.parametrize("row", ["007,Northern Pulp Ltd,", "7,Northern Pulp Ltd,DE136695976"])
def test_a_renamed_supplier_stays_one_sender_under_both_names(row, room):
    result = imported(room, row, FELL)
    assert result.summary == "0 added, 1 updated, 1 unchanged."
    assert "is now called Northern Pulp Ltd" in result.warnings[0]
    assert result.updated["tarn-paper-ltd"].phrases == ("Tarn Paper Ltd", "Northern Pulp Ltd")
    assert imported(room, row, FELL).unchanged == 2


def test_a_newcomer_may_take_a_renamed_supplier_s_name(room):
    imported(room, "9,Tarn Paper Ltd,", "007,Northern Pulp Ltd,")
    assert numbers(room) == {"Northern Pulp Ltd": "007", "Tarn Paper Ltd": "9", "Fell Tools Ltd": "V-8"}


@pytest.mark.parametrize("row", ["007,Fell Tools Ltd,", "007,Mere Glass Ltd,BE0417497106"])
def test_a_number_does_not_turn_a_sender_into_another_firm(row, room):
    with pytest.raises(LogospotError, match="Line 2: The number 007 belongs to Tarn Paper Ltd"):
        imported(room, row)


def test_suppliers_who_share_a_number_stay_apart(room):
    imported(room, TARN, "007,Mere Glass Ltd,")
    assert imported(room, "007,Mere Glass Ltd,").unchanged == 1
    assert numbers(room) == {"Tarn Paper Ltd": "007", "Mere Glass Ltd": "007", "Fell Tools Ltd": "V-8"}


def test_of_a_supplier_s_several_numbers_none_is_guessed(room):
    result = imported(room, "1,Mere Glass Ltd,", "2,Mere Glass Ltd,", "3,Tarn Paper Ltd,", TARN)
    assert numbers(room) == {"Mere Glass Ltd": None, "Tarn Paper Ltd": "007", "Fell Tools Ltd": "V-8"}
    assert [warning[:6] for warning in result.warnings] == ["Line 2", "Line 3", "Line 4"]


def test_a_merged_supplier_s_row_leaves_the_other_s_number(room):
    merging.merge(opened(room), "fell-tools-ltd", "tarn-paper-ltd", "ada")
    imported(room, FELL, TARN)
    assert numbers(room) == {"Tarn Paper Ltd": "007"}


def test_it_can_be_typed_without_quotes_and_changed_on_the_sender_s_page(room):
    (room / "gallery/tarn-paper-ltd/sender.toml").write_text('name = "Tarn"\nnumber = 70014\n')
    clerk = clerk_of(room)
    assert 'name="number" value="70014"' in clerk.get("/senders/tarn-paper-ltd").text
    assert clerk.post("/senders/tarn-paper-ltd", data={"name": "Tarn", "number": '0"><b>'}).is_success
    assert numbers(room)["Tarn"] == '0"><b>'
    assert '"><b>' not in clerk.get("/senders/tarn-paper-ltd").text
