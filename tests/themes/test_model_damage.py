"""A model file with a wrong part is refused when it is opened, and not when it first predicts."""

import copy

import numpy as np
import pytest

import docsort
from docsort.representation.encoder import EncoderRecord
from docsort.representation.meaning import TextVectors


@pytest.mark.parametrize(
    ("path", "damage"),
    [
        ("groups", lambda groups: ["x", *groups[1:]]),
        ("groups.0.id", str),
        ("groups.0.name", len),
        ("leaf_branches", lambda array: array.astype(float)),
        ("closest", lambda array: array.astype("S3")),
        ("rule.biases", lambda array: array[:, None]),
        ("rule.vectors", lambda array: array[:, 1:]),
        ("leaves.vectors", lambda array: array[:, 1:]),
        ("leaves.share", str),
        ("representation.boilerplate", lambda _: "x"),
        ("representation.space.settings", lambda _: None),
        ("representation.text_vectors", lambda _: []),
        ("representation.text_vectors.centre", lambda array: array[1:]),
        ("representation.text_vectors.token_weights", lambda _: 1),
    ],
)
def test_a_wrong_part_is_refused(found, tmp_path, path, damage):
    model = copy.deepcopy(found.model)
    model.rule.vectors = np.ones((len(model.rule), 4), np.float32)
    model.leaves.vectors = np.ones((len(model.leaves), 4), np.float32)
    model.representation.text_vectors = TextVectors(EncoderRecord("a/b"), centre=np.zeros(4))
    model.save(tmp_path / "model")
    assert docsort.load(tmp_path / "model").names == model.names

    *steps, name = path.split(".")
    owner = model
    for step in steps:
        owner = owner[int(step)] if step.isdigit() else getattr(owner, step)
    object.__setattr__(owner, name, damage(getattr(owner, name)))
    model.save(tmp_path / "model")
    with pytest.raises(docsort.DocsortError, match="is damaged"):
        docsort.load(tmp_path / "model")
