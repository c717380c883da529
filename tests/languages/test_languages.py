import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

import logospot_ops
from logospot_ops.analysis.page import analyse
from logospot_ops.analysis.roles import Role
from logospot_ops.languages.kinds import Kind
from logospot_ops.languages.names import CompanyName, name_in
from tests.deciding.typeset import text_of

FOLDER = Path(logospot_ops.__file__).with_name("languages")
LETTERS = {
    "en": ("Bill to:", "Invoice", "Dear Sir or Madam,", "Page 2 of 3", "3 March 2026"),
    "de": (
        "Rechnungsanschrift:",
        "Rechnung",
        "Sehr geehrte Damen und Herren,",
        "Seite 2 von 3",
        "3. Oktober 2026",
    ),
    "fr": ("Destinataire :", "Facture", "Madame, Monsieur,", "Page 2 sur 3", "3 février 2026"),
    "nl": ("Factuuradres:", "Factuur", "Geachte heer of mevrouw,", "Pagina 2 van 3", "3 maart 2026"),
    "it": ("Destinatario:", "Fattura", "Gentili Signori,", "Pagina 2 di 3", "3 gennaio 2026"),
    "es": ("Destinatario:", "Factura", "Estimados señores:", "Página 2 de 3", "3 de enero de 2026"),
    "pl": ("Nabywca:", "Faktura", "Szanowni Państwo,", "Strona 2 z 3", "3 marca 2026"),
}


@pytest.mark.parametrize("code", LETTERS)
def test_a_page_is_understood_in_its_own_language(tmp_path, code):
    label, title, salutation, number, date = LETTERS[code]
    blocks = (22, 50, f"{label}\nMarlowe"), (140, 70, date), (22, 90, title, 16), (22, 110, salutation)
    page = analyse(text_of(tmp_path, *blocks, (95, 285, number)))
    assert code in page.words.codes and len(page.words.codes) < len(LETTERS)
    assert "Marlowe" in [line.text for line in page.lines_in(Role.ADDRESSEE)]
    assert [line.text for line in page.lines if page.has(line, "titles") and ":" not in line.text] == [title]
    assert [line.text for line in page.lines if page.dates_in(line)] == [date]
    assert page.greets and page.number == (2, 3)


def test_every_language_has_the_same_lists():
    files = [tomllib.loads(file.read_text("utf-8")) for file in FOLDER.glob("*.toml")]
    assert len({(*sorted(lists), *sorted(lists["signs"])) for lists in files}) == 1
    assert all(list(lists["titles"]) == list(Kind) for lists in files)


def test_an_eighth_language_takes_one_file(tmp_path):
    copy = shutil.copytree(FOLDER, tmp_path / "logospot_ops/languages")
    (tmp_path / "logospot_ops/__init__.py").touch()
    (copy / "fi.toml").write_text('[titles]\ninvoice = ["lasku"]')
    script = (
        "from logospot_ops.languages.vocabulary import vocabulary_for\n"
        "words = vocabulary_for('lasku')\n"
        "print(*words.codes, words.has('months', '3. maaliskuuta 2026'))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True) == "fi True\n"


@pytest.mark.parametrize(
    ("one", "other", "are_same"),
    [
        ("Smith & Sons", "Smith and Sons Ltd", True),
        ("Müller GmbH", "MUELLER", True),
        ("Acme Limited", "ACME LTD.", True),
        ("Müller GmbH", "Müller AG", False),
        ("Bauer KG", "Baur KG", False),
        ("Acme Ltd", "Acme Hire Ltd", False),
    ],
)
def test_two_spellings_of_a_name(one, other, are_same):
    assert CompanyName.of(one).is_same(CompanyName.of(other)) is are_same


@pytest.mark.parametrize(
    ("name", "rest"),
    [
        ("Brill GmbH & Co. KG", " · Mühlweg 4 · 50667 Köln"),
        ("Ferrow Tools Ltd", " (Co. No 20154)"),
        ("Jones Plumbing", " | 9 Pipe Lane"),
    ],
)
def test_a_name_is_taken_without_what_follows_it(name, rest):
    assert name_in(name + rest) == name
