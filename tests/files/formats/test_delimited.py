import csv
import io
from unittest.mock import patch

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from docsort import DocsortError, read
from docsort.files import blocks
from docsort.files.formats import delimited
from docsort.files.formats.dialect import find_layout
from docsort.files.read import read_table
from docsort.files.settings import ReadSettings

CLEAN = "id,text\n007,the café was closed\n1e3,“crème brûlée” again\n"
TEXTS = ["the café was closed", "“crème brûlée” again"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.replace(",", ";").replace("\n", "\r\n"),
        CLEAN.replace(",", "\t").replace("\n", "\r").rstrip(),
        "Export, March\n\n" + CLEAN.replace(",", ";"),
        "Survey,\n,\n" + CLEAN.replace("\n", "\n,\n\n"),
        "sep=|\n" + CLEAN.replace(",", "|").replace("id|text", " ID|Text "),
        CLEAN.replace(",", ", "),
    ],
)
def test_a_spreadsheets_csv_reads_like_the_clean_file(saved, content, encoding):
    docs = read(saved("a.csv", content, encoding), text="text")
    assert (docs.texts, docs.ids) == (TEXTS, ["007", "1e3"])


def test_a_header_that_the_user_named_is_not_doubted(saved, notices):
    question = "What could we do better next year?"
    assert read(saved("a.csv", f"{question}\nless noise\n"), text=question).texts == ["less noise"]
    assert not notices


def test_values_stay_as_typed(saved):
    values = ["007", "1e3", "true", "NA", "null", "nan"]
    path = saved("[a].csv", "text,team\n" + "".join(f"x^y,{value}\n" for value in values))
    assert read(path, label="TEAM").labels == values


@given(
    rows=st.lists(st.tuples(*[st.text('ab ,;"\n\ré', max_size=8)] * 2), min_size=1, max_size=8),
    separator=st.sampled_from(",;\t"),
    block=st.sampled_from([1, 20, 1000]),
    fast=st.booleans(),
)
def test_both_parsers_read_what_the_csv_module_writes(rows, separator, block, fast):
    rows = [(str(number), *row) for number, row in enumerate(rows)]
    text = io.StringIO(newline="")
    csv.writer(text, delimiter=separator).writerows([("id", "a", "b"), *rows])
    content = text.getvalue().encode()
    with (
        patch.object(blocks, "BLOCK_BYTES", block),
        patch.object(
            delimited, "_strict_lines", delimited._strict_lines if fast else lambda *_: None
        ),
    ):
        found = delimited.read_delimited(io.BytesIO(content), find_layout(content, ReadSettings()))
        table = pl.concat(block.table for block in found)
    assert table.fill_null("").rows() == rows


@pytest.mark.parametrize("separator", ";\t")
def test_long_texts_do_not_hide_the_separator(saved, separator):
    text = "One, two, three,\nfour, five, six.\n" * 10_000
    path = saved("a.csv", f'Nr{separator}Answer\n1{separator}"{text}"\n')
    assert read_table(path).rows() == [("1", text)]


@pytest.mark.parametrize(
    "texts", [['"Hi', "two", 'bye"'], ['"Hi" he said', "b", '"open'], ['"a', *"b" * 30]]
)
def test_stray_quotes_in_tsv_merge_no_records(saved, notices, texts):
    path = saved("a.tsv", "id\ttext\n" + "".join(f"{n}\t{t}\n" for n, t in enumerate(texts)))
    assert read(path).texts == texts
    assert any("quotation mark" in message for message in notices)


def test_inch_marks_and_nul_are_text(saved):
    path = saved("a.csv", 'id,text\n1,a 5" screen\n2,a\0b\n3,a 7" screen\n')
    assert read(path).texts == ['a 5" screen', "a\0b", 'a 7" screen']


@pytest.mark.parametrize("header", ["text", "Answer"])
def test_one_column_keeps_its_commas_and_blank_rows(saved, header):
    path = saved("a.csv", f"{header}\nlate, again\n\nfine, thanks\nslow, dear\n")
    assert read(path).texts == ["late, again", "", "fine, thanks", "slow, dear"]


def test_odd_headers_and_short_rows_lose_nothing(saved, notices):
    table = read_table(saved("a.csv", ",text,text\n0,a,b\n1,c\n"))
    assert table.columns == ["column_1", "text", "text_3"]
    assert table.rows() == [("0", "a", "b"), ("1", "c", None)]
    assert any("line 3" in message for message in notices)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('id,text\n1,"a\nb"\n2,c, d\n', "line 4 has 3 cells"),
        ('id,text\n1,a\n2,"cut sho', "line 3 opens a quotation mark"),
        ("id,text\n", "no rows"),
        ("", "no rows"),
    ],
)
def test_broken_files_are_refused_with_the_cause(saved, content, message):
    with pytest.raises(DocsortError, match=message):
        read(saved("a.csv", content))


@pytest.mark.parametrize("name", ["20newsgroups", "bbc", "federalist", "smsa"])
@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize("columns", [["text"], ["label", "text"]])
def test_real_prose_under_an_unusual_header(corpora, tmp_path, name, separator, columns):
    table = pl.read_parquet(corpora / f"{name}.parquet", columns=columns, n_rows=20)
    table = table.rename({"text": "Answer"})
    table.write_csv(tmp_path / "a.csv", separator=separator)
    assert read_table(tmp_path / "a.csv").fill_null("").equals(table)


@pytest.mark.parametrize(
    ("content", "lines"),
    [
        ('id,text\n1,"Great\n2,late\n3,\n4,it is 15"\n5,bye\n', "line 2 .* line 5 join 4"),
        ('text;mood\n"a\nb";good\n"Great;good\nit is 15";bad\nbye;bad\n', "line 4 .* line 5"),
        ('id,text,n\r\nT1,"Great,5\r\nT2,late, 15",4\r\n', "line 2 .* line 3"),
    ],
)
def test_rows_merged_by_stray_quotes_are_refused(saved, content, lines):
    with pytest.raises(DocsortError, match=lines):
        read(saved("a.csv", content))


@pytest.mark.parametrize(
    "text", ["Hi\nthanks, Support", "it cost\n1,000 euros", "good,cheap\nfast,kind", "a\n1,\nb"]
)
def test_a_text_of_several_lines_is_not_taken_for_rows(saved, text):
    assert read(saved("a.csv", f'id,text\n1,"{text}"\n2,bye\n')).texts == [text, "bye"]


@pytest.mark.parametrize(
    "content", ["sep=;\r\nAnswer\r\na, b\r\nc\r\n\r\n", "sep=,\ntext\na, b\nc"]
)
def test_excels_separator_line_is_no_header(saved, content):
    assert read(saved("a.csv", content)).texts == ["a, b", "c"]


@given(st.text('a1 ,"\n\r', max_size=25))
def test_the_two_parsers_agree_on_any_text(body):
    content = f"id,text\n{body}".encode()

    def outcome():
        try:
            layout = find_layout(content, ReadSettings())
            found = delimited.read_delimited(io.BytesIO(content), layout)
            return [row for block in found for row in block.table.rows()]
        except DocsortError:
            return None

    fast = outcome()
    with patch.object(delimited, "_strict_lines", lambda *_: None):
        assert fast == outcome()
