"""Parquet."""

from collections.abc import Iterator
from typing import IO

import polars as pl

BLOCK_ROWS = 20_000


def read_parquet(file: IO[bytes], *, whole: bool) -> Iterator[pl.DataFrame]:
    scan = pl.scan_parquet(file)
    if whole:
        yield scan.collect()
        return
    for start in range(0, scan.select(pl.len()).collect().item(), BLOCK_ROWS):
        yield scan.slice(start, BLOCK_ROWS).collect()
