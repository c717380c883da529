import cProfile
import csv
import errno
import io

import pytest
import xlsxwriter

from logospot_ops.demo.letters import letter
from logospot_ops.errors import LogospotError
from logospot_ops.mailroom import enrollment
from logospot_ops.mailroom.learning import merging
from logospot_ops.senders.sender import Sender
from tests.command import json_lines, logospot
from tests.mail import drop
from tests.pipeline import make_mailroom, opened, route

HEADER = ["name", "department", "vat_id", "iban", "email"]
ROWS = [
    ["Weiß, Möck & Söhne KG", "legal", "DE136695976", "DE89370400440532013000", "moeck.example"],
    ["Tarn Paper Ltd", "accounts", "", "GB82WEST12345698765432", "jo@tarn.example"],
]
SENDERS = {
    "weiß-möck-söhne-kg": Sender(
        name=ROWS[0][0],
        department="legal",
        phrases=[ROWS[0][0]],
        vat_ids=["DE136695976"],
        ibans=["DE89370400440532013000"],
        emails=["moeck.example"],
    ),
    "tarn-paper-ltd": Sender(
        name="Tarn Paper Ltd",
        department="accounts",
        phrases=["Tarn Paper Ltd"],
        ibans=["GB82WEST12345698765432"],
        emails=["jo@tarn.example"],
    ),
}
TYPED = [
    ["Suppliers"],
    ["As of 3 March", "", "Page 1"],
    [],
    ["Supplier", " Supplier Name ", "DEPARTMENT", "VAT-ID", "IBAN 1", "IBAN 2", "E-Mail (billing)", "Notes"],
    ["70", ROWS[0][0], "Legal", "de 136 695 976", "", "de89 3704\xa00044 0532 0130 00", "www.Moeck.example"],
    ["", "", ""],
    ["71", "Tarn  Paper Ltd ", "accounts", "n/a", "IBAN GB82 WEST 1234 5698 7654 32", "-", "", "One\ntwo"],
    ["71", "TARN PAPER LTD.", "", "", "GB82WEST12345698765432", "", "Jo Tarn <Jo@tarn.example>"],
    ["Total: 3 rows"],
    [],
    ["", "Printed by the ERP"],
]


def as_csv(rows, encoding="utf-8", delimiter=","):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(rows)
    return text.getvalue().encode(encoding)


def as_xlsx(*sheets):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"strings_to_numbers": True}) as book:
        for rows in sheets:
            sheet = book.add_worksheet()
            for number, row in enumerate(rows):
                sheet.write_row(number, 1, row)
    return file.getvalue()


@pytest.fixture
def room(tmp_path):
    return make_mailroom(tmp_path / "room", senders={})


def imported(room, data, **options):
    data = data if isinstance(data, bytes) else as_csv([HEADER, *data])
    return enrollment.import_suppliers(opened(room), data, "ada", **options)


def gallery(room):
    return {path: path.is_file() and path.read_bytes() for path in (room / "gallery").rglob("*")}


@pytest.mark.parametrize("rows", [[HEADER, *ROWS], TYPED], ids=["clean", "typed"])
@pytest.mark.parametrize(
    "saved",
    [
        as_csv,
        lambda rows: as_csv(rows, "utf-8-sig", ";"),
        lambda rows: b"sep=;\r\n" + as_csv(rows, "cp1252", ";"),
        lambda rows: as_csv(rows, "utf-16", "\t"),
        lambda rows: as_csv(rows).replace(b"\r\n", b"\r").rstrip(),
        lambda rows: as_xlsx([["Read me"]], rows),
    ],
    ids=["plain", "BOM", "Windows-1252", "Unicode text", "old Mac", "XLSX"],
)
def test_a_list_gives_the_same_senders_however_it_was_saved(rows, saved, room):
    imported(room, saved(rows))
    numbers = ["70", "71"] if rows is TYPED else [None, None]
    assert opened(room).registry.senders == {
        key: sender.model_copy(update={"number": number})
        for (key, sender), number in zip(SENDERS.items(), numbers, strict=True)
    }


