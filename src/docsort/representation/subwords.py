"""Split texts into an encoder's own tokens."""

from collections.abc import Sequence
from itertools import chain, pairwise
from pathlib import Path

import numpy as np

from docsort.representation.encoder_config import EncoderConfig
from docsort.threads import thread_count

_BLOCK_CHARACTERS = 500_000  # Text whose tokens are held as Python lists at one time.
# Twice what English needs, so that a text's opening is nearly always enough.
_CHARACTERS_A_TOKEN = 9


class Subwords:
    """`opening` and `closing` go around every chunk: the model's marks and its prompt."""

    def __init__(self, folder: Path, config: EncoderConfig) -> None:
        from tokenizers import Tokenizer

        tokenizer = Tokenizer.from_file(folder / config.tokenizer)
        tokenizer.padding = tokenizer.truncation = None
        self._tokenizer, self._config = tokenizer.compile(), config
        marked, ((word, *_),) = self._tokenizer.encode("a").ids, self._split(["a"])
        marks = marked[: marked.index(word)]
        prompt = config.prompt.rstrip()
        # Some tokenizers join a space to the word after it.
        self._gap = config.prompt[len(prompt) :]
        self.opening = marks + self._split([prompt])[0]
        self.closing = self._tokenizer.encode("").ids[len(marks) :]
        self.prompt_length = len(self.opening) if prompt else 0

    def ids(self, texts: Sequence[str], max_tokens: int | None) -> tuple[np.ndarray, np.ndarray]:
        """Text i's ids, without marks or prompt, are `ids[offsets[i]:offsets[i + 1]]`."""
        parts, offsets = [np.empty(0, np.int32)], np.zeros(len(texts) + 1, np.int64)
        for block in _blocks(texts):
            batch = list(texts[block])
            if self._config.strip:
                batch = [self._gap + text.strip() for text in batch]
            lists = self._split(batch) if max_tokens is None else self._openings(batch, max_tokens)
            offsets[1:][block] = list(map(len, lists))
            parts.append(np.fromiter(chain.from_iterable(lists), np.int32))
        return np.concatenate(parts), offsets.cumsum()

    def _openings(self, texts: list[str], max_tokens: int) -> list[list[int]]:
        """Each text's first tokens, found without splitting the rest of a long text."""
        reach = max_tokens * _CHARACTERS_A_TOKEN
        # A cut at a space changes no token before it.
        ends = [text.find(" ", reach) for text in texts]
        cut = [text if end < 0 else text[:end] for text, end in zip(texts, ends, strict=True)]
        lists = self._split(cut)
        short = [row for row, end in enumerate(ends) if end >= 0 and len(lists[row]) <= max_tokens]
        for row, ids in zip(short, self._split([texts[row] for row in short]), strict=True):
            lists[row] = ids
        return [ids[:max_tokens] for ids in lists]

    def _split(self, texts: list[str]) -> list[list[int]]:
        from tokenizers import get_max_threads, set_max_threads

        if get_max_threads() != thread_count():
            set_max_threads(thread_count())
        texts = [text if text.isascii() else _without_surrogates(text) for text in texts]
        if self._config.lower_case:
            texts = [text.lower() for text in texts]
        return [row.ids for row in self._tokenizer.encode_batch(texts, add_special_tokens=False)]


def _blocks(texts: Sequence[str]) -> list[slice]:
    ends = np.cumsum(np.fromiter(map(len, texts), np.int64, len(texts)) + 1)
    starts = np.flatnonzero(np.diff(ends // _BLOCK_CHARACTERS, prepend=-1))
    return [slice(*bounds) for bounds in pairwise([*starts.tolist(), len(texts)])]


def _without_surrogates(text: str) -> str:
    return text.encode(errors="surrogatepass").decode(errors="replace")
