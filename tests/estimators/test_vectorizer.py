import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

import docsort
from docsort import DocsortError, Vectorizer

EXAMPLES = Path(__file__).parents[2] / "examples"
PLAIN = {"stem": False, "stop_words": False}
WORDS = st.sampled_from(["ab", "Ab", "cde", "f", "ghijklmnopq", "é", "r5", "stu"])
CORPORA = st.lists(st.lists(WORDS, min_size=1, max_size=12).map(" ".join), min_size=2, max_size=8)


def by_name(vectorizer, matrix):
    return dict(zip(vectorizer.get_feature_names_out(), matrix.toarray().T.tolist(), strict=True))


def terms(texts, **options):
    return list(Vectorizer(**options).fit(texts).get_feature_names_out())


def test_worked_example():
    texts = [
        "pajak " * 3 + "cukai " * 9 + "uang uang sistem",
        "java " * 4 + "linux linux " + "sistem " * 6,
        "catur catur menang kalah uang",
    ]
    rows = np.array(
        [[0, 9, 0, 0, 0, 0, 3, 1, 2], [0, 0, 4, 0, 2, 0, 0, 6, 0], [2, 0, 0, 1, 0, 1, 0, 0, 1]]
    )
    columns = ["catur", "cukai", "java", "kalah", "linux", "menang", "pajak", "sistem", "uang"]
    assert terms(texts, stem=False) == columns
    for weighting, expected in (("count", rows), ("presence", rows > 0)):
        found = Vectorizer(weighting=weighting, stem=False).fit_transform(texts)
        assert (found.toarray() == expected).all()


@given(CORPORA, CORPORA, st.sampled_from([(1, 1), (1, 2), (1, 3)]), st.booleans())
def test_tfidf_equals_scikit_learn(texts, new, ngram_range, sublinear_tf):
    shared = {"ngram_range": ngram_range, "sublinear_tf": sublinear_tf}
    ours, theirs = Vectorizer(**PLAIN, **shared), TfidfVectorizer(token_pattern=r"\w+", **shared)
    for step, batch in (("fit_transform", texts), ("transform", new)):
        got, wanted = (by_name(each, getattr(each, step)(batch)) for each in (ours, theirs))
        assert got.keys() == wanted.keys()
        assert all(np.allclose(got[name], wanted[name], atol=1e-6) for name in wanted)


@given(CORPORA, st.sampled_from([1, 2]))
def test_character_ngrams_equal_scikit_learn(texts, min_df):
    texts = [*texts, texts[0]]
    ours = Vectorizer(**PLAIN, weighting="count", char_ngram_range=(2, 3), min_df=min_df)
    theirs = CountVectorizer(analyzer="char_wb", ngram_range=(2, 3), min_df=min_df)
    fitted = ours.fit_transform(texts)
    got = {name[1:-1]: row for name, row in by_name(ours, fitted).items() if name[0] == "["}
    assert got == by_name(theirs, theirs.fit_transform(texts))
    assert (ours.transform(texts) != fitted).nnz == 0


def test_large_counts_are_damped_like_small_ones():
    texts = ["ab " * 1000 + "cd", "cd"]
    wanted = TfidfVectorizer(sublinear_tf=True).fit_transform(texts).toarray()
    assert np.allclose(Vectorizer(**PLAIN).fit_transform(texts).toarray(), wanted, atol=1e-6)


@pytest.mark.parametrize(
    ("texts", "options"),
    [
        (["café", "cafe\u0301", "CAFÉ"], {}),
        (["IŞIK", "ışık", "Işık"], {"language": "tr"}),
        (["İSTANBUL", "istanbul"], {"language": "tr"}),
        (["Straße", "STRASSE"], {}),
        (["ｆｕｌｌ", "full"], {}),
        (["ﬁne", "fine", "fi\u00adne"], {}),
        (["ｶﾞｽ", "ガス"], {}),
        (["كَتَبَ", "كتب"], {}),
    ],
)
def test_spellings_of_one_word_are_one_term(texts, options):
    assert len(terms(texts, **PLAIN, **options)) == 1


def test_turkish_is_detected_for_its_dotless_i():
    texts = ["IŞIK bugün çok güzel yanıyor ve odayı aydınlatıyor", "odadaki ışık sabaha kadar açık"]
    assert [term for term in terms(texts, **PLAIN) if term.endswith("k") and "ş" in term] == [
        "ışık"
    ]


def test_stems_show_as_their_commonest_form():
    fitted = Vectorizer(language="en").fit(["The running of NASA", "running runs at NASA"])
    assert list(fitted.get_feature_names_out()) == ["nasa", "run"]
    assert fitted.display_names() == ["NASA", "running"]
    assert terms(["pembayaran yang dibayarkan"], language="indonesian") == ["bayar"]


def test_stop_words_keep_what_tells_complaints_apart():
    assert terms(["the top up is not back"], language="en") == ["back", "not", "top", "up"]


def test_added_stop_words_take_their_other_forms():
    assert terms(["the Ticket and tickets arrived"], stop_words=["ticket"]) == ["arriv"]


def test_pruning_relaxes_instead_of_emptying_the_vocabulary():
    assert terms(["ab", "cd"], **PLAIN, min_df=2) == ["ab", "cd"]
    assert terms(["ab cd", "ab ef", "ab cd"], **PLAIN, min_df=2, max_df=0.9) == ["cd"]
    assert terms(["ab cd", "ab ef", "ab ef"], **PLAIN, max_features=2) == ["ab", "ef"]


@pytest.mark.parametrize(
    ("texts", "options", "message"),
    [
        (["the and of", "it is"], {}, "stop words"),
        (["?!", "..."], {}, "punctuation"),
        ([], {}, "no documents"),
        (["ab"], {"language": "klingon"}, "Unknown language"),
        (["ab"], {"weighting": "bm25"}, "Unknown weighting"),
        (["ab"], {"ngram_range": (2, 1)}, "ngram_range"),
        (["ab"], {"min_df": 1.5}, "min_df"),
        ("one string", {}, "several texts"),
    ],
)
def test_errors_name_their_cause(texts, options, message):
    with pytest.raises(DocsortError, match=message):
        Vectorizer(**options).fit(texts)


def test_missing_values_are_empty_rows():
    for column in (pd.Series(["ab", None, np.nan]), pl.Series(["ab", None, " "])):
        assert Vectorizer().fit_transform(column).toarray().tolist() == [[1], [0], [0]]


def test_rows_do_not_depend_on_order_batch_or_pickling():
    texts = docsort.read(EXAMPLES / "tickets.csv").texts
    fitted = Vectorizer(ngram_range=(1, 2), char_ngram_range=(3, 4))
    rows = fitted.fit_transform(texts)
    assert (clone(fitted).fit_transform(texts[::-1])[::-1] != rows).nnz == 0
    alone = pickle.loads(pickle.dumps(fitted)).transform([texts[7]])
    assert np.allclose(alone.toarray(), rows[7].toarray())
    assert fitted.transform([]).shape == (0, rows.shape[1])


def test_grid_search():
    tickets = docsort.read(EXAMPLES / "tickets.csv", label="team")
    pipeline = make_pipeline(Vectorizer(), docsort.NaiveBayes())
    grid = {"vectorizer__weighting": ["count", "tfidf"], "vectorizer__stem": [True, False]}
    assert GridSearchCV(pipeline, grid, cv=3).fit(tickets.texts, tickets.labels).best_score_ > 0.7
