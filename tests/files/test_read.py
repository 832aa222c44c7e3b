import gzip
import io
import json
import subprocess
import sys
import zipfile

import numpy as np
import pandas as pd
import polars as pl
import pytest
import xlsxwriter

from docsort import DocsortError, read
from docsort.files import blocks, streams
from docsort.files.documents import as_documents, as_texts
from docsort.files.formats import parquet
from docsort.files.read import read_batches
from docsort.files.write import write_table

RECORDS = [{"id": "007", "text": "late parcel"}, {"id": "8", "text": "wrong bill"}]
TEXTS = ["late parcel", "wrong bill"]
LINES = "".join(json.dumps(record) + "\n" for record in RECORDS)


def test_the_evident_columns_are_taken_and_named(notices):
    docs = read(
        {
            "ID": [1, 2],
            "Subject ": ["Late", None],
            "complaint": ["my parcel has not come", "the bill is wrong again"],
            "label": ["a", "b"],
        }
    )
    assert docs.texts == ["Late\nmy parcel has not come", "the bill is wrong again"]
    assert (docs.ids, docs.titles, docs.labels) == (["1", "2"], ["Late", ""], None)
    assert notices == [
        "Using column 'complaint' as the text, 'Subject ' as the title, 'ID' as the id."
    ]


def test_named_text_columns_are_joined_and_no_title_is_added():
    table = {"title": ["t"], "a": ["one"], "b": ["two"]}
    assert read(table, text=["B", "a"]).texts == ["two\none"]
    assert read(table, text=["title", "a"], title="title").texts == ["t\none"]


@pytest.mark.parametrize(
    ("table", "text", "message"),
    [
        ({"good": ["fast and kind"], "bad": ["slow and rude"]}, None, "'good', 'bad'"),
        ({"a": [1], "b": [2]}, None, "no evident text column"),
        ({"a": ["x"]}, "body", "no column 'body'. Its columns are 'a'"),
        ({"Body": ["x"], "BODY": ["y"]}, "body", "could mean"),
    ],
)
def test_doubt_about_a_column_names_the_candidates(table, text, message):
    with pytest.raises(DocsortError, match=message):
        read(table, text=text)


@pytest.mark.parametrize(
    "column",
    [
        ["a b", None, float("nan")],
        np.array(["a b", None, np.nan], object),
        pd.Series(["a b", None, None], index=[5, 3, 1]),
        pd.Series(["a b", pd.NA, pd.NA], dtype="string"),
        pl.Series(["a b", None, None]),
        pd.DataFrame({"text": ["a b", None, np.nan], "mixed": [1, "x", 2.5]}),
        pl.LazyFrame({"text": ["a b", None, ""]}),
        [{"text": "a b"}, {"text": None}, {}],
    ],
)
def test_missing_values_stay_in_place_and_are_never_the_word_nan(column):
    assert as_texts(column) == read(column).texts == ["a b", "", ""]
    assert as_documents(column).table.height == 3


def test_labels_that_became_floats_are_still_whole():
    frame = pd.DataFrame({"text": ["a", "b"], "class": [3, None]})
    assert read(frame, label="class").labels == ["3", ""]


@pytest.mark.parametrize("wrong", ["one text", 7, [["a"]], [b"a"], np.eye(2)])
def test_what_is_not_texts_is_refused(wrong):
    with pytest.raises(DocsortError):
        as_texts(wrong)


def test_a_list_of_texts_needs_no_polars():
    script = (
        "import sys; from docsort.files.documents import as_documents; as_documents(['a', None]); "
        "assert 'polars' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


def test_take_keeps_everything_aligned():
    docs = read(RECORDS).take([1])
    assert (list(docs), docs.ids, docs.column("text")) == (TEXTS[1:], ["8"], TEXTS[1:])


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "jsonl", "parquet"])
def test_lists_of_labels_survive_every_format(tmp_path, suffix):
    table = pl.DataFrame({"text": ["a", "b", "c"], "labels": [["x", "007"], [], None]})
    write_table(table, tmp_path / f"a.{suffix}")
    docs = read(tmp_path / f"a.{suffix}", label="labels")
    assert (docs.label_sets, docs.labels) == ([["x", "007"], [], []], ["x|007", "", ""])


