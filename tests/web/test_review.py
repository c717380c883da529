import pytest
from sqlalchemy import update

from logospot_ops.mailroom.ledger.tables import Document
from tests.pipeline import counts, deliver_all, opened, placed
from tests.web.hosting import HOSTILE, named, seen, words


def send(clerk, department, *documents, **more):
    return clerk.post(
        "/review/send", data={"seen": list(map(seen, documents)), "department": department, **more}
    )


def guess(root, name, **values):
    with opened(root).ledger.session() as session:
        session.execute(update(Document).filter_by(name=name).values(guess="ashgrove-pike", **values))
    return named(root, name)


def test_the_oldest_comes_first(clerk):
    page = words(clerk.get("/review"))
    assert page.index("unknown-1.pdf") < page.index("unknown-2.pdf") < page.index(f"{HOSTILE}.pdf")


def test_several_are_sent_at_once_under_the_clerk_s_name(clerk, root):
    first, second = named(root, "unknown-1.pdf"), named(root, "unknown-2.pdf")
    page = words(send(clerk, "research", first, second))
    assert "The next run delivers 2 documents to research" in page
    assert "1 document to review" in page
    assert "The next run delivers 2 documents to" not in words(clerk.get("/review"))
    deliver_all(root)
    assert {"departments/research/unknown-1.pdf", "departments/research/unknown-2.pdf"} <= placed(root).keys()
    assert "by ada" in words(clerk.get(f"/documents/{first.id}"))
    assert counts(root).reconciled


def test_the_second_clerk_is_refused_even_after_delivery(clerk, root):
    document = named(root, "unknown-1.pdf")
    send(clerk, "legal", document)
    assert send(clerk, "accounts", document).status_code == 409
    deliver_all(root)
    assert "unknown-1.pdf has already been delivered to legal. Decided by ada." in words(
        send(clerk, "accounts", document)
    )
    assert named(root, "unknown-1.pdf").destination == "legal"


def test_a_slip_can_be_undone_until_it_is_delivered(clerk, root):
    before = named(root, "unknown-1.pdf")
    undo = {"url": "/review/undo", "data": {"seen": seen(before), "department": "legal"}}
    assert undo["url"] in send(clerk, "legal", before).text
    assert "unknown-1.pdf will not go to legal" in words(clerk.post(**undo))
    assert deliver_all(root) == {} and named(root, "unknown-1.pdf").reason == before.reason
    send(clerk, "legal", before)
    deliver_all(root)
    assert clerk.post(**undo).status_code == 409
    assert "departments/legal/unknown-1.pdf" in placed(root) and counts(root).reconciled


def test_one_conflict_holds_back_no_other_and_is_told(clerk, root):
    first, second = named(root, "unknown-1.pdf"), named(root, "unknown-2.pdf")
    send(clerk, "legal", first)
    page = words(send(clerk, "accounts", first, second))
    assert "unknown-1.pdf has already been sent to legal. Decided by ada." in page
    assert "delivers unknown-2.pdf to accounts" in page


@pytest.mark.parametrize(
    ("confirmed", "sender"), [("ashgrove-pike", "ashgrove-pike"), ("", None), ("other", None)]
)
def test_a_guess_becomes_the_sender_only_if_confirmed(clerk, root, confirmed, sender):
    send(clerk, "legal", guess(root, "unknown-1.pdf"), sender=confirmed)
    assert named(root, "unknown-1.pdf").sender == sender


@pytest.mark.parametrize(("score", "look"), [(0.6, "faint"), (0.8, "primary")])
def test_a_guess_below_the_threshold_does_not_look_like_the_answer(clerk, root, score, look):
    guess(root, "unknown-1.pdf", evidence={"page": 1, "score": score, "threshold": 0.75})
    assert f'data-sender="ashgrove-pike" class="{look}"' in clerk.get("/review").text


def test_no_key_files_a_letter_by_a_logo_that_is_another(clerk, root):
    guess(root, "unknown-1.pdf", evidence={"page": 1, "score": 0.3, "threshold": 0.7})
    assert 'data-key="g"' not in clerk.get("/review").text


def test_undo_keeps_what_a_later_run_found(clerk, root):
    before = guess(root, "unknown-1.pdf", sender="brightquay", reason="Found later.")
    send(clerk, "legal", before, wrong_sender="on")
    clerk.post("/review/undo", data={"seen": seen(before), "department": "legal"})
    after = named(root, "unknown-1.pdf")
    assert (after.sender, after.guess, after.reason) == ("brightquay", "ashgrove-pike", "Found later.")


def test_quarantine_can_be_marked_as_dealt_with(clerk, root):
    document, before = named(root, "damaged.pdf"), counts(root)
    page = words(clerk.post(f"/documents/{document.id}/dealt-with", data={"revision": document.revision}))
    assert "quarantine, dealt with" in page
    assert "Quarantined 1 nothing to deal with" in words(clerk.get("/"))
    assert counts(root) == before


@pytest.mark.parametrize(("form", "sender"), [({}, "brightquay"), ({"wrong_sender": "on"}, None)])
def test_a_correction_moves_the_copy_and_keeps_the_sender_unless_told(clerk, root, form, sender):
    send(clerk, "legal", named(root, "invoice.pdf"), **form)
    deliver_all(root)
    assert [path for path in placed(root) if "invoice" in path] == ["departments/legal/invoice.pdf"]
    document = named(root, "invoice.pdf")
    assert (document.corrected, document.sender) == (True, sender)
    assert "In the gallery" in words(clerk.get(f"/documents/{document.id}"))


def test_only_quarantined_mail_is_tried_again(clerk, root):
    for name, status, state in (("damaged.pdf", 200, "received"), ("invoice.pdf", 409, "done")):
        document = named(root, name)
        response = clerk.post(f"/documents/{document.id}/retry", data={"revision": document.revision})
        assert (response.status_code, named(root, name).state) == (status, state)


def test_a_bad_decision_changes_nothing(clerk, root):
    assert "no department 'quarantine'" in words(send(clerk, "quarantine", named(root, "unknown-1.pdf")))
    assert "Tick the documents" in words(send(clerk, "legal"))
    assert clerk.post("/review/send", data={"seen": "nonsense", "department": "legal"}).status_code == 400
    assert counts(root).review == 3