@pytest.mark.parametrize("name", ["Ås AB", "Café É", "L’Œuf SARL", "Müßig ÖÄÜ", "Señor Ñu", "iedB fÖe"])
@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_a_few_accents_are_enough_to_tell_the_encoding(name, encoding, room):
    (sender,) = imported(room, as_csv([HEADER, [name, "legal"]], encoding)).added.values()
    assert sender.name == name


def test_a_second_import_updates_and_keeps_what_the_list_does_not_state(room):
    home = room / "gallery/tarn"
    home.mkdir()
    (home / "sender.toml").write_text('# Ask Jo\nphrases = ["Tarn Paper Ltd"]\nvat_ids = ["GB 980780684"]\n')
    first, before = imported(room, ROWS), gallery(room)
    assert (list(first.added), list(first.updated)) == (["weiß-möck-söhne-kg"], ["tarn"])
    assert imported(room, ROWS).summary == "0 added, 0 updated, 2 unchanged."
    assert gallery(room) == before

    third = imported(room, [["tarn paper ltd", "research", "", "DE89370400440532013000"]])
    changes = {"department": "research", "vat_ids": ("GB 980780684",), "ibans": ("DE89370400440532013000",)}
    assert opened(room).registry.senders["tarn"] == SENDERS["tarn-paper-ltd"].model_copy(update=changes)
    assert len(opened(room).registry.senders) == 2
    assert "# Ask Jo" in (home / "sender.toml").read_text()
    assert "no longer to accounts" in third.warnings[0]
    assert "no longer has GB82" in third.warnings[1]


def test_a_wrong_check_digit_is_reported_and_kept(room):
    result = imported(room, [["Tarn Ltd", "legal", "DE136695977", "DE89370400440532013001", "gmail.com"]])
    assert [warning[:20] for warning in result.warnings] == [
        "Line 2: The VAT id D",
        "Line 2: The IBAN DE8",
        "Line 2: Anyone can h",
    ]
    assert opened(room).registry.with_vat_id("DE136695977") == ("tarn-ltd",)


