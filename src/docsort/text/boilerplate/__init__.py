"""What a text holds besides its writer's message. docs/boilerplate.md describes each kind."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from operator import is_

import numpy as np
import polars as pl

from docsort.files.store import stored
from docsort.progress import counted, notice
from docsort.text.boilerplate.courtesies import strip_copyright, strip_courtesies
from docsort.text.boilerplate.markup import strip_links, strip_markup
from docsort.text.boilerplate.passages import strip_passages
from docsort.text.boilerplate.probes import strip_probes
from docsort.text.boilerplate.repeats import learn_passages
from docsort.text.boilerplate.templates import learn_templates, strip_templates
from docsort.text.boilerplate.wrapping import unwrap
from docsort.text.series import as_series
from docsort.threads import blocks, thread_count, thread_map

_BATCH = 50_000  # Texts at a time, which bounds the memory that stripping needs.
_PART = 2_500  # The fewest texts for one thread: enough to repay warming up each pattern.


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
        batches = (texts[batch] for batch in blocks(len(texts), _BATCH))
        return [text for batch in batches for text in self._strip(batch)[0]]

    def _strip(
        self, texts: list[str], copies: np.ndarray | None = None
    ) -> tuple[list[str], Counter[str]]:
        """With `copies`, each step first learns from what the last left, and counts its changes."""
        counts: Counter[str] = Counter()
        series = as_series([text.strip() for text in texts])
        shares = blocks(len(texts), max(-(-len(texts) // thread_count()), _PART))

        def step(kind: str, change: Callable[[pl.Series], pl.Series]) -> pl.Series:
            parts = [series[part] for part in shares] or [series]
            changed = thread_map(change, parts)
            if all(map(is_, changed, parts)):
                return series
            stripped = pl.concat(changed)
            if copies is not None:
                is_changed = stripped.str.len_bytes() != series.str.len_bytes()
                counts[kind] += int(copies[is_changed.to_numpy()].sum())
            return stripped

        series = step("markup", lambda some: unwrap(strip_markup(some)))
        series = step("links, addresses or handles", strip_links)
        if copies is not None:
            self.templates = learn_templates(series)
        series = step("ids, numbers or timestamps", partial(strip_templates, known=self.templates))
        series = step("greetings, sign-offs or mail headers", strip_courtesies)
        series = step("copyright notices", strip_copyright)
        series = step("interviewers' probes", strip_probes)
        if copies is not None:
            self.passages = learn_passages(series, copies)
        series = step(
            "repeated passages such as signatures", partial(strip_passages, hashes=self.passages)
        )
        return [text.strip() for text in series.to_list()], counts
