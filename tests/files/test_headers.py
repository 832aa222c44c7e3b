import polars as pl
import pytest

from docsort import DocsortError, read, read_shards
from docsort.files.read import read_batches, read_table

ANSWERS = [
    "my parcel has not arrived yet",
    "the app crashes on every start",
    "I was charged twice, again",
    "nobody answers the phone at night",
    "the refund took six whole weeks",
    "the box came open and wet",
]
TEAMS = ["delivery", "app", "billing", "app", "billing", "delivery"]


def csv_of(*columns, header=None, separator=","):
    table = pl.DataFrame(dict(zip(header or "abcde", columns, strict=False)))
    return table.write_csv(include_header=bool(header), separator=separator)


@pytest.mark.parametrize("name", ["a.csv", "a.txt"])
@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize("columns", [(TEAMS, ANSWERS), (ANSWERS, TEAMS)])
def test_labels_beside_texts_need_no_header(saved, name, separator, columns):
    docs = read(saved(name, csv_of(*columns, separator=separator)))
    assert (docs.texts, docs.labels) == (ANSWERS, TEAMS)


def test_a_file_of_labelled_messages(inputs):
    docs = read(inputs / "sms-no-header.txt")
    assert (len(docs), docs[0], docs.labels[0]) == (24, "my parcel is late again", "ham")
    assert (
        read(inputs / "sms-no-header.txt", text="column_2", label="column_1").labels == docs.labels
    )


@pytest.mark.parametrize(
    "first", [range(6), [f"T-{n}" for n in range(6)], [f"2026-03-0{n} 10:00" for n in range(1, 7)]]
)
@pytest.mark.parametrize("title", ["", "Export of March\n\n"])
def test_a_first_row_like_the_others_is_kept(saved, notices, first, title):
    docs = read(saved("a.csv", title + csv_of(first, ANSWERS)))
    assert (docs.texts, docs.table.columns) == (ANSWERS, ["column_1", "column_2"])
    assert any("Found no header" in message for message in notices)


def test_a_column_of_sentences_keeps_its_first_and_its_commas(saved):
    assert read(saved("a.csv", "\n".join(ANSWERS[::-1]))).texts == ANSWERS[::-1]
    assert read(saved("a.csv", "\n".join(ANSWERS[2:])), header=False).texts == ANSWERS[2:]


@pytest.mark.parametrize(
    ("header", "columns"),
    [
        (["caseID", "verbatim", "1", "2", "3"], [range(6), ANSWERS, *[[0, 1] * 3] * 3]),
        (["Nr", "Was ist passiert"], [range(6), ANSWERS]),
        (["Abteilung", "Why did you give us this score?"], [TEAMS, ANSWERS]),
        (["Customer feedback"], [ANSWERS]),
        (["", "0"], [range(6), ANSWERS]),
    ],
)
def test_ordinary_headers_are_not_doubted(saved, notices, header, columns):
    assert read(saved("a.csv", csv_of(*columns, header=header))).texts == ANSWERS
    assert not [message for message in notices if "header" in message]


def test_a_likely_header_is_quoted(saved, notices):
    assert read(saved("a.csv", csv_of(ANSWERS, header=["Anmerkung"]))).texts == ANSWERS
    assert "'Anmerkung' as the header" in notices[0]


def test_an_ambiguous_first_row_stops_and_the_option_settles_it(saved):
    path = saved("a.csv", "Too slow\nToo dear\nFine\n")
    with pytest.raises(DocsortError, match=r"'Too slow'.*--header or --no-header"):
        read(path)
    for header, texts in {
        True: ["Too dear", "Fine"],
        False: ["Too slow", "Too dear", "Fine"],
    }.items():
        assert read(path, header=header).texts == texts
        assert read_table(path, header=header).to_series().to_list() == texts
        assert next(read_batches(path, header=header)).texts == texts
        assert next(read_shards(path, header=header)[0].batches()).texts == texts


def test_no_header_overrules_a_usual_name(saved):
    assert read(saved("a.csv", "text\nimage\n"), header=False).texts == ["text", "image"]


def test_a_header_that_is_no_flag_is_refused(saved):
    with pytest.raises(DocsortError, match="True, False or None"):
        read(saved("a.csv", "text\na\n"), header=0)


@pytest.mark.parametrize("text", [None, "Q1", "what could we do better?"])
def test_qualtrics(inputs, text):
    docs = read(inputs / "qualtrics.csv", text=text)
    assert (len(docs), docs[0], docs.ids[0]) == (24, "my parcel is late again", "R_000")
    assert docs.table.columns == ["StartDate", "ResponseId", "Q1"]
    assert docs.take([0]).column("Start Date") == ["2026-03-01 10:00:00"]


@pytest.mark.parametrize(
    "header",
    [
        "ResponseId,Q1\nResponse ID,What went wrong?\n",
        "Respondent ID,What went wrong?\n,Open-Ended Response\n",
    ],
)
def test_a_surveys_second_header_row_is_no_answer(saved, header):
    path = saved("a.csv", header + csv_of(range(6), ANSWERS))
    assert read(path, text="What went wrong?").texts == ANSWERS


def test_jira(inputs, notices):
    docs = read(inputs / "jira.csv")
    assert (len(docs), docs[1], docs.ids[1]) == (24, "The courier lost my parcel", "SHOP-1")
    assert docs[0].startswith("My parcel is late again\nSteps to reproduce")
    assert not [message for message in notices if "header" in message]


@pytest.mark.parametrize(
    "wording",
    [
        ["Respondent number", "Which team helped you?", "What went wrong?"],
        ["Nummer", "Welches Team hat geholfen?", "Was ging schief?"],
    ],
)
def test_a_row_of_questions_under_the_names_is_not_a_respondent(saved, wording):
    columns = list(map(str, range(18))), TEAMS * 3, ANSWERS * 3
    rows = ([words, *column] for words, column in zip(wording, columns, strict=True))
    path = saved("survey.csv", csv_of(*rows, header=["id", "Q1", "Q2"]))
    assert read(path, "Q2").texts == read(path, wording[2]).texts == ANSWERS * 3
    assert [text for batch in read_batches(path, "Q2") for text in batch.texts] == ANSWERS * 3


@pytest.mark.parametrize(
    "first",
    [
        ["7", "Who knows?", "Where is my parcel?"],
        ["test", "app", "Where is my parcel?"],
        ["", "sales", "Where is my parcel?"],
    ],
)
def test_a_first_respondent_who_asks_questions_is_kept(saved, first):
    columns = list(map(str, range(18))), TEAMS * 3, ANSWERS * 3
    rows = ([cell, *column] for cell, column in zip(first, columns, strict=True))
    assert len(read(saved("survey.csv", csv_of(*rows, header=["id", "Q1", "Q2"])), "Q2")) == 19


@pytest.mark.parametrize("key", [None, "T-{}", "2024-02-{:02}"])
def test_a_first_ticket_with_two_questions_is_kept(saved, key):
    subjects = [
        "Where is my order?",
        *(f"{text[:20]} {'x' * n}" for n, text in enumerate(ANSWERS * 4)),
    ]
    bodies = ["Nothing came. Can you help?", *(f"{t} {'y' * n}" for n, t in enumerate(ANSWERS * 4))]
    keys = [[key.format(number) for number in range(1, 26)]] if key else []
    path = saved("tickets.csv", csv_of(subjects, bodies, *keys, header=["subject", "body", "id"]))
    assert len(read(path, "body")) == 25
