import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from docsort import read
from docsort.files.formulas import guarded, unguarded
from docsort.files.write import table_writer


@given(st.lists(st.none() | st.text("'=+-@ \t1.a", max_size=5), min_size=1))
def test_the_guard_comes_off_any_text(texts):
    table = pl.DataFrame({"text": texts}, {"text": pl.String})
    assert unguarded(guarded(table)[0]).equals(table)


@pytest.mark.parametrize("name", ["a.csv", "a.tsv"])
def test_guarded_cells_are_counted_and_read_back(tmp_path, notices, name):
    texts, labels = ["@shop late", "'tis late", "'=1+1"], ["+ve", "-ve", "+ve"]
    with table_writer(tmp_path / name) as writer:
        for _ in range(2):
            writer.write(pl.DataFrame({"text": texts, "@mood": labels}))
    assert len(notices) == 1 and "10 cells" in notices[0] and ".xlsx" in notices[0]
    docs = read(tmp_path / name, label="@mood")
    assert (docs.texts, docs.labels) == (texts * 2, labels * 2)
