"""Small, quick mail for tests that are not about spotting."""

import os
import time
from email.message import EmailMessage
from functools import cache

from logospot_ops.demo.letters import letter, letter_from

DAMAGED = b"%PDF-1.7\nnothing follows"


@cache
def invoice(number=1):
    """Goes to accounts."""
    return letter_from("brightquay", subject=f"Invoice {number}")


@cache
def summons(number=1):
    """Goes to legal."""
    return letter_from("ashgrove-pike", subject=f"Matter {number}")


@cache
def note(number=1):
    """Has no logo, and goes to review."""
    return letter(None, subject=f"Note {number}")


def message(subject="Mail", **attachments):
    """Keyword `a_pdf` attaches a.pdf."""
    email = EmailMessage()
    email["From"], email["To"], email["Subject"] = "office@example.com", "post@example.org", subject
    email["Date"], email["Message-ID"] = "Mon, 02 Feb 2026 09:00:00 +0000", f"<{len(subject)}@example.com>"
    email.set_content("Please find enclosed.")
    for name, data in attachments.items():
        email.add_attachment(
            data, maintype="application", subtype="octet-stream", filename=name.replace("_", ".")
        )
    return email.as_bytes(policy=email.policy.clone(linesep="\r\n"))


def drop(root, name, data, age=0):
    """Put a file in the inbox, last changed `age` seconds ago."""
    path = root / "inbox" / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)
    os.utime(path, (time.time() - age,) * 2)
    return path
