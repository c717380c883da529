"""A hurried clerk at the review screen."""

import pytest
from playwright.sync_api import expect
from sqlalchemy import update

from logospot_ops.demo.letters import joined
from logospot_ops.mailroom.ledger.tables import Document
from logospot_ops.mailroom.review import send_to, take_back
from tests.mail import drop, note
from tests.pipeline import documents, opened, route
from tests.stacks.paper import later
from tests.web.hosting import HOSTILE, PASSWORD, named
from tests.web.in_airflow.steps import go_back, open_tab, press, saved

pytestmark = pytest.mark.full

DEPARTMENTS = ["accounts", "legal", "research"]
LETTERS = [f"{HOSTILE}.pdf", *(f"letter-{number:02}.pdf" for number in range(1, 40))]
NAMES = [*LETTERS, *(f"memo-{number}.rtf" for number in range(40, 70))]
"""More than one load of the queue. The memos cost a run nothing."""


@pytest.fixture(scope="module")
def waiting(root):
    for document in documents(root):
        if document.destination == "review":
            send_to(opened(root), document.id, document.revision, "legal", "nobody")
    for number, name in enumerate(NAMES):
        pdf = joined(note(0), later("A2")) if number == 0 else note(number)
        drop(root, name, pdf if name in LETTERS else rb"{\rtf1 Memo %d}" % number, age=100 - number)
    assert route(root)["review"] == sorted(NAMES)


@pytest.fixture
def queue(waiting, root, pages):
    open_tab(pages, "Review")
    expect(in_hand(pages)).to_be_focused()
    yield pages
    for name, department in sent(root).items():
        document = named(root, name)
        take_back(opened(root), document.id, document.revision, department, "nobody")


def sent(root):
    return {each.name: each.destination for each in documents(root) if each.state == "decided"}


def in_hand(queue):
    return queue.locator(".queue > [aria-current]")


def grace_takes(root, name):
    document = named(root, name)
    send_to(opened(root), document.id, document.revision, "research", "grace")


