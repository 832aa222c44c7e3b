import pytest

from docsort import DocsortError, read, read_shards
from docsort.files.read import read_batches


def every_way(source, **options):
    """The texts and labels, read whole, in batches and in shards."""
    shards = (batch for shard in read_shards(source, **options) for batch in shard.batches())
    for batches in ([read(source, **options)], read_batches(source, **options), shards):
        yield [pair for docs in batches for pair in zip(docs.texts, docs.labels, strict=True)]


def test_files_may_spell_their_columns_differently(saved, tmp_path):
    saved("1.csv", "text,team\na,x\n")
    saved("2.csv", "TEAM,Text \ny,b\n")
    saved("3.jsonl", '{"Text": "c", "team": "x"}\n{"text": "d", "Team": "y"}\n')
    for pairs in every_way(tmp_path, label="team"):
        assert pairs == [("a", "x"), ("b", "y"), ("c", "x"), ("d", "y")]


@pytest.mark.parametrize(
    "reader", [read, read_batches, lambda path: (list(s.batches()) for s in read_shards(path))]
)
def test_a_file_without_the_text_column_is_refused(saved, tmp_path, reader):
    saved("1.csv", "id,text\n1,a\n")
    saved("2.csv", "id,comment\n2,b\n")
    with pytest.raises(DocsortError, match=r"2\.csv has no column 'text'.*'comment'"):
        list(reader(tmp_path))
    assert read(tmp_path, text=["text", "comment"]).texts == ["a", "b"]


def test_a_file_without_the_label_column_is_named(saved, tmp_path, notices):
    saved("1.csv", "text,team\na,x\n")
    saved("2.csv", "id,text\n2,b\n")
    assert read(tmp_path, label="team").labels == ["x", ""]
    assert "2.csv has no column 'team'" in notices[-1]
