"""The default clustering: its quality on the 30 cases, what each step adds, and its speed."""

import os
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
import polars as pl

import docsort
from benchmarks.cases import ROWS, Case, cases, four_languages, held_out
from benchmarks.harness import Bench
from benchmarks.scripts import with_sklearn as recipe
from docsort.clustering import tuning
from docsort.metrics import ami

SCRIPTS = Path(recipe.__file__).parent
SEEDS = range(3)
# The values of `tuning` that switch each step off, and whether it acts with an encoder or by words.
STEPS = {
    "topicality": ({"TOPICALITY_FROM": 10**9}, (None,)),
    "token vectors": ({"TOKEN_SHARE": 0}, ("auto",)),
    "words beside the encoder": ({"WORD_SHARE": 0}, ("auto",)),
    "weighting of axes": ({"AXIS_POWER": 0}, ("auto",)),
    "edges from rare terms": ({"TERM_EDGE_SHARE": 0}, (None,)),
    "smoothing": ({"ENCODER_STEPS": 0, "WORD_STEPS": 0, "LONG_TEXT_STEPS": 0}, ("auto", None)),
    "refining": ({"REFINING_ROUNDS": 0}, ("auto", None)),
}


def _ami_given_count(case: Case, encoder: Any) -> float:
    return case.scores(docsort.cluster(case.texts, case.n_classes, encoder=encoder).assignments)[0]


def _figures(case: Case) -> tuple[float, ...]:
    free = docsort.cluster(case.texts)
    return (
        _ami_given_count(case, "auto"),
        _ami_given_count(case, None),
        *case.scores(free.assignments),
        float(0.5 <= len(free.clusters) / case.n_classes <= 2),
        float(any("no clear themes" in notice for notice in free.notices)),
    )


_HEADER = ("AMI, k given", "by words", "AMI, k chosen", "ARI", "count within 2x", "no clear themes")


def bench_cases(bench: Bench) -> None:
    found = [(case.name, case.row, _figures(case)) for case in cases(bench)]
    bench.table("Each case", ("", *_HEADER), [(name, *figures) for name, _, figures in found])
    means = [
        (row, *np.mean([f for _, own, f in found if row in (own, "all 30")], axis=0).tolist())
        for row in (*ROWS, "all 30")
    ]
    bench.table("The 30 cases", ("", *_HEADER), means)


def bench_held_out(bench: Bench) -> None:
    rows = [(case.name, *_figures(case)) for case in (four_languages(bench), *held_out(bench))]
    bench.table("Other corpora", ("", *_HEADER), rows)


def bench_steps(bench: Bench) -> None:
    """Each step of the default method, switched off in turn."""
    listed = list(cases(bench))

    def mean(encoder: Any) -> float:
        return float(np.mean([_ami_given_count(case, encoder) for case in listed]))

    rows: list[tuple[Any, ...]] = [("nothing", mean("auto"), mean(None))]
    for name, (values, acts_with) in STEPS.items():
        with patch.multiple(tuning, **values):
            rows.append((name, *(mean(way) if way in acts_with else "" for way in ("auto", None))))
    bench.table("Mean AMI on the 30 cases, k given", ("without", "default", "by words"), rows)


def bench_links(bench: Bench) -> None:
    papers = docsort.read(bench.corpora / "cora.parquet", label="label")
    rows = []
    for name, links in (("text", None), ("text and links", bench.corpora / "cora-edges.parquet")):
        runs = [docsort.cluster(papers, 7, links=links, seed=seed) for seed in SEEDS]
        rows.append((name, float(np.mean([found.scores()["ami"] for found in runs]))))
    bench.table("Cora, k given, mean of three seeds", ("", "AMI"), rows)


def _uncached(bench: Bench, *arguments: object) -> float:
    """The seconds that a command takes when no vector is cached."""
    environment = os.environ | {"DOCSORT_CACHE_MB": "0"}
    return min(bench.python(*arguments, env=environment).seconds for _ in range(bench.repeats))


def _race(bench: Bench, title: str, case: Case, peers: dict[str, str]) -> None:
    source, output = bench.scratch / "texts.parquet", bench.scratch / "groups.csv"
    pl.DataFrame({"title": "", "text": case.texts}).write_parquet(source)
    command = "-m", "docsort", "cluster", source, "--text", "text", "-o", output
    runs = {
        "docsort cluster": command,
        "with -k": (*command, "-k", case.n_classes),
        "with -k and --encoder none": (*command, "-k", case.n_classes, "--encoder", "none"),
        "scikit-learn's LSA recipe": (recipe.__file__, "cluster", source, output, case.n_classes),
    }
    runs |= {name: (SCRIPTS / "with_minilm.py", job, source, output) for name, job in peers.items()}
    rows = []
    for name, arguments in runs.items():
        output.unlink(missing_ok=True)
        seconds = _uncached(bench, *arguments)
        groups = pl.read_csv(output)["cluster"].to_numpy() if output.exists() else None
        rows.append((name, seconds, "" if groups is None else ami(case.labels, groups)))
    bench.table(f"{title}: whole commands", ("", "s", "AMI"), rows)


def _bertopic() -> dict[str, str]:
    return {"BERTopic with int8 MiniLM": "bertopic"} if find_spec("bertopic") else {}


def bench_short_texts(bench: Bench) -> None:
    (case,) = cases(bench, "stackoverflow/medium")
    _race(bench, "2,500 titles", case, _bertopic())


def bench_many_short_texts(bench: Bench) -> None:
    (case,) = cases(bench, "stackoverflow/full")
    _race(bench, "20,000 titles", case, {"only encoding them, batched int8 MiniLM": "encode"})


def bench_long_texts(bench: Bench) -> None:
    _race(bench, "20 Newsgroups", Case.of("", bench.corpus("20newsgroups")), _bertopic())
