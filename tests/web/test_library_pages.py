import html
import re
from threading import Event

import pytest

from logospot_ops.demo.letters import letter_from
from logospot_ops.demo.logos import UNKNOWN_SENDER
from logospot_ops.errors import SetupError
from logospot_ops.mailroom.erasing.erase import erase
from logospot_ops.mailroom.library.keeping import update_library
from logospot_ops.mailroom.library.suggest import suggest
from logospot_ops.web.pages import suggestions
from tests.mail import drop
from tests.pipeline import opened, route
from tests.scheduler import wait_for
from tests.web.hosting import LOGO_BOX, accepting, logo_file, named, words


def hits(response):
    return sorted(re.findall(r'<b class="wraps">(.*?)\.pdf</b>', response.text))


def test_search_by_a_file_finds_a_logo_that_nobody_enrolled(clerk):
    assert hits(clerk.post("/search", files=logo_file(UNKNOWN_SENDER))) == ["unknown-1", "unknown-2"]
    assert "Nothing found" in words(clerk.post("/search", files=logo_file("voltessa")))


def test_search_by_a_box_can_go_past_the_cut_off(clerk, root):
    path = f"/documents/{named(root, 'summons.pdf').id}/pages/1/search"
    assert hits(clerk.get(path, params=LOGO_BOX)) == ["ruled", "summons"]
    everything = clerk.get(path, params=LOGO_BOX | {"everything": "on"})
    assert "2 documents with this logo" in words(everything)
    assert everything.text.count("<b>weak</b>") == len(hits(everything)) - 2 > 0


def test_a_named_suggestion_routes_its_mail_and_leaves_the_list(clerk, root):
    wait_for(lambda: "Grouping" not in clerk.get("/suggestions").text, seconds=120)
    page = clerk.get("/suggestions")
    assert "On 2 documents" in words(page)
    box = dict(re.findall(r'type="hidden" name="(\w+)" value="(\d+)"', page.text))
    action = re.search(r'method="post" action="([^"]*/box)"', page.text)[1]
    form = box | {"sender": "Wrenwick", "department": "legal"}
    clerk.post(action, data=form | {"accept": accepting(clerk.post(action, data=form))})
    assert route(root) == {"legal": ["unknown-1.pdf", "unknown-2.pdf"]}
    assert "On 2 documents" not in words(clerk.get("/suggestions"))


def test_an_opened_hit_marks_the_logo(clerk):
    found = clerk.post("/search", files=logo_file(UNKNOWN_SENDER)).text
    link = html.unescape(re.search(r'href="(/documents/[^"]*mark=.*?)"', found)[1])
    x, y = map(int, re.search(r'<rect x="(\d+)" y="(\d+)"', clerk.get(link).text).groups())
    assert (x, y) == pytest.approx((LOGO_BOX["x"], LOGO_BOX["y"]), abs=40)


def test_a_dismissed_logo_stays_away_until_its_letter_is_erased(clerk, root):
    (logo,) = (group.logo for group in suggest(opened(root)))
    page = clerk.post(f"/documents/{logo.document_id}/pages/1/dismiss", data=logo.box._asdict())
    assert "On 2 documents" not in words(page)
    drop(root, "unknown-3.pdf", letter_from(UNKNOWN_SENDER, subject="Ink"))
    assert route(root) == {"review": ["unknown-3.pdf"]}
    update_library(opened(root))
    assert suggest(opened(root)) == []
    erase(opened(root), logo.document_id, "ada")
    assert [len(group.documents) for group in suggest(opened(root))] == [2]


def test_a_dismissal_is_undone(clerk, root):
    (logo,) = (group.logo for group in suggest(opened(root)))
    page = clerk.post(f"/documents/{logo.document_id}/pages/1/dismiss", data=logo.box._asdict())
    address = re.search(r'action="(/suggestions/dismissed/.*?)"', page.text)[1]
    assert clerk.get(address).headers["content-type"] == "image/png"
    assert clerk.post(address).is_success
    assert [len(group.documents) for group in suggest(opened(root))] == [2]
    assert clerk.post(address).status_code == 404


def test_slow_grouping_holds_up_no_request_and_a_failure_is_not_kept(monkeypatch):
    release, results = Event(), [SetupError("The ledger is down."), ["a group"]]

    def suggest(mailroom):
        release.wait()
        if isinstance(result := results.pop(0), Exception):
            raise result
        return result

    monkeypatch.setattr(suggestions, "_suggest", suggest)
    grouper = suggestions.Grouper()
    early = grouper.latest(None, "queue")
    release.set()
    assert early == ([], False)
    with pytest.raises(SetupError):
        wait_for(lambda: grouper.latest(None, "queue")[1], seconds=60)
    wait_for(lambda: grouper.latest(None, "queue")[1], seconds=60)
    assert grouper.latest(None, "queue") == (["a group"], True)
