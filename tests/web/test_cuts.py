import re
from unittest import mock

import pytest

from logospot_ops.demo.letters import joined
from logospot_ops.web.access import Visitor
from tests.mail import drop
from tests.pipeline import make_mailroom, route
from tests.stacks.paper import front, later, lying
from tests.web.hosting import HOSTILE, clerk_of, named, seen, words

STACK = joined(front("brightquay", "A"), later("A2"), front("Dr Vogel", "B"), front("ashgrove-pike", "C"))


@pytest.fixture
def root(tmp_path):
    return make_mailroom(tmp_path / "room", '[access]\naccounts = ["ada"]')


def form_of(client, document):
    """As the browser would send it, and all the pages that it shows."""
    page = client.get(f"/documents/{document.id}/cuts").text
    boxes = re.findall(r'name="starts" value="(\d+)"([^>]*)>', page)
    starts = [int(number) for number, rest in boxes if "checked" in rest]
    return {"seen": re.findall(r'name="seen" value="(.*?)"', page), "starts": starts}, [
        int(n) for n, _ in boxes
    ]


def test_the_proposed_cuts_are_accepted_as_they_stand_and_no_key_sends_the_whole_by_a_guess(root, clerk):
    drop(root, f"{HOSTILE}.pdf", STACK)
    route(root)
    stack = named(root, f"{HOSTILE}.pdf")
    queue = clerk.get("/review").text
    assert "data-proposed" in queue and 'data-key="g"' not in queue
    assert HOSTILE not in clerk.get(f"/documents/{stack.id}/cuts").text
    form, _ = form_of(clerk, stack)
    sent_whole = clerk.post("/review/send", data={"seen": form["seen"], "department": "legal"})
    assert sent_whole.status_code == 409 and "seems to hold several letters" in words(sent_whole)
    assert form["starts"] == [1, 3, 4]
    assert clerk.post(f"/documents/{stack.id}/cuts", data=form | {"starts": [9]}).status_code == 409
    assert clerk.post(f"/documents/{stack.id}/cuts", data=form).is_success
    assert clerk.post(f"/documents/{stack.id}/cuts", data=form).status_code == 409
    route(root)
    assert lying(root) == {"accounts": ["A A2"], "review": ["B"], "legal": ["C"]}
    assert "It held 3 documents" in words(clerk.get(f"/documents/{stack.id}"))


def test_a_department_sees_and_cuts_only_its_own_pieces(root, clerk):
    drop(root, "stacks/post.pdf", STACK)
    route(root)
    ada, own = (
        clerk_of(root, visitor=Visitor("ada", "route_mail", True, True)),
        named(root, "post (pages 1-2).pdf"),
    )
    assert (form_of(clerk, own)[1], form_of(ada, own)[1]) == ([1, 2, 3], [1, 2])
    assert ada.get(f"/documents/{own.stack_id}/download").status_code == 404
    grasping = {"seen": [seen(own), seen(named(root, "post (page 3).pdf"))]}
    assert ada.post(f"/documents/{own.id}/cuts", data=grasping).status_code == 404
    assert ada.post(f"/documents/{own.id}/cuts", data={"seen": seen(own), "starts": 2}).is_success
    route(root)
    assert lying(root) == {"accounts": ["A"], "review": ["A2", "B"], "legal": ["C"]}


def test_every_doubtful_edge_that_accepting_settles_is_shown(root, clerk):
    drop(root, "stacks/post.pdf", joined(*(front("brightquay", mark) for mark in "ABCD")))
    with mock.patch("logospot_ops.stacks.edges.chance_of", return_value=0.6):
        route(root)
    piece = named(root, "post (page 1).pdf")
    form, pages = form_of(clerk, piece)
    assert pages == [1, 2, 3, 4]
    assert clerk.post(f"/documents/{piece.id}/cuts", data=form).is_success
    route(root)
    assert lying(root) == {"accounts": ["A", "B", "C", "D"]}
