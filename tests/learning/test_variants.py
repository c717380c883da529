from functools import cache
from io import BytesIO

import pytest
from PIL import Image
from sqlalchemy import select

from logospot_ops.demo.letters import letter, rendered, scanned
from logospot_ops.demo.logos import logo
from logospot_ops.mailroom.erasing.erase import erase
from logospot_ops.mailroom.learning.step import learn
from logospot_ops.mailroom.ledger.changes import Actor
from logospot_ops.mailroom.ledger.tables import MarkRow
from logospot_ops.mailroom.review import take_back
from tests.mailroom.test_erasing import traces
from tests.pipeline import opened
from tests.spotting.surrounds import surrounded
from tests.web.hosting import clerk_of, seen, words

BERGER = ("Berger Tools Ltd", "14 Anvil Lane", "Kelsby KB4 2FT")
STRANGER = ("Ostry Marine Ltd", "2 Quay Street", "Harwick HW1 9ZZ")


@cache
def paper(number, letterhead=(), legend="TOOLS", subject="Order"):
    """Berger's enrolled seal has the legend BERGER, so this one is a variant."""
    mark = surrounded(legend, "seal")
    return letter(mark, letterhead=letterhead, subject=f"{subject} {number}", logo_width=45)


def enroll(office, key, picture, department):
    office.list_sender(key, f'name = "{key.title()} Tools Ltd"\ndepartment = "{department}"')
    picture.save(office.root / "gallery" / key / "logo.png")


def variants(office, key="berger"):
    return office.learned[key].variants if key in office.learned else []


def confirm(office, name):
    form = {"seen": seen(office.document(name)), "department": "legal", "sender": "berger"}
    assert clerk_of(office.root).post("/review/send", data=form).is_success


@pytest.fixture
def office(office):
    enroll(office, "berger", surrounded("BERGER", "seal"), "legal")
    return office


@pytest.fixture
def taught(office):
    assert office.receive(a=paper(1, BERGER)) == {"legal": ["a.pdf"]}
    office.receive()
    assert len(variants(office)) == 1
    return office


def test_a_variant_under_the_senders_name_routes_the_next_letter_by_itself(office):
    assert office.receive(bare=paper(2), named=paper(1, BERGER)) == {
        "legal": ["named.pdf"],
        "review": ["bare.pdf"],
    }
    assert office.receive(scan=scanned(paper(3))) == {"legal": ["bare.pdf", "scan.pdf"]}
    assert "one learned for Berger Tools Ltd" in office.document("scan").reason
    assert office.learned["berger"].known_by == ["logo"]


def test_a_page_that_lies_sideways_teaches_it_too(office):
    enroll(office, "berger", logo("voltessa"), "legal")
    redrawn = logo("voltessa").copy()
    redrawn.paste(logo("brightquay").crop((0, 0, 200, redrawn.height)))
    (page,) = rendered(letter(redrawn, letterhead=BERGER))
    page.rotate(-90, expand=True).save(file := BytesIO(), "PDF", resolution=200)
    assert office.receive(a=file.getvalue()) == {"legal": ["a.pdf"]}
    assert office.receive(b=letter(redrawn)) == {"legal": ["b.pdf"]}


def test_many_filed_letters_do_not_stand_in_its_way(office):
    office.learn(legal=[paper(number, BERGER, "BERGER") for number in range(4)])
    office.receive(a=paper(5, BERGER))
    assert office.receive(b=paper(6)) == {"legal": ["b.pdf"]}


def test_a_learned_variant_routes_no_strangers_letter(taught):
    assert taught.explain(paper(2, STRANGER)).outcome == "review"
    assert taught.explain(paper(2, legend="HOLDEN")).outcome == "review"


def test_further_letters_with_it_are_not_studied(taught):
    assert taught.receive(b=paper(2, BERGER)) == {"legal": ["b.pdf"]}
    taught.receive()
    with opened(taught.root).ledger.session() as session:
        assert session.scalars(select(MarkRow.name)).all() == variants(taught)


def test_a_confirmed_guess_under_another_name_is_not_kept(office):
    office.receive(b=paper(2), c=paper(3, STRANGER))
    confirm(office, "c")
    assert office.receive() == {"legal": ["c.pdf"]}
    assert not variants(office)


def test_a_confirmed_guess_is_kept_until_it_is_undone(office):
    office.receive(a=paper(1))
    confirm(office, "a")
    learn(opened(office.root), Actor())
    assert office.explain(paper(2)).department == "legal"

    document = office.document("a")
    take_back(opened(office.root), document.id, document.revision, "legal", "ada")
    office.receive()
    assert not variants(office) and office.document("a").outcome == "review"
    office.send("a", "legal")
    office.receive()
    assert not variants(office) and office.explain(paper(2)).outcome == "review"


