"""The apostrophe that keeps a spreadsheet from running a CSV file's text, put on and taken off."""

import polars as pl

from docsort.files.cells import as_text

# Apostrophes that were already there count too, so that taking one off restores any text.
_FORMULA = r"^'*(?:[\t\r]|\s*[=+\-@])"
# A signed number is only a number, and a lone dash only a dash.
_HARMLESS = r"^'*\s*[+-]?[0-9.,]*(?:[0-9][eE][+-]?[0-9]+)?%?\s*$"


def guarded(table: pl.DataFrame) -> tuple[pl.DataFrame, int]:
    """The table as CSV can hold it safely, and how many of its cells gained an apostrophe."""
    n_cells = 0

    def guard(column: pl.Series) -> pl.Series:
        nonlocal n_cells
        if column.dtype.is_numeric() or column.dtype == pl.Boolean:
            return column
        text = as_text(column)
        risky = _is_formula(text)
        n_cells += int(risky.sum())
        return ("'" + text).zip_with(risky, text) if risky.any() else text

    columns = list(map(guard, table))
    n_body = n_cells
    names = guard(pl.Series(table.columns, dtype=pl.String))
    return pl.DataFrame(dict(zip(names, columns, strict=True))), n_body


def unguarded(table: pl.DataFrame) -> pl.DataFrame:
    """A table of text as it was before `guarded`."""
    quoted = table.select(pl.all().str.starts_with("'"))
    columns = table.get_columns()
    for place, text in enumerate(columns):
        if quoted.to_series(place).any():
            rows = quoted.to_series(place).arg_true()
            cells = text.gather(rows)
            if (is_guard := _is_formula(cells)).any():
                plain = cells.filter(is_guard).str.strip_prefix("'")
                columns[place] = text.clone().scatter(rows.filter(is_guard), plain)
    return pl.DataFrame(columns)


def _is_formula(text: pl.Series) -> pl.Series:
    return (text.str.contains(_FORMULA) & ~text.str.contains(_HARMLESS)).fill_null(False)
