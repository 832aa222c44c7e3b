"""The rule for matching, in Python for the explorer and in the page's script for a report."""

import random
from importlib.resources import files

import pytest

from docsort.report.bundle import bundle
from docsort.text.matching import Matcher, Vocabulary

# A text, a query, and what is marked in the text.
CASES = [
    ("The war, and wars, but no software award", "war", ["war", "wars"]),
    ("Be careful with cars", "car", ["cars"]),
    ("It flies; they fly", "FLY", ["flies", "fly"]),
    ("The war and the wars", '"war"', ["war"]),
    ("A credit-card, or credit on a card", "“credit card”", ["credit-card"]),
    ("My refund came", "(refund),", ["refund"]),
    ("Two parcels", "parc", ["parcels"]),
    ("Teillieferung, Lieferungen", "*lieferung", ["Teillieferung"]),
    ("E-mail or email", "e-mail", ["E-mail", "email"]),
    ("Café, cafe\u0301 or CAFE", "cafe", ["Café", "cafe\u0301", "CAFE"]),
    ("Große STRASSE, Straße", "strasse", ["STRASSE", "Straße"]),
    ("İSTANBUL ılık", "istanbul ILIK", ["İSTANBUL", "ılık"]),
    ("ΟΔΟΣ οδός", "οδος", ["ΟΔΟΣ", "οδός"]),
    ("Ещё мой, мои", "еще мой", ["Ещё", "мой"]),
    ("I don’t, DON'T, dont", "don't", ["don’t", "DON'T", "dont"]),
    ("I can't, you can", "can", ["can"]),
    ("It isn't, I can’t", "can't", ["can’t"]),
    ("C++ or C#, never C", "c", ["C"]),
    ("De l’eau", "l'eau", ["l’eau"]),
    ("De l´eau", "eau", ["eau"]),
    ("ﬁne… ＡＢＣ１２３", "abc123", ["ＡＢＣ１２３"]),
    ("新しいｶﾞｲﾄﾞです", "ガイド", ["ｶﾞｲﾄﾞ"]),
    ("这个iPhone很好", "iphone 好", ["iPhone", "好"]),
    ("北京今天下雨", "北京下雨", ["北京", "下雨"]),
    ("배송이 늦어요", "배송", ["배송"]),
    ("هٰذا كِتَـابٌ لأحمد", "كتاب", ["كِتَـابٌ"]),
    ("שָׁלוֹם והשלום", "שלום", ["שָׁלוֹם", "והשלום"]),
    ("काम कम है", "कम", ["कम"]),
    ("C# and C++ 👍🏽", "c# 👍", ["C#", "👍"]),
    ("a (b) [c] a.b", "a.b", ["a.b"]),
    ("The pear", "the plum", []),
    ("Anything", '" " *', []),
]
_ENTRY = """import { Matcher, patternFor, spansOf } from "./common/matching.js";
window.search = ([texts, vocabulary, queries]) => {
  const matcher = new Matcher(texts, vocabulary);
  return queries.map((query) => {
    const hits = matcher.match(query);
    const spans = [...spansOf(texts[0], patternFor(hits.forms))];
    return { ...hits, marked: spans.map((span) => texts[0].slice(...span)) };
  });
};
"""


@pytest.fixture
def search_in_page(page):
    folder = files("docsort.report") / "scripts"
    script = bundle("", lambda path: (folder / path).read_text("utf-8") if path else _ENTRY)
    page.evaluate(f"() => {{ {script} }}")
    return lambda texts, queries: page.evaluate(
        "job => search(job)", [texts, Vocabulary(texts, "en").to_dict(), queries]
    )


@pytest.mark.parametrize(("text", "query", "marked"), CASES)
def test_the_explorer_finds_what_is_marked(text, query, marked):
    assert Matcher([text, "other"], "en").match(query).rows.tolist() == [0] * bool(marked)


def test_the_page_marks_the_forms_that_matched(search_in_page):
    found = [search_in_page([text], [query])[0]["marked"] for text, query, _ in CASES]
    assert found == [marked for _, _, marked in CASES]


def test_every_word_is_needed_unless_no_text_has_them_all():
    matcher = Matcher(["the red pear", "the red car", "the plum", "half \ud83d"], "en")
    assert matcher.match("red pears").rows.tolist() == [0]
    either = matcher.match("the pear plum")
    assert (either.rows.tolist(), either.has_all) == ([0, 2], False)


def test_the_report_and_the_explorer_agree(search_in_page, tickets):
    texts = [text for text, _, _ in CASES] + tickets.texts
    words, chance = " ".join(texts).split(), random.Random(0)
    queries = words[:150] + [" ".join(chance.sample(words, 1 + n % 3)) for n in range(90)]
    matcher = Matcher(texts, "en")
    for query, in_page in zip(queries, search_in_page(texts, queries), strict=True):
        matches = matcher.match(query)
        expected = [matches.rows.tolist(), matches.partial, matches.has_all]
        assert [in_page["rows"], in_page["partial"], in_page["has_all"]] == expected, query
