"""The 30 clustering cases, and the corpora that no setting was chosen on."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import polars as pl

from benchmarks.harness import Bench
from docsort.metrics import ami, ari

ROWS = ("small", "medium", "whole", "untidy or English", "other languages")


class Case(NamedTuple):
    name: str
    texts: list[str]
    labels: list[str]  # "" where there is none: such texts are grouped but not scored.

    @classmethod
    def of(cls, name: str, table: pl.DataFrame) -> "Case":
        return cls(name, table["document"].to_list(), table["label"].fill_null("").to_list())

    @property
    def n_classes(self) -> int:
        return len(set(self.labels) - {""})

    @property
    def row(self) -> str:
        corpus, size = self.name.split("/")
        if corpus in ("anes-issues", "airline-tweets") or size == "eng":
            return ROWS[3]
        return ROWS[4] if corpus == "sib200" else size.replace("full", "whole")

    def scores(self, assignments: np.ndarray) -> tuple[float, float]:
        gold = np.array(self.labels)
        known = gold != ""
        return ami(gold[known], assignments[known]), ari(gold[known], assignments[known])


def cases(bench: Bench, *names: str) -> Iterator[Case]:
    listed = pl.read_parquet(bench.corpora / "cases.parquet")
    for (name, corpus), rows in listed.group_by("case", "corpus", maintain_order=True):
        if not names or name in names:
            table = bench.corpus(corpus).join(rows.select("id"), on="id", maintain_order="left")
            yield Case.of(name, table)


def four_languages(bench: Bench) -> Case:
    """sib200's sentences, dealt in turn to English, German, Indonesian and Chinese."""
    parts = list(cases(bench, "sib200/eng", "sib200/deu", "sib200/ind", "sib200/zho"))
    dealt = [(parts[row % 4], row) for row in range(len(parts[0].texts))]
    texts, labels = [part.texts[row] for part, row in dealt], [p.labels[row] for p, row in dealt]
    return Case("sib200, four languages mixed", texts, labels)


def held_out(bench: Bench) -> Iterator[Case]:
    yield Case.of("tempo-id", bench.corpus("tempo-id"))
    stories = bench.corpus("reuters21578").filter(pl.col("labels").list.len() == 1)
    largest = stories["label"].value_counts().top_k(10, by="count")["label"].to_list()
    yield Case.of("Reuters, ten largest topics", stories.filter(pl.col("label").is_in(largest)))
    sentences = bench.corpus("sib200")
    for code in ("fra", "hin", "jpn", "tha", "swh"):
        yield Case.of(f"sib200/{code}", sentences.filter(pl.col("language").str.starts_with(code)))
