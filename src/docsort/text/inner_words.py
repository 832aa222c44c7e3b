"""Find a query's words inside longer terms, where a language writes several words as one."""

import re

import numpy as np

from docsort.text.compounds import compounds_of
from docsort.text.folding import fold
from docsort.text.space import UNKNOWN, TermSpace
from docsort.text.terms import terms_of

# Han; then Korean, katakana and Southeast Asian words long enough not to turn up by chance.
_JOINS_FREELY = re.compile(
    "[㐀-鿿]+|[가-힣]{2,}|[ァ-ヿ]{3,}|[\u0e01-\u0eff\u1000-\u109f\u1780-\u17ff]{4,}"
)


def terms_holding(space: TermSpace, forms: list[str]) -> np.ndarray:
    """The columns of the terms that hold one of `forms`, as 快递员 holds 快递."""
    terms = terms_of(forms, space.settings)
    columns: set[int] = set()
    if inner := set(filter(_JOINS_FREELY.fullmatch, terms)):
        holds = re.compile("|".join(inner)).search
        columns.update(column for column, term in enumerate(space.terms) if holds(term))
    # A word that the corpus also has by itself is counted in its compounds already.
    unknown = [term for term, at in zip(terms, space.term_ids(forms), strict=True) if at == UNKNOWN]
    if unknown and (compounds := compounds_of(unknown, space.settings)):
        parts = compounds.parts(fold(space.displays))
        columns.update(column for column, found in enumerate(parts) if found)
    return np.array(sorted(columns), np.int32)
