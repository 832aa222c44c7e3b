import pytest
from hypothesis import given
from hypothesis import strategies as st

from docsort.text.passages import split_passages


@pytest.mark.parametrize(
    ("language", "text", "passages"),
    [
        ("en", "Good food but slow wifi. dirty showers", "Good food|slow wifi|dirty showers"),
        ("en", "jobs//the war; taxes, AND crime", "jobs|the war|taxes|crime"),
        ("en", "Dr. Lee of the U.S. paid 1,000.50 w/o a word", None),
        ("en", "my sandwich at check-in", None),
        ("de", "Essen gut, aber WLAN langsam", "Essen gut|WLAN langsam"),
        ("id", "makanan enak tapi pelayanan lambat", "makanan enak|pelayanan lambat"),
        ("zh", "菜很好吃但是网络很慢。浴室脏", "菜很好吃|网络很慢|浴室脏"),
        ("ko", "음식은 좋지만 와이파이가 느려요", "음식은 좋지만|와이파이가 느려요"),
        ("th", "อาหารอร่อย ห้องน้ำสกปรก", "อาหารอร่อย|ห้องน้ำสกปรก"),
        ("ar", "الطعام جيد، الغرفة صغيرة", "الطعام جيد|الغرفة صغيرة"),
    ],
)
def test_sentences_and_clauses(language, text, passages):
    assert split_passages(text, [language]) == (passages or text).split("|")


def test_a_minor_languages_short_conjunction_does_not_cut_the_main_one():
    assert split_passages("i want a refund", ["en", "cs", "pl"]) == ["i want a refund"]


@given(st.text("ab .,;/-\n1", max_size=40))
def test_no_letter_is_lost(text):
    kept = "".join(split_passages(text))
    assert list(filter(str.isalpha, kept)) == list(filter(str.isalpha, text))
