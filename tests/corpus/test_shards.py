import numpy as np
import polars as pl
import pytest

import docsort
from docsort import DocsortError
from docsort.corpus import census as census_module
from docsort.corpus import vocabulary
from docsort.corpus.census import take_census
from docsort.corpus.runners import LocalRunner, running_on
from docsort.files import shards as shards_module
from docsort.files.shards import is_large, read_shards
from docsort.files.write import check_output
from docsort.progress import collect_notices
from docsort.text.settings import TextSettings
from docsort.text.space import fit_space


def texts_of(shards):
    return [text for shard in shards for batch in shard.batches() for text in batch]


def sampled(source, size):
    census = take_census(LocalRunner(), read_shards(source))
    return sorted(census.fetch(LocalRunner(), census.sample(size)))


def test_shards_hold_what_read_gives(folder):
    shards = read_shards(folder)
    assert len(shards) > 4
    assert texts_of(shards) == docsort.read(folder).texts


def test_a_glob_reads_its_files_in_order(folder, table):
    pattern = folder / "[ad].*"
    assert docsort.read(pattern).ids == [*table["id"][:500], *table["id"][750:]]
    assert texts_of(read_shards(pattern)) == docsort.read(pattern).texts
    with pytest.raises(DocsortError, match="is an input"):
        check_output(folder / "d.csv", [pattern])
    with pytest.raises(DocsortError, match="no file or folder"):
        read_shards(folder / "*.tsv")


def test_a_file_that_cannot_be_split_comes_in_batches(tmp_path, monkeypatch):
    monkeypatch.setattr(shards_module, "SHARD_BYTES", 1)
    monkeypatch.setattr("docsort.files.blocks.BLOCK_BYTES", 100)
    lines = [f"line number {number}" for number in range(50)]
    (tmp_path / "lines.txt").write_text("\n".join(lines))
    (shard,) = read_shards(tmp_path / "lines.txt")
    batches = list(shard.batches(np.arange(50) % 2 == 0))
    assert len(batches) > 3
    assert [text for batch in batches for text in batch] == lines[::2]


def test_a_folder_of_documents_is_a_shard(tmp_path):
    for name in ("a/1.txt", "b/2.txt"):
        (tmp_path / name).parent.mkdir()
        (tmp_path / name).write_text(f"text of {name}")
    (shard,) = read_shards(tmp_path)
    assert next(shard.batches()).labels == ["a", "b"]


def test_size_counts_text_and_not_compressed_bytes(tmp_path, monkeypatch):
    monkeypatch.setattr(shards_module, "LARGE_BYTES", 100_000)
    pl.DataFrame({"text": ["word " * 200] * 200}).write_parquet(tmp_path / "packed.parquet")
    assert (tmp_path / "packed.parquet").stat().st_size < 10_000
    assert is_large(tmp_path / "packed.parquet")
    assert not is_large("-")


@pytest.mark.parametrize("change", [-1, 1])
def test_input_that_changes_between_passes_is_refused(table, tmp_path, change):
    table[:100].write_csv(tmp_path / "in.csv")
    found = docsort.cluster(read_shards(tmp_path / "in.csv"), 3)
    table[: 100 + change].write_csv(tmp_path / "in.csv")
    with pytest.raises(DocsortError, match="changed while"):
        found.write(tmp_path / "out.csv")
    assert [path.name for path in tmp_path.iterdir()] == ["in.csv"]


def test_the_sample_ignores_order_and_sharding(table, folder, tmp_path):
    table.reverse().write_parquet(tmp_path / "reversed.parquet")
    assert sampled(folder, 100) == sampled(tmp_path / "reversed.parquet", 100)


def test_the_sample_shows_both_common_and_rare_texts(tmp_path):
    texts = ["tidak ada"] * 9000 + [f"answer {number}" for number in range(1000)]
    pl.DataFrame({"text": texts}).write_parquet(tmp_path / "in.parquet")
    sample = sampled(tmp_path / "in.parquet", 200)
    assert 160 < sample.count("tidak ada") <= 200
    assert len(set(sample)) >= 200


def test_long_texts_make_the_sample_smaller(folder, monkeypatch):
    monkeypatch.setattr(census_module, "SAMPLE_CHARACTERS", 5000)
    assert 5000 <= sum(map(len, sampled(folder, 500))) < 11_000


@pytest.mark.parametrize(
    "settings",
    [TextSettings("en", min_df=2, max_features=300), TextSettings("none", stem=False)],
)
def test_the_vocabulary_equals_the_one_in_memory(folder, scheduler, settings):
    shards = read_shards(folder)
    masks = [np.ones(len(texts_of([shard])), bool) for shard in shards]
    with running_on(scheduler, shards) as runner:
        space = vocabulary.fit_vocabulary(runner, shards, masks, settings)
    expected, _ = fit_space(texts_of(shards), settings)
    assert (space.terms, space.displays) == (expected.terms, expected.displays)
    np.testing.assert_array_equal(space.idf, expected.idf)


def test_a_vocabulary_past_its_bound_loses_the_rarest_words(folder, monkeypatch):
    monkeypatch.setattr(vocabulary, "MOST_TALLIED", 400)
    shards = read_shards(folder)
    masks = [np.ones(len(texts_of([shard])), bool) for shard in shards]
    with collect_notices() as notices:
        space = vocabulary.fit_vocabulary(LocalRunner(), shards, masks, TextSettings("en"))
    assert len(space.terms) <= 400
    assert "refund" in space.terms
    assert "rarest were dropped" in notices[0]
