import pytest
from guest import compiled


@pytest.fixture(autouse=True)
def in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def app(tmp_path_factory):
    return compiled(tmp_path_factory.mktemp("plain") / "application")
