import polars as pl
import pytest
import Stemmer
from hypothesis import given
from hypothesis import strategies as st

import docsort
from docsort.text.language import STEMMERS, language_code, language_table, languages_in


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("Die Lieferung kam leider viel zu spät, und das Paket war beschädigt.", "de"),
        ("Pelayanan di restoran ini sangat lambat dan makanannya sudah dingin ketika tiba.", "id"),
        ("Доставка сильно задержалась, а коробка оказалась повреждена.", "ru"),
        ("今天的快递来得太晚了，而且包装也坏了。", "zh"),
        ("今日は東京で雨が降りました。", "ja"),
        ("LA ENTREGA LLEGÓ MUY TARDE Y LA CAJA ESTABA ROTA", "es"),
        ("running runs run", "en"),
    ],
)
def test_one_sentence(text, code):
    assert languages_in([text, "", "12 ?"]) == {code: 1}


def test_short_english_titles(inputs):
    assert languages_in(docsort.read(inputs / "cpp-csharp.csv").texts) == {"en": 1}


def test_a_mixed_corpus_in_any_order(inputs):
    texts = docsort.read(inputs / "mixed-languages.csv").texts
    found = languages_in(texts)
    assert found == pytest.approx({"en": 4 / 6, "de": 1 / 6, "es": 1 / 6})
    assert list(languages_in([f" {text}\n" for text in texts[::-1]]).items()) == [*found.items()]


@given(st.lists(st.text() | st.text("a\0\n\ud800é"), max_size=5))
def test_shares_of_any_texts_add_up(texts):
    found = languages_in(texts)
    assert not found or sum(found.values()) == pytest.approx(1)


@pytest.mark.parametrize("name", ["smsa", "tempo-id", "nusax-id"])
def test_informal_indonesian(corpora, name):
    texts = pl.read_parquet(corpora / f"{name}.parquet")["text"].to_list()
    assert {next(iter(languages_in(texts[start::7]))) for start in range(7)} == {"id"}


def test_every_language_has_an_english_name():
    table = language_table()
    assert all(language_code(table[code]["names"].split()[0]) == code for code in table.sections())
    named = ["Swahili", "Bengali", "Filipino", "Slovak", "pt_BR", "nb", "None"]
    assert list(map(language_code, named)) == ["sw", "bn", "tl", "sk", "pt", "no", "none"]


def test_every_snowball_language_is_known():
    assert set(Stemmer.algorithms()) - set(STEMMERS.values()) <= {"porter", "dutch_porter"}
    assert all(language_code(name) == code for code, name in STEMMERS.items())
