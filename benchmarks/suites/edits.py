"""The explorer's edits: how quick they are, and how well they outlive changes to the file."""

import time
from collections.abc import Callable
from contextlib import closing
from typing import Any

import numpy as np

import docsort
from benchmarks import synthetic
from benchmarks.harness import Bench
from docsort.tasks.curation import Curation
from docsort.tasks.document_keys import Keys, recognise


def bench_edits(bench: Bench, size: int = 100_000) -> None:
    table = synthetic.documents(bench.corpora, size + size // 100)
    path = bench.scratch / "timed.edits"
    found = docsort.cluster(docsort.read(table.head(size)), 40, encoder=None)
    path.unlink(missing_ok=True)
    rows = []

    def timed(name: str, work: Callable[[], Any]) -> Any:
        start = time.process_time()
        result = work()
        rows.append([name, time.process_time() - start])
        return result

    assert found.outline and found.whole  # The page needs both before any edit.
    with closing(timed("open", lambda: Curation(found, path))) as curation:
        timed("first edit, which writes the file", lambda: curation.rename(0, "Mine"))
        for row in range(200):
            curation.move([row], 1)
        timed("rename, after 200 edits", lambda: curation.rename(0, "Ours"))
        timed("move 1,000", lambda: curation.move(range(1000), 2))
        timed("merge", lambda: curation.merge(4, 3))
        timed("undo", curation.history.undo)
        timed("split", lambda: curation.split(3))
        timed("export, which learns the model", curation.table)
    found = docsort.cluster(docsort.read(table.tail(size).reverse()), 40, encoder=None)
    assert found.outline and found.whole
    timed("open with rows added, removed and reordered", lambda: Curation(found, path)).close()
    bench.table(f"Editing {size:,} documents", ["step", "CPU seconds"], rows)


def bench_recognition(bench: Bench, size: int = 2000) -> None:
    """With no ids: a tenth of the rows replaced, a typo in another tenth, and all shuffled."""
    random, rows, tenth = np.random.default_rng(0), [], size // 10
    for name in ("banking77", "airline-tweets", "agnews"):
        distinct = bench.corpus(name)["document"].unique().sort()
        texts = distinct.sample(size + tenth, seed=0, shuffle=True).to_list()
        known = Keys.of(docsort.read(texts[:size]))
        for row in range(tenth, 2 * tenth):
            at = random.integers(len(texts[row]))
            texts[row] = f"{texts[row][:at]}~{texts[row][at + 1 :]}"
        order = tenth + random.permutation(size)
        now = Keys.of(docsort.read([texts[row] for row in order]))
        places = recognise(known, now, None, np.empty(0, int))[0]
        is_right, is_wrong = places == order, (places != order) & (places >= 0)
        unchanged = (order >= 2 * tenth) & (order < size)
        rows.append(
            [name, is_right[unchanged].mean(), is_right[order < 2 * tenth].mean(), is_wrong.sum()]
        )
    header = ["corpus", "unchanged, recognised", "with a typo, recognised", "taken for another"]
    bench.table(f"Knowing {size:,} documents again without ids", header, rows)