@pytest.mark.parametrize("saved", [as_csv, as_xlsx])
@pytest.mark.parametrize(
    ("row", "cause"),
    [
        (["Acme", "acounts"], "Did you mean 'accounts'"),
        (["", "legal", "DE136695976"], "no name"),
        (["Tarn Paper Ltd", "legal"], "accounts on line 3"),
        (["Acme", "legal", "1,23457E+11"], "rounded"),
        (["Acme", "legal", "", "ask them"], "not one VAT id or IBAN"),
        (["Acme", "legal", "", "", "jo at acme"], "neither an e-mail address"),
    ],
)
def test_a_bad_row_is_named_and_nothing_is_applied(row, cause, saved, room):
    with pytest.raises(LogospotError, match=f"(?s)Line 4: .*{cause}.*Line 5: "):
        imported(room, saved([HEADER, *ROWS, row, ["Other", "nowhere"]]))
    assert not gallery(room)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "No row heads"),
        (as_csv(ROWS), "No row heads"),
        (as_csv([HEADER]), "no suppliers"),
        (b"name,department\nAcme, Inc.,legal\n", "Line 2: It has more cells"),
        (b'name,notes\nAcme,"open\nTarn,\n', "Line 2: a quotation mark"),
        (b"name\n\x1b[32mAcme\n", "Line 2: .* control character"),
        (b"name,department,department\nAcme,legal,accounts\n", "two columns"),
        (as_xlsx([HEADER, *ROWS], [HEADER, *ROWS]), "Several sheets"),
        (as_xlsx([HEADER, *ROWS])[:-100], "damaged"),
        (bytes(range(256)), "neither a workbook nor text"),
        (bytes(20_000_001), "over 20 MB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_is_no_clear_list_is_refused_with_the_cause(data, cause, room):
    with pytest.raises(LogospotError, match=cause):
        imported(room, data)


def test_a_disk_that_fills_up_leaves_the_gallery_as_it_was(room, monkeypatch):
    imported(room, ROWS)
    before, write = gallery(room), enrollment.write_whole

    def write_until_full(path, source):
        if path.parent.name == "supplier-30":
            raise OSError(errno.ENOSPC, "No space left on device")
        write(path, source)

    monkeypatch.setattr(enrollment, "write_whole", write_until_full)
    with pytest.raises(OSError, match="No space"):
        imported(room, [["Tarn Paper Ltd", "legal"], *([f"Supplier {n}", "legal"] for n in range(60))])
    assert gallery(room) == before


def test_the_command_imports_a_supplier_whose_letter_is_then_routed(room, tmp_path):
    (tmp_path / "list.csv").write_bytes(as_csv([HEADER, *ROWS]))
    (line,) = json_lines("import", room, tmp_path / "list.csv")
    counts = {"added": list(SENDERS), "updated": [], "unchanged": 0, "warnings": []}
    assert line == counts | {"columns": {field: [field] for field in HEADER}, "unused_columns": []}
    drop(room, "a.pdf", letter(letterhead=("Tarn Paper Ltd", "1 Dock Road", "Kelsby KB2 3DR")))
    assert route(room) == {"accounts": ["a.pdf"]}
    (tmp_path / "list.csv").write_bytes(as_csv([HEADER, ["Acme", "nowhere"]]))
    assert "Line 2: There is no department" in logospot("import", room, tmp_path / "list.csv", code=1).stderr


VAT, OTHER_VAT, THIRD_VAT = "DE136695976", "DE811907980", "ATU13585627"
IBAN, OTHER_IBAN = "DE89370400440532013000", "GB82WEST12345698765432"
MULLERS = [["Müller GmbH", "legal", VAT, IBAN], ["Müller GmbH", "accounts", OTHER_VAT, OTHER_IBAN]]


def details(room):
    senders = opened(room).registry.senders
    return {key: (each.department, *each.vat_ids, *each.ibans) for key, each in senders.items()}


def write_sender(room, key, text):
    (room / "gallery" / key).mkdir()
    (room / "gallery" / key / "sender.toml").write_text(text)


@pytest.mark.parametrize("vat_id", ["NO 974 760 673 MVA", "NO974760673", "CHE-116.281.710", "GR094014201"])
def test_a_sound_vat_id_gives_no_warning_in_any_spelling(vat_id, room):
    assert imported(room, [["Tarn Ltd", "legal", vat_id]]).warnings == []


def test_another_spelling_of_a_vat_id_changes_nothing(room):
    imported(room, [["Tarn Ltd", "legal", "BE 417.497.106"]])
    assert imported(room, [["Tarn Ltd", "legal", "BE0417497106"]]).unchanged == 1


@pytest.mark.parametrize("heading", ["Bank account (IBAN)", "Bankverbindung", ""])
def test_the_one_column_of_ibans_is_used_under_any_heading(heading, room):
    rows = [["No.", "Name", heading, "Town"], ["7", "Tarn Ltd", "DE89 3704 0044 0532 0130 00", "Kiel"]]
    result = imported(room, as_csv(rows))
    assert details(room) == {"tarn-ltd": (None, IBAN)}
    assert result.columns == {"name": ["Name"], "iban": [heading or "column 3"]}
    assert result.unused_columns == ["No.", "Town"]
    assert "holds IBANs, and was used" in result.warnings[0]


@pytest.mark.parametrize(
    ("rows", "unused", "what"),
    [
        ([["name", "Parent"], ["Tarn Ltd", "DE 136 695 976"]], ["Parent"], "VAT ids"),
        ([["name", "Old", "New"], ["Tarn Ltd", IBAN, OTHER_IBAN]], ["Old", "New"], "IBANs"),
        ([["name", "iban", "Old"], ["Tarn Ltd", "", IBAN]], ["Old"], "IBANs"),
        ([["name", "Paid from"], ["Tarn Ltd", IBAN], ["Heron Ltd", IBAN]], ["Paid from"], "IBANs"),
        ([["name", "Notes"], ["Tarn Ltd", IBAN], ["Heron Ltd", "Ask Jo"]], ["Notes"], "IBANs"),
    ],
)
def test_ids_that_may_be_anothers_are_pointed_out_and_not_used(rows, unused, what, room):
    warnings = imported(room, as_csv(rows)).warnings
    assert [text.partition(", but")[0] for text in warnings] == [
        f"The column {heading!r} holds {what}" for heading in unused
    ]
    assert set(details(room).values()) == {(None,)}


@pytest.mark.parametrize("number", ["70014", "7", "V-0042"])
def test_numbers_under_supplier_are_no_names(number, room):
    with pytest.raises(LogospotError, match=r"'Supplier' holds numbers.*--column name="):
        imported(room, as_csv([["Supplier", "Called", "Dept"], [number, "Tarn Ltd", "legal"]]))
    rows = [["Supplier", "Company"], [number, "Tarn Ltd"], ["8", "3M"]]
    assert list(imported(room, as_csv(rows)).added) == ["tarn-ltd", "3m"]


def test_the_command_takes_columns_and_a_department_and_can_try_first(room, tmp_path):
    write_sender(room, "heron-ltd", 'department = "research"')
    rows = [["Supplier", "Called", "Reg", "IBAN", "Dept"], ["1", "Tarn Ltd", VAT, IBAN, ""]]
    rows += [["2", "Heron Ltd"], ["3", "Osprey Ltd", "", "", "legal"]]
    (tmp_path / "list.csv").write_bytes(as_csv(rows, delimiter=";"))
    command = ["import", room, tmp_path / "list.csv", "--department", "Accounts"]
    command += ["--column", "name=called", "--column", "vat_id=Reg", "--column", "iban="]
    before, said = gallery(room), logospot(*command, "--dry-run").stdout
    assert gallery(room) == before
    assert "Used: name from 'Called', department from 'Dept', vat_id from 'Reg'." in said
    assert "Not used: 'Supplier', 'IBAN'." in said
    assert "2 added, 1 updated, 0 unchanged. Nothing was saved" in said
    logospot(*command)
    assert details(room) == {
        "tarn-ltd": ("accounts", VAT),
        "heron-ltd": ("research",),
        "osprey-ltd": ("legal",),
    }


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"columns": ["iban=Konto"]}, "No column is headed 'Konto'"),
        ({"columns": ["name=Firm"]}, "No column is headed 'Firm'"),
        ({"columns": ["bank=iban"]}, "FIELD=HEADING"),
        ({"columns": ["iban"]}, "FIELD=HEADING"),
        ({"department": "acounts"}, "Did you mean 'accounts'"),
    ],
)
def test_a_wrong_option_is_refused_with_the_cause(options, cause, room):
    with pytest.raises(LogospotError, match=cause):
        imported(room, ROWS, **options)


