import pytest

import docsort

TEXTS = [
    "Die Rechnung ist falsch",
    "Meine Handyrechnung ist zu hoch",
    "Der Rechnungsbetrag stimmt nicht",
    "Die Lieferung kam spät",
    "Die Lieferzeit der Krankenversicherungskarte",
    "Eine neue Karte, bitte",
]


@pytest.mark.parametrize(
    ("query", "rows"),
    [("Rechnung", [0, 1, 2]), ("Lieferungen", [3, 4]), ("Karte", [4, 5]), ("Handy", [1])],
)
def test_search_and_rules_find_a_word_in_its_compounds(query, rows):
    assert sorted(docsort.search(TEXTS, query, language="de").rows) == rows
    model = docsort.train(rules=f"language = de\nclass found = ~{query}")
    assert [row for row, label in enumerate(model.predict(TEXTS)) if label] == rows


def test_a_new_compound_counts_as_its_known_parts():
    fitted = docsort.Vectorizer(language="de", weighting="count")
    assert (fitted.fit_transform(TEXTS) != fitted.transform(TEXTS)).nnz == 0
    columns = fitted.transform(["Kartenrechnung"]).indices
    assert sorted(fitted.display_names()[column] for column in columns) == ["Karte", "Rechnung"]


def test_affixes_are_not_parts():
    texts = ["Unternehmen", "nehmen", "Landschaft", "Schaft", "Vertrag", "tragen"]
    assert docsort.Vectorizer(language="de").fit_transform(texts).nnz == len(texts)


@pytest.mark.parametrize(
    ("language", "part", "whole"),
    [("zh", "科学", "科学家"), ("ko", "배송", "배송비가")],
)
def test_a_long_word_counts_as_the_short_one_inside_it(language, part, whole):
    fitted = docsort.Vectorizer(language=language, weighting="count")
    assert fitted.fit_transform([part, whole]).toarray().tolist() == [[1, 0], [1, 1]]
