import pytest
from PIL import Image, ImageDraw

from logospot_ops.demo.letters import ADDRESSEE, joined, letter, scanned
from logospot_ops.demo.logos import logo
from logospot_ops.errors import SetupError
from logospot_ops.mailroom.learning.folders import filed_in, learn_from_files
from logospot_ops.mailroom.ledger.changes import Actor
from tests.command import json_lines, logospot
from tests.learning.office import FERROW, Office, headed, on_own_paper, typed
from tests.mail import DAMAGED, message
from tests.pipeline import enroll, opened, placed, route


@pytest.mark.parametrize(("paper", "by"), [(headed, "logo"), (typed, "text")])
def test_two_letters_filed_alike_route_the_next_and_its_scan(office, paper, by):
    office.learn(legal=[paper(1), paper(2)])
    for data in paper(3), scanned(paper(4)):
        found = office.explain(data)
        assert (found.department, found.by) == ("legal", by)
        assert "legal-1.pdf and legal-2.pdf" in found.reason
    assert office.explain(headed(5, "brightquay")).guess is None


@pytest.mark.parametrize("copy", [None, joined, scanned])
def test_one_letter_or_its_copies_give_only_a_guess(office, copy):
    office.learn(legal=[on_own_paper(1), *([copy(on_own_paper(1))] if copy else [])])
    found = office.explain(on_own_paper(2))
    assert found.outcome == "review"
    assert office.learned[found.guess].guess == "legal"


def test_letters_filed_apart_wait_unless_a_rule_fits(tmp_path):
    office = Office(tmp_path, '[[rules]]\nphrases = ["Invoice 9"]\ndepartment = "research"\n')
    office.learn(accounts=[headed(1), headed(2)], legal=[headed(3)])
    found = office.explain(headed(4))
    assert found.outcome == "review"
    assert "filed in legal and accounts" in found.reason
    ruled = office.explain(headed(9))
    assert ruled.department == "research"
    assert ".pdf" not in repr((found.reason, found.evidence, ruled.reason, ruled.evidence))

    (tmp_path / "old/legal/legal-1.pdf").rename(tmp_path / "old/accounts/found.pdf")
    assert office.learn().new == 0
    assert office.explain(headed(4)).department == "accounts"


def test_a_letter_in_two_folders_is_filed_apart(office):
    office.learn(accounts=[typed(1), typed(2)], legal=[typed(2)])
    assert office.explain(typed(3)).outcome == "review"


def test_the_same_words_do_not_route_a_sister_or_a_page_with_another_logo(office):
    office.learn(legal=[typed(1), typed(2)])
    for name in "Ferrow Tools Hire Ltd", "Ferrow Pools Ltd":
        assert office.explain(typed(3, (name, *FERROW[1:]))).outcome == "review"
    assert office.explain(scanned(typed(3, ("Ferrow Tools Hire Ltd", *FERROW[1:])))).outcome == "review"
    assert office.explain(typed(3, picture="brightquay")).outcome == "review"
    assert office.explain(letter(addressee=FERROW, subject="Our order")).outcome == "review"


def test_sisters_count_together_only_while_they_are_filed_alike(office):
    hire, pools = ("Ferrow Hire Ltd", *FERROW[1:]), ("Ferrow Pools Ltd", *FERROW[1:])
    office.learn(legal=[typed(1), typed(2, hire)])
    assert [office.explain(typed(3, head)).department for head in (FERROW, hire, pools)] == [
        "legal",
        "legal",
        None,
    ]
    office.learn(accounts=[typed(4, pools), typed(5, pools)])
    assert [office.explain(typed(3, head)).department for head in (FERROW, pools)] == [None, "accounts"]


def test_two_courts_at_one_address_are_two_senders(office):
    address = "Frankfurter Straße 9", "34117 Kassel", "Telefon 0561 912 0"
    office.learn(
        legal=[typed(1, ("Amtsgericht Kassel", *address)), typed(2, ("Landgericht Kassel", *address))]
    )
    assert sorted(sender.name for sender in office.learned.values()) == [
        "Amtsgericht Kassel",
        "Landgericht Kassel",
    ]
    assert office.explain(typed(3, ("Amtsgericht Kassel", *address))).outcome == "review"


def test_a_letterhead_that_is_a_picture_is_read(office):
    def pictured(number):
        head = Image.new("L", (900, 330), 255)
        ImageDraw.Draw(head).multiline_text((10, 10), "\n".join(FERROW), 0, font_size=56, spacing=20)
        return letter(head, logo_width=55, subject=f"Invoice {number}")

    office.learn(legal=[pictured(1), pictured(2)])
    assert [sender.name for sender in office.learned.values()] == [FERROW[0]]
    assert office.explain(typed(3)).department == "legal"


def test_a_thumbnail_is_no_second_letter(office):
    office.learn(legal=[on_own_paper(1), scanned(on_own_paper(1), dpi=60, kind="PNG")])
    assert office.explain(on_own_paper(2)).outcome == "review"


def test_a_branch_is_the_same_firm_and_a_title_may_begin_a_name(office):
    name = "Dr. Sommer Pharma GmbH"
    office.learn(legal=[typed(number, (name, "Lindenweg 4", "34117 Kassel")) for number in (1, 2)])
    assert office.explain(typed(3, (name, "Hafenallee 90", "18055 Rostock"))).department == "legal"


def test_our_own_address_is_no_letterhead(office):
    office.learn(legal=[letter(subject=f"Note {number}") for number in (1, 2)])
    assert office.explain(letter(subject="Note 3")).guess is None
    office.learn(accounts=[typed(1, ADDRESSEE), typed(2, ADDRESSEE)], research=[typed(3)])
    assert office.explain(typed(4, ADDRESSEE)).outcome == "review"


