import pytest


@pytest.fixture
def file_of(tmp_path):
    """Saves bytes without an extension, as the archive does."""

    def save(data):
        path = tmp_path / "-mail"
        path.write_bytes(data)
        return path

    return save
