"""A whole mailroom with a morning's mail in its inbox."""

import os
from email.message import EmailMessage
from pathlib import Path
from typing import NamedTuple

from logospot_ops.demo import wording as says
from logospot_ops.demo.letters import ADDRESSEE, blank_page, fax_cover, joined, letter, scanned
from logospot_ops.demo.logos import COMPANIES, LEARNED_SENDER, UNKNOWN_SENDER, logo
from logospot_ops.errors import SetupError

SETTINGS = """\
departments = ["accounts", "legal", "personnel", "research"]
settle_seconds = 0

# Our own people are believed when they forward mail.
[own]
domains = ["marlowe.example"]

# The bank's mail goes to accounts, unless it is one of these.
[[rules]]
sender = "halvern-bank"
phrases = ["notice of default"]
department = "legal"
"""
OLD_MAIL = "old-mail"
STACK = "post.pdf"
PIECES = {"post (pages 1-2).pdf": "legal", "post (page 3).pdf": "review", "post (page 4).pdf": "accounts"}
DEPARTMENTS = {
    "halvern-bank": "accounts",
    "brightquay": "accounts",
    "voltessa": "accounts",
    "ashgrove-pike": "legal",
    "zymora-labs": "research",
    "torfell-institute": "research",
}


class Mail(NamedTuple):
    name: str
    place: str
    data: bytes


def make_demo(folder: Path) -> dict[str, str]:
    """Write the mailroom. Returns where each document belongs, once OLD_MAIL is learned."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise SetupError(f"{folder} is in use. Name a new or empty folder for the demo.")
    batch = _batch()
    inbox = folder / "inbox"
    (inbox / "stacks").mkdir(parents=True)
    (folder / "mailroom.toml").write_text(SETTINGS)
    for sender, department in DEPARTMENTS.items():
        home, name = folder / "gallery" / sender, COMPANIES[sender].name
        home.mkdir(parents=True)
        logo(sender).save(home / "logo.png")
        details = f'name = "{name}"\ndepartment = "{department}"\nphrases = ["{name}"]\n'
        (home / "sender.toml").write_text(f'{details}emails = ["{sender}.example"]\n')
    for mail in _old_mail():
        (folder / OLD_MAIL / mail.place).mkdir(parents=True, exist_ok=True)
        (folder / OLD_MAIL / mail.place / mail.name).write_bytes(mail.data)
    # Mail is taken oldest first, so the order of arrival settles which copy is the duplicate.
    for arrival, mail in enumerate(batch, int(inbox.stat().st_mtime) - len(batch)):
        (inbox / mail.name).write_bytes(mail.data)
        os.utime(inbox / mail.name, (arrival, arrival))
    (inbox / "stacks" / STACK).write_bytes(_stack())
    return {mail.name: mail.place for mail in batch} | PIECES


def _old_mail() -> list[Mail]:
    applicants = list(says.APPLICATIONS)[:-1]
    return [
        Mail("policy.pdf", "legal", _with_name(LEARNED_SENDER, says.POLICY)),
        Mail("claim.pdf", "legal", _with_name(LEARNED_SENDER, says.CLAIM)),
        Mail("haulage.pdf", "legal", _headed("brightquay", says.HAULAGE)),
        Mail("pallet-hire.pdf", "legal", _headed("brightquay", says.PALLETS)),
        *(Mail(f"{name.split()[1].lower()}.pdf", "personnel", _application(name)) for name in applicants),
    ]


def _application(name: str) -> bytes:
    return letter(letterhead=[name], **says.APPLICATIONS[name]._asdict())


def _batch() -> list[Mail]:
    shipping = _headed("brightquay", says.SHIPPING)
    lease = joined(_headed("ashgrove-pike", says.LEASE), _second_page(says.LEASE_CHANGES))
    duplex = joined(_headed("torfell-institute", says.SURVEY), blank_page())
    fax = joined(fax_cover(), _headed("ashgrove-pike", says.TRADE_MARK))
    to_a_person = "Private and confidential", "Ms Ngozi Okafor", *ADDRESSEE
    personal = letter(logo("halvern-bank"), addressee=to_a_person, **says.LOAN._asdict())
    return [
        Mail("bank-charges.pdf", "accounts", _headed("halvern-bank", says.CHARGES)),
        Mail("invoice-BQ-20418.pdf", "accounts", shipping),
        Mail("warehousing.pdf", "legal", _headed("brightquay", says.WAREHOUSING)),
        Mail("application.pdf", "personnel", _application(list(says.APPLICATIONS)[-1])),
        Mail("scan-0008.pdf", "review", scanned(personal, seed=10)),
        Mail("electricity-bill.pdf", "accounts", _headed("voltessa", says.ELECTRICITY)),
        Mail("lease-renewal.pdf", "legal", lease),
        Mail("loan-77-4102.pdf", "legal", _headed("halvern-bank", says.DEFAULT)),
        Mail("sample-results.pdf", "research", _headed("zymora-labs", says.ASSAY)),
        Mail("scan-0001.pdf", "accounts", scanned(_headed("brightquay", says.STORAGE), skew=-1.2, seed=1)),
        Mail("scan-0002.pdf", "research", scanned(duplex, bitonal=True, seed=2)),
        Mail("scan-0003.pdf", "accounts", scanned(_headed("voltessa", says.GAS), skew=180.8, seed=3)),
        Mail("scan-0004.jpg", "research", scanned(_headed("zymora-labs", says.TRIAL), seed=4, kind="JPEG")),
        Mail("fax-0417.tif", "legal", scanned(fax, bitonal=True, seed=5, kind="TIFF")),
        Mail("interest-rate.pdf", "accounts", _typed("halvern-bank", says.RATES)),
        Mail("seminar.pdf", "research", _typed("torfell-institute", says.SEMINAR)),
        Mail("scan-0005.pdf", "legal", scanned(_typed("ashgrove-pike", says.HEARING), seed=6)),
        Mail("scan-0007.pdf", "legal", scanned(_with_name(LEARNED_SENDER, says.EXCESS), seed=8)),
        Mail("meter-reading.eml", "accounts", _forwarded("voltessa", says.METER)),
        Mail("invoice-W-7731.pdf", "review", _headed(UNKNOWN_SENDER, says.PAPER)),
        Mail("spring-catalogue.pdf", "review", _headed(UNKNOWN_SENDER, says.CATALOGUE)),
        Mail("scan-0006.pdf", "review", scanned(_headed(UNKNOWN_SENDER, says.TONER), skew=-0.7, seed=7)),
        Mail("parking.pdf", "review", letter(**says.NEIGHBOUR._asdict())),
        Mail("invoice-BQ-20418_resent.pdf", "duplicates", shipping),
        Mail("upload-cut-short.pdf", "quarantine", lease[: len(lease) // 3]),
    ]


def _stack() -> bytes:
    """Three letters that went through the scanner together. A stranger's lies between two that we know."""
    surgery = "Dr Ines Vogel", "Harbour Surgery, 3 Quay Lane", "Kelsby KB2 1HS"
    pages = (
        _headed("ashgrove-pike", says.CONTRACT),
        _second_page(says.CONTRACT_CHANGES),
        letter(letterhead=surgery, date="2 March 2026", **says.SICK_NOTE._asdict()),
        _headed("voltessa", says.WATER),
    )
    return scanned(joined(*pages), bitonal=True, seed=9)


