"""A column as segments: the values, or ranges of numbers, that documents are counted under."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np
import polars as pl

from docsort.errors import DocsortError
from docsort.files.cells import as_text, name_key
from docsort.progress import notice
from docsort.text.non_answers import is_non_answer

MISSING, OTHER = "(missing)", "(other)"
MOST_VALUES = 200
_MOST_NUMBERS = 20  # Scales from 0 to 10 keep their values, and ages and prices go in ranges.
_RANGES = 5
_LARGEST = 1e15  # Longer numbers are codes, and floats would confuse them.
_NUMERIC_SHARE = 0.8  # Room for stray words among ratings.
_MOST_BANDS = 12  # Such as age bands. More values than this are easier to read commonest first.
# What people type for no value. "NA" and "none" are left alone: they may be a region or a choice.
_PLACEHOLDER = r"(?i)^(|[-–—_.?]+|#?n/a|n\.a\.?|\(missing\)|\(blank\))$"
# "10 - Extremely likely", "1 (poor)", "5 stars" or "Very good (5)", but not "18-24" or "5 or more".
_SCALE_POINT = r"^(\d{1,2})(?:\s*[-–=:.(]\s*\pL\D*|\s+stars?)$|^\pL\D*\((\d{1,2})\)$"


@dataclass(eq=False)
class Segments:
    """
    values: one a segment. If any document has no value, the last is null.
    labels: the values as they are shown.
    codes: each document's segment.
    n_ordered: how many segments, from the first, are numbers or periods in rising order.
    numbers: each document's number or NaN, if the column is numeric.
    period: such as "month", if the column holds dates.
    """

    name: str
    values: pl.Series
    labels: list[str]
    codes: np.ndarray
    n_ordered: int = 0
    numbers: np.ndarray | None = None
    period: str | None = None
    notices: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        """Documents with the code -1 get a segment of their own."""
        if (self.codes < 0).any():
            self.codes = np.where(self.codes < 0, len(self.labels), self.codes)
            self.values = self.values.extend_constant(None, 1)
            self.labels = [*self.labels, MISSING]

    @property
    def kind(self) -> Literal["category", "number", "time"]:
        return "time" if self.period else "category" if self.numbers is None else "number"

    @property
    def n_known(self) -> int:
        """How many segments, from the first, have a value."""
        return self.values.count()


def segments_of(column: pl.Series) -> Segments:
    """Numbers come first, in order. Other values follow, in `_word_labels`' order."""
    name = " ".join(column.name.split())
    column = column.alias("text")  # Polars takes some names for patterns.
    text = as_text(column).str.strip_chars().fill_null("").alias("text")
    table = text.value_counts(name="n")
    is_placeholder = table["text"].str.contains(_PLACEHOLDER)
    if "+" in table["text"]:
        is_placeholder &= ~table["text"].is_in(["-", "--"])
    table = table.filter(~is_placeholder)
    if table.is_empty():
        raise DocsortError(f"Column {name!r} is empty.")
    table = table.with_columns(number=_numbers(table["text"]))
    is_number = table["number"].is_not_null()
    if not _is_numeric(table):
        labelled = _word_labels(table, name)
    elif is_number.all():
        labelled = _number_labels(table)
    else:
        words = _word_labels(table.filter(~is_number), name)
        labelled = pl.concat([_number_labels(table.filter(is_number)), words])
    numeric = labelled.drop_nulls("number")
    labels = labelled["label"].unique(maintain_order=True)

    def by_document(values: pl.Series, missing: float) -> np.ndarray:
        return text.replace_strict(labelled["text"], values, default=missing).to_numpy()

    codes = by_document(labelled["label"].rle_id().cast(pl.Int64), -1)
    numbers = by_document(labelled["number"].fill_null(np.nan), np.nan) if len(numeric) else None
    values, n_ordered = labels, numeric["label"].n_unique()
    is_plain = column.dtype.is_integer() or column.dtype.is_float()
    if column.dtype == pl.Boolean or (
        is_plain and n_ordered == len(table)
    ):  # They keep their type.
        values = column.gather(np.unique(codes, return_index=True)[1][-len(labels) :])
    return Segments(name, values, labels.to_list(), codes, n_ordered, numbers)


