import os
import tempfile
from pathlib import Path

import pytest

# Tests must touch neither the developer's own Airflow nor their cache.
SCRATCH = tempfile.TemporaryDirectory(prefix="logospot-tests-")
os.environ.update(AIRFLOW_HOME=f"{SCRATCH.name}/airflow", XDG_CACHE_HOME=f"{SCRATCH.name}/cache")
# Without cached bytecode, each of the many Airflow processes would compile its imports anew.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """With `--dist loadgroup`, keep a file's tests together, and a package's, since they share servers."""
    for item in items:
        item.add_marker(pytest.mark.xdist_group((item.getparent(pytest.Package) or item).path.stem))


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
