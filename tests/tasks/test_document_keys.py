import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import docsort
from docsort.tasks.document_keys import Keys, recognise

OTHER = "Something else altogether, about zebras."


def places(first, *later):
    """Where each row of the last table was in the first, which is seen through each in turn."""
    known = Keys.from_dict(Keys.of(docsort.read(pl.DataFrame(first), "text")).to_dict())
    for table in later:
        documents = docsort.read(pl.DataFrame(table), "text")
        found, known = recognise(known, Keys.of(documents), documents.ids, np.array([], int))
    return found.tolist()


def numbered(texts):
    return {"id": range(1, len(texts) + 1), "text": texts}


@pytest.fixture
def texts(tickets):
    return tickets.texts[:6]


@pytest.mark.parametrize("ids", [list("abcdef"), range(6), [3, 90, 12, 41, 7, 8]])
def test_an_id_outlasts_any_change_of_text(texts, ids):
    after = {"id": ids, "text": [*texts[:2], OTHER, *texts[3:]]}
    assert places({"id": ids, "text": texts}, after) == [0, 1, 2, 3, 4, 5]


def test_a_new_id_is_a_new_document_even_with_an_old_text(texts):
    before, after = ({"id": list(ids), "text": texts} for ids in ("abcdef", "abcdez"))
    assert places(before, after) == [0, 1, 2, 3, 4, -1]


def test_common_answers_that_come_and_go_cast_no_doubt_on_ids():
    answers = ["Yes", "No", "Fine"] * 2
    before, after = ({"id": list(ids), "text": answers} for ids in ("abcdef", "defxyz"))
    assert places(before, after) == [3, 4, 5, -1, -1, -1]


def test_row_numbers_are_not_taken_for_ids(texts):
    assert places(numbered(texts), numbered([OTHER, *texts])) == [-1, 0, 1, 2, 3, 4, 5]
    assert places(numbered(texts), numbered([*texts[:4], texts[5], OTHER])) == [0, 1, 2, 3, 5, -1]
    assert places(numbered(texts), numbered([OTHER, *texts[:0:-1]])) == [-1, 5, 4, 3, 2, 1]


def test_the_number_of_a_removed_row_passes_on_nothing(texts):
    tables = map(numbered, [texts, texts[:5], [*texts[:5], OTHER]])
    assert places(*tables)[5] == -1


def test_other_ids_or_none_leave_the_texts_to_decide(texts):
    before = {"id": list("abcdef"), "text": texts}
    for ids in [{}, {"id": list("uvwxyz")}, {"id": list("abcdef")}]:
        assert places(before, ids | {"text": texts[::-1]}) == [5, 4, 3, 2, 1, 0]


def test_a_repeated_id_goes_by_the_text(texts):
    before = {"id": list("aaabbc"), "text": texts}
    after = {"id": list("aaabbc"), "text": [texts[2], texts[0], OTHER, *texts[3:]]}
    assert places(before, after) == [2, 0, -1, 3, 4, 5]


def test_copies_of_a_text_go_by_their_other_cells():
    before = numbered(["Fine"] * 3) | {"who": ["Ann", "Bo", "Cy"]}
    assert places(before, before | {"who": ["Cy", "Ann", "Bo"]}) == [2, 0, 1]
    assert places({"text": ["Fine"] * 2}, {"text": ["Fine"] * 3}) == [0, 1, -1]


def test_a_fixed_typo_needs_no_id(texts):
    fixed = [texts[0].replace("twelve", "12"), texts[1].upper() + " \r\n", OTHER, *texts[3:]]
    assert places({"text": texts}, {"text": fixed[::-1]}) == [5, 4, 3, -1, 1, 0]


def test_a_shared_signature_does_not_make_two_texts_one(tickets):
    signed = [f"{text[:30]} {' '.join(tickets.texts[:4])}" for text in tickets.texts[10:60]]
    assert places({"text": signed[:40]}, {"text": signed[10:]}) == [*range(10, 40), *[-1] * 10]


@given(st.permutations(range(12)), st.integers(1, 12), st.sampled_from(["own", "rows", "none"]))
def test_any_choice_and_order_of_rows_is_recognised(tickets, order, size, kind):
    def table(rows):
        ids = {"own": {"id": rows}, "rows": {"id": range(len(rows))}, "none": {}}[kind]
        return ids | {"text": [tickets.texts[row] for row in rows]}

    chosen = order[:size]
    assert places(table(range(9)), table(chosen)) == [row if row < 9 else -1 for row in chosen]
