"""One spelling for each word, whatever its case, width or Unicode form."""

import re
import unicodedata
from functools import partial
from itertools import compress, count
from operator import not_

from docsort.text.characters import INVISIBLE
from docsort.text.lexicon import zero_ended

# Arabic and Hebrew vowel signs are optional in writing.
_UNSPELLED = re.compile(f"[{INVISIBLE}\u064b-\u0652\u0591-\u05bd]")


def fold(forms: list[str], language: str | None = None) -> list[str]:
    """Forms in one spelling: NFKC, case-folded, without invisible characters."""
    return fold_joined(forms, language).decode().split("\0")[:-1]


def fold_joined(forms: list[str], language: str | None = None) -> bytes:
    """`fold`, as `zero_ended` bytes."""
    if language == "tr":
        return zero_ended(_fold_together(forms, dotless=True))
    forms = list(forms)
    wide = list(compress(count(), map(not_, map(str.isascii, forms))))
    for at, word in zip(wide, _fold_together([forms[at] for at in wide], False), strict=True):
        forms[at] = word
    return zero_ended(forms).lower()


def _fold_together(forms: list[str], dotless: bool) -> list[str]:
    # Normalised form by form, since those that are normal already pass a quick check.
    joined = "\0".join(map(partial(unicodedata.normalize, "NFKC"), forms))
    joined = _UNSPELLED.sub("", joined).replace("İ", "i")
    joined = (joined.replace("I", "ı") if dotless else joined).casefold()
    return joined.replace("n’t", "n't").split("\0")[: len(forms)]