def test_namesakes_with_different_vat_ids_stay_apart_in_any_order(room):
    assert "Line 3: Müller GmbH has another VAT id" in imported(room, MULLERS).warnings[0]
    second = "müller-gmbh-de811907980"
    assert details(room) == {"müller-gmbh": ("legal", VAT, IBAN), second: ("accounts", OTHER_VAT, OTHER_IBAN)}
    assert imported(room, MULLERS[::-1]).unchanged == 2
    assert list(imported(room, [["MULLER GMBH", "research", OTHER_VAT]]).updated) == [second]
    drop(room, "a.pdf", letter(letterhead=("Müller GmbH", "1 Dock Road", "Kelsby KB2 3DR")))
    assert route(room) == {"review": ["a.pdf"]}
    with pytest.raises(LogospotError, match=f"Several senders.*{second}"):
        enrollment.sender_key(opened(room), "Müller GmbH")


def test_rows_with_one_name_and_iban_are_one_firm_with_two_vat_ids(room):
    imported(room, [MULLERS[0], ["Müller GmbH", "", THIRD_VAT, IBAN]])
    assert details(room) == {"müller-gmbh": ("legal", VAT, THIRD_VAT, IBAN)}


def test_names_that_the_gallery_tells_apart_by_an_accent_stay_apart(room):
    write_sender(room, "müller-kg", "")
    write_sender(room, "muller-kg", "")
    imported(room, [["Müller KG", "legal", "", IBAN], ["Muller KG", "accounts", "", OTHER_IBAN]])
    assert details(room) == {"müller-kg": ("legal", IBAN), "muller-kg": ("accounts", OTHER_IBAN)}


