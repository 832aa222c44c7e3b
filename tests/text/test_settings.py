"""A wrong type in a model file's text settings is refused when the file is opened."""

import dataclasses
import json
import zipfile

import pytest

import docsort
from docsort.files.store import load_model, save_model
from docsort.text.settings import TextSettings


@pytest.mark.parametrize("name", [field.name for field in dataclasses.fields(TextSettings)])
@pytest.mark.parametrize("wrong", [-7, [1], {"tuple": [["a"]]}])
def test_a_wrong_type_is_refused(tmp_path, name, wrong):
    path = tmp_path / "a.model"
    save_model(TextSettings("en"), path)
    with zipfile.ZipFile(path) as archive:
        manifest = json.loads(archive.read("model.json"))
    manifest["model"]["object"][1][name] = wrong
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("model.json", json.dumps(manifest))
    with pytest.raises(docsort.DocsortError, match="is damaged"):
        load_model(path)


@pytest.mark.parametrize(
    ("method", "part", "name"),
    [("knn", None, "space"), ("knn", "space", "settings"), ("auto", "familiarity", "limit")],
)
def test_a_classifier_with_a_wrong_part_is_refused(tmp_path, method, part, name):
    options = {"encoder": None} if method == "auto" else {}
    texts = ["late box", "late parcel", "lost box", "wrong bill", "high bill", "wrong price"]
    model = docsort.train(texts, list("xxxyyy"), method=method, **options)
    object.__setattr__(getattr(model.model, part) if part else model.model, name, "x")
    model.save(tmp_path / "a.model")
    with pytest.raises(docsort.DocsortError, match="is damaged"):
        docsort.load(tmp_path / "a.model")


def test_a_table_in_place_of_the_model_gets_advice(tmp_path):
    (tmp_path / "a.csv").write_text("text\nlate box\n")
    with pytest.raises(docsort.DocsortError, match="named before the documents"):
        docsort.load(tmp_path / "a.csv")
