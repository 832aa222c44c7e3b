"""Know a text again without keeping it."""

from hashlib import sha256

import numpy as np

from docsort.text.tokenizer import utf8


def text_hashes(texts: list[str]) -> np.ndarray:
    digests = b"".join([sha256(utf8(text)).digest() for text in texts])
    return np.frombuffer(digests, "S16")[::2].copy()
