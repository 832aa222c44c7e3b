"""Result tables, written by whoever reads the shards. Nothing appears until all of it is there."""

import secrets
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from docsort.corpus.parts import Part
from docsort.corpus.runners import LocalRunner, Runner
from docsort.errors import DocsortError
from docsort.files.atomic import writing
from docsort.files.write import FilePath, check_output, check_table_name, table_writer

Result = TypeVar("Result")

# Spark and Hadoop know the name. The content tells a folder of ours, which may be replaced.
_MARKER, _SIGNATURE = "_SUCCESS", "Written by docsort.\n"


def check_table_output(path: FilePath | None, inputs: Sequence[Any], scheduler: Any) -> None:
    """`check_output` for a table, which with a scheduler is a folder of parts."""
    if path is None or scheduler is None or not Path(path).exists():
        check_output(path, inputs, table=True)
        return
    check_table_name(path)
    folder = Path(path).resolve()
    marker = folder / _MARKER
    is_ours = marker.is_file() and marker.read_bytes() == _SIGNATURE.encode()
    if not is_ours or any(file != marker and not file.match("part-*") for file in folder.iterdir()):
        raise DocsortError(
            f"With a scheduler the output is a folder of parts, and {path} is already something "
            "else. Name another, or remove it."
        )
    for part in folder.glob("part-*"):
        check_output(part, inputs)


def write_shards(
    runner: Runner,
    step: Callable[..., Result],
    path: FilePath,
    shards: Sequence[Part],
    *lists: Sequence[Any],
) -> list[Result]:
    """Call `step(writer, shard, *items)` on each shard, to fill one file or a folder of parts."""
    if isinstance(runner, LocalRunner):
        with table_writer(path) as writer:
            return [step(writer, *items) for items in zip(shards, *lists, strict=True)]
    suffix = Path(path).suffix
    with _atomic_folder(path) as folder:
        parts = [folder / f"part-{number:05}{suffix}" for number in range(len(shards))]
        return runner.map(partial(_write_part, step), parts, shards, *lists)


def _write_part(step: Callable[..., Result], part: Path, *items: Any) -> Result:
    if not part.parent.is_dir():
        raise DocsortError(
            f"A worker cannot see the folder {part.parent.parent}. "
            "The output must be on storage that every machine has under the same path."
        )
    with table_writer(part) as writer:
        return step(writer, *items)


@contextmanager
def _atomic_folder(path: FilePath) -> Iterator[Path]:
    """A hidden folder that takes the place of `path` once the block succeeds."""
    target = Path(path).resolve()
    new, old = (
        target.with_name(f".{target.name[:40]}.{secrets.token_hex(4)}.partial") for _ in range(2)
    )
    try:
        with writing(path):
            new.mkdir()
            yield new
            for leftover in new.glob(".*"):  # A killed worker's.
                shutil.rmtree(leftover) if leftover.is_dir() else leftover.unlink()
            (new / _MARKER).write_bytes(_SIGNATURE.encode())
            if target.exists():
                target.rename(old)
            new.rename(target)
    finally:
        for folder in (new, old):
            shutil.rmtree(folder, ignore_errors=True)
