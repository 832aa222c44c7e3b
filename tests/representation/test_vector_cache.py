import os
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from docsort.progress import collect_notices
from docsort.representation.encoder import load_encoder
from docsort.representation.networks import BuiltNetwork
from docsort.representation.vector_cache import VectorCache
from tests.representation.tiny_models import write_bert

pytestmark = pytest.mark.usefixtures("empty_cache")


def entries(start, stop):
    return {b"%d" % n: np.full(384, n, np.float32) for n in range(start, stop)}


def files_in(folder):
    return [path for path in folder.rglob("*") if path.is_file()]


def test_each_text_runs_once_for_each_model(bert, tmp_path, monkeypatch):
    rows, run = [], BuiltNetwork.run
    monkeypatch.setattr(BuiltNetwork, "run", lambda self, ids: rows.extend(ids) or run(self, ids))
    fresh = load_encoder(bert).encode(["secret", "bb", "secret"])
    assert np.array_equal(load_encoder(bert).encode(["bb", "c"])[0], fresh[1])
    load_encoder(write_bert(tmp_path / "other", 1)).encode(["bb"])
    assert [len(row) - 2 for row in rows] == [6, 2, 1, 2]


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions")
@pytest.mark.parametrize("exists", [False, True])
def test_the_cache_is_private_and_holds_no_text(bert, empty_cache, exists):
    if exists:
        (empty_cache / "vectors").mkdir(mode=0o755, parents=True)
    load_encoder(bert).encode(["confidential"])
    made = [*empty_cache.rglob("*"), *([] if exists else [empty_cache])]
    assert {path.stat().st_mode & 0o777 for path in made} == {0o600, 0o700}
    assert not any(b"confidential" in file.read_bytes() for file in files_in(empty_cache))


def test_the_oldest_vectors_make_room(empty_cache, monkeypatch):
    monkeypatch.setenv("DOCSORT_CACHE_MB", "1")
    for start in range(0, 3000, 300):
        VectorCache().write(entries(start, start + 300))
        assert sum(file.stat().st_size for file in files_in(empty_cache)) <= 1_000_000
    kept = VectorCache().read(list(entries(0, 3000)))
    assert len(kept) > 400 and set(kept) == set(entries(3000 - len(kept), 3000))


def test_writers_side_by_side():
    def work(start):
        with collect_notices() as notices:
            VectorCache().write(entries(start, start + 200))
        return notices

    with ThreadPoolExecutor(4) as pool:
        assert not any(list(pool.map(work, range(0, 800, 100))))
    found = VectorCache().read(list(entries(0, 900)))
    assert len(found) == 900 and all(vector[0] == int(key) for key, vector in found.items())


def test_a_changed_vector_is_not_believed(empty_cache):
    VectorCache().write(entries(7, 9))
    (file,) = files_in(empty_cache)
    seven, nine = np.float32(7).tobytes(), np.float32(9).tobytes()
    file.write_bytes(file.read_bytes().replace(seven, nine, 1))
    assert list(VectorCache().read([b"7", b"8"])) == [b"8"]


def test_a_damaged_cache_is_replaced(bert, empty_cache):
    expected = load_encoder(bert).encode(["abc"])
    for file in files_in(empty_cache):
        file.write_bytes(b"damaged " * 500)
    (bert / "model.safetensors").touch()  # so that the graph is read again
    assert np.array_equal(load_encoder(bert).encode(["abc"]), expected)
    VectorCache().write(entries(0, 1))
    assert VectorCache().read([b"0"])


def test_an_unusable_cache_only_gives_a_notice(bert, empty_cache):
    empty_cache.write_text("a file is in the way")
    with collect_notices() as notices:
        assert load_encoder(bert).encode(["abc"]).shape == (1, 32)
    assert len(notices) == 1 and "not cached" in notices[0]
