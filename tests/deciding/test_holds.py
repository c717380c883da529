"""What keeps mail from a department: a changed IBAN, a From that may be forged, an automatic answer."""

from email.message import EmailMessage

import pytest
from compressed_rtf import compress
from PIL import Image, ImageDraw

from logospot_ops.deciding.decide import decide
from logospot_ops.deciding.explain import Explainer
from logospot_ops.deciding.recognisers.messages import MessageRecogniser
from logospot_ops.demo.letters import BODY, joined, letter
from logospot_ops.documents.containers.contents import Envelope, Message
from logospot_ops.mailroom.mailroom import Mailroom
from tests.documents.emails import word_file
from tests.documents.forms import saved
from tests.documents.invoices import UBL, VALUES
from tests.documents.outlook_files import compound_file, outlook_message, texts, winmail
from tests.mail import invoice
from tests.pipeline import make_mailroom
from tests.stacks.paper import SEPARATOR

TARN, FELL, US, STRANGER = "bills@tarn.example", "jo@fell.example", "ada@marlowe.example", "x@else.example"
OLD, NEW, OURS = "DE89 3704 0044 0532 0130 00", "GB82 WEST 1234 5698 7654 32", "GB29 NWBK 6016 1331 9268 19"
SETTINGS = f"""
[own]
domains = ["marlowe.example"]
ibans = ["{OURS}"]

[[rules]]
heading = ["bill", "invoice"]
unless = ["Tarn Tools"]
department = "legal"

[[rules]]
sender = "fell"
department = "accounts"
"""
SENDERS = {
    "tarn": f"""name = "Tarn Werke"\nphrases = ["Tarn Tools"]\ndepartment = "research"
emails = ["tarn.example"]\nibans = ["{OLD}"]""",
    "fell": 'emails = ["fell.example"]',
}
NAMELESS = letter()


def by_tarn(**options):
    return letter(letterhead=["Tarn Tools Ltd", "4 Mill Road"], **options)


def mail(*files, text="Please find it.", html=None, **headers):
    email = EmailMessage()
    for name, value in ({"From": TARN, "To": "post@marlowe.example", "Subject": "Papers"} | headers).items():
        email[name.replace("_", "-")] = value
    email.set_content(text)
    if html:
        email.add_alternative(html, "html")
    for data in files:
        email.add_attachment(data, "application", "octet-stream", filename="file")
    return bytes(email)


def scan_of(text):
    image = Image.new("L", (1200, 600), 255)
    ImageDraw.Draw(image).text((50, 250), f"IBAN {text}", 0, font_size=36)
    return saved(image, "PNG")


def rtf(text):
    return compress(rb"{\rtf1\ansi{\fonttbl{\f0 Arial;}}\f0 Gr\'fc\'dfe\par {\b %b}\par}" % text.encode())


def outlook(files, properties=(), streams=()):
    return compound_file(outlook_message(files, TARN) | texts(dict(properties)) | dict(streams))


@pytest.fixture(scope="module")
def explainer(tmp_path_factory):
    root = make_mailroom(tmp_path_factory.mktemp("holds") / "mailroom", SETTINGS)
    for key, entry in SENDERS.items():
        (root / "gallery" / key).mkdir()
        (root / "gallery" / key / "sender.toml").write_text(entry)
    mailroom = Mailroom(root)
    return Explainer(mailroom.settings, mailroom.registry, mailroom.spotter)


@pytest.fixture
def explained(explainer, tmp_path):
    def documents(found):
        return [inner for each in found.documents for inner in documents(each)] or [found]

    def explain(data):
        (tmp_path / "file").write_bytes(data)
        return documents(explainer.explain(str(tmp_path / "file")))

    return explain


def places(documents):
    return " ".join(each.department or each.outcome for each in documents)


def terms(footer):
    return letter(
        addressee=(), subject="General terms and conditions", body=["1. They apply."], footer=footer
    )


