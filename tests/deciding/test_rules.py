import pytest

from logospot_ops.deciding.decide import decide_unread
from logospot_ops.demo import letters
from logospot_ops.errors import UnsupportedDocument
from logospot_ops.senders.sender import Sender
from tests.deciding.sheets import NOTICE, PLAIN, decided, high, knowledge_of
from tests.deciding.typeset import BODY, typeset

REMINDERS = [{"heading": ["Mahnung", "reminder"], "unless": ["credit note"], "department": "Legal"}]
TABLE = [(22, 130, "Schrauben"), (100, 130, "12"), (160, 130, "1.250,00")]
HEADED = {
    "a title": [(22, 90, "2. Mahnung", 18), *TABLE],
    "a plain line over a table": [(22, 100, "Mahnung zur Rechnung 4711"), *TABLE],
    "over the salutation": [(22, 108, "Reminder about the invoice that is still open"), BODY],
    "over the salutation, under a title": [(22, 80, "Statement", 18), (22, 108, "Final reminder"), BODY],
    "under the salutation": [
        (22, 100, "Dear Sir,"),
        (22, 112, "Final reminder"),
        (22, 124, letters.BODY[1][:90]),
    ],
    "behind a label": [(22, 90, "Subject:"), (60, 90, "This is a reminder of what you owe us."), BODY],
}
NOT_HEADED = {
    "a sentence": [(22, 90, "Rechnung"), (22, 110, "Verzug tritt auch ohne Mahnung ein."), *TABLE],
    "under a table": [(22, 90, "Rechnung"), *TABLE, (22, 150, "Verzug auch ohne Mahnung")],
    "a note under a title": [(22, 90, "Rechnung", 18), (22, 110, "Verzug auch ohne Mahnung"), *TABLE],
    "an item": [(22, 90, "Invoice"), (22, 130, "Reminder fee"), (100, 130, "1"), (160, 130, "5.00")],
    "the body": [BODY, (22, 150, "We send no reminder")],
    "a company": [(110, 20, "Reminder Software Ltd", 18), BODY],
    "vetoed": [(22, 90, "Reminder", 18), BODY, (22, 200, "See our credit note.")],
}


@pytest.mark.parametrize("blocks", HEADED.values(), ids=HEADED)
def test_a_heading_is_found_in_the_title_or_subject_line(blocks):
    decision, _ = decided([typeset(*blocks), high("acme")], rules=REMINDERS)
    assert (decision.department, "in the heading of page 1" in decision.reason) == ("legal", True)


@pytest.mark.parametrize("blocks", NOT_HEADED.values(), ids=NOT_HEADED)
def test_a_heading_is_found_nowhere_else(blocks):
    assert decided([typeset(*blocks), high("acme")], rules=REMINDERS)[0].department == "accounts"


def test_a_heading_counts_behind_a_cover_sheet_but_not_in_an_enclosure():
    rules = [{"heading": ["notice of default"], "department": "legal"}]
    assert decided([letters.fax_cover()], [NOTICE, high("acme")], rules=rules)[0].department == "legal"
    assert decided([PLAIN, high("acme")], [NOTICE], rules=rules)[0].department == "accounts"


def test_unless_looks_at_every_page_and_passes_on_to_the_next_rule():
    rules = [{"unless": ["notice of default"], "department": "accounts"}, {"department": "legal"}]
    assert decided([PLAIN], [PLAIN], rules=rules)[0].department == "accounts"
    assert decided([PLAIN], [NOTICE], rules=rules)[0].department == "legal"


def test_a_senders_department_may_be_typed_in_any_case():
    senders = {"acme": Sender(department="LEGAL")}
    assert decided([PLAIN, high("acme")], senders=senders)[0].department == "legal"


def test_only_a_rule_that_needs_no_text_takes_a_file_that_cannot_be_read():
    rules = [{"unless": ["private"], "department": "accounts"}, *REMINDERS]
    assert (
        decide_unread(UnsupportedDocument("It is a spreadsheet."), knowledge_of(rules=rules)).department
        is None
    )
    decision = decide_unread(
        UnsupportedDocument("It is a spreadsheet."), knowledge_of(rules=[*rules, {"department": "legal"}])
    )
    assert (decision.department, decision.reason) == ("legal", "It is a spreadsheet, but rule 3 applies.")


def test_a_rule_that_asks_for_nothing_takes_only_what_no_sender_or_other_rule_does():
    rules = [{"department": "legal"}, {"phrases": ["notice of default"], "department": "accounts"}]
    sheets = [PLAIN, high("acme")], [NOTICE], [PLAIN]
    assert [decided(s, rules=rules)[0].department for s in sheets] == ["accounts", "accounts", "legal"]


def test_what_is_left_waits_while_it_may_be_the_mail_of_a_sender_whose_file_is_broken():
    broken = {"rules": [{"department": "legal"}], "faults": ["acme/sender.toml"]}
    senders = {"acme": Sender(), "kelsby-bank": Sender()}
    sheets = [PLAIN], [PLAIN, high("acme")], [PLAIN, high("kelsby-bank")]
    assert [decided(s, senders=senders, **broken)[0].department for s in sheets] == [None, None, "legal"]
