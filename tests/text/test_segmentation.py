import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

import docsort
from docsort.text.tokenizer import tokenize, utf8

SCRIPTS = "快递退款的遞届きませんないカーｶﾞ\u3099배송이을안돼\u1107\u1162ไม่มาເກខ្មែ𠀀\ufe00 a"


def words(text):
    tokens = tokenize([text])
    return [tokens.forms[form] for form in tokens.ids]


@pytest.mark.parametrize("form", ["NFC", "NFD"])
@pytest.mark.parametrize(
    "cut",
    [
        "申请|退款|一直|没有|处理",
        "快遞|包裹|已經|破損",
        "荷物|が|まだ|届き|ません",
        "配送|が|遅かった|です",
        "พัสดุ|ยัง|ไม่|มา|ถึง",
        "배송|이요",
        "환불|해주세요",
        "서비스|에서|는",
        "고양이|가",
        "만족도",
        "마을",
        "돈|을",
        "안|돼요",
        "C++|를",
    ],
)
def test_whole_words(cut, form):
    cut = unicodedata.normalize(form, cut)
    assert words(cut.replace("|", "")) == cut.split("|")


@given(st.lists(st.text(SCRIPTS, max_size=25), max_size=5))
def test_cutting_loses_nothing_and_spans_follow(texts):
    tokens = tokenize(texts, spans=True)
    assert len(set(tokens.forms)) == len(tokens.forms) == len(set(tokens.ids))
    for number, text in enumerate(texts):
        own = slice(*tokens.offsets[number : number + 2])
        found = [tokens.forms[form] for form in tokens.ids[own]]
        assert found == words(text)
        assert found == [utf8(text)[start:stop].decode() for start, stop in tokens.spans[own]]
        letters = "快递届きカ배송이ไมເខ𠀀a"
        assert [c for c in "".join(found) if c in letters] == [c for c in text if c in letters]


@pytest.mark.parametrize(
    ("name", "themes"),
    [("chinese.txt", ["快递", "退款"]), ("korean.csv", ["배송", "환불", "가격"])],
)
def test_groups_follow_the_nouns(name, themes, inputs):
    documents = docsort.read(inputs / name)
    found = docsort.cluster(documents, encoder=None)
    for theme in themes:
        holders = [row for row, text in enumerate(documents.texts) if theme in text]
        [group] = [group for group in found.clusters if group.label.startswith(theme)]
        assert sorted(group.members) == holders


def test_search_finds_a_word_with_any_particle_and_inside_longer_words(inputs):
    assert len(docsort.search(inputs / "korean.csv", "배송").rows) == 6
    assert sorted(docsort.search(["人工智能很好", "智能手机", "退款"], "智能").rows) == [0, 1]


def test_rules_match_wherever_words_begin():
    model = docsort.train(rules="class a = 智能\nclass b = 배송")
    assert model.predict(["人工智能很好", "배송이 늦어요", "환불"]) == ["a", "b", None]
