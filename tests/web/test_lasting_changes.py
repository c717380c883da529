"""Always, Merge and a further logo do what they say, and a merge can be undone."""

import pytest

from logospot_ops.demo import wording as says
from logospot_ops.demo.letters import letter_from
from tests.learning.office import Office, on_own_paper, typed
from tests.mail import DAMAGED
from tests.pipeline import enroll, opened, route
from tests.web.hosting import accepting, clerk_of, logo_file, seen, words

FERROW = "ferrow-tools-ltd"


@pytest.fixture
def office(tmp_path):
    office = Office(tmp_path)
    enroll(office.root / "gallery", {"brightquay": "accounts"})
    return office


def contract(wording):
    return letter_from("brightquay", **wording._asdict())


def test_always_moves_one_kind_of_a_sender_with_a_set_department_and_says_so(office):
    assert office.receive(haulage=contract(says.HAULAGE)) == {"accounts": ["haulage.pdf"]}
    choice = {"seen": seen(office.document("haulage")), "department": "legal", "always": "on"}
    page = words(clerk_of(office.root).post("/review/send", data=choice))
    assert "From the next run on, a contract from brightquay goes to legal." in page
    routed = office.receive(pallets=contract(says.PALLETS), bill=contract(says.SHIPPING))
    assert routed == {"legal": ["haulage.pdf", "pallets.pdf"], "accounts": ["bill.pdf"]}


def test_always_says_that_a_rule_comes_first(tmp_path):
    office = Office(tmp_path, '[[rules]]\nkind = ["contract"]\ndepartment = "research"\n')
    office.receive(haulage=contract(says.HAULAGE))
    choice = {"seen": seen(office.document("haulage")), "department": "legal", "always": "on"}
    assert "Rule 1 of mailroom.toml still decides" in words(
        clerk_of(office.root).post("/review/send", data=choice)
    )


def test_a_merge_keeps_a_learned_department_takes_the_past_mail_and_is_undone(office):
    office.learn(legal=[typed(1), typed(2)])
    office.list_sender("brightquay", '# Ours\ndepartment = "accounts"\nphrases = ["Brightquay Freight"]\n')
    office.receive(old=contract(says.SHIPPING))
    clerk, before = clerk_of(office.root), opened(office.root).enrolled
    page = words(clerk.post("/senders/brightquay/merge", data={"into": FERROW}))
    assert "old.pdf" in page and "brightquay was merged into it" in page
    assert office.receive(a=typed(3), b=letter_from("brightquay", subject="Invoice 9")) == {
        "legal": ["a.pdf", "b.pdf"]
    }

    assert clerk.post(f"/senders/{FERROW}/unmerge", data={"merged": "brightquay"}).is_success
    assert opened(office.root).enrolled == before
    assert (office.root / "gallery/brightquay/sender.toml").read_text().startswith("# Ours")
    assert office.document("old").sender == "brightquay"
    routed = office.receive(c=typed(4), d=letter_from("brightquay", subject="Invoice 10"))
    assert routed == {"legal": ["c.pdf"], "accounts": ["d.pdf"]}
    assert clerk.post(f"/senders/{FERROW}/unmerge", data={"merged": "brightquay"}).status_code == 404


def test_a_merged_learned_sender_follows_the_other_s_filing_and_gets_its_own_back(office):
    office.learn(
        research=[on_own_paper(1), on_own_paper(2)], legal=map(contract, (says.HAULAGE, says.PALLETS))
    )
    (key,) = office.learned.keys() - {"brightquay"}
    clerk = clerk_of(office.root)
    clerk.post(f"/senders/{key}/merge", data={"into": "brightquay"})
    routed = office.receive(a=on_own_paper(3), b=contract(says.WAREHOUSING))
    assert routed == {"accounts": ["a.pdf"], "legal": ["b.pdf"]}
    clerk.post("/senders/brightquay/unmerge", data={"merged": key})
    assert office.receive(c=on_own_paper(4)) == {"research": ["c.pdf"]}
    assert office.document("c").sender == key


def test_a_merge_into_an_ignored_sender_asks_first(office):
    office.list_sender("seal", "ignore = true\n")
    clerk = clerk_of(office.root)
    asked = clerk.post("/senders/brightquay/merge", data={"into": "seal"})
    assert "Not merged yet seal is ignored" in words(asked)
    assert "brightquay" in opened(office.root).registry.senders
    clerk.post("/senders/brightquay/merge", data={"into": "seal", "accept": accepting(asked)})
    assert "brightquay" not in opened(office.root).registry.senders


def test_a_logo_leaves_a_learned_sender_its_name_and_department(office):
    office.learn(legal=[typed(1), typed(2)])
    added = clerk_of(office.root).post("/gallery", data={"sender": FERROW}, files=logo_file("voltessa"))
    assert "Enrolled a logo of Ferrow Tools Ltd" in words(added)
    route(office.root)
    registry = opened(office.root).registry
    assert (registry.name_of(FERROW), registry.department_of(FERROW)) == ("Ferrow Tools Ltd", "legal")


def test_always_promises_nothing_for_an_unreadable_file(office):
    office.receive(torn=DAMAGED)
    choice = {"seen": seen(office.document("torn")), "department": "legal", "always": "on"}
    assert "Nothing is learned" in words(clerk_of(office.root).post("/review/send", data=choice))
