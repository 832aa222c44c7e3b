import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from docsort.text import characters as kinds
from docsort.text import tokenizer
from docsort.text.lexicon import Lexicon, as_pieces, sorted_words, zero_ended
from docsort.text.tokenizer import tokenize, utf8
from docsort.threads import use_threads

AWKWARD = "aZ9 _.!!\n\0é\u0301\u200dßİ東京雨はですカナーกเา่१हि😀\ud800𠀀"
TEXTS = st.lists(st.text(AWKWARD, max_size=30) | st.text(max_size=30), max_size=6)


def words(texts, **options):
    tokens = tokenize(texts, **options)
    return [[tokens.forms[i] for i in ids] for ids in np.split(tokens.ids, tokens.offsets[1:-1])]


def slow_words(text):
    """The same rules as regular expressions, over one digit for each character's kind."""
    digits = "".join(str(kinds.kind_of(character)) for character in text)
    syllables = {"6": "63*", "7": "73*", "8": "(?:93*)*(?:[89]3*)"}
    found = []
    for run in re.finditer("1[13]*|2[23]*|5|6[63]*|7[73]*|[89][893]*", digits):
        start, pattern = run.start(), syllables.get(run[0][0].replace("9", "8"))
        parts = [part.span() for part in re.finditer(pattern, run[0])] if pattern else []
        pairs = [(first[0], second[1]) for first, second in zip(parts, parts[1:], strict=False)]  # noqa: RUF007
        found += [text[start + a : start + b] for a, b in pairs or [(0, len(run[0]))]]
    return found


@given(TEXTS.filter(bool))
def test_agrees_with_the_slow_version(texts):
    assert words(texts, version=1) == [slow_words(text) for text in texts]


@given(TEXTS.filter(bool))
def test_punctuation_only_adds_tokens(texts):
    marked = words(texts, punctuation=True)
    plain = [[w for w in row if kinds.kind_of(w[0]) != kinds.PUNCTUATION] for row in marked]
    assert plain == words(texts)


@given(TEXTS, st.booleans())
def test_spans_point_at_their_tokens(texts, punctuation):
    tokens = tokenize(texts, punctuation=punctuation, spans=True)
    for document, text in enumerate(texts):
        for at in range(tokens.offsets[document], tokens.offsets[document + 1]):
            start, stop = tokens.spans[at]
            assert utf8(text)[start:stop].decode() == tokens.forms[tokens.ids[at]]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("refund.Please", ["refund", "Please"]),
        ("line one\nline two", ["line", "one", "line", "two"]),
        ("हिन्दी समाचार", ["हिन्दी", "समाचार"]),
        ("ข่าวกีฬา", ["ข่าว", "วกี", "กีฬา"]),
        ("今日は東京で雨", ["今日", "は", "東京", "で", "雨"]),
        ("新型コンピューター", ["新型", "コンピューター"]),
        ("中文字abc", ["中文", "文字", "abc"]),
    ],
)
def test_awkward_texts(text, expected):
    assert words([text], pairs=True) == [expected]


def test_batches_and_threads_change_nothing(monkeypatch):
    random = np.random.default_rng(0)
    texts = [" ".join(f"w{n}" * (1 + n % 4) for n in random.integers(5000, size=size))
             for size in random.integers(40, size=400)]  # fmt: skip
    monkeypatch.setattr(tokenizer, "_BATCH_CHARACTERS", 300)
    for n_jobs in (1, 3):
        with use_threads(n_jobs):
            assert words(texts) == [text.split() for text in texts]


@given(st.lists(st.text("ab", min_size=1, max_size=26), min_size=1, max_size=200))
def test_the_lexicon_never_merges_two_words_while_it_grows(spellings):
    ends = np.cumsum([len(word) for word in spellings])
    bounds = np.column_stack([np.append(0, ends[:-1]), ends]).astype(np.uint32)
    lexicon = Lexicon(1)
    ids = lexicon.add(as_pieces("".join(spellings).encode()), bounds)
    words = lexicon.spelled().split("\0")[:-1]
    assert words == list(dict.fromkeys(spellings))
    assert [words[i] for i in ids] == spellings


def test_a_huge_word_stays_whole():
    assert words(["x" * 1_000_000 + " y"]) == [["x" * 1_000_000, "y"]]


@given(
    st.lists(
        st.builds(
            str.__add__, st.sampled_from(["", "a" * 7, "é" * 8]), st.text("abé東", max_size=9)
        )
    )
)
def test_sorted_words_agrees_with_python(spellings):
    distinct, places = sorted_words(zero_ended(spellings))
    assert distinct == sorted(set(spellings) - {""})
    assert [[*distinct, ""][place] for place in places] == spellings
