import numpy as np
import pytest

import docsort

TEXTS = ["rain and wind", "wind and snow", "goal in the match", "match ends in snow"]
LABELS = ["weather", "weather", "sport", "sport"]


def test_added_documents_vote_and_may_bring_a_class(tmp_path):
    model = docsort.train(TEXTS, LABELS, "knn", n_neighbors=1, rules="class alarm = fire")
    before = model.predict_proba(TEXTS)
    grown = model.with_examples(
        ["rain rain goal", "snow", "zzz", ""], ["bets", "sport", "bets", "x"]
    )
    grown.save(tmp_path / "model")
    for one in (grown, docsort.load(tmp_path / "model")):
        assert one.classes == ["sport", "weather", "bets", "alarm"]
        asked = [*TEXTS, "rain rain goal", "snow", "fire"]
        assert one.predict(asked) == [*LABELS, "bets", "sport", "alarm"]
        assert one.explain("snow").reasons[0].text == "snow"
    assert "no word of 1 added document" in grown.notices[-1]
    np.testing.assert_array_equal(model.predict_proba(TEXTS), before)


def test_several_labels_and_labels_that_read_the_same():
    model = docsort.train(TEXTS, [[1], [1, 2], [2], [2]], "knn", n_neighbors=1)
    grown = model.with_examples(["rain goal", "ends"], ["1|new", []])
    assert grown.classes == [1, 2, "new"]
    assert grown.predict([TEXTS[1], "rain goal", "ends"]) == [[1, 2], [1, "new"], []]


@pytest.mark.parametrize(
    ("method", "labels", "message"), [("auto", ["a"], "Only a knn"), ("knn", [["a"]], "one label")]
)
def test_refusals(method, labels, message):
    with pytest.raises(docsort.DocsortError, match=message):
        docsort.train(TEXTS, LABELS, method).with_examples(["rain"], labels)
