from dataclasses import replace

import pytest

from logospot_ops.demo import letters
from logospot_ops.senders.sender import Sender
from tests.deciding.sheets import (
    BY_ACME,
    BY_BANK,
    BY_STRANGER,
    DEFAULT_RULE,
    NO_PHRASES,
    NOTICE,
    PICTURED,
    PLAIN,
    SENDERS,
    decided,
    high,
    low,
    outcome,
)
from tests.deciding.typeset import BODY, typeset


def test_a_logo_at_the_top_decides_and_only_the_first_page_is_read():
    decision, read = decided([PLAIN, high("acme")], [PLAIN, high("acme")])
    assert (outcome(decision), decision.by, read) == (("accounts", "acme", None), "logo", [1])
    assert decided([PLAIN, high("acme")], logo_alone=True)[1] == []
    assert decision.evidence == {
        "page": 1,
        "box": [130, 90, 300, 100],
        "logo": "logo.png",
        "score": 0.9,
        "threshold": 0.7,
        "clues": [
            {
                "kind": "logo",
                "senders": ["acme"],
                "strength": "strong",
                "page": 1,
                "account": "The logo of acme is on page 1",
            }
        ],
    }


def test_the_text_decides_when_no_logo_reaches_the_threshold():
    decision, _ = decided([BY_ACME, high("kelsby-bank", 0.5)])
    assert (outcome(decision), decision.by) == (("accounts", "acme", None), "text")
    assert decision.evidence["phrase"] == "Acme Tools"
    assert decision.evidence["box"] == pytest.approx([930, 100, 180, 24], abs=20)


def test_without_phrases_the_best_match_is_the_guess():
    decision, read = decided([BY_ACME, high("acme", 0.5)], [PLAIN], senders=NO_PHRASES)
    assert (outcome(decision), read) == ((None, None, "acme"), [1])


def test_an_ignored_sender_neither_decides_nor_conflicts():
    ours = letters.letter(letterhead=["Marlowe Instruments Ltd"])
    assert outcome(decided([ours, high("us")])[0]) == (None, None, None)
    assert decided([PLAIN, high("acme"), high("us", x=800)])[0].sender == "acme"


def test_a_blank_document_goes_to_review():
    decision, read = decided([letters.blank_page()])
    assert (decision.reason, read) == ("Every page is blank.", [])


@pytest.mark.parametrize(
    ("second", "senders"), [([PLAIN, high("acme")], NO_PHRASES), ([BY_ACME], SENDERS)], ids=["logo", "text"]
)
def test_the_sender_is_looked_for_behind_a_cover_sheet_and_blank_pages(second, senders):
    blank = [letters.blank_page()]
    decision, _ = decided(blank, [letters.fax_cover()], blank, second, senders=senders)
    assert (decision.department, decision.evidence["page"]) == ("accounts", 4)


@pytest.mark.parametrize(
    ("reason", "sheets"),
    [
        ("first appears on page 2", [[BY_STRANGER], [PLAIN, high("acme")]]),
        ("first appears on page 3", [[letters.fax_cover()], [BY_STRANGER], [PLAIN, high("acme")]]),
        ("acme (page 1) and kelsby-bank (page 2)", [[PLAIN, high("acme")], [PLAIN, high("kelsby-bank")]]),
        ("acme (page 1) and kelsby-bank (page 2)", [[BY_ACME], [PLAIN, high("kelsby-bank")]]),
        ("acme (page 1) and kelsby-bank (page 3)", [[BY_ACME], [PLAIN], [BY_BANK]]),
        ("several senders", [[PLAIN, high("acme")], [typeset((22, 25, "KELSBY BANK", 30), BODY)]]),
        ("almost equally", [[PLAIN, high("acme"), high("kelsby-bank", 0.89)]]),
        (
            "names acme, and the letterhead on page 1 names kelsby-bank",
            [[typeset((22, 20, "Acme Tools"), (140, 21, "Kelsby Bank"), BODY)]],
        ),
        ("someone else's letterhead", [[BY_STRANGER, low("acme")]]),
        ("someone else's letterhead", [[PICTURED, low("acme")]]),
        ("someone else's letterhead", [[BY_STRANGER, replace(low("acme"), angle=180)]]),
        ("someone else's letterhead", [[BY_ACME, low("kelsby-bank")]]),
    ],
)
def test_a_doubt_means_review_with_a_guess_whatever_the_rules(reason, sheets):
    decision, _ = decided(*sheets, rules=[{"department": "legal"}])
    assert outcome(decision) == (None, None, "acme")
    assert reason in decision.reason


@pytest.mark.parametrize("senders", [SENDERS, NO_PHRASES])
@pytest.mark.parametrize("pdf", [PLAIN, BY_BANK], ids=["no letterhead", "its own"])
def test_a_low_logo_decides_unless_a_stranger_tops_the_page(pdf, senders):
    assert decided([pdf, low("kelsby-bank")], senders=senders)[0].department == "legal"


def test_a_signature_alone_gives_only_a_guess():
    signed = letters.letter(body=[*letters.BODY, "Acme Tools Ltd"])
    assert outcome(decided([signed])[0]) == (None, None, "acme")
    assert "enclosure" in decided([signed], [PLAIN, high("kelsby-bank")])[0].reason


def test_a_name_that_only_begins_with_a_one_word_phrase_gives_only_a_guess():
    decision, _ = decided([BY_ACME], senders={"acme": Sender(department="accounts", phrases=["Acme"])})
    assert outcome(decision) == (None, None, "acme")
    assert "begins a longer name" in decision.reason


def test_the_first_rule_that_fits_wins_and_reading_stops_at_its_phrase():
    rules = [
        {"sender": "kelsby-bank", "department": "accounts"},
        {"sender": "acme", **DEFAULT_RULE},
        {"department": "accounts"},
    ]
    decision, read = decided(*([pdf, high("acme")] for pdf in (PLAIN, NOTICE, PLAIN)), rules=rules)
    assert (decision.department, read) == ("legal", [1, 2])
    assert decision.reason == 'The logo of acme is on page 1, and rule 2 finds "notice of default" on page 2.'


def test_nothing_is_read_for_a_rule_that_cannot_apply():
    rules = [
        {"sender": "kelsby-bank", **DEFAULT_RULE},
        {"sender": "acme", "department": "legal"},
        DEFAULT_RULE,
    ]
    decision, read = decided([NOTICE, high("acme")], rules=rules, logo_alone=True)
    assert (decision.evidence["rule"], read) == (2, [])


def test_a_rule_without_a_sender_routes_a_strangers_mail():
    assert outcome(decided([NOTICE], rules=[DEFAULT_RULE])[0]) == ("legal", None, None)
    assert outcome(decided([PLAIN], rules=[DEFAULT_RULE])[0]) == (None, None, None)


@pytest.mark.parametrize(
    ("department", "reason"), [(None, "has no department"), ("sales", "sales, is not among")]
)
def test_a_sender_without_a_usable_department_goes_to_review(department, reason):
    decision, _ = decided([PLAIN, high("acme")], senders={"acme": Sender(department=department)})
    assert outcome(decision) == (None, "acme", None)
    assert reason in decision.reason