@pytest.mark.parametrize(
    "content",
    [
        json.dumps(RECORDS, indent=1),
        json.dumps(TEXTS),
        json.dumps({"count": 2, "result": {"hits": RECORDS}}),
        json.dumps({"text": TEXTS}),
        json.dumps({"a": {"text": TEXTS[0]}, "b": {"text": TEXTS[1]}}),
        pd.DataFrame(RECORDS).to_json(),
        LINES.replace("\n", "\r\n\r\n"),
    ],
)
def test_the_usual_shapes_of_json(saved, content):
    assert read(saved("a.json", content)).texts == TEXTS


def test_json_values_of_mixed_types_are_all_kept(saved):
    rows = [
        {"id": 7, "post": {"body": "half \ud83d"}, "tags": [1, "a"]},
        {"id": "007", "post": {"body": "b", "likes": 2}, "big": 10**30},
    ]
    docs = read(saved("a.json", json.dumps(rows)), text="post.body")
    assert docs.texts == ["half \ufffd", "b"]
    assert docs.ids == ["7", "007"]
    assert docs.column("tags") == ['["1", "a"]', ""]
    assert docs.column("big") == ["", str(10**30)]


def test_fields_of_objects_are_columns():
    assert read([{"n": 1, "post": {"body": "late parcel"}}]).texts == TEXTS[:1]


def test_a_text_file_has_one_document_a_line(saved):
    path = saved("a.txt", 'Content\r\n\r\n"Hi, you\u2028there\r\n\x1b[1mbold\r\n\r\n')
    assert read(path).texts == ["Content", "", '"Hi, you\u2028there', "\x1b[1mbold"]


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize(
    "content",
    [LINES, "late parcel\nwrong bill", "id;text\n1;late parcel\n2;wrong bill\n"],
)
def test_standard_input_is_recognised_by_content(monkeypatch, content, pack):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(pack(content.encode()))))
    assert read("-").texts == TEXTS


def test_a_workbook_with_a_cover_sheet_and_a_title(tmp_path, notices):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        book.add_worksheet("Cover").write(0, 0, "Read me")
        sheet = book.add_worksheet("Data")
        for row, cells in {0: ["Survey"], 2: ["id", "Text "], 3: ["007", "a"], 5: [8, "b"]}.items():
            sheet.write_row(row, 1, cells)
    docs = read(tmp_path / "a.xlsx")
    assert (docs.ids, docs.texts) == (["007", "8"], ["a", "b"])
    assert "Reading sheet 'Data', and not 'Cover'. Choose with --sheet." in notices


@pytest.mark.parametrize(("text", "expected"), [(None, ["a", "b"]), ("Earlier", ["c"])])
def test_a_cover_sheets_title_does_not_hide_the_answers(tmp_path, notices, text, expected):
    sheets = {"Cover": ["Title", "Contents"], "Old": ["Earlier", "c"], "New": ["Answer", "a", "b"]}
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        for name, cells in sheets.items():
            book.add_worksheet(name).write_column(0, 0, cells)
        book.add_worksheet("Hidden").hide()
    assert read(tmp_path / "a.xlsx", text=text).texts == expected
    assert notices[0].startswith(f"Reading sheet {'Old' if text else 'New'!r}")
    assert "'Hidden'" in notices[0]


def test_a_far_off_cell_is_refused_before_it_fills_memory(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "text")
        sheet.write("XFD20000", "stray")
    with pytest.raises(DocsortError, match="16,384 columns"):
        read(tmp_path / "a.xlsx")


