"""Any number of labelled documents of about 100 words: python -m benchmarks.synthetic --help

Each splices sentences from one class of the corpora, and adds two coined words. Their ranks follow
Zipf's law with no upper end, so the vocabulary keeps growing as real text's does. For one seed, a
smaller collection is the start of a larger one.
"""

import argparse
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import polars as pl

SOURCES = ("20newsgroups", "bbc")
BATCH_SIZE = 50_000
_SENTENCES_PER_DOCUMENT = 6
_ZIPF_EXPONENT = 1.25
_SYLLABLES = ["ba", "do", "fu", "gi", "ko", "lu", "ma", "no", "pi", "zo"]


def sentences_of(corpora: Path, sources: Sequence[str]) -> pl.DataFrame:
    """The distinct sentences of 7 to 28 words, with their labels, sorted by label."""
    tables = [
        pl.read_parquet(corpora / f"{name}.parquet").select("text", label=f"{name}/" + pl.col.label)
        for name in sources
    ]
    flowing = pl.col.text.str.replace_all(r"[\s>|]+", " ")
    return (
        pl.concat(tables)
        .with_columns(flowing.str.replace_all(r"([.?!]) ", "$1\n").str.split("\n"))
        .explode("text")
        .filter(pl.col.text.str.count_matches(" ").is_between(6, 27))
        .unique()
        .sort("label", "text")
    )


def _coined(ranks: np.ndarray) -> pl.Series:
    return pl.Series(ranks).cast(pl.String).str.replace_many(list("0123456789"), _SYLLABLES)


def batches(
    corpora: Path, count: int, seed: int = 0, sources: Sequence[str] = SOURCES, n_classes: int = 100
) -> Iterator[pl.DataFrame]:
    """Tables of `id`, `text` and `label`, with `count` rows in all and classes equally likely."""
    sentences = sentences_of(corpora, sources)
    largest = sentences["label"].value_counts().top_k(n_classes, by=["count", "label"])
    sentences = sentences.filter(pl.col.label.is_in(largest["label"].to_list()))
    sizes = sentences["label"].rle().struct.field("len").to_numpy().astype(np.int64)
    starts = np.cumsum(sizes) - sizes
    for first in range(0, count, BATCH_SIZE):
        random = np.random.default_rng([seed, first])
        classes = random.integers(len(sizes), size=BATCH_SIZE)
        picks = random.integers(sizes[classes], size=(_SENTENCES_PER_DOCUMENT, BATCH_SIZE))
        shared, own = random.zipf(_ZIPF_EXPONENT, (2, BATCH_SIZE)) % 10**12
        pieces = [sentences["text"].gather(starts[classes] + pick) for pick in picks]
        pieces.insert(2, _coined(shared + 100) + "x.")
        pieces.insert(5, _coined(own * len(sizes) + classes + 100) + "k.")
        yield pl.select(
            id=pl.int_range(first, first + BATCH_SIZE).cast(pl.String),
            text=pl.concat_str(map(pl.lit, pieces), separator=" "),
            label=sentences["label"].gather(starts[classes]),
        ).head(count - first)


def documents(
    corpora: Path, count: int, seed: int = 0, sources: Sequence[str] = SOURCES, n_classes: int = 100
) -> pl.DataFrame:
    return pl.concat(batches(corpora, count, seed, sources, n_classes))


def write_shards(
    corpora: Path, folder: Path, count: int, seed: int = 0, shard_size: int = BATCH_SIZE
) -> list[Path]:
    """Write the documents as Parquet files of at most `shard_size` (and BATCH_SIZE) rows."""
    folder.mkdir(parents=True, exist_ok=True)
    paths: list[Path] = []
    for batch in batches(corpora, count, seed):
        for shard in batch.iter_slices(shard_size):
            paths.append(folder / f"part-{len(paths):05}.parquet")
            shard.write_parquet(paths[-1])
    return paths


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, help="folder of Parquet corpora")
    parser.add_argument("folder", type=Path, help="where to write the Parquet shards")
    parser.add_argument("count", type=int, help="how many documents")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--shard-size", type=int, default=BATCH_SIZE)
    write_shards(**vars(parser.parse_args()))
