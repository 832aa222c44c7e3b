import pytest
from scipy import sparse

import docsort
from docsort import DocsortError, memory
from docsort.clustering.kmeans import kmeans
from docsort.files.shards import read_shards

REFUSAL = r"needs about [\d.,]+ [MG]B of memory, and .* is available\. \w"


@pytest.fixture
def no_memory(monkeypatch):
    monkeypatch.setattr(memory, "_TRIFLE", 100_000)
    monkeypatch.setenv(memory.LIMIT_VARIABLE, "0")


def test_too_many_centres_are_refused_on_any_machine():
    with pytest.raises(DocsortError, match=f"100,000 centres.*{REFUSAL}"):
        kmeans(sparse.eye(100_000, 10**8, format="csr"), 100_000)


def test_work_in_memory_is_refused_with_the_estimate(folder, table, no_memory):
    for work in (
        lambda: docsort.read(folder),
        lambda: docsort.cluster(table["text"]),
        lambda: docsort.train(table["text"], table["team"]),
    ):
        with pytest.raises(DocsortError, match=f"{REFUSAL}.*docs/scale.md"):
            work()


def test_streamed_work_is_refused_with_a_way_out_that_works(folder, no_memory):
    shards = read_shards(folder, label="team")
    with pytest.raises(DocsortError, match=f"{REFUSAL}.*method auto"):
        docsort.cluster(shards, 5, "c3m")
    with pytest.raises(DocsortError, match=f"{REFUSAL}.*naive-bayes"):
        docsort.train(shards)
    assert len(docsort.train(shards, method="naive-bayes").classes) == 5


def test_a_container_limit_counts(tmp_path, monkeypatch):
    monkeypatch.delenv(memory.LIMIT_VARIABLE, raising=False)
    monkeypatch.setattr(memory, "_CONTAINER", tmp_path)
    (tmp_path / "memory.max").write_text("max\n")
    assert memory.available_memory() > 1e6
    (tmp_path / "memory.max").write_text("1000000\n")
    assert memory.available_memory() == 0


def test_a_bad_limit_is_named(monkeypatch):
    monkeypatch.setenv(memory.LIMIT_VARIABLE, "lots")
    with pytest.raises(DocsortError, match=memory.LIMIT_VARIABLE):
        memory.available_memory()
