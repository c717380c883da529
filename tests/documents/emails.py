"""Containers with chosen contents."""

import codecs
import email.policy
import io
import subprocess
import tempfile
import zipfile
from email.message import EmailMessage

import docx
from docx.shared import Mm
from pypdf.generic import ArrayObject, DictionaryObject, NameObject

from logospot_ops.demo.letters import blank_page
from logospot_ops.demo.logos import logo
from tests.documents.forms import LETTER, edited, saved

SIGNATURE_PICTURE = saved(logo("voltessa"), "PNG")


def message(*attachments):
    """Each attachment is a message, or (data, content type, options)."""
    mail = EmailMessage()
    mail["From"], mail["To"], mail["Subject"] = "a@example.org", "b@example.org", "Papers"
    mail.set_content("Please find it attached.")
    mail.add_alternative('<p>Please find it attached. <img src="cid:logo@x"></p>', "html")
    for attachment in attachments:
        if isinstance(attachment, EmailMessage):
            mail.add_attachment(attachment)
        else:
            data, content_type, options = attachment
            mail.add_attachment(data, *content_type.split("/"), **options)
    return mail


def pdf(name="letter.pdf", data=LETTER):
    return data, "application/pdf", {"filename": name}


def portfolio(files, depth=0):
    def fill(writer):
        for name, data in files.items():
            writer.add_attachment(name, data)
        names = writer.root_object["/Names"]
        for _ in range(depth):
            kids = ArrayObject([names["/EmbeddedFiles"]])
            names[NameObject("/EmbeddedFiles")] = DictionaryObject({NameObject("/Kids"): kids})
        writer.root_object[NameObject("/Collection")] = DictionaryObject()

    return edited(fill, blank_page())


def mbox(*messages):
    return b"\n".join(b"From a@example.org Mon Mar  3 09:00:00 2025\n" + bytes(each) for each in messages)


def zipped(files):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
    return file.getvalue()


def word_file(*runs, footer="", picture=None, **members):
    """One paragraph of `runs`. `members` are further files under word/, with "_" for the dot."""
    document = docx.Document()
    paragraph = document.add_paragraph()
    for run in runs:
        paragraph.add_run(run)
    document.sections[0].footer.paragraphs[0].text = footer
    if picture:
        document.add_picture(io.BytesIO(picture), Mm(150))
    document.save(file := io.BytesIO())
    with zipfile.ZipFile(file) as package:
        own = {name: package.read(name) for name in package.namelist()}
    return zipped(own | {f"word/{name.replace('_', '.')}": data for name, data in members.items()})


def uuencoded(files):
    blocks = (codecs.encode(data, "uu").replace(b"<data>", name.encode(), 1) for name, data in files.items())
    return b"From: a@example.org\nSubject: Papers\n\nPlease find it.\n\n" + b"\n".join(blocks) + b"Regards\n"


def smime(data, action="-sign -nodetach -stream -signer cert.pem -inkey key.pem", form="SMIME"):
    """Signed by OpenSSL, with the content inside the signature."""
    certify = "req -x509 -newkey rsa:1024 -nodes -keyout key.pem -out cert.pem -subj /CN=a"
    with tempfile.TemporaryDirectory() as folder:
        for command in certify, f"cms -binary -outform {form} {action}":
            made = subprocess.run(
                ["openssl", *command.split()], input=data, cwd=folder, capture_output=True, check=True
            )
    return b"From: a@example.org\nSubject: Papers\n" * (form == "SMIME") + made.stdout


def everything_in(data):
    """The bytes, and all that a mail program decodes from them."""
    parts = list(email.message_from_bytes(data, policy=email.policy.default).walk())
    assert not any(part.defects for part in parts)
    return data + b"".join(part.get_payload(decode=True) or b"" for part in parts)