PLACES_OF_AN_IBAN = {
    "below a quote": lambda iban: mail(by_tarn(), text=f"On 3 May, A wrote:\n> Is it {OLD}?\n\nUse {iban}."),
    "beside the old one": lambda iban: mail(by_tarn(), text=f"Old: {OLD}\nNew: {iban}"),
    "wrapped in a quote": lambda iban: mail(by_tarn(), text=f"> Use {iban[:9]}\n> {iban[10:]}"),
    "in the subject": lambda iban: mail(by_tarn(), Subject=f"Pay to {iban}"),
    "only in the HTML": lambda iban: mail(by_tarn(), html=f"<p>{iban.replace(' ', '&nbsp;<b></b>&shy;')}"),
    "far down": lambda iban: mail(by_tarn(), text="We thank you.\n" * 10_000 + iban),
    "behind much markup": lambda iban: mail(by_tarn(), html="<b></b>\n" * 50_000 + iban),
    "in an RTF body": lambda iban: outlook({"a": by_tarn()}, streams={"__substg1.0_10090102": rtf(iban)}),
    "in the RTF of winmail.dat": lambda iban: mail(winmail({"a": by_tarn()}, rtf(iban))),
    "from our group address": lambda iban: mail(by_tarn(), text=iban, From="bills@marlowe.example"),
    "with a colleague in To": lambda iban: mail(by_tarn(), text=iban, To="jo@tarn.example"),
    "in a forwarder's note": lambda iban: mail(mail(by_tarn()), text=iban, From=STRANGER),
    "above a forward": lambda iban: mail(
        by_tarn(), text=f"{iban}\n\nFrom: {TARN}\nDate: 2/3/26 9:12\n\nHello", Subject="Fwd: x", From=US
    ),
    "in a Word file": lambda iban: mail(word_file(iban[:7], iban[7:])),
    "in its footer": lambda iban: mail(word_file(footer=iban)),
    "in a scan within it": lambda iban: mail(word_file("See below.", picture=scan_of(iban))),
    "around a stack": lambda iban: mail(joined(SEPARATOR, by_tarn()), text=iban),
    "under a rule, by a signature": lambda iban: letter(
        subject="Bill", body=[*BODY, "Tarn Werke"], footer=iban
    ),
    "under a rule, by a letterhead": lambda iban: letter(
        letterhead=["Tarn Werke", "4 Mill Road"], subject="Bill", footer="IBAN " + iban.replace(OLD, OURS)
    ),
    "under a rule, by an e-invoice's seller": lambda iban: UBL.format(
        **VALUES | {"seller": "Tarn Werke", "vat_id": "", "iban": iban.replace(OLD, OURS).replace(" ", "")}
    ).encode(),
    "under a rule, by a From that does not count": lambda iban: mail(
        letter(subject="Bill", footer=iban), To=TARN
    ),
    "under a rule, by Reply-To": lambda iban: mail(
        text=iban, Subject="Bill", From="bills@marlowe.example", Reply_To=TARN
    ),
}


@pytest.mark.parametrize("make", PLACES_OF_AN_IBAN.values(), ids=PLACES_OF_AN_IBAN)
def test_an_iban_is_checked_wherever_a_reader_sees_it(make, explained):
    (usual,), (changed,) = explained(make(OLD)), explained(make(NEW))
    assert (usual.outcome, changed.outcome, changed.guess) == ("routed", "review", "tarn")
    assert "is none of those on file for Tarn Werke" in changed.reason


def test_terms_with_an_unknown_iban_do_not_follow_their_letter(explained):
    assert places(explained(mail(by_tarn(), terms(OLD), From=US))) == "research research"
    assert places(explained(mail(by_tarn(), terms(NEW), From=US))) == "research review"


@pytest.mark.parametrize(
    "text",
    [
        f"Kind regards\nJo\nIBAN {OLD}\nIBAN {NEW}",
        f"Thank you.\n\n> Our account is {OURS}.",
        f"We will collect it from your account {NEW}.",
    ],
    ids=["a second account in the signature", "ours", "a direct debit"],
)
def test_some_ibans_are_no_change(text, explained):
    assert places(explained(mail(by_tarn(), text=text, html=text.replace("\n", "<br>")))) == "research"


UNCHECKED = {
    "an older Word file": lambda: {"files": [compound_file({"WordDocument": b"x"})]},
    "a workbook within a Word file": lambda: {"files": [word_file(book_xlsx=b"PK")]},
    "a damaged one": lambda: {"files": [word_file(document_xml="<")]},
    "an endless body": lambda: {"files": [NAMELESS], "text": "We thank you.\n" * 100_000},
}


@pytest.mark.parametrize("make", UNCHECKED.values(), ids=UNCHECKED)
def test_what_cannot_be_checked_waits_if_its_sender_has_ibans(make, explained):
    files = (options := make()).pop("files")
    (held,) = explained(mail(*files, **options))
    assert (held.outcome, held.guess) == ("review", "tarn")
    assert "cannot be checked" in held.reason
    assert places(explained(mail(*files, **options, From=FELL))) == "accounts"


def test_a_message_of_which_only_the_envelope_is_left_has_not_passed(explainer):
    message = MessageRecogniser(Message(Envelope(TARN)), explainer.knowledge, lambda: explainer.spotter)
    assert "cannot be checked" in decide([], None, explainer.knowledge, message=message).reason