def test_a_row_that_could_be_either_namesake_is_refused(room):
    unclear = ["Müller GmbH", "", "", "GB29NWBK60161331926819"]
    with pytest.raises(LogospotError, match="Line 4: Several suppliers are called Müller GmbH"):
        imported(room, [*MULLERS, unclear])
    imported(room, MULLERS)
    with pytest.raises(LogospotError, match="Line 2: Several suppliers are called Müller GmbH"):
        imported(room, [unclear])


def test_a_later_list_corrects_a_vat_id_but_does_not_overwrite_a_namesake(room):
    imported(room, [["Müller GmbH", "legal", THIRD_VAT, IBAN]])
    assert list(imported(room, MULLERS[:1]).updated) == ["müller-gmbh"]
    assert list(imported(room, MULLERS[1:]).added) == ["müller-gmbh-de811907980"]
    assert details(room)["müller-gmbh"] == ("legal", VAT, IBAN)


def test_namesakes_that_the_gallery_holds_as_one_are_pointed_out(room):
    imported(room, [["Müller GmbH", "legal", f"{VAT}; {OTHER_VAT}"]])
    result = imported(room, [["Müller GmbH", "legal", VAT], ["Müller GmbH", "legal", OTHER_VAT]])
    assert result.unchanged == 1
    assert "If they are different firms" in result.warnings[0]


@pytest.mark.parametrize(
    "names", [("Müller KG", "MULLER KG"), ("Mueller KG", "Müller KG"), ("Cafe SA", "Café SA")]
)
def test_a_name_without_its_accents_is_the_same_sender(names, room):
    imported(room, [[names[0], "legal"]])
    assert imported(room, [[names[1], "legal"]]).summary == "0 added, 0 updated, 1 unchanged."


def test_names_that_differ_by_more_than_accents_are_two_senders(room):
    assert len(imported(room, [["Bauer KG"], ["Baur KG"]]).added) == 2


@pytest.mark.parametrize("vat_ids", [("", ""), (VAT, OTHER_VAT)])
def test_a_merged_sender_does_not_come_back(vat_ids, room):
    rows = [["Tarn Ltd", "legal", vat_ids[0], IBAN], ["Heron Ltd", "accounts", vat_ids[1], OTHER_IBAN]]
    imported(room, rows)
    merging.merge(opened(room), "heron-ltd", "tarn-ltd", "ada")
    before = gallery(room)
    for again in rows, rows[::-1], rows[1:]:
        result = imported(room, again)
        assert gallery(room) == before
        assert "Heron Ltd is another name of tarn-ltd" in result.warnings[0]


def test_a_firm_with_its_own_vat_id_is_not_the_sender_who_has_its_name_as_a_phrase(room):
    write_sender(room, "tarn", f'name = "Tarn Ltd"\nphrases = ["Heron Ltd"]\nvat_ids = ["{VAT}"]')
    assert list(imported(room, [["Heron Ltd", "legal", OTHER_VAT]]).added) == ["heron-ltd"]


def test_a_sender_whose_mail_is_always_reviewed_stays_so(room):
    write_sender(room, "tarn-ltd", "always_review = true")
    result = imported(room, [["Tarn Ltd", "legal", VAT]])
    assert details(room) == {"tarn-ltd": (None, VAT)}
    assert "always goes to review" in result.warnings[0]
    imported(room, [["Tarn Ltd"]], department="legal")
    assert details(room) == {"tarn-ltd": (None, VAT)}


@pytest.mark.parametrize(
    "row",
    [
        lambda n: ["Tarn Ltd", "legal", "", "", f"jo{n}@tarn.example"],
        lambda n: ["Tarn Ltd", "legal", f"{n + 10**8}"],
    ],
    ids=["one sender", "namesakes"],
)
def test_the_work_for_rows_with_one_name_grows_with_their_count(row, room):
    def calls(count):
        with cProfile.Profile() as profile:
            imported(room, list(map(row, range(count))), dry_run=True)
        return sum(entry.callcount for entry in profile.getstats())

    calls(1)  # It pays for the imports.
    assert calls(800) < 4.5 * calls(200)