def test_forty_letters_keyed_fast_all_land_where_they_were_sent(root, page, queue):
    choices = [(number * number + number // 4) % 3 for number in range(40)]
    press(page, (str(choice + 1) for choice in choices), pause=0.15)
    saved(queue)
    assert sent(root) == {name: DEPARTMENTS[choice] for name, choice in zip(LETTERS, choices, strict=True)}
    expect(queue.get_by_role("heading", level=1)).to_have_text("30 documents to review")
    expect(queue.locator(".queue > li")).to_have_count(30)
    expect(queue.get_by_role("status").last).to_be_in_viewport()


def test_back_keeps_the_letter_in_hand_and_the_ticks(root, page, queue):
    press(page, "x" + "J" * 40)  # As with Caps Lock.
    expect(queue.locator(".queue > li")).to_have_count(70)
    press(page, "j" * 24 + "o")
    expect(queue.get_by_role("heading", level=1)).to_contain_text(NAMES[64])
    grace_takes(root, NAMES[3])
    go_back(queue)
    expect(in_hand(queue)).to_be_focused()
    expect(in_hand(queue)).to_contain_text(NAMES[64])
    press(page, "12")
    saved(queue)
    assert sent(root) == {NAMES[0]: "accounts", NAMES[3]: "research", NAMES[64]: "legal"}


def test_no_other_letter_is_sent_for_one_that_went_meanwhile(root, page, queue):
    press(page, "jo")
    expect(queue.get_by_role("heading", level=1)).to_contain_text(NAMES[1])
    grace_takes(root, NAMES[1])
    go_back(queue)
    expect(queue.get_by_role("alert")).to_contain_text("no longer waits")
    press(page, "2j1")
    saved(queue)
    assert sent(root) == {NAMES[1]: "research", NAMES[2]: "accounts"}


def test_a_batch_skips_nothing_tells_who_was_first_and_is_undone(root, page, queue):
    grace_takes(root, NAMES[22])
    press(page, "j" * 20 + "xj" * 5 + "x2")
    expect(in_hand(queue)).to_contain_text(NAMES[26])
    refusal = queue.get_by_role("alert")
    expect(refusal).to_contain_text(f"{NAMES[22]} has already been sent to research. Decided by grace.")
    expect(refusal).to_be_in_viewport()
    expect(queue.locator("#latest")).to_contain_text("delivers 5 documents to legal")
    queue.locator("#latest").get_by_role("button", name="Undo").click()
    saved(queue)
    expect(in_hand(queue)).to_contain_text(NAMES[20])
    assert sent(root) == {NAMES[22]: "research"}


def test_a_slip_is_mended_at_once_and_a_guess_keeps_the_ticks(root, page, queue):
    with opened(root).ledger.session() as session:
        session.execute(update(Document).filter_by(name=NAMES[3]).values(guess="brightquay"))
    queue.locator("html").evaluate("location.reload()")
    expect(queue.get_by_role("listitem", name=NAMES[3])).to_contain_text("brightquay → accounts")
    expect(in_hand(queue)).to_be_focused()
    press(page, "11uu32xjg2")
    saved(queue)
    assert sent(root) == dict(zip(NAMES, ["research", "legal", "legal", "accounts"], strict=False))
    assert named(root, NAMES[3]).sender == "brightquay"


def test_a_double_click_sends_one_letter(root, queue):
    queue.get_by_role("listitem", name=NAMES[1]).get_by_role("button", name="accounts", exact=True).dblclick()
    saved(queue)
    assert sent(root) == {NAMES[1]: "accounts"}


def test_a_letter_is_leafed_zoomed_and_turned_in_place(page, queue):
    image = queue.locator(".preview img")
    press(page, ["ArrowRight"])
    expect(image).to_have_attribute("alt", f"Page 2 of {NAMES[0]}")
    expect(image).to_have_css("rotate", "0deg")
    upright = image.bounding_box()
    press(page, "+r")
    turned = image.bounding_box()
    assert turned["width"] == pytest.approx(1.5 * upright["width"], rel=0.05)
    assert turned["width"] > turned["height"]
    press(page, ["+", "Shift+ArrowDown", "Shift+ArrowRight"])
    assert min(queue.locator(".preview").evaluate("frame => [frame.scrollLeft, frame.scrollTop]")) > 0
    expect(image).to_have_attribute("alt", f"Page 2 of {NAMES[0]}")


def test_an_expired_login_loses_no_letter_and_offers_a_new_one(root, page, queue):
    page.context.clear_cookies()
    press(page, "1")
    expect(queue.get_by_role("alert")).to_contain_text(f"Not sent to accounts: {NAMES[0]}")
    expect(queue.get_by_role("heading", level=1)).to_have_text("70 documents to review")
    queue.get_by_role("link", name="Log in").click()
    queue.locator("#username").fill("clerk")
    queue.locator("#password").fill(PASSWORD)
    queue.locator("#password").press("Enter")
    expect(in_hand(queue)).to_contain_text(NAMES[0])
    assert sent(root) == {}


def test_a_key_discards_and_a_name_reaches_a_department(root, page, queue):
    press(page, ["Delete", "Delete", "u", "/", *"e", "Enter"])  # Both legal and research hold an e.
    expect(queue.locator(".naming-a-place")).to_contain_text("legal, research")
    press(page, ["s", "Enter", "/", *"acc", "Escape", "2"])
    saved(queue)
    assert sent(root) == dict(zip(NAMES, ["discarded", "research", "legal"], strict=False))


def test_with_twelve_departments_12_is_the_twelfth(root, page, queue):
    settings = (root / "mailroom.toml").read_text()
    more = "".join(f', "desk {number}"' for number in range(4, 13))
    (root / "mailroom.toml").write_text(settings.replace('"research"', f'"research"{more}', 1))
    try:
        queue.locator("html").evaluate("location.reload()")
        expect(in_hand(queue)).to_contain_text("desk 12")
        expect(in_hand(queue)).to_be_focused()
        press(page, "12" + "1j" + "02")  # A key between two digits starts the number anew.
        saved(queue)
        assert sent(root) == {NAMES[0]: "desk 12", NAMES[2]: "legal"}
    finally:
        (root / "mailroom.toml").write_text(settings)
