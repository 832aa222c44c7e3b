from dataclasses import replace

import pytest

from docsort import DocsortError
from docsort.classification.rules.ruleset import RuleSet
from docsort.files.store import load_model, save_model
from docsort.text import terms
from docsort.text.settings import TextSettings
from docsort.text.space import fit_space
from docsort.text.tokenizer import tokenize

TEXTS = ["The parcels are late", "Refund the charges, IT said", "JUST REFUND IT"]


def test_a_saved_space_keeps_its_own_stop_list(tmp_path, monkeypatch):
    space, counts = fit_space(TEXTS, TextSettings("en"))
    save_model(space, tmp_path / "space")
    monkeypatch.setattr(terms, "stop_list", lambda language: frozenset(["late"]))
    terms._listed.cache_clear()
    loaded = load_model(tmp_path / "space")
    assert "the" in loaded.settings.stop_list
    assert (loaded.count(TEXTS) != counts).nnz == 0


def test_another_stemmer_will_do_only_if_it_gives_the_same_stems():
    space, counts = fit_space(TEXTS, TextSettings("en"))
    assert space.settings.stemmer.startswith("PyStemmer 3")
    older = replace(space, settings=replace(space.settings, stemmer="PyStemmer 2 for english"))
    assert (older.count(TEXTS) != counts).nnz == 0
    other_stems = [term.replace("charg", "charge") for term in space.terms]
    with pytest.raises(DocsortError, match=r"another stemmer \(PyStemmer 2.*'charges'"):
        replace(older, terms=other_stems).count(TEXTS)


def test_saved_rules_notice_another_stemmer():
    rules = RuleSet("class billing = ~charges")
    assert rules.stems == ("charg",)
    with pytest.raises(DocsortError, match="another stemmer"):
        replace(rules, stems=("charge",)).scores(TEXTS)


def test_tokens_count_as_their_texts_do():
    space, counts = fit_space(tokenize(TEXTS), TextSettings("en"))
    assert space.settings.stop_list
    tokens = tokenize(TEXTS)
    for found in (space.count(TEXTS), space.count(tokens, space.term_ids(tokens.forms))):
        assert (found != counts).nnz == 0


def test_outer_white_space_changes_no_term():
    settings = TextSettings(punctuation=True, ngram_range=(1, 2))
    space, counts = fit_space(TEXTS, settings)
    padded, same = fit_space([f"\n {text}\r\n\u3000" for text in TEXTS], settings)
    assert padded.terms == space.terms
    assert (same != counts).nnz == 0
