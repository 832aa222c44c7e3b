import datetime
import os
import zipfile

import numpy as np
import polars as pl
import pytest

from docsort import DocsortError
from docsort.files.atomic import atomic_path
from docsort.files.formats import xlsx_writer
from docsort.files.read import read_table
from docsort.files.write import check_output, table_writer, with_results, write_table

FORMATS = ["csv", "tsv", "xlsx", "json", "jsonl", "parquet"]
TABLE = pl.DataFrame(
    {
        "id": ["007", "1e3", "NA", "-1"],
        "text": ['a "b",\nc', None, "<r>ข่าว</r>", "</script> _x000D_ \x01"],
    }
)


@pytest.mark.parametrize("suffix", FORMATS)
def test_every_row_and_column_comes_back(tmp_path, suffix):
    write_table(TABLE, tmp_path / f"a.{suffix}")
    assert read_table(tmp_path / f"a.{suffix}").equals(TABLE)


@pytest.mark.parametrize("suffix", FORMATS)
def test_batches_may_bring_new_columns_and_types(tmp_path, suffix):
    with table_writer(tmp_path / f"a.{suffix}") as writer:
        writer.write(pl.DataFrame({"id": [1], "text": [None]}))
        writer.write(pl.DataFrame({"text": ["b"], "id": ["007"], "late": ["x"]}))
    assert read_table(tmp_path / f"a.{suffix}").rows() == [("1", None, None), ("007", "b", "x")]
    assert len(list(tmp_path.iterdir())) == 1


def test_formulas_stay_text(tmp_path):
    risky, safe = ["=SUM(A1)", "+cmd", "-2+3", "@you", " =1"], ["-1.5", "+62", "-", "a=b"]
    table = pl.DataFrame({"=name": risky + safe, "cluster": -1})
    write_table(table, tmp_path / "a.csv")
    assert (tmp_path / "a.csv").read_text().splitlines() == [
        "'=name,cluster",
        *(f"'{text},-1" for text in risky),
        *(f"{text},-1" for text in safe),
    ]
    write_table(table, tmp_path / "a.xlsx")
    assert b"<f>" not in zipfile.ZipFile(tmp_path / "a.xlsx").read("xl/worksheets/sheet1.xml")
    assert read_table(tmp_path / "a.xlsx").equals(table)


def test_a_workbook_keeps_values_exact(tmp_path):
    day = datetime.date(2024, 2, 29)
    share = np.array([0.9], np.float32)
    write_table(pl.DataFrame({"id": 2**60 + 1, "day": day, "p": share}), tmp_path / "a.xlsx")
    assert read_table(tmp_path / "a.xlsx").row(0) == (str(2**60 + 1), day, 0.9)


@pytest.mark.parametrize(
    ("texts", "message"),
    [(["a" * 32_768], "row 2"), (["😀" * 20_000], "row 2"), (list("abc"), "at most 2 rows")],
)
def test_workbook_limits_are_errors(tmp_path, monkeypatch, texts, message):
    monkeypatch.setattr(xlsx_writer, "MAX_ROWS", 3)
    with pytest.raises(DocsortError, match=message):
        write_table(pl.DataFrame({"text": texts}), tmp_path / "a.xlsx")
    assert not list(tmp_path.iterdir())


def test_bytes_are_refused_by_json(tmp_path):
    with pytest.raises(DocsortError, match="'images' holds bytes"):
        write_table(pl.DataFrame({"images": [[b"a"]]}), tmp_path / "a.jsonl")


def test_results_never_replace_an_input_column(notices):
    table = pl.DataFrame({"Cluster": ["a"], "cluster_1": ["b"]})
    result = with_results(table, cluster=np.array([0]), predicted=[None])
    assert result.row(0, named=True) == {
        "cluster_2": "a",
        "cluster_1": "b",
        "cluster": 0,
        "predicted": None,
    }
    assert "'cluster_2'" in notices[0]


def test_outputs_are_checked_before_the_work(saved, tmp_path):
    source = saved("a.csv", "text\na\n")
    os.link(source, tmp_path / "link.csv")
    for name, message in [
        ("a.csv", "is an input"),
        ("link.csv", "is an input"),
        ("absent/a.csv", "no folder"),
        ("a.doc", "End its name in"),
    ]:
        with pytest.raises(DocsortError, match=message):
            check_output(tmp_path / name, [None, "-", source], table=True)


def test_a_file_in_an_input_folder_is_an_input(saved, tmp_path):
    with pytest.raises(DocsortError, match="is an input"):
        check_output(saved("shards/1.csv", "text\na\n"), [tmp_path / "shards"])


def test_an_interrupted_write_leaves_the_old_file(saved, tmp_path):
    path = saved("a.csv", "old")
    with pytest.raises(KeyboardInterrupt), table_writer(path) as writer:
        writer.write(TABLE)
        raise KeyboardInterrupt
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "old")


@pytest.mark.skipif(os.name != "posix", reason="needs file modes and symbolic links")
def test_replacing_keeps_the_mode_and_the_link(saved, tmp_path):
    path = saved("private", "old")
    path.chmod(0o600)
    (tmp_path / "link").symlink_to(path)
    with atomic_path(tmp_path / "link") as temporary:
        temporary.write_text("new")
    assert (path.read_text(), path.stat().st_mode & 0o777) == ("new", 0o600)


@pytest.mark.parametrize("streamed", [False, True])
@pytest.mark.parametrize("suffix", FORMATS)
def test_running_out_of_space_is_a_clear_error(saved, tmp_path, suffix, streamed):
    resource = pytest.importorskip("resource")
    path = saved(f"a.{suffix}", "old")
    table = pl.DataFrame({"text": np.random.default_rng(0).random(150_000)})
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    with pytest.raises(DocsortError, match=r"Cannot write.*too large"):
        resource.setrlimit(resource.RLIMIT_FSIZE, (500_000, before[1]))
        try:
            if streamed:
                with table_writer(path) as writer:
                    writer.write(table)
            else:
                write_table(table, path)
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, before)
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "old")
