import numpy as np
import pytest

import docsort
from docsort.representation.misspellings import Misspellings

TIDY = ["the economy", "terrorism", "the environment", "health insurance"]
SLIPS = ["the ecomony", "Econmy", "TERROISM!", "enviroment", "helath insurance"]


class Dictionary:
    """An encoder's tokenizer: one token for a word that it knows, and two for any other."""

    def token_ids(self, words):
        known = " ".join([*TIDY, "ecology terror tourism insure"]).split()
        return None, np.cumsum([0, *(1 if word in known else 2 for word in words)])


def learn(others, copies=1):
    counts = np.array([50] * len(TIDY) + [copies] * len(others))
    learned, mended = Misspellings.learn(TIDY + others, counts, Dictionary())
    return learned, mended[len(TIDY) :]


def test_slips_become_the_common_word_in_the_same_case():
    expected = ["the economy", "Economy", "TERRORISM!", "environment", "health insurance"]
    assert learn(SLIPS)[1] == expected


def test_later_texts_are_mended_by_the_same_rule():
    learned, mended = learn(SLIPS)
    assert learned.mend([*SLIPS, "eocnomy", ""], Dictionary()) == [*mended, "economy", ""]


@pytest.mark.parametrize(
    "text",
    [
        "ecology",  # It is in the dictionary,
        "terrors",  # as this is without its ending.
        "conomy",  # Another first letter.
        "ecnmy4",
        "there are so many other words in this answer about the ecomony that it needs no help",
    ],
)
def test_what_may_be_meant_as_typed_stays(text):
    assert learn([*SLIPS, text])[1][-1] == text


def test_a_word_that_many_use_is_their_own():
    texts, copies = [*TIDY, *SLIPS, "Econoby"], np.array([50] * 4 + [1] * 5 + [20])
    learned, mended = Misspellings.learn(texts, copies, Dictionary())
    assert mended[-1] == learned.mend(["Econoby"], Dictionary())[0] == "Econoby"


def test_a_tidy_corpus_is_left_alone():
    assert learn(["ecomony"]) == (None, ["ecomony"])


def test_mistyped_answers_join_their_theme_now_and_after_saving(default_model, tmp_path):
    frames = ["{}", "{} I think", "mostly {}", "{} of course", "it is {}", "worried about {}"]
    texts = [frame.format(theme) for theme in TIDY for frame in frames] * 5 + SLIPS
    found = docsort.cluster(texts, 4)
    groups = [found.assignments[texts.index(theme)] for theme in TIDY]
    assert found.assignments[-5:].tolist() == [groups[at] for at in (0, 0, 1, 2, 3)]
    assert any("misspellings" in notice for notice in found.notices)
    assert found.documents.texts == texts
    found.save(tmp_path / "groups.model")
    later = docsort.load(tmp_path / "groups.model").predict(["eocnomy", *SLIPS])
    assert later.tolist() == [groups[0], *found.assignments[-5:]]


def test_several_themes_are_found_through_slips_and_quoted_as_typed(default_model):
    texts = [f"{first}. {second}." for first in TIDY for second in TIDY] * 4
    found = docsort.cluster([*texts, *(f"{slip}. terrorism." for slip in SLIPS)], 4, multi=True)
    assert any("misspellings" in notice for notice in found.notices)
    mentions = found.mentions()
    group_of = {text.strip("."): id for text, id in mentions.select("passage", "cluster").rows()}
    assert group_of["the ecomony"] == group_of["the economy"]
    assert len(docsort.update(found, ["n/a"]).assignments) == 1
