import io
import json
import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

import docsort
from docsort import DocsortError
from docsort.files.store import load_model, save_model, stored

MODELS = Path(__file__).parents[1] / "fixtures" / "models"
CLUSTERINGS = sorted(MODELS.glob("clustering-*.model"))
PLAIN = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text()
VALUES = st.recursive(
    PLAIN,
    lambda inner: (
        st.lists(inner)
        | st.tuples(inner, inner)
        | st.dictionaries(st.sampled_from(["object", "array", 7]), inner)
    ),
    max_leaves=10,
)


@stored("test-box")
@dataclass
class Box:
    content: Any


def rewritten(path, target, change):
    with zipfile.ZipFile(path) as old, zipfile.ZipFile(target, "w") as new:
        for name in old.namelist():
            new.writestr(name, change(name, old.read(name)))
    return target


@given(VALUES)
def test_values_come_back_equal(tmp_path_factory, value):
    path = tmp_path_factory.getbasetemp() / "box.model"
    save_model(Box(value), path)
    assert load_model(path) == Box(value)


def test_arrays_come_back_equal(tmp_path):
    dense = np.arange(6, dtype=np.float32).reshape(2, 3).T
    save_model(Box([dense, sparse.csr_matrix(dense)]), tmp_path / "box.model")
    array, matrix = load_model(tmp_path / "box.model").content
    assert (array == dense).all() and (matrix.toarray() == dense).all()


@pytest.mark.parametrize("kind", ["auto", "kmeans", "c3m"])
def test_version_1_clusterings_open(kind):
    model = docsort.load(MODELS / f"clustering-{kind}-v1.model")
    invoice, parcel, unknown = model.assign(["a wrong invoice", "my lost parcels", "zzz"]).labels
    assert "invoice" in invoice and "parcel" in parcel and unknown == ""


def test_damage_is_refused_or_harmless(tmp_path):
    whole, path = CLUSTERINGS[0].read_bytes(), tmp_path / "damaged.model"
    wanted = docsort.load(CLUSTERINGS[0]).assign(["late parcel", "invoice"]).labels
    n_refused = 0
    for at in range(0, len(whole), 13):
        for damaged in (whole[:at], whole[:at] + bytes([whole[at] ^ 0x55]) + whole[at + 1 :]):
            path.write_bytes(damaged)
            try:
                assert docsort.load(path).assign(["late parcel", "invoice"]).labels == wanted
            except DocsortError:
                n_refused += 1
    assert n_refused > len(whole) / 13


def test_a_newer_file_says_so(tmp_path):
    def newer(name, content):
        return json.dumps(json.loads(content) | {"version": 3}) if name == "model.json" else content

    with pytest.raises(DocsortError, match="newer docsort"):
        docsort.load(rewritten(CLUSTERINGS[0], tmp_path / "new.model", newer))


def test_pickled_arrays_are_refused(tmp_path):
    pickled = io.BytesIO()
    np.save(pickled, np.array([{}], object))

    def swap(name, content):
        return pickled.getvalue() if name == "0.npy" else content

    with pytest.raises(DocsortError, match="damaged"):
        docsort.load(rewritten(CLUSTERINGS[0], tmp_path / "pickled.model", swap))


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(DocsortError, match="Cannot read the model"):
        docsort.load(tmp_path / "none.model")
