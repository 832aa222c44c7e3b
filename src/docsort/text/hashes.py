"""Know a text again without keeping it."""

import hashlib

import numpy as np

from docsort.text.tokenizer import utf8


def text_hashes(texts: list[str]) -> np.ndarray:
    digests = (hashlib.sha256(utf8(text)).digest()[:16] for text in texts)
    return np.frombuffer(b"".join(digests), "S16")