def quoting(author, subject="Papers", text="Hello"):
    return f"From: {author}\nDate: 2/3/26 9:12\nSubject: {subject}\n\n{text}"


@pytest.mark.parametrize(
    ("forwarder", "expected"), [(US, "research"), (FELL, "research"), (STRANGER, "review"), ("<>", "review")]
)
@pytest.mark.parametrize(
    "forward",
    [
        lambda by: mail(NAMELESS, text=quoting(TARN), Subject="Fwd: x", From=by),
        lambda by: mail(mail(NAMELESS), From=by),
        lambda by: mail(mail(NAMELESS), From=by, Subject="Fwd: x", To=by),
        lambda by: mail(mail(mail(NAMELESS), From=by), From=US),
        lambda by: mail(NAMELESS, text=quoting(US, "Fwd: x", quoting(TARN)), Subject="Fwd: x", From=by),
    ],
    ids=["in the text", "attached", "to itself", "and then by us", "as if by us"],
)
def test_only_our_own_people_and_listed_senders_are_believed_on_who_wrote(
    forward, forwarder, expected, explained
):
    assert places(explained(forward(forwarder))) == expected


FAILED = "mx.marlowe.example; spf=softfail; DMARC = fail (p=NONE) header.from=tarn.example"
FORGED = {
    "the message": lambda results: mail(Authentication_Results=results),
    "a logo, a Word file and a rule": lambda results: mail(
        invoice(), word_file(), letter(subject="Bill"), From=STRANGER, Authentication_Results=results
    ),
    "behind a forged pass": lambda results: (
        b"Authentication-Results: x; dmarc=pass\n" + mail(Authentication_Results=results)
    ),
    "what it forwards": lambda results: mail(mail(NAMELESS), From=US, Authentication_Results=results),
    "forwarded by us": lambda results: mail(mail(NAMELESS, Authentication_Results=results), From=US),
    "a stack": lambda results: mail(joined(by_tarn(), SEPARATOR, invoice()), Authentication_Results=results),
    "saved by Outlook": lambda results: outlook({}, {0x7D: f"Authentication-Results: {results}\n"}),
}


@pytest.mark.parametrize("make", FORGED.values(), ids=FORGED)
def test_a_failed_dmarc_check_holds_all_of_a_message(make, explained):
    assert all(each.outcome == "review" and "DMARC" in each.reason for each in explained(make(FAILED)))
    assert any(each.department for each in explained(make("mx; arc=pass (i=1 dmarc=fail); dmarc=pass")))


def report(kind):
    returned = mail(by_tarn(), From=US)
    return mail(returned).replace(b"multipart/mixed;", b"multipart/report; report-type=%b;" % kind, 1)


ANSWERS = {
    "a bounce": lambda: report(b"delivery-status"),
    "a read receipt": lambda: report(b"disposition-notification"),
    "a forwarded bounce": lambda: mail(report(b"delivery-status"), From=US),
    "a plain bounce": lambda: mail(by_tarn(), From="MAILER-DAEMON@tarn.example", Return_Path="<>"),
    "an auto-reply": lambda: mail(NAMELESS, Auto_Submitted="Auto-Replied (vacation)", Subject="Re: Bill"),
    "an older one": lambda: mail(X_Autoreply="yes"),
    "Exchange's": lambda: mail(Auto_Submitted="auto-generated", In_Reply_To="<1@marlowe.example>"),
    "a receipt for certified mail": lambda: mail(mail(by_tarn(), From=US), X_Ricevuta="avvenuta-consegna"),
    "Outlook's bounce": lambda: outlook({"a": by_tarn()}, {0x1A: "REPORT.IPM.Note.NDR"}),
}


@pytest.mark.parametrize("make", ANSWERS.values(), ids=ANSWERS)
def test_an_automatic_answer_is_one_document_for_review(make, explained):
    (answer,) = explained(make())
    assert answer.outcome == "review"
    assert "automatic" in answer.reason


@pytest.mark.parametrize("files", [[], [NAMELESS]], ids=["in the body", "attached"])
def test_an_invoice_that_a_program_sends_is_no_answer(files, explained):
    headers = {"Auto_Submitted": "auto-generated", "Precedence": "bulk", "X_Auto_Response_Suppress": "All"}
    thread = {"In_Reply_To": "<1@marlowe.example>"} if files else {}
    assert places(explained(mail(*files, Return_Path="<>", **headers, **thread))) == "research"
