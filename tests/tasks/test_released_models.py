"""Models saved by release 0.1.0 answer as they did then. See fixtures/models/record.py."""

import json
import zipfile
from pathlib import Path

import numpy as np
import pytest

import docsort

RECORDED = zipfile.Path(Path(__file__).parents[1] / "fixtures" / "models" / "version-1.zip")
NAMES = sorted(entry.stem for entry in RECORDED.iterdir() if entry.suffix == ".model")


@pytest.mark.parametrize("name", NAMES)
def test_a_version_1_model_answers_the_same_also_when_saved_again(name, tmp_path):
    expected = json.loads((RECORDED / f"{name}.json").read_text())
    probes = expected["probes"]
    released, again = tmp_path / "released.model", tmp_path / "again.model"
    released.write_bytes((RECORDED / f"{name}.model").read_bytes())
    docsort.load(released).save(again)

    for path, version in ((released, 1), (again, 2)):
        assert json.loads(zipfile.Path(path, "model.json").read_text())["version"] == version
        model = docsort.load(path)
        assert list(model.predict(probes)) == expected["predicted"]
        if "probabilities" in expected:
            probabilities = model.predict_proba(probes)
            np.testing.assert_allclose(probabilities, expected["probabilities"], atol=1e-5)
        else:
            found = model.assign(probes)
            assert found.labels == expected["names"]
            assert found.fits.tolist() == expected["fits"]
            np.testing.assert_allclose(found.strengths, expected["strengths"], atol=1e-5)
