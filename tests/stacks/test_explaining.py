import pytest

from logospot_ops.deciding.explain import Explainer
from logospot_ops.demo.letters import blank_page, fax_cover, joined, letter, scanned
from logospot_ops.mailroom.mailroom import Mailroom
from logospot_ops.stacks.edges import weights
from tests.pipeline import make_mailroom
from tests.stacks.paper import MORE, SEPARATOR, front, later, terms

INVOICE, SUMMONS, NOTE = front("brightquay", "A"), front("ashgrove-pike", "B"), front("Dr Vogel", "C")


@pytest.fixture
def explain(tmp_path):
    def explained(data, as_stack=False, settings=""):
        room = Mailroom(make_mailroom(tmp_path / "room", settings))
        (tmp_path / "scan").write_bytes(data)
        return Explainer(room.settings, room.registry, room.spotter, as_stack).explain(str(tmp_path / "scan"))

    return explained


def pieces(explanation):
    return [(piece.pages, piece.department or piece.outcome) for piece in explanation.documents]


@pytest.mark.parametrize("form", [bytes, scanned])
def test_a_strangers_letter_behind_a_known_one_is_never_delivered_with_it(explain, form):
    found = explain(form(joined(INVOICE, later("A"), NOTE)))
    assert (found.outcome, found.guess) == ("review", "brightquay")
    assert found.reason == "Another letter seems to start on page 3."
    assert pieces(found) == [([1, 2], "review"), ([3], "review")]


@pytest.mark.parametrize(
    "stranger",
    [
        letter(addressee=["Ms J. Rowe"], date="9 April 2026", body=[MORE]),
        letter(letterhead=["Tarn & Whitlow LLP", "4 Mill Road"], addressee=["To: Brightquay"], body=[MORE]),
    ],
    ids=["a note without address or salutation", "a page to the first letter's sender"],
)
def test_nor_is_a_page_with_few_signs_of_a_start(explain, stranger):
    assert pieces(explain(joined(INVOICE, stranger))) == [([1], "review"), ([2], "review")]


def test_a_page_is_read_though_its_picture_looks_like_any_later_page(explain, monkeypatch):
    monkeypatch.setitem(weights()["pictures"], "bias", -99)
    assert explain(scanned(joined(INVOICE, NOTE))).reason == "Another letter seems to start on page 2."


def test_a_rule_that_takes_all_that_is_left_takes_no_stack(explain):
    found = explain(
        joined(NOTE, front("Tarn & Whitlow LLP", "D")), settings='[[rules]]\ndepartment = "legal"'
    )
    assert pieces(found) == [([1], "review"), ([2], "review")]


def test_cuts_are_proposed_between_two_known_senders(explain):
    assert pieces(explain(joined(INVOICE, SUMMONS))) == [([1], "review"), ([2], "review")]


@pytest.mark.parametrize(
    "pages",
    [
        (INVOICE, later("A"), terms()),
        (INVOICE, blank_page(), later("A", sender="brightquay"), blank_page()),
        (fax_cover(), INVOICE, later("A")),
        (INVOICE, front("brightquay", "E")),
    ],
    ids=["terms", "blank backs", "cover sheet", "same sender"],
)
def test_one_senders_pages_stay_one_document(explain, pages):
    found = explain(joined(*pages))
    assert (found.department, found.documents) == ("accounts", ())


def test_an_announced_stack_is_cut_wherever_a_letter_starts(explain):
    pages = INVOICE, later("A", sender="brightquay"), terms(), front("brightquay", "E"), NOTE, SUMMONS
    expected = [([1, 2, 3], "accounts"), ([4], "accounts"), ([5], "review"), ([6], "legal")]
    assert pieces(explain(joined(*pages), as_stack=True)) == expected


def test_a_duplex_tiff_that_was_fed_sideways_is_cut_too(explain):
    stack = joined(INVOICE, later("A"), NOTE, blank_page(), SUMMONS, blank_page())
    found = explain(scanned(stack, skew=90.5, bitonal=True, kind="TIFF"), as_stack=True)
    assert pieces(found) == [([1, 2], "accounts"), ([3, 4], "review"), ([5, 6], "legal")]


def test_separator_sheets_cut_any_file_and_a_forgotten_one_leaks_nothing(explain):
    stack = joined(SEPARATOR, blank_page(), SUMMONS, SEPARATOR, SEPARATOR, INVOICE, NOTE, SEPARATOR)
    assert pieces(explain(stack)) == [([3], "legal"), ([6, 7], "review")]
