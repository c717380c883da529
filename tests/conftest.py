import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def data():
    if not os.environ.get("LOGOSPOT_DATA"):
        pytest.skip("LOGOSPOT_DATA does not name a folder of real mail")
    return Path(os.environ["LOGOSPOT_DATA"]).resolve()


@pytest.fixture
def room(tmp_path):
    """An empty mailroom whose gallery knows the senders of tests.mail."""
    from tests.pipeline import make_mailroom

    return make_mailroom(tmp_path / "mailroom")
