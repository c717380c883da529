"""The pages say where mail goes by the filing, and whose filing that is."""

import pytest

from logospot_ops.demo import wording as says
from logospot_ops.demo.letters import letter, letter_from
from logospot_ops.mailroom.review import take_back
from logospot_ops.web.access import Visitor
from tests.learning.office import Office
from tests.pipeline import enroll, opened, route
from tests.web.hosting import clerk_of, words


def brightquay(wording):
    return letter_from("brightquay", **wording._asdict())


@pytest.fixture(scope="module")
def office(tmp_path_factory):
    office = Office(tmp_path_factory.mktemp("learned"), '[access]\nreview = ["rex"]\n')
    enroll(office.root / "gallery", {"brightquay": "accounts"})
    office.learn(research=[letter(letterhead=[n], **w._asdict()) for n, w in says.APPLICATIONS.items()][:3])
    office.receive(a=brightquay(says.HAULAGE), b=brightquay(says.PALLETS), bill=brightquay(says.SHIPPING))
    for name in "a", "b", "bill":
        office.send(name, "legal")
    bill = office.document("bill")
    take_back(opened(office.root), bill.id, bill.revision, "legal", "ada")
    route(office.root)
    return office


def test_each_kind_and_sender_has_its_place_and_its_filers(office):
    admin = clerk_of(office.root)
    page = words(admin.get("/learned"))
    assert "application research research (3 senders) Such as research-" in page and "old folders" in page
    for shown in page, words(admin.get("/senders/brightquay")):
        assert "contract legal legal (2 letters) Such as a.pdf, b.pdf ada" in shown
        assert "invoice legal" not in shown
    assert "brightquay" not in words(admin.get("/learned", params={"name": "zzz"}))


def test_a_reviewer_sees_the_kinds_but_no_file_or_sender_of_a_department(office):
    page = words(clerk_of(office.root, visitor=Visitor("rex", "route_mail", True, True)).get("/learned"))
    assert "application research" in page and ".pdf" not in page and "brightquay" not in page


def test_the_overview_gives_the_shares_untouched_and_corrected(office):
    page = words(clerk_of(office.root).get("/"))
    assert "33% routed untouched" in page and "67% corrected" in page
