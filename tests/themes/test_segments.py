import numpy as np
import polars as pl
import pytest

from docsort.errors import DocsortError
from docsort.progress import collect_notices
from docsort.themes.segments import MOST_VALUES, segments_of


def shown(values):
    segments = segments_of(pl.Series("column", values))
    return [segments.labels[code] for code in segments.codes]


def test_spellings_merge_and_blanks_get_their_own_segment():
    segments = segments_of(pl.Series("region", ["South", "north", "North ", "North", " ", None]))
    assert segments.labels == ["North", "South", "(missing)"]
    assert segments.values.to_list() == ["North", "South", None]
    assert segments.codes.tolist() == [1, 0, 0, 0, 2, 2]


def test_numbers_are_in_order_whatever_else_was_typed_among_them():
    segments = segments_of(pl.Series("score", ["10", "2", "2.0", "4,5", "1,200", "unsure", ""]))
    assert segments.labels == ["2", "4.5", "10", "1200", "unsure", "(missing)"]
    assert segments.n_ordered == 4
    np.testing.assert_equal(segments.numbers, [10, 2, 2, 4.5, 1200, np.nan, np.nan])


@pytest.mark.parametrize("values", [[3, None, 1, 3], [0.5, None, 0.25], [True, False, None, True]])
def test_typed_values_keep_their_type(values):
    column = pl.Series("column", values)
    segments = segments_of(column)
    assert segments.values.dtype == column.dtype
    assert segments.values.gather(segments.codes).to_list() == values


def test_many_numbers_go_in_ranges():
    assert shown(range(100)) == [f"{n // 20 * 20} to {n // 20 * 20 + 19}" for n in range(100)]
    assert set(shown([0] * 100 + list(range(1, 31)))) == {"0", "1 to 4", "5 to 30"}


def test_codes_with_leading_zeros_have_no_mean():
    assert segments_of(pl.Series("zip", ["01234", "90210", "01234"])).kind == "category"


def test_rare_values_are_counted_together():
    with collect_notices() as notices:
        labels = shown(["common"] * 5 + [f"town {n}" for n in range(MOST_VALUES + 9)])
    assert (len(set(labels)), labels.count("(other)")) == (MOST_VALUES + 1, 10)
    assert "210 values" in notices[0]


def test_columns_with_nothing_to_compare_are_refused():
    with pytest.raises(DocsortError, match="different value for every document"):
        shown([f"T{n}" for n in range(50)])
    with pytest.raises(DocsortError, match="is empty"):
        shown(["", None])


def test_odd_numbers_and_names():
    assert shown([1.0] * 9 + [float("inf"), float("nan")])[-3:] == ["1", "inf", "(missing)"]
    assert len(set(shown([10**17, 10**17 + 1]))) == 2
    assert segments_of(pl.Series("^a.*$", ["x"])).name == "^a.*$"


def test_placeholders_are_missing_values():
    assert shown(["NA", "n/a", "N/A ", "-", "?", "None"]) == ["NA", *["(missing)"] * 4, "None"]
    assert shown(["+", "-", "n/a"]) == ["+", "-", "(missing)"]


def test_a_scale_with_labelled_ends_and_many_non_answers_is_numeric():
    points = ["0 - Not at all likely", "1 (poor)", "5 stars", "7", "Very likely (10)"]
    segments = segments_of(pl.Series(" score ", points + ["Don't know"] * 5))
    assert (segments.name, segments.labels) == ("score", ["0", "1", "5", "7", "10", "Don't know"])
    assert np.nanmean(segments.numbers) == 4.6
    assert segments_of(pl.Series("region", ["1 - North", "2 - South"])).kind == "category"
    assert segments_of(pl.Series("children", ["1", "2", "3-4", "5 or more"])).kind == "category"


@pytest.mark.parametrize(
    "bands",
    [
        ["Under 18", "18-24", "25 to 64", "65+", "Prefer not to say"],
        ["< $9,000", "$9,000 - $20,000", "$20k-$100k", "Over $100,000"],
        ["1 - Poor", "2 - Fair", "10 - Superb"],
    ],
)
def test_bands_are_in_their_own_order(bands):
    values = [band for count, band in enumerate(bands, 1) for _ in range(count)]
    assert segments_of(pl.Series("band", values)).labels == bands
