import pytest

import docsort


@pytest.mark.parametrize("punctuation", [False, True])
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("IT says it is the WHO who told us", "it who"),
        ("IT", "it"),
        ("US FDA approves a drug", "us"),
        ("IT, HR, PR", "it"),
        ("IT部门", "it"),
        ("it is SO VERY slow", ""),
        ("FIX IT", ""),
        ("WHO WILL HELP US, PLEASE?", ""),
        ("Hello, just FIX IT NOW, thank you", ""),
    ],
)
def test_acronyms_are_terms_unless_shouted(text, expected, punctuation, terms):
    found = terms(text, punctuation=punctuation)
    assert [term for term in found if term in ("it", "who", "us", "so", "veri")] == expected.split()


def test_in_other_languages(terms):
    assert terms("Studium am MIT mit ALS", "de", stem=False) == ["studium", "mit", "als"]


def test_one_text_shouts_and_another_does_not():
    texts = ["ask IT for a laptop", "REPLACE IT NOW", "it broke"]
    fitted = docsort.Vectorizer(language="en")
    for rows in (fitted.fit_transform(texts), fitted.transform(texts)):
        assert rows[:, fitted.vocabulary_["it"]].nonzero()[0].tolist() == [0]
    assert "IT" in fitted.display_names()
    assert docsort.search(texts, "IT").rows.tolist() == [0]


def test_an_added_stop_word_takes_the_acronym_too(terms):
    assert terms("ask IT", extra_stop_words=("it",)) == ["ask"]
