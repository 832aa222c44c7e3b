"""The analyst's commands at their usual size and at ten times that, told that 2 GB is free."""

import os

import numpy as np
import polars as pl

from benchmarks.harness import Bench

CORPORA = (
    "stackoverflow", "banking77", "airline-tweets", "anes-issues", "hwu64", "googlenews",
    "search-snippets", "agnews",
)  # fmt: skip
SIZES = 10_000, 100_000


def _answers(bench: Bench, size: int, seed: int) -> pl.DataFrame:
    """Real short texts with made-up regions and dates. Five of each source have a label."""
    tables = [bench.corpus(name).select(text="document", source=pl.lit(name)) for name in CORPORA]
    random = np.random.default_rng(seed)
    return (
        pl.concat(tables)
        .sample(size, shuffle=True, seed=seed)
        .with_columns(
            region=pl.Series(random.choice(["north", "east", "south", "west"], size)),
            date=np.datetime64("2024-01-01") + random.integers(0, 730, size),
            label=pl.when(pl.int_range(pl.len()).over("source") < 5).then("source"),
        )
    )


def bench_commands(bench: Bench) -> None:
    first, later, book, themes, model, router, out = (
        bench.scratch / name
        for name in ("1.csv", "2.csv", "1.xlsx", "themes.csv", "g.model", "r.model", "out.csv")
    )
    pl.DataFrame({"name": ["programming", "banking", "flights", "politics"]}).write_csv(themes)
    findings = "--by", "region", "--time", "date", "--summary", bench.scratch / "summary.xlsx"
    pictures = "--chart", bench.scratch / "chart.png", "--report", bench.scratch / "page.html"
    commands = {
        "cluster": ("cluster", first, "-o", out, "--save", model),
        "a workbook to every finding": ("cluster", book, *findings, *pictures),
        "--multi": ("cluster", first, "--multi", "-o", out),
        "--themes": ("cluster", first, "--themes", themes, "-o", out),
        "update": ("update", model, later, "-o", out),
        "train on five labels a class": ("train", first, "--label", "label", "-o", router),
    }
    limits = os.environ | {"DOCSORT_MEMORY_MB": "2000", "DOCSORT_CACHE_MB": "0"}
    figures: dict[str, list[float]] = {name: [] for name in commands}
    for size in SIZES:
        _answers(bench, size, 0).write_csv(first)
        _answers(bench, size, 0).write_excel(book)
        _answers(bench, size, 1).write_csv(later)
        for name, arguments in commands.items():
            finished = bench.python("-m", "docsort", *arguments, env=limits)
            figures[name] += finished.seconds, finished.peak_megabytes
    header = ("command", *(f"{size:,} texts, {unit}" for size in SIZES for unit in ("s", "MB")))
    bench.table("Ten times the size", header, [(name, *row) for name, row in figures.items()])
