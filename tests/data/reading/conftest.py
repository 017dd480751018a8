import pytest


@pytest.fixture
def saved(tmp_path):
    """Write text or bytes to a file, exactly."""

    def save(content, name="table.csv"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save
