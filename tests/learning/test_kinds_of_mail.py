"""Kinds and personal mail, from real files through the ledger."""

import csv
import json
from email.message import EmailMessage

import pytest
from PIL import ImageDraw, ImageFont
from sqlalchemy import select

from logospot_ops.demo import wording as says
from logospot_ops.demo.letters import ADDRESSEE, letter, letter_from, scanned
from logospot_ops.demo.logos import logo
from logospot_ops.errors import SetupError
from logospot_ops.mailroom.finding.export import export_csv
from logospot_ops.mailroom.finding.indexing import update_word_index
from logospot_ops.mailroom.learning.forgetting import forget_letter
from logospot_ops.mailroom.ledger.tables import LetterRow, WordsRow
from tests.learning.office import Office
from tests.mail import drop, note
from tests.pipeline import enroll, opened, route

APPLICATIONS = [letter(letterhead=[name], **words._asdict()) for name, words in says.APPLICATIONS.items()]
BILL = letter_from("brightquay", **says.SHIPPING._asdict())
PERSONAL = letter(logo("brightquay"), addressee=("Private and confidential", "Ms Okafor", *ADDRESSEE))
REFERENCE = letter_from("brightquay", subject="To whom it may concern", body="She was always punctual.")
STORY = "I was told to write to you about this, since it has weighed on me ever since I left them last May."


def office_in(folder, settings=""):
    office = Office(folder, settings)
    enroll(office.root / "gallery", {"brightquay": "accounts"})
    return office


def rule(**keys):
    return "[[rules]]\n" + "".join(f"{key} = {json.dumps(value)}\n" for key, value in keys.items())


def email(subject, text, author="ann@else.example", cc="", **files):
    message = EmailMessage()
    message["From"], message["To"], message["Cc"], message["Subject"] = (
        author,
        "post@marlowe.example",
        cc,
        subject,
    )
    message.set_content(text)
    for name, data in files.items():
        message.add_attachment(data, "application", "pdf", filename=f"{name}.pdf")
    return bytes(message)


def test_a_suppliers_kinds_part_ways_and_a_strangers_application_is_routed(tmp_path):
    office = office_in(tmp_path)
    haulage, pallets, new = (
        letter_from("brightquay", **w._asdict()) for w in (says.HAULAGE, says.PALLETS, says.WAREHOUSING)
    )
    office.learn(legal=[haulage, pallets], research=APPLICATIONS[:3])
    routed = office.receive(bill=BILL, contract=scanned(new), stranger=scanned(APPLICATIONS[3]))
    assert routed == {"accounts": ["bill.pdf"], "legal": ["contract.pdf"], "research": ["stranger.pdf"]}
    assert (
        "a contract of that sender in legal: legal-1.pdf and legal-2.pdf"
        in office.document("contract").reason
    )
    assert "an application, which people filed for 3 senders" in office.document("stranger").reason
    delivered = json.loads((office.root / "departments/research/stranger.pdf.json").read_text())
    assert (delivered["kind"], delivered["evidence"]["kind"]["by"]) == ("application", "subject")
    rows = csv.DictReader("".join(export_csv(opened(office.root), [])).splitlines())
    assert {row["kind"] for row in rows} == {"invoice", "contract", "application"}


def test_decisions_in_review_teach_a_kind_and_clear_the_rest(tmp_path):
    office = office_in(tmp_path)
    office.receive(**dict(zip("abcd", APPLICATIONS, strict=True)))
    for name in "abc":
        office.send(name, "research")
    assert route(office.root) == {"research": ["a.pdf", "b.pdf", "c.pdf", "d.pdf"]}


def test_the_classifier_guesses_for_review_and_goes_with_an_erased_letter(tmp_path):
    office = office_in(tmp_path)
    topics = {
        "legal": "the lease of the warehouse and its rent",
        "research": "the sensor trial and its samples",
    }
    office.learn(
        **{k: [letter(subject=f"Note {n}", body=f"About {v}.") for n in range(6)] for k, v in topics.items()}
    )
    found = office.explain(letter(body="Here are more samples from the sensors."))
    assert (found.outcome, found.evidence["likely"]) == ("review", "research")
    with opened(office.root).ledger.session() as session:
        forget_letter(session, session.scalar(select(LetterRow.sha256)))
    assert not opened(office.root).registry.learned.classifier


@pytest.mark.parametrize("data", [PERSONAL, scanned(PERSONAL)], ids=["digital", "scan"])
def test_a_personal_letter_is_held_whatever_the_rules_and_teaches_nothing(tmp_path, data):
    office = office_in(tmp_path, rule(sender="brightquay", department="legal") + rule(department="legal"))
    assert office.receive(loan=data) == {"review": ["loan.pdf"]}
    assert office.document("loan").personal
    office.send("loan", "research")
    route(office.root)
    update_word_index(opened(office.root))
    with opened(office.root).ledger.session() as session:
        assert not session.scalar(select(WordsRow.id))
        assert session.execute(select(LetterRow.kind, LetterRow.runs, LetterRow.title)).all() == [
            (None, None, "")
        ]


def test_only_a_rule_for_personal_mail_lifts_that_hold_and_no_other(tmp_path):
    office = office_in(tmp_path, rule(personal=True, department="legal"))
    assert (office.explain(PERSONAL).department, office.explain(BILL).department) == ("legal", "accounts")
    office.list_sender("brightquay", 'department = "accounts"\nibans = ["GB29NWBK60161331926819"]')
    changed = letter(
        logo("brightquay"), addressee=("Personal", *ADDRESSEE), body="IBAN DE89 3704 0044 0532 0130 00"
    )
    assert office.explain(changed).outcome == "review"


