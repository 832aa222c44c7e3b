"""The groups as tables to hand over."""

from collections.abc import Sequence
from dataclasses import asdict
from itertools import chain
from typing import get_type_hints

import numpy as np
import polars as pl

from docsort.corpus.corpus import Corpus
from docsort.files.cells import column_of
from docsort.themes.breakdowns import Breakdown
from docsort.themes.findings import Finding
from docsort.themes.groups import N_TYPICAL, NO_GROUP, Cluster

_CANDIDATES = 30  # The most typical documents are often copies of one text.
_QUOTE_LENGTH = 300


def summary_of(
    groups: Sequence[Cluster], corpus: Corpus, mentions: pl.DataFrame | None = None
) -> pl.DataFrame:
    """A row a group. `terms` and `quotes` are lists. With `mentions`, quotes are their passages."""
    quotes = list(map(_quotes, _typical_texts(groups, corpus, mentions)))
    counts = pl.Series([group.size for group in groups], dtype=pl.Int64)
    return pl.DataFrame(
        {
            "cluster": pl.Series([group.id for group in groups], dtype=pl.Int64),
            "cluster_label": pl.Series([group.label for group in groups], dtype=pl.String),
            "count": counts,
            "share": counts / len(corpus),
            "terms": column_of([list(group.terms) for group in groups]).cast(pl.List(pl.String)),
            "quotes": column_of(quotes).cast(pl.List(pl.String)),
        }
    )


def _typical_texts(
    groups: Sequence[Cluster], corpus: Corpus, mentions: pl.DataFrame | None
) -> list[list[str]]:
    chosen = {g.id: g.members[: _CANDIDATES * (g.id != NO_GROUP)].tolist() for g in groups}
    positions = sorted(set(chain.from_iterable(chosen.values())))
    if mentions is not None:
        among = mentions.filter(pl.col("document").is_in(positions))
        rows = among.select("cluster", "document", "passage").iter_rows()
        passages = {(id, at): passage for id, at, passage in rows}
        return [[passages[id, at] for at in own] for id, own in chosen.items()]
    fetched = corpus.fetch(np.array(positions)).texts if positions else []
    texts = dict(zip(positions, fetched, strict=True))
    return [[texts[at] for at in own] for own in chosen.values()]


def _quotes(texts: list[str]) -> list[str]:
    distinct: dict[str, str] = {}
    for text in texts:
        quote = " ".join(text[: 2 * _QUOTE_LENGTH].split())
        if len(quote) > _QUOTE_LENGTH or len(text) > 2 * _QUOTE_LENGTH:
            quote = quote[: _QUOTE_LENGTH - 1].rstrip() + "…"
        distinct.setdefault("".join(filter(str.isalpha, quote.casefold())), quote)
    return list(distinct.values())[:N_TYPICAL]


def flat_summary(summary: pl.DataFrame, breakdowns: Sequence[Breakdown]) -> pl.DataFrame:
    """The summary with one value a cell, and the mean of each numeric column."""
    means = [
        pl.Series(f"mean {breakdown.segments.name}", breakdown.means, nan_to_null=True)
        for breakdown in breakdowns
        if breakdown.segments.kind == "number"
    ]
    quotes = [
        pl.col("quotes").list.get(at, null_on_oob=True).alias(f"quote_{at + 1}")
        for at in range(N_TYPICAL)
    ]
    terms = pl.col("terms").list.join(", ")
    return summary.select(pl.exclude("terms", "quotes"), *means, terms, *quotes)


def segment_counts(breakdowns: Sequence[Breakdown]) -> dict[str, pl.Series]:
    """A column of the groups' counts for each segment."""
    return {
        f"{breakdown.segments.name}: {label}": pl.Series(counts)
        for breakdown in breakdowns
        for label, counts in zip(breakdown.segments.labels, breakdown.counts.T, strict=True)
    }


def segment_shares(breakdowns: Sequence[Breakdown]) -> dict[str, pl.Series]:
    """A column of the groups' shares for each segment, with its number of documents in the name."""
    return {
        f"{each.segments.name}: {label} (n={total:,})": pl.Series(shares, nan_to_null=True)
        for each in breakdowns
        for label, total, shares in zip(
            each.segments.labels, each.totals.tolist(), each.shares.T, strict=True
        )
    }


def findings_table(findings: Sequence[Finding]) -> pl.DataFrame:
    return pl.DataFrame(list(map(asdict, findings)), get_type_hints(Finding)).rename(
        {"text": "finding"}
    )
