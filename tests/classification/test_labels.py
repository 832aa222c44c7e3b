import pytest
from hypothesis import given
from hypothesis import strategies as st

from docsort.classification.labels import label_key, merge_spellings


@pytest.mark.parametrize(
    ("usual", "other"),
    [
        ("café", "cafe\u0301"),
        ("abc", "ＡＢＣ"),
        ("カード", "ｶｰﾄﾞ"),
        ("a b", " a\u00a0 b "),
        ("ß", "SS"),
    ],
)
def test_the_plainer_of_two_equally_common_spellings_is_kept(usual, other):
    assert merge_spellings([other, usual, None], [1, 1, 1]) == [usual, usual, None]


def test_the_commonest_spelling_is_kept_also_in_lists():
    assert merge_spellings([["Oil", "oil"], ["Oil", "gas"]], [1, 1]) == [["Oil"], ["Oil", "gas"]]


def test_accents_and_types_keep_classes_apart():
    labels = ["ano", "año", 1, "1", "C", "C#"]
    assert merge_spellings(labels, [1] * 6) == labels


def test_known_classes_keep_their_spelling_and_type():
    known = [7, "Oil", "oil", "gas"]
    assert merge_spellings(["7", "Oil", "oil", "GAS"], [1] * 4, known) == known


@given(st.lists(st.text("aAａéÉe\u0301 ", min_size=1, max_size=3), unique=True))
def test_one_spelling_is_left_of_each_label_in_any_order(labels):
    merged = merge_spellings(labels, [1] * len(labels))
    assert len(set(merged)) == len(set(map(label_key, labels)))
    assert merge_spellings(labels[::-1], [1] * len(labels)) == merged[::-1]
