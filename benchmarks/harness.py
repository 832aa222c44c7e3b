"""What every suite needs: corpora, side-by-side timing, peak memory and a table of figures."""

import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl
import psutil


@dataclass
class Timed:
    seconds: float
    result: Any


@dataclass
class Finished:
    seconds: float
    peak_megabytes: float
    output: str


@dataclass
class Bench:
    corpora: Path
    scratch: Path
    repeats: int

    def corpus(self, name: str, split: str | None = None) -> pl.DataFrame:
        """A corpus, with title and text joined in the column `document`."""
        table = pl.read_parquet(self.corpora / f"{name}.parquet")
        if split:
            table = table.filter(pl.col("split") == split)
        joined = pl.concat_str("title", "text", separator="\n", ignore_nulls=True)
        return table.with_columns(document=joined.str.strip_chars())

    def time(self, work: Callable[[], Any], repeats: int | None = None) -> Timed:
        """The fastest of several runs. Warm up compiled code before timing a single run."""
        runs = []
        for _ in range(repeats or self.repeats):
            start = time.perf_counter()
            result = work()
            runs.append(time.perf_counter() - start)
        return Timed(min(runs), result)

    def race(self, *works: Callable[[], Any]) -> list[Timed]:
        """Each one's fastest run. They take turns, so that a slow spell falls on them all."""
        rounds = [[self.time(work, 1) for work in works] for _ in range(self.repeats + 1)]
        return [min(runs, key=lambda run: run.seconds) for runs in zip(*rounds, strict=True)]

    def python(self, *arguments: object, env: dict[str, str] | None = None) -> Finished:
        """Run Python in a new process, sampling the resident memory of it and its children."""
        log = self.scratch / "output.txt"
        start, peak = time.perf_counter(), 0
        with log.open("w") as output:
            process = psutil.Popen([sys.executable, *map(str, arguments)], stdout=output, env=env)
            while process.poll() is None:
                try:
                    family = [process, *process.children(recursive=True)]
                    peak = max(peak, sum(member.memory_info().rss for member in family))
                except psutil.NoSuchProcess:
                    pass
                time.sleep(0.02)
        if process.returncode:
            raise subprocess.CalledProcessError(process.returncode, process.args)
        return Finished(time.perf_counter() - start, peak / 1e6, log.read_text())

    def table(self, title: str, header: Sequence[str], rows: Sequence[Sequence[Any]]) -> None:
        """Print figures as a Markdown table."""
        print(f"\n### {title}\n")
        for row in [header, ["---"] * len(header), *rows]:
            print("| " + " | ".join(map(_cell, row)) + " |", flush=True)


def _cell(value: Any) -> str:
    if not isinstance(value, float):
        return str(value)
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:#.3g}"
