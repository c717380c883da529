import shutil

import pytest

from logospot_ops.demo.letters import letter, letter_from
from logospot_ops.demo.logos import UNKNOWN_SENDER
from logospot_ops.mailroom.library.keeping import update_library
from tests.mail import DAMAGED, drop, invoice, message, summons
from tests.pipeline import make_mailroom, opened, route
from tests.web.hosting import HOSTILE, clerk_of


@pytest.fixture(scope="session")
def routed(tmp_path_factory):
    """A mailroom after a run, with mail of each outcome. Tests get copies."""
    rule = '[[rules]]\nsender = "ashgrove-pike"\nphrases = ["Matter 2"]\ndepartment = "research"\n'
    root = make_mailroom(tmp_path_factory.mktemp("routed") / "mailroom", rule)
    details = f'name = "Brightquay {HOSTILE}"\ndepartment = "accounts"\nphrases = ["Brightquay Freight"]\n'
    (root / "gallery/brightquay/sender.toml").write_text(details)
    mail = {
        "invoice.pdf": invoice(),
        "summons.pdf": summons(),
        "ruled.pdf": summons(2),
        "typed.pdf": letter(letterhead=("Brightquay Freight", "1 Dock Road", "Kelsby KB2 3DR")),
        "unknown-1.pdf": letter_from(UNKNOWN_SENDER, subject="Paper"),
        "unknown-2.pdf": letter_from(UNKNOWN_SENDER, subject="Toner"),
        f"{HOSTILE}.pdf": letter(subject=HOSTILE),
        "again.pdf": invoice(),
        "damaged.pdf": DAMAGED,
        "message.eml": message(attached_pdf=invoice(2)),
    }
    for position, (name, data) in enumerate(mail.items()):
        drop(root, name, data, age=100 - position)
    route(root)
    update_library(opened(root))
    return root


@pytest.fixture
def root(routed, tmp_path):
    return shutil.copytree(routed, tmp_path / "copy")


@pytest.fixture
def clerk(root):
    return clerk_of(root)
