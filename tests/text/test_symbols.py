import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import docsort
from docsort.text.tokenizer import tokenize

SLOW = re.compile(
    r"""\w*[a-zA-Z] \+\+ (?![a-zA-Z])
      | [a-zA-Z] \# (?![a-zA-Z])
      | \w?[a-zA-Z] & [a-zA-Z]\w? \b (?![;=])
      | \w*[nN] ['’] [tT] \b
      | \w+""",
    re.VERBOSE,
)
PIECES = st.sampled_from(["C", "n", "t", "AT", "7", " ", "+", "++", "#", "&", "'", "’", ";", "."])


def words(text, **options):
    tokens = tokenize([text], **options)
    return [tokens.forms[form] for form in tokens.ids]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("C, C++, C#, F# or C/C++11", "C C++ C# F# or C C++ 11"),
        (".NET, ASP.NET, asp.net, VB.Net and .net", ".NET ASP .NET asp .net VB .Net and .net"),
        ("example.net...net", "example net net"),
        (
            "AT&T's R&D, terms&conditions, a&lt;b ?a=b&q=1",
            "AT&T s R&D terms conditions a lt b a b q 1",
        ),
        ("order#12 a#tag a++b 5++", "order 12 a tag a b 5"),
        ("don't, CAN’T, n'est, John's", "don't CAN’T n est John s"),
    ],
)
def test_terms_with_marks(text, expected):
    assert words(text) == expected.split()
    assert [word for word in words(text, punctuation=True) if word[1:] or word.isalnum()] == words(
        text
    )


@settings(max_examples=400)
@given(st.lists(PIECES, max_size=9).map("".join))
def test_agrees_with_a_regular_expression(text):
    assert words(text) == SLOW.findall(text)


def test_a_mark_never_joins_two_documents():
    tokens = tokenize(["AT&", "T.", "NET C+", "+"])
    assert tokens.forms == ["AT", "T", "NET", "C"]


def test_search_tells_the_three_apart(inputs):
    jobs = docsort.read(inputs / "cpp-csharp.csv", label="label")
    for name in ("C", "C++", "C#"):
        assert [jobs.labels[row] for row in docsort.search(jobs, name).rows] == [name] * 6


def test_rules_tell_the_three_apart():
    model = docsort.train(rules='class c = C\nclass plus = C++\nclass sharp = C# OR "F#" # Or F.')
    assert model.predict(["c jobs", "C++ jobs", "c# jobs", "F#", "F"]) == [
        "c", "plus", "sharp", "sharp", None,
    ]  # fmt: skip
