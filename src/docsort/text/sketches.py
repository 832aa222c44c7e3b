"""Know a slightly changed text again without keeping it.

A sketch is a one-permutation MinHash (Li, Owen and Zhang, 2012) of a text's runs of four bytes. The
share of places at which two sketches agree estimates the share of runs that the texts share.
"""

import numpy as np

from docsort.kernels import kernel
from docsort.text.tokenizer import utf8

SKETCH_BYTES = 32


@kernel
def _sketch(content: np.ndarray, ends: np.ndarray, sketches: np.ndarray) -> None:
    least, start = np.empty(SKETCH_BYTES, np.uint64), 0
    for row, end in enumerate(ends):
        run = np.uint64(0)
        for at in range(start, end):
            run = (run << np.uint64(8) | np.uint64(content[at])) & np.uint64(0xFFFFFFFF)
            mixed = run * np.uint64(0x9E3779B97F4A7C15)
            mixed = (mixed ^ mixed >> np.uint64(32)) * np.uint64(0xBF58476D1CE4E5B9)
            place = (mixed >> np.uint64(32)) % np.uint64(SKETCH_BYTES)
            if not sketches[row, place] or mixed < least[place]:
                least[place] = mixed
                sketches[row, place] = mixed % np.uint64(255) + np.uint64(1)  # 0 is for no run.
        start = end


@kernel
def _likeness(first: np.ndarray, second: np.ndarray, step: int, found: np.ndarray) -> None:
    for row in range(len(second)):
        agreeing = filled = np.uint8(0)
        for place in range(SKETCH_BYTES):
            one, other = first[row * step, place], second[row, place]
            agreeing = np.uint8(agreeing + ((one == other) & (one != 0)))
            filled = np.uint8(filled + ((one | other) != 0))
        found[row] = agreeing / filled if filled else 0


def sketches_of(texts: list[str]) -> np.ndarray:
    """A row of bytes for each text, whatever its case."""
    encoded = [utf8(text.casefold()) for text in texts]
    sketches = np.zeros((len(texts), SKETCH_BYTES), np.uint8)
    ends = np.fromiter(map(len, encoded), np.int64, len(texts)).cumsum()
    _sketch(np.frombuffer(b"".join(encoded), np.uint8), ends, sketches)
    return sketches


def likeness(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """From 0 to 1 for each row of `second`, against the same row of `first`, or its only row."""
    found = np.empty(len(second), np.float32)
    _likeness(first, second, int(len(first) > 1), found)
    return found