def _is_numeric(table: pl.DataFrame) -> bool:
    """Answers such as "don't know" do not count against a scale, however many give them."""
    words = table.filter(pl.col("number").is_null())
    if not (n_numbers := float(table["n"].sum()) - float(words["n"].sum())):
        return False
    n_words = float(words["n"].filter(~is_non_answer(words["text"].to_list())).sum())
    return n_numbers >= _NUMERIC_SHARE * (n_numbers + n_words)


def _numbers(text: pl.Series) -> pl.Series:
    """4,5 is four and a half, and 1,200 twelve hundred. A leading zero marks a code."""
    is_grouped = text.str.contains(r"^-?[1-9]\d{0,2}(,\d{3})+(\.\d+)?$")
    plain = text.str.replace_all(",", "").zip_with(is_grouped, text.str.replace(",", "."))
    numbers = plain.cast(pl.Float64, strict=False)
    if text.str.contains(r"^0\d+$").any():
        return numbers.clear(len(numbers))
    if numbers.count():  # Alone, "1 - North" and "2 - South" would be codes and not a scale.
        points = text.str.extract_groups(_SCALE_POINT).struct.unnest()
        numbers = points.select(pl.coalesce(numbers, pl.all().cast(pl.Float64))).to_series()
    return pl.select(pl.when(numbers.abs() < _LARGEST).then(numbers)).to_series()


def _number_labels(table: pl.DataFrame) -> pl.DataFrame:
    """Each number under itself or, if there are many, in one of a few about equally full ranges."""
    number, count = pl.col("number"), pl.col("n").cast(pl.Int64)
    table = table.sort("number", "text")
    part = number
    if table["number"].n_unique() > _MOST_NUMBERS:
        part = ((count.cum_sum() - count) * _RANGES // count.sum()).alias("part")
        table = table.with_columns(part).with_columns(pl.col("part").min().over("number"))
        part = pl.col("part")
    low, high = (
        end.over(part).cast(pl.String).str.strip_suffix(".0")
        for end in (number.min(), number.max())
    )
    label = pl.when(low == high).then(low).otherwise(low + " to " + high)
    return table.select("text", "number", label=label)


def _word_labels(table: pl.DataFrame, name: str) -> pl.DataFrame:
    """Spellings that differ in case or spacing are one value, under the commonest of them.

    The commonest value comes first, unless they are bands such as "18-24".
    """
    if len(table) > _MOST_NUMBERS and table["n"].max() == 1:
        raise DocsortError(
            f"Column {name!r} has a different value for every document, so there is nothing to "
            "compare. Choose a column that documents share, such as a region or a rating."
        )
    table = (
        table.with_columns(key=pl.Series(list(map(name_key, table["text"])), dtype=pl.String))
        .sort("n", "text", descending=[True, False])
        .with_columns(label=pl.col("text").first().over("key"), n=pl.col("n").sum().over("key"))
        .sort(pl.col("label") == OTHER, "n", "key", descending=[False, True, False])
    )
    table = _bands_in_order(table)
    if (n_values := table["key"].n_unique()) > MOST_VALUES:
        notice(
            f"Column {name!r} has {n_values:,} values. All but the commonest {MOST_VALUES} are "
            f"counted together as {OTHER}."
        )
    label = pl.when(pl.col("key").rle_id() < MOST_VALUES).then("label").otherwise(pl.lit(OTHER))
    return table.select("text", number=pl.lit(None, pl.Float64), label=label)


def _bands_in_order(table: pl.DataFrame) -> pl.DataFrame:
    """By their first numbers, if most have one. "Under 18" comes before "18-24"."""
    key = pl.col("key")
    first = key.str.extract(r"\d+(?:[,. ]\d{3})*k?", 0).str.replace("k", "000")
    first = first.str.replace_all(r"\D", "").cast(pl.Float64, strict=False)
    values = table.unique("key").select(first).to_series()
    if len(values) > _MOST_BANDS or 2 * values.count() <= len(values):
        return table
    is_open_above = key.str.contains(r"[+>]|over|above|more|older")
    return table.sort(
        first, is_open_above, key.str.count_matches(r"\d+"), nulls_last=True, maintain_order=True
    )