def test_with_logo_alone_a_scan_is_not_read(tmp_path):
    office = office_in(tmp_path, "logo_alone = true\n")
    assert (office.explain(scanned(PERSONAL)).department, office.explain(scanned(BILL)).kind) == (
        "accounts",
        "letter",
    )
    assert office.explain(PERSONAL).personal


def test_rules_by_kind_addressee_folder_and_subject(tmp_path):
    rules = [
        rule(kind="Invoice", folder="York", department="review"),
        rule(to=["Jobs@marlowe.example"], department="research"),
        rule(heading=["tender"], department="legal"),
    ]
    office = office_in(tmp_path, "".join(rules))
    (office.root / "inbox/york/may").mkdir(parents=True)
    drop(office.root, "york/may/held.pdf", letter_from("brightquay", **says.STORAGE._asdict()))
    drop(office.root, "a.eml", email("Hello", "See attached.", cc="HR <jobs@marlowe.example>", cv=note(1)))
    drop(office.root, "b.eml", email("Our tender", "See attached.", bid=note(2)))
    expected = {
        "accounts": ["bill.pdf"],
        "legal": ["bid.pdf"],
        "research": ["cv.pdf"],
        "review": ["held.pdf"],
    }
    assert office.receive(bill=BILL) == expected


def test_a_mistyped_kind_is_named(tmp_path):
    with pytest.raises(SetupError, match="did you mean 'complaint'"):
        opened(Office(tmp_path, rule(kind=["complaints"], department="legal")).root)


@pytest.mark.parametrize(
    ("settings", "place"), [("", "review"), (rule(kind="application", department="research"), "research")]
)
def test_an_applications_enclosures_go_with_it(tmp_path, settings, place):
    office = office_in(tmp_path, settings)
    drop(
        office.root,
        "a.eml",
        email("Application for buyer", "See attached.", cv=APPLICATIONS[0], reference=REFERENCE),
    )
    assert route(office.root) == {place: ["cv.pdf", "reference.pdf"]}


def test_a_strangers_words_do_not_follow_a_known_firms_letter(tmp_path):
    office = office_in(tmp_path)
    assert office.explain(email("Hello", STORY, bill=BILL)).outcome == "review"
    assert office.explain(email("Hello", "See attached.", bill=BILL)).department == "accounts"
    assert office.explain(email("Hello", STORY, "ap@brightquay.example", bill=BILL)).department == "accounts"


def test_an_applicant_who_signs_with_her_employer_is_still_an_applicant(tmp_path):
    office = office_in(tmp_path)
    office.list_sender("brightquay", 'name = "Brightquay Freight"\ndepartment = "accounts"')
    signed = "See attached.\nKind regards\nAnn Lee\nBrightquay Freight"
    assert office.explain(email("Application for buyer", signed, reference=REFERENCE)).outcome == "review"


@pytest.mark.parametrize(
    ("author", "place"), [("ap@brightquay.example", "review"), ("scanner@marlowe.example", "accounts")]
)
def test_what_its_author_sends_with_a_personal_letter_waits_too(tmp_path, author, place):
    office, data = office_in(tmp_path), email("Papers", "See attached.", author, loan=PERSONAL, bill=BILL)
    assert (office.explain(data).documents[1].department or "review") == place
    drop(office.root, "a.eml", data)
    route(office.root)
    enroll(office.root / "gallery", {"voltessa": "legal"})  # So that the waiting mail is decided again.
    route(office.root)
    assert (office.document("loan").destination, office.document("bill").destination) == ("review", place)


def test_a_complaint_that_encloses_an_invoice_is_no_invoice(tmp_path):
    found = office_in(tmp_path).explain(email("Complaint", "See attached.", bill=BILL))
    assert (found.outcome, found.kind, found.sender) == ("review", "complaint", None)


def test_other_small_print_in_a_known_logo_holds_the_letter(tmp_path):
    def with_small_print(words):
        whole = logo("voltessa").convert("RGBA")
        sheet = whole.crop((0, 0, whole.width, whole.height + 26))
        ImageDraw.Draw(sheet).text(
            (whole.width // 3, whole.height), words, "black", ImageFont.load_default(20)
        )
        return sheet

    office = Office(tmp_path)
    office.list_sender("voltessa", 'department = "accounts"')
    with_small_print("Northern Networks").save(office.root / "gallery/voltessa/logo.png")
    for finish in bytes, scanned:
        assert office.explain(finish(letter(with_small_print("Northern Networks")))).department == "accounts"
        assert "other words" in office.explain(finish(letter(with_small_print("Pension Trustees")))).reason


def test_a_strangers_name_under_an_enrolled_emblem_holds_the_letter(tmp_path):
    office, emblem = Office(tmp_path), logo("brightquay").crop((0, 0, 200, 200))
    office.list_sender("brightquay", 'name = "Brightquay Freight Ltd"\ndepartment = "accounts"')
    emblem.save(office.root / "gallery/brightquay/logo.png")

    def under(name):
        return office.explain(
            letter(emblem, logo_at=(150, 2), logo_width=14, letterhead=[name, "4 Quay Road"])
        )

    assert under("Brightquay Freight Ltd").department == "accounts"
    assert "other words" in under("Oakhanger Veterinary Supplies Ltd").reason
