"""One spelling for each word, whatever its case, width or Unicode form."""

import re
import unicodedata
from functools import partial
from itertools import filterfalse

from docsort.text.characters import INVISIBLE

# Arabic and Hebrew vowel signs are optional in writing.
_UNSPELLED = re.compile(f"[{INVISIBLE}\u064b-\u0652\u0591-\u05bd]")


def fold(forms: list[str], language: str | None = None) -> list[str]:
    """Forms in one spelling: NFKC, case-folded, without invisible characters."""
    if language == "tr":
        return _fold_together(forms, dotless=True)
    others = iter(_fold_together(list(filterfalse(str.isascii, forms)), dotless=False))
    return [form.lower() if form.isascii() else next(others) for form in forms]


def _fold_together(forms: list[str], dotless: bool) -> list[str]:
    # Normalised form by form, since those that are normal already pass a quick check.
    joined = "\0".join(map(partial(unicodedata.normalize, "NFKC"), forms))
    joined = _UNSPELLED.sub("", joined).replace("İ", "i")
    joined = (joined.replace("I", "ı") if dotless else joined).casefold()
    return joined.replace("n’t", "n't").split("\0")[: len(forms)]