def _second_page(wording: says.Letter) -> bytes:
    paragraphs = [text for text in wording.body if not text.startswith("Dear")]
    return letter(addressee=(), subject=wording.subject, body=paragraphs, footer="Page 2 of 2")


def _headed(sender: str, wording: says.Letter) -> bytes:
    """On the company's paper, where only the logo names it."""
    company = COMPANIES[sender]
    footer = f"Registered office: {', '.join(company.address)}"
    return letter(
        logo(sender), letterhead=company.address, date="3 March 2026", footer=footer, **wording._asdict()
    )


def _with_name(sender: str, wording: says.Letter) -> bytes:
    return letter(logo(sender), letterhead=COMPANIES[sender].letterhead, **wording._asdict())


def _typed(sender: str, wording: says.Letter) -> bytes:
    """On plain paper, where only the text names it."""
    return letter(letterhead=COMPANIES[sender].letterhead, date="2 March 2026", **wording._asdict())


def _forwarded(sender: str, wording: says.Letter) -> bytes:
    """An email without attachments, passed on by a colleague. Only the quoted From names the company."""
    email = EmailMessage()
    email["From"], email["To"] = "Ngozi Okafor <n.okafor@marlowe.example>", "post@marlowe.example"
    email["Subject"], email["Date"] = f"Fwd: {wording.subject}", "Tue, 03 Mar 2026 08:40:00 +0000"
    quoted = f"From: Customer service <service@{sender}.example>\nDate: 2 March 2026 16:05"
    quoted += f"\nSubject: {wording.subject}\nTo: n.okafor@marlowe.example"
    original = "\n\n".join(filter(None, wording.body))
    email.set_content(f"This came to me.\n\n---------- Forwarded message ----------\n{quoted}\n\n{original}")
    return bytes(email)