def test_a_portal_s_logo_routes_only_with_the_letterhead_that_it_was_seen_with(office):
    brill, ostry = (
        ("Brill Paper Ltd", "2 Mill Road", "Norbury NC7 7BP"),
        ("Ostry Ltd", "9 Quay Street", "Saltwick SW1 2OS"),
    )
    office.learn(legal=[typed(1, picture="zymora-labs"), typed(2, picture="zymora-labs")])
    assert office.explain(typed(3, ostry, "zymora-labs")).outcome == "review"
    office.learn(accounts=[typed(4, brill, "zymora-labs"), typed(5, brill, "zymora-labs")])
    assert office.explain(typed(6, brill, "zymora-labs")).department == "accounts"
    assert office.explain(typed(6, picture="zymora-labs")).department == "legal"
    assert office.explain(headed(7, "zymora-labs")).outcome == "review"


def test_a_file_with_two_learned_senders_letters_is_not_delivered_whole(office):
    office.learn(accounts=[headed(1), headed(2)], legal=[typed(1), typed(2)])
    assert office.explain(joined(headed(3), headed(4))).department == "accounts"
    for stack in joined(headed(3), typed(3)), joined(typed(3), headed(3)):
        assert office.explain(stack).outcome == "review"


def test_what_people_filed_twice_outlasts_an_enrollment_and_a_missing_department_is_learned(office):
    office.list_sender("ferrow", 'phrases = ["Ferrow Tools Ltd"]\n')
    office.learn(legal=[typed(1), typed(2), headed(1), headed(2)])
    found = office.explain(typed(3))
    assert (found.sender, found.department) == ("ferrow", "legal")
    office.list_sender("ferrow", 'phrases = ["Ferrow Tools Ltd"]\nalways_review = true\n')
    assert office.explain(typed(3)).outcome == "review"

    enroll(office.root / "gallery", {"voltessa": "research"})
    route(office.root)
    assert (office.explain(headed(3)).sender, office.explain(headed(3)).department) == ("voltessa", "legal")
    assert sorted(office.learned) == ["ferrow", "voltessa"]
    assert not office.learned["voltessa"].logos


def test_an_ignored_logo_is_not_learned(office):
    office.list_sender("ours", "ignore = true\n")
    logo("voltessa").save(office.root / "gallery/ours/logo.png")
    office.learn(legal=[headed(1), headed(2)])
    assert not office.learned


def test_an_interrupted_reading_teaches_nothing_and_is_not_repeated(office):
    def interrupted(files):
        yield from [next(files), next(files)]
        raise KeyboardInterrupt

    for department, number in ("accounts", 1), ("accounts", 2), ("legal", 3):
        (office.folder / "old" / department).mkdir(parents=True, exist_ok=True)
        (office.folder / "old" / department / f"{number}.pdf").write_bytes(headed(number))
    mailroom = opened(office.root)
    with pytest.raises(KeyboardInterrupt):
        learn_from_files(
            mailroom, filed_in(mailroom, office.folder / "old")[0], Actor(), progress=interrupted
        )
    route(office.root)
    assert not office.learned
    assert office.learn().new == 1


def test_its_own_routes_teach_nothing(office):
    office.learn(legal=[headed(1), headed(2)])
    office.receive(third=headed(3))
    mailroom = opened(office.root)
    account = learn_from_files(mailroom, filed_in(mailroom, office.root / "departments")[0], Actor())
    assert (account.routed_by_us, account.problems) == (1, [])
    assert [sender.filed for sender in office.learned.values()] == [{"legal": 2}]


def test_the_command_reads_folders_as_people_keep_them_and_gives_an_account(office):
    old = office.folder / "old"
    with pytest.raises(SetupError, match="not a folder"):
        filed_in(opened(office.root), old)
    files = {
        "Legal/2024/a.pdf": on_own_paper(1),
        "Legal/b.eml": message(invoice_pdf=on_own_paper(2)),
        "Legal/Thumbs.db": b"litter",
        "Legal/broken.pdf": DAMAGED,
        "Legal/c.pdf": typed(1),
        "accounts/d.pdf": typed(2),
        "Holiday photos/e.pdf": headed(1, "brightquay"),
    }
    for name, data in files.items():
        (old / name).parent.mkdir(parents=True, exist_ok=True)
        (old / name).write_bytes(data)
    done = logospot("learn", office.root, old, "--jobs", 2)
    said = " ".join(done.stdout.split())
    assert "Voltessa Energy Ltd legal 2" in said
    assert "Ferrow Tools Ltd" in said.partition("Filed inconsistently")[2]
    assert "broken.pdf" in said and "Thumbs" not in said
    assert "Holiday photos" in done.stderr and "Read 5 of 5" in done.stderr
    assert {name: (old / name).read_bytes() for name in files} == files
    assert not placed(office.root)
    (account,) = json_lines("learn", office.root, old)
    assert (account["letters"], account["new"]) == (4, 0)


def test_nothing_is_concluded_if_a_folder_vanishes_amid_reading(office, tmp_path):
    old = tmp_path / "old"
    for number, department in enumerate(["accounts", "accounts", "legal", "legal"], 1):
        (old / department).mkdir(parents=True, exist_ok=True)
        (old / department / f"{number}.pdf").write_bytes(headed(number))
    files, _ = filed_in(opened(office.root), old)
    (old / "legal").rename(tmp_path / "unmounted")
    with pytest.raises(SetupError, match="Nothing was concluded"):
        learn_from_files(opened(office.root), files, Actor(person="ada"))
    route(office.root)
    assert office.explain(headed(5)).outcome == "review"