@pytest.mark.parametrize("corrected", ["a", "b"], ids=["its own letter", "a letter that it routed"])
def test_a_correction_ends_it(taught, corrected):
    assert taught.receive(b=paper(2)) == {"legal": ["b.pdf"]}
    taught.send(corrected, "accounts", sender="berger")
    assert taught.explain(paper(3)).outcome == "review"
    assert taught.receive(c=paper(3))["review"] == ["c.pdf"]
    assert not taught.learned["berger"].logos


def test_it_is_erased_with_its_letter(taught):
    taught.receive(b=paper(2))
    (crop,) = opened(taught.root).registry.learned.images.values()
    assert traces(taught.root, [crop[100:140]])
    assert erase(opened(taught.root), taught.document("a").id, "dpo") == ([], [])
    assert not traces(taught.root, [crop[100:140]])
    assert "Learned variant" not in words(clerk_of(taught.root).get("/senders/berger"))
    assert taught.receive(c=paper(3)) == {"review": ["c.pdf"]}


def test_the_gallery_shows_it_and_once_removed_it_is_not_learned_again(taught):
    clerk, (name,) = clerk_of(taught.root), variants(taught)
    assert "Learned variant" in words(clerk.get("/senders/berger"))
    assert clerk.get(f"/senders/berger/logos/{name}").headers["content-type"] == "image/png"
    assert clerk.post(f"/senders/berger/logos/{name}/remove").is_success
    assert "Learned variant" not in words(clerk.get("/senders/berger"))

    assert taught.receive(b=paper(2, BERGER), c=paper(3), d=paper(4))["review"] == ["c.pdf", "d.pdf"]
    confirm(taught, "c")
    confirm(taught, "d")
    assert taught.receive(e=paper(5))["review"] == ["e.pdf"]
    assert not taught.learned["berger"].logos


def test_another_senders_like_logo_ends_it_at_once_and_until_that_goes(taught):
    enroll(taught, "holden", surrounded("HOLDEN", "seal"), "accounts")
    assert taught.explain(paper(2)).outcome == "review"
    assert taught.receive(b=paper(2)) == {"review": ["b.pdf"]}
    assert not taught.learned["berger"].logos
    assert clerk_of(taught.root).post("/senders/holden/remove").is_success
    assert taught.receive() == {"legal": ["b.pdf"]}


def test_a_like_logo_that_is_learned_for_another_sender_ends_it(taught):
    taught.learn(accounts=[paper(number, STRANGER, "OSTRY") for number in (1, 2)])
    assert not variants(taught)
    assert taught.explain(paper(3)).outcome == "review"


def test_it_follows_a_merge_and_its_undoing(taught):
    enroll(taught, "voltessa", logo("voltessa"), "accounts")
    clerk = clerk_of(taught.root)
    assert clerk.post("/senders/berger/merge", data={"into": "voltessa"}).is_success
    assert taught.receive(b=paper(2)) == {"accounts": ["b.pdf"]}
    assert len(variants(taught, "voltessa")) == 1
    assert clerk.post("/senders/voltessa/unmerge", data={"merged": "berger"}).is_success
    assert taught.receive(c=paper(3)) == {"legal": ["c.pdf"]}
    assert not variants(taught, "voltessa")


def test_only_a_senders_latest_variants_are_kept(taught, monkeypatch):
    monkeypatch.setattr("logospot_ops.learning.senders.MOST_VARIANTS", 1)
    taught.receive(b=paper(2, BERGER, "1898"))
    assert taught.receive(c=paper(3), d=paper(4, legend="1898")) == {"legal": ["d.pdf"], "review": ["c.pdf"]}


def test_a_personal_letter_teaches_no_variant(office):
    office.receive(a=paper(1, BERGER, subject="Private and confidential:"))
    assert office.document("a").personal
    office.send("a", "legal", sender="berger")
    assert office.receive(b=paper(2)) == {"legal": ["a.pdf"], "review": ["b.pdf"]}


def test_a_print_that_lacks_a_part_of_the_logo_is_not_kept(office):
    whole = logo("voltessa")
    enroll(office, "berger", whole, "legal")
    part = Image.new("RGBA", whole.size)
    part.paste(whole.crop((0, 0, round(0.75 * whole.width), whole.height)))
    office.receive(a=letter(part, letterhead=BERGER))
    assert "is like that of Berger" in office.document("a").reason
    office.receive()
    assert office.document("a").outcome == "routed" and not variants(office)
