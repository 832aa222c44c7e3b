"""No number in a model file may make loading or predicting ask for much memory."""

import io
import json
import re
import tracemalloc
import zipfile
from pathlib import Path

import numpy as np
import pytest

import docsort
from docsort import DocsortError

VERSION_1 = sorted((Path(__file__).parents[1] / "fixtures" / "models").glob("*.model"))
RULES = "class billing = ~refund OR invoice NEAR/3 wrong\nclass shipping = parcel"
MADE_TODAY = {
    "classifier": lambda docs: docsort.train(docs, rules=RULES),
    "naive-bayes": lambda docs: docsort.train(docs, method="naive-bayes"),
    "knn": lambda docs: docsort.train(docs, method="knn"),
    "clustering": lambda docs: docsort.cluster(docs, 3, encoder=None),
    "kmeans": lambda docs: docsort.cluster(docs, 3, "kmeans", encoder=None),
    "c3m": lambda docs: docsort.cluster(docs, method="c3m", encoder=None),
}
TEXTS = ["a wrong invoice", "my lost parcels"]
INTEGER = re.compile(r'"(?:[^"\\]|\\.)*"|(?<![\d.eE+-])(\d+)(?![\d.eE])')  # or a string to skip


def members_of(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def write(path, members):
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return path


def inflated(manifest):
    """The manifest with each integer made huge: alone, and together with its equals."""
    found = [match for match in INTEGER.finditer(manifest) if match[1]]
    sizes = [one for one in found if not manifest.endswith('"array": ', 0, one.start())]
    for huge in (str(2**28), str(2**40)):
        for one in sizes:
            yield manifest[: one.start()] + huge + manifest[one.end() :]
        for value in sorted({one[1] for one in sizes}):
            starts = {one.start() for one in sizes if one[1] == value}
            yield INTEGER.sub(lambda m, s=starts, h=huge: h if m.start() in s else m[0], manifest)


def check_every_integer(path, scratch):
    members, n_refused = members_of(path), 0
    docsort.load(path).predict(TEXTS)  # compiling is not what is measured
    for manifest in inflated(members["model.json"].decode()):
        write(scratch, members | {"model.json": manifest})
        tracemalloc.start()
        try:
            docsort.load(scratch).predict(TEXTS)
        except DocsortError:
            n_refused += 1
        finally:
            peak = tracemalloc.get_traced_memory()[1]
            tracemalloc.stop()
        assert peak < 50e6, re.findall(rf".{{60}}(?:{2**28}|{2**40})", manifest)
    assert n_refused


@pytest.mark.parametrize("path", VERSION_1, ids=lambda path: path.stem)
def test_inflated_numbers_in_version_1(tmp_path, path):
    check_every_integer(path, tmp_path / "inflated.model")


@pytest.mark.parametrize("kind", MADE_TODAY)
def test_inflated_numbers(tmp_path, tickets, kind):
    MADE_TODAY[kind](tickets.take(range(30))).save(tmp_path / "a.model")
    check_every_integer(tmp_path / "a.model", tmp_path / "inflated.model")


def test_a_huge_count_of_symbols_is_called_damage(tmp_path):
    members = members_of(VERSION_1[0])
    manifest = re.sub(
        r'("n_(?:symbols|prefixes)": )\d+', rf"\g<1>{2**40}", members["model.json"].decode()
    )
    assert json.loads(manifest) != json.loads(members["model.json"])
    with pytest.raises(DocsortError, match="damaged"):
        docsort.load(write(tmp_path / "a.model", members | {"model.json": manifest}))


def test_a_huge_empty_array_is_called_damage(tmp_path):
    empty = io.BytesIO()
    np.save(empty, np.empty((2**40, 0), np.float32))
    members = members_of(VERSION_1[0]) | {"0.npy": empty.getvalue()}
    with pytest.raises(DocsortError, match=r"damaged.*a file this small"):
        docsort.load(write(tmp_path / "a.model", members))