@pytest.mark.parametrize("name", ["a.txt.gz", "a.xlsx", "a.docx"])
def test_expansion_past_the_limit_is_refused(saved, monkeypatch, name):
    monkeypatch.setattr(streams, "MAX_EXPANDED_BYTES", 2**20)
    packed, content = io.BytesIO(), b"a" * 2**22
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("part.xml", content)
    with pytest.raises(DocsortError, match="expands past 1 MB"):
        read(saved(name, gzip.compress(content) if name.endswith("gz") else packed.getvalue()))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.jsonl", LINES + '{"id": ', "Line 3 is not valid JSON"),
        ("a.json", "[" * 100_000, "nested more than"),
        ("b.json", '[{"a":' + "[" * 50 + "]" * 50 + "}]", "nested more than"),
        ("a.csv.gz", gzip.compress(b"text\nabc\n", mtime=0)[:-6], "cut short"),
        ("a.parquet", b"PAR1 and no more", "damaged"),
        ("a.xlsx", b"PK\x03\x04 and no more", "damaged"),
        ("a.xls", b"\xd0\xcf\x11\xe0", "damaged"),
        ("a.png", b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "not text"),
    ],
    ids=lambda value: value[:12] if isinstance(value, str) else "",
)
def test_damaged_files_are_named_with_the_cause(saved, name, content, message):
    with pytest.raises(DocsortError, match=f"{name}.*{message}"):
        read(saved(name, content))


def test_a_missing_file_is_named():
    with pytest.raises(DocsortError, match="no file or folder 'absent'"):
        read("absent")


@pytest.fixture
def small_blocks(monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 100)
    monkeypatch.setattr(parquet, "BLOCK_ROWS", 3)


@pytest.mark.parametrize("suffix", ["csv", "jsonl", "parquet"])
def test_batches_add_up_to_the_file(tmp_path, small_blocks, suffix):
    # The later rows would favour the other column, were it chosen again.
    rows = [(f"many words\nin row {n}", "-") for n in range(20)] + [("", "other words")] * 5
    write_table(pl.DataFrame(rows, ["a", "b"], orient="row"), tmp_path / f"a.{suffix}")
    batches = list(read_batches(tmp_path / f"a.{suffix}", batch_size=10))
    assert list(map(len, batches)) == [10, 10, 5]
    assert [text for batch in batches for text in batch] == [row[0] for row in rows]


def test_batches_come_before_the_rest_is_parsed(saved, small_blocks):
    batches = read_batches(saved("a.jsonl", LINES * 20 + "broken"), batch_size=2)
    assert next(batches).texts == TEXTS
    with pytest.raises(DocsortError, match="Line 41"):
        list(batches)


def test_keys_may_come_and_go_between_blocks(saved, small_blocks):
    path = saved("a.jsonl", LINES * 3 + '{"id": 1, "late": true}\n' * 10)
    docs = read(path)
    assert (docs.ids[-1], docs.column("late")[-1], docs[-1]) == ("1", "true", "")
    assert [text for batch in read_batches(path, batch_size=2) for text in batch] == docs.texts


def test_types_widen_between_blocks_as_they_do_within_one(saved, monkeypatch):
    rows = [
        {"*": 1, "n": None, "tags": [], "post": {"body": "a"}},
        {"*": 1.5, "n": 2, "tags": [{"k": 1}], "post": {"body": "b", "likes": 2}},
        {"tags": [{"k": "x"}, {"other": True}], "post": None},
    ]
    path = saved("a.jsonl", "\n".join(map(json.dumps, rows)))
    whole = read(path, text="post.body")
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 1)
    assert read(path, text="post.body").table.equals(whole.table)
    assert (whole.texts, whole.table["n"].to_list()) == (["a", "b", ""], [None, 2, None])


@pytest.mark.parametrize(
    ("name", "form"), [("a.csv", 'id,text\n1,"{}"\n'), ("a.txt", "{}"), ("a.json", '["{}"]')]
)
def test_a_document_larger_than_a_block(saved, name, form):
    text = "word, " * 1_000_000
    assert read(saved(name, form.format(text))).texts == [text]


def test_a_text_in_place_of_a_file_gets_advice_for_the_command_too():
    with pytest.raises(DocsortError, match="pipe it in"):
        read("I lost my card")
