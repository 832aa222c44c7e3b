import pytest

from tests.representation.tiny_models import write_bert


@pytest.fixture
def bert(tmp_path):
    return write_bert(tmp_path / "bert")


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("DOCSORT_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def uncached(monkeypatch):
    monkeypatch.setenv("DOCSORT_CACHE_MB", "0")
