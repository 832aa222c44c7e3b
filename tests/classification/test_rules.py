import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from docsort.classification.reasons import Reason
from docsort.classification.rules import ruleset
from docsort.classification.rules.ruleset import RuleSet
from docsort.classification.rules.syntax import RuleError
from docsort.errors import DocsortError
from docsort.files.store import load_model, save_model


def score(clause, text, language=None):
    return RuleSet.parse(f"class c = {clause}", language).scores([text])[0, 0]


@pytest.mark.parametrize(
    ("clause", "text", "expected"),
    [
        ("refund", "A REFUND.Please", 1),
        ("refund", "refunds", 0),
        ("~refunding", "refunds", 1),
        ("ref*", "Referee", 1),
        ("ref*", "prefer", 0),
        ('"credit card"', "my credit\ncard", 1),
        ('"credit card"', "card credit", 0),
        ('"not working"', "working", 0),
        ('~"credited cards"', "credit card", 1),
        ('~"is not working"', "is it working", 0),
        ('"credit car"*', "credit cards", 1),
        ('"credit car"*', "credits cards", 0),
        ("e-mail", "E-Mail", 1),
        ("~404", "error 500", 0),
        ("~404", "error 404", 1),
        ("[0.8] a AND [0.6] b", "a b", 0.6),
        ("a AND b", "a", 0),
        ("[0.8] a OR [0.6] b", "a b", 0.8),
        ("NOT [0.3] a", "a", 0.7),
        ("ACCRUE(a, b, c)", "a", 0.5),
        ("ACCRUE(a, b, c)", "a b", 0.75),
        ("ACCRUE([0.8] a, b)", "b a a", 0.9),
        ("a NEAR/2 b", "b a", 1),
        ("a NEAR/2 b", "a the b", 0.75),
        ("a NEAR/2 b", "a x x b", 0),
        ("a NEAR/2 a", "a", 0),
        ('"a b" NEAR/1 (c OR d*)', "a b dog", 1),
        ("NOT a", "b", 1),
        ("NOT a", " ", 0),
    ],
)
def test_operators(clause, text, expected):
    assert score(clause, text) == expected


@pytest.mark.parametrize(
    ("clause", "text", "language", "expected"),
    [
        ("退款", "我要申请退款了", None, 1),
        ("申请退款", "我要申请退款了", None, 1),
        ("申请退款", "申请了退款", None, 0),
        ("猫", "猫很可爱", None, 1),
        ("猫", "我喜欢猫", None, 1),
        ("~猫", "我的猫很好", None, 1),
        ("猫*", "猫", None, 1),
        ("猫", "我喜欢狗", None, 0),
        ("T恤", "这件T恤很好", None, 1),
        ("第3", "这是第3次", None, 1),
        ("申请 NEAR/4 退款", "申请了退款", None, 0.75),
        ("東京", "今日は東京で雨が降りました", None, 1),
        ("雨", "今日は東京で雨が降りました", None, 1),
        ("กีฬา", "ข่าวกีฬาวันนี้", None, 1),
        ("กีฬา", "ข่าววันนี้", None, 0),
        ("समाचार", "हिन्दी समाचार", None, 1),
        ("ışık", "IŞIK", "tr", 1),
        ("caf\u00e9", "CAFE\u0301", None, 1),
        ("~bayar", "pembayaran", "id", 1),
    ],
)
def test_scripts_and_languages(clause, text, language, expected):
    assert score(clause, text, language) == expected


def test_the_files_language_comes_first():
    rules = RuleSet.parse("language = id\nclass c = ~bayar", "en")
    assert (rules.language, rules.scores(["pembayaran"])[0, 0]) == ("id", 1)


def places(phrase, words):
    return [at for at in range(len(words)) if words[at : at + len(phrase)] == phrase]


letters = st.sampled_from("abc")
phrases = st.lists(letters, min_size=1, max_size=2)


@given(phrases, phrases, st.integers(1, 4), st.lists(st.lists(letters, max_size=8), max_size=6))
def test_phrases_and_near_agree_with_trying_every_place(left, right, distance, texts):
    one, other = " ".join(left), " ".join(right)
    rules = RuleSet.parse(f'class p = "{one}"\nclass n = "{one}" NEAR/{distance} "{other}"')
    scores = rules.scores([" ".join(words) for words in texts])
    for words, found in zip(texts, scores, strict=True):
        gaps = [
            max(b - a - len(left), a - b - len(right)) + 1
            for a in places(left, words)
            for b in places(right, words)
        ]
        near = [1 - (gap - 1) / (2 * distance) for gap in gaps if 1 <= gap <= distance]
        assert found == pytest.approx([min(len(places(left, words)), 1), max(near, default=0)])


SOURCE = """
topic money = invoice* OR "credit card"
class billing threshold 0.6 = ACCRUE([0.8] @money, ~charge NEAR/2 twice) AND NOT lottery
class access = password
class faint threshold 0.1 = ACCRUE([0.1] hello)
"""
TEXTS = ["Invoices: charged twice", "credit", "card", "", "invoice password", "hello", "invoice"]


def test_winners_reach_their_threshold():
    rules = RuleSet.parse(SOURCE)
    assert rules.classes == ["billing", "access", "faint"]
    assert rules.winners(rules.scores(TEXTS)).tolist() == [0, -1, -1, -1, 1, 2, 0]
    assert rules.winners(np.array([[0.55, 0.5, 0], [1, 1, 1]])).tolist() == [1, 0]


def test_same_scores_alone_in_blocks_and_after_loading(tmp_path, monkeypatch):
    rules = RuleSet.parse(SOURCE)
    scores = rules.scores(TEXTS)
    np.testing.assert_array_equal(np.vstack([rules.scores([text]) for text in TEXTS]), scores)
    save_model(rules, tmp_path / "rules.model")
    monkeypatch.setattr(ruleset, "_TEXTS_PER_BLOCK", 2)
    np.testing.assert_array_equal(load_model(tmp_path / "rules.model").scores(TEXTS), scores)


def test_explanations():
    rules = RuleSet.parse(SOURCE)
    assert rules.explain("Invoices: charged twice", "billing") == [
        Reason("rule", "billing: NOT lottery", 1),
        Reason("rule", "money: invoice*", 0.8),
        Reason("rule", "billing: ~charge NEAR/2 twice", 0.5),
    ]
    assert rules.explain("lottery invoice", "billing") == [Reason("rule", "billing: lottery", -1)]
    assert rules.explain("nothing", "billing") == []
    with pytest.raises(DocsortError, match="Unknown class 'money'"):
        rules.explain("invoice", "money")


def test_shared_topics_do_not_multiply_the_work():
    levels = "".join(f"topic t{n} = {' OR '.join([f'@t{n + 1}'] * 9)}\n" for n in range(22))
    rules = RuleSet.parse(f"class c = @t0 AND @t0 NEAR/1 b\n{levels}topic t22 = a")
    assert rules.scores(["a b"]).tolist() == [[1]]
    assert len(rules.explain("a b", "c")) == 2


def test_a_word_that_cannot_match_is_a_mistake():
    with pytest.raises(RuleError, match="line 1, column 16: '&' has no letter"):
        RuleSet.parse("class c = a OR &")
