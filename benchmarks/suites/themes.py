"""Given themes, several themes a document, and updates."""

import os
from collections import Counter, defaultdict
from collections.abc import Callable
from tempfile import mkdtemp
from typing import Any
from unittest.mock import patch

import numpy as np

import docsort
from benchmarks.harness import Bench

_NAMED = ("hwu64", "banking77", "agnews", "stackoverflow", "airline-tweets")


def _uncached(bench: Bench, work: Callable[[], Any]) -> float:
    """Seconds, with no vector kept from an earlier run."""
    with patch.dict(os.environ, DOCSORT_CACHE=mkdtemp(dir=bench.scratch)):
        return bench.time(work, 1).seconds


def bench_names_alone(bench: Bench) -> None:
    rows = []
    for name in _NAMED:
        table = bench.corpus(name, "test" if name == "agnews" else None).drop_nulls("label")
        table = table.filter(table["label"] != "")
        table = table.sample(min(8000, len(table)), seed=0)
        texts, gold = table["document"].to_list(), table["label"].to_numpy()
        runs = (
            docsort.cluster(texts, themes=sorted(set(gold)), new_themes=new)
            for new in (False, True)
        )
        rows.append((name, *(100 * float(np.mean(gold == run.labels)) for run in runs)))
    rows.append(("mean of the first four", *np.mean([row[1:] for row in rows[:4]], axis=0)))
    bench.table("Names alone: accuracy, %", ("", "no new themes", "with new themes"), rows)


def bench_new_themes(bench: Bench) -> None:
    rows = []
    for name in ("banking77", "hwu64"):
        table = bench.corpus(name).sample(fraction=1, shuffle=True, seed=0)
        texts, cut = table["document"].to_numpy(), int(0.7 * len(table))
        classes = np.unique(table["label"].to_numpy(), return_inverse=True)[1]
        for first in (1, 7, 9):  # The constants were chosen with other classes held back.
            is_new = classes % 10 == first
            model = docsort.cluster(texts[:cut][~is_new[:cut]].tolist()).model
            later, is_new = texts[cut:], is_new[cut:]
            flagged, in_vain = (
                docsort.update(model, batch.tolist()).assignments >= len(model.groups)
                for batch in (later, later[~is_new])
            )
            figures = flagged[is_new].mean(), is_new[flagged].mean(), 100 * in_vain.mean()
            rows.append((name, first, *map(float, figures)))
    rows.append(("mean", "", *np.mean([row[2:] for row in rows], axis=0)))
    header = ("", "first new class", "recall", "precision", "flagged when none is new, %")
    bench.table("Every tenth class new in a later 30%", header, rows)


def bench_update_speed(bench: Bench) -> None:
    texts = bench.corpus("banking77")["document"].sample(fraction=1, shuffle=True, seed=0).to_list()
    cut, rows = len(texts) * 10 // 11, []
    for encoder in ("auto", "none"):
        model = docsort.cluster(texts[:cut], encoder=encoder).model
        docsort.update(model, texts[:200])
        again = _uncached(bench, lambda encoder=encoder: docsort.cluster(texts, encoder=encoder))
        update = _uncached(bench, lambda model=model: docsort.update(model, texts[cut:]))
        rows.append((encoder, again, update, again / update))
    bench.table("banking77, a tenth more", ("encoder", "cluster, s", "update, s", "ratio"), rows)


def _micro_f1(memberships: list[list[int]], codes: list[list[str]], fewest: int) -> float:
    """Each group stands for its commonest code. Answers with fewer codes are left out."""
    votes: dict[int, Counter[str]] = defaultdict(Counter)
    for groups, own in zip(memberships, codes, strict=True):
        for group in groups:
            votes[group].update(own)
    code_of = {group: count.most_common(1)[0][0] for group, count in votes.items() if count}
    pairs = [
        ({code_of[group] for group in groups}, set(own))
        for groups, own in zip(memberships, codes, strict=True)
        if len(own) >= fewest
    ]
    return 2 * sum(len(a & b) for a, b in pairs) / sum(len(a) + len(b) for a, b in pairs)


def bench_several_themes(bench: Bench) -> None:
    table, rows = bench.corpus("anes-issues"), []
    texts, codes = table["document"].to_list(), table["labels"].to_list()
    for multi in (False, True):
        found = docsort.cluster(texts, 65, multi=multi).memberships
        seconds = _uncached(bench, lambda multi=multi: docsort.cluster(texts, 65, multi=multi))
        rows.append((multi, _micro_f1(found, codes, 2), _micro_f1(found, codes, 1), seconds))
    bench.table("anes-issues, k given: micro-F1", ("multi", "several codes", "all", "s"), rows)
