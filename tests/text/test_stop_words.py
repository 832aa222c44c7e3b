import pytest
import stopwordsiso

import docsort
from docsort.text.language import language_table
from docsort.text.settings import TextSettings
from docsort.text.space import settle_language
from docsort.text.stop_words import negations, stop_list
from docsort.text.terms import without_added_stop_words


def test_every_language_that_had_a_list_has_one():
    assert set(stopwordsiso.langs()) <= set(language_table().sections())


@pytest.mark.parametrize("language", language_table().sections())
def test_negations_are_terms(language, terms):
    assert len(stop_list(language)) > 20
    assert negations(language)
    assert not negations(language) & stop_list(language)
    lost = [word for word in negations(language) if terms(word, language, stem=False) != [word]]
    assert not lost


@pytest.mark.parametrize(
    ("language", "text", "kept"),
    [
        ("ru", "работа и деньги не в Москва", "работа деньги не москва"),
        ("es", "no hay tiempo en la cuenta del trabajo", "no tiempo cuenta trabajo"),
        ("zh", "网吧的目的和结果", "网吧 目的 结果"),
        ("zh", "我没有收到", "没有 收到"),
        ("fr", "ce n'est pas bon", "pas bon"),
        ("de", "die Zeit ist nicht gut", "zeit nicht gut"),
        ("ko", "택배가 안 와요", "택배 안 와요"),
        ("ja", "荷物がまだ届きません", "荷物 届き ません"),
        ("en", "I don’t recommend it", "don't recommend"),
    ],
)
def test_only_function_words_go(language, text, kept, terms):
    assert terms(text, language, stem=False) == kept.split()


@pytest.mark.parametrize("language", [None, "en"])
def test_a_mixed_corpus_loses_the_stop_words_of_all_its_languages(language, inputs):
    texts = docsort.read(inputs / "mixed-languages.csv").texts
    fitted = docsort.Vectorizer(language=language, stem=False).fit(texts)
    assert fitted.language_ == "en"
    assert not {"the", "ist", "und", "die", "la", "mi", "el"} & set(fitted.vocabulary_)
    assert {"factura", "nicht", "parcel"} <= set(fitted.vocabulary_)


def test_a_few_foreign_texts_do_not_take_a_topic_word_away():
    english = [f"the war in {place} must end" for place in ("Iraq", "the east", "our time", "May")]
    german = ["Die Lieferung war leider viel zu spät", "Das Paket ist nicht angekommen"]
    settings = settle_language(english + german, TextSettings())
    assert settings.languages == ("en", "de")
    assert "ist" in settings.stop_list
    assert "war" not in settings.stop_list


def test_added_stop_words_are_cut_from_texts_in_all_their_forms():
    settings = TextSettings("en", extra_stop_words=("café", "order"))
    texts = ["The CAFÉ lost my orders!", "order", "", "no  change"]
    assert without_added_stop_words(texts, settings) == ["The lost my !", "", "", "no  change"]
