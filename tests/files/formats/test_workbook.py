import datetime
import gc
import zipfile
from pathlib import Path

import polars as pl
import pytest
import xlsxwriter

from docsort import DocsortError, read
from docsort.files.formats.xlsx_writer import write_workbook
from docsort.files.read import read_table
from docsort.files.write import write_table

MOMENTS = pl.DataFrame(
    {
        "id": [1, 2],
        "sent": [datetime.datetime(2026, 3, 1), datetime.datetime(2026, 3, 2, 9, 30)],
        "hour": [datetime.time(8, 15), datetime.time(0, 0)],
        "wait": [datetime.timedelta(hours=30), datetime.timedelta(minutes=5)],
    }
)


@pytest.fixture
def coded(tmp_path):
    """Answers under merged labels, with an error among them, on the second sheet."""
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        book.add_worksheet("3").write_column(0, 0, ["Note", "first"])
        sheet = book.add_worksheet("Answers")
        sheet.write_row("B2", ["team", "text"])
        sheet.merge_range("B3:B5", "delivery")
        sheet.write_column("C3", ["late", "wet", "lost", "dear"])
        sheet.write_formula("B6", "=1/0", value="#DIV/0!")
    return tmp_path / "a.xlsx"


def test_xls(inputs):
    docs = read(inputs / "answers.xls", label="label")
    assert (len(docs), docs[0], docs.labels[0]) == (24, "my parcel is late again", "delivery")


@pytest.mark.parametrize("suffix", ["xlsx", "xls", "ods"])
def test_merged_labels_fill_their_rows_and_errors_are_named(request, coded, notices, suffix):
    path = coded if suffix == "xlsx" else request.getfixturevalue("converted")(suffix, coded)[0]
    docs = read(path, label="team")
    assert (docs.texts, docs.labels) == (["late", "wet", "lost", "dear"], ["delivery"] * 3 + [""])
    assert any("error such as #N/A in 1 cell, from B6" in message for message in notices)


@pytest.mark.parametrize(
    ("sheet", "first"), [("answers", "late"), (2, "late"), ("1", "first"), ("3", "first")]
)
def test_a_sheet_is_chosen_by_name_or_number(coded, sheet, first):
    assert read(coded, sheet=sheet)[0] == first


def test_a_missing_sheet_lists_those_there_are(coded):
    with pytest.raises(DocsortError, match=r"no sheet 3.*'3', 'Answers'"):
        read(coded, sheet=3)


def test_a_formula_that_was_never_calculated_is_named(coded, tmp_path, notices):
    with zipfile.ZipFile(coded) as old, zipfile.ZipFile(tmp_path / "b.xlsx", "w") as new:
        for name in old.namelist():
            content = old.read(name).replace(b' t="e"', b"").replace(b"<v>#DIV/0!</v>", b"<v/>")
            new.writestr(name, content)
    read(tmp_path / "b.xlsx")
    assert any("no stored value in 1 cell, from B6" in message for message in notices)


def test_a_far_off_cell_in_ods_is_refused(tmp_path):
    cell = '<table:table-cell office:value-type="string" table:number-columns-repeated="9999"/>'
    row = f'<table:table-row table:number-rows-repeated="999999">{cell}</table:table-row>'
    with zipfile.ZipFile(tmp_path / "a.ods", "w") as archive:
        archive.writestr("content.xml", f"<table:table>{row}</table:table>")
    with pytest.raises(DocsortError, match="999,999 rows and 9,999 columns"):
        read(tmp_path / "a.ods")


def test_dates_times_and_durations_keep_their_types(tmp_path):
    write_table(MOMENTS, tmp_path / "a.xlsx")
    assert read_table(tmp_path / "a.xlsx").equals(MOMENTS)


def test_libreoffice_opens_what_is_written_and_runs_none_of_it(tmp_path, converted):
    table = MOMENTS.with_columns(text=pl.Series(["=1+1", 'a "b",\nc']))
    paths = tmp_path / "book.xlsx", tmp_path / "plain.csv"
    for path in paths:
        write_table(table, path)
    book, plain = converted("ods", *paths)
    # An ods file stores a long duration in this form.
    assert read_table(book).row(0) == (*table.row(0)[:3], "PT30H00M00S", "=1+1")
    assert read_table(plain)["text"].to_list() == ["'=1+1", 'a "b",\nc']
    for path in (book, plain):
        assert b"table:formula" not in zipfile.ZipFile(path).read("content.xml")


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
@pytest.mark.filterwarnings("error::pytest.PytestUnraisableExceptionWarning")
def test_a_disk_that_fills_while_the_workbook_is_packed_is_one_error():
    with pytest.raises(OSError, match="No space"), Path("/dev/full").open("wb") as file:
        write_workbook([pl.DataFrame({"n": range(5000)})], file)
    gc.collect()
