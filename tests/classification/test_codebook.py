import numpy as np
import pytest

from docsort import DocsortError
from docsort.classification.codebook import Theme, sort_by_themes
from docsort.representation.encoder import load_encoder

TEAMS = [
    Theme("accounts", "signing in, passwords and the profile"),
    Theme("billing", "invoices, charges and refunds"),
    Theme("repairs", "a broken device, its screen or battery"),
    Theme("shipping", "parcels, couriers and delivery"),
    Theme("software", "the app crashes after an update"),
]


@pytest.fixture(params=["words", "encoder"])
def any_encoder(request):
    return request.getfixturevalue("default_model") if request.param == "encoder" else None


def names_given(tickets, themes, encoder):
    labels, fits = sort_by_themes(tickets.texts, themes, encoder)
    return np.array([themes[label].name for label in labels]), fits


def test_a_complete_codebook_takes_nearly_everything(tickets, any_encoder):
    names, fits = names_given(tickets, TEAMS, any_encoder)
    assert np.mean(names == tickets.labels) > 0.92
    assert fits.mean() > 0.95


def test_a_missing_theme_does_not_fit(tickets, any_encoder):
    _, fits = names_given(tickets, TEAMS[:2] + TEAMS[3:], any_encoder)
    missing = np.array(tickets.labels) == "repairs"
    assert fits[missing].mean() < 0.35
    assert fits[~missing].mean() > 0.95


def test_a_theme_with_no_documents_stays_empty(tickets, any_encoder):
    names, fits = names_given(tickets, [*TEAMS, Theme("football")], any_encoder)
    assert not (names[fits] == "football").any()


def test_examples_give_meaning_to_codes(tickets, any_encoder):
    teams = sorted(set(tickets.labels))
    pairs = list(zip(tickets.texts, tickets.labels, strict=True))
    themes = [
        Theme(str(code), "", tuple(text for text, label in pairs if label == team)[:3])
        for code, team in enumerate(teams)
    ]
    labels, _ = sort_by_themes(tickets.texts, themes, any_encoder)
    assert np.mean(np.array(teams)[labels] == tickets.labels) > 0.9


def test_the_order_of_the_texts_changes_nothing(tickets):
    forwards = sort_by_themes(tickets.texts, TEAMS, None)
    backwards = sort_by_themes(tickets.texts[::-1], TEAMS, None)
    assert all((one == other[::-1]).all() for one, other in zip(forwards, backwards, strict=True))


@pytest.mark.parametrize("texts", [[], ["refund"], ["refund", "parcels"], ["refund", "?", "zzz"]])
def test_very_few_texts(texts, any_encoder):
    labels, fits = sort_by_themes(texts, TEAMS, any_encoder)
    assert len(labels) == len(fits) == len(texts)
    assert not texts or (labels[0], fits[0]) == (1, True)


def test_names_that_no_text_uses_are_reported(tickets, caplog):
    _, fits = sort_by_themes(tickets.texts, [Theme("zebras"), Theme("okapis")], None)
    assert not fits.any()
    assert "Nothing links 'zebras', 'okapis'" in caplog.text


def test_ready_made_vectors_are_refused():
    with pytest.raises(DocsortError, match="Ready-made"):
        sort_by_themes(["a", "b"], TEAMS, load_encoder(np.eye(2)))


@pytest.mark.parametrize("name", ["Other", "99. OTHER (please specify)", "Sonstiges", "その他"])
def test_a_catch_all_is_known_by_its_name(name):
    assert Theme(name).is_catch_all
    assert not Theme(f"{name} passengers").is_catch_all
