"""What a text holds besides its writer's message. docs/boilerplate.md describes each kind."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
import polars as pl

from docsort.files.store import stored
from docsort.progress import counted, notice
from docsort.text.boilerplate.courtesies import strip_courtesies
from docsort.text.boilerplate.markup import strip_links, strip_markup, strip_timestamps
from docsort.text.boilerplate.passages import strip_passages
from docsort.text.boilerplate.repeats import learn_passages
from docsort.text.boilerplate.series import as_series
from docsort.text.boilerplate.templates import learn_templates, strip_templates

_BATCH = 50_000  # Texts at a time, which bounds the memory that stripping needs.


@stored("boilerplate")
@dataclass(eq=False)
class Boilerplate:
    """Fixed rules, and hashes of what one collection repeats.

    templates: the templates of machine-written lines, and their slots.
    passages: sentences and lines that accompany many different messages.
    """

    templates: np.ndarray
    passages: np.ndarray

    def __post_init__(self) -> None:
        for hashes, dtype in ((self.templates, "S16"), (self.passages, np.int64)):
            if hashes.ndim != 1 or hashes.dtype != dtype:
                raise ValueError("its boilerplate is not a list of hashes")

    @classmethod
    def learn(cls, texts: list[str], copies: np.ndarray) -> tuple["Boilerplate", list[str]]:
        """Learn from distinct texts that occur `copies` times each, and strip them."""
        learned, copies = cls(np.empty(0, "S16"), np.empty(0, np.int64)), np.asarray(copies)
        stripped, counts = learned._strip(texts, copies)
        kinds = [f"{kind} in {counted(n, 'document')}" for kind, n in counts.items() if n]
        if kinds:
            notice(f"Set aside as boilerplate: {'; '.join(kinds)}.")
        return learned, stripped

    def strip(self, texts: list[str]) -> list[str]:
        """Each text without its boilerplate and outer white space."""
        batches = (texts[start : start + _BATCH] for start in range(0, len(texts), _BATCH))
        return [text for batch in batches for text in self._strip(batch)[0]]

    def _strip(
        self, texts: list[str], copies: np.ndarray | None = None
    ) -> tuple[list[str], Counter[str]]:
        """With `copies`, each step first learns from what the last left, and counts its changes."""
        counts: Counter[str] = Counter()
        series = as_series([text.strip() for text in texts])

        def step(kind: str, stripped: pl.Series) -> pl.Series:
            stripped = stripped.str.strip_chars()
            if copies is not None:
                counts[kind] += int(copies[(stripped != series).to_numpy()].sum())
            return stripped

        series = step("markup", strip_markup(series))
        series = step("links, addresses or handles", strip_links(series))
        if copies is not None:
            self.templates = learn_templates(series)
        stripped, is_log = strip_templates(series, self.templates)
        series = step("ids, numbers or timestamps", strip_timestamps(stripped))
        series = step("greetings, sign-offs or mail headers", strip_courtesies(series))
        if copies is not None:
            self.passages = learn_passages(series.filter(~is_log), copies[~is_log.to_numpy()])
        stripped = series.zip_with(is_log, strip_passages(series, self.passages))
        return step("repeated passages such as signatures", stripped).to_list(), counts
