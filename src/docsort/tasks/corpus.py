"""Documents as the clustering methods take them: distinct, non-empty rows in a fixed order."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import sparse

from docsort.errors import DocsortError
from docsort.files.documents import Documents
from docsort.labelling.names import Namer
from docsort.progress import counted, notice
from docsort.representation.encoder import Encoder
from docsort.similarity.index import InvertedIndex
from docsort.similarity.products import group_sums
from docsort.similarity.rows import distinct_rows, unit_rows
from docsort.text.folding import fold
from docsort.text.settings import TextSettings
from docsort.text.space import DROPPED, TermSpace, fit_space, settle_language
from docsort.text.tokenizer import Tokens, tokenize
from docsort.text.weights import weigh
from docsort.threads import blocks

MOST_TERMS = 200_000
_PRUNED_FROM = 2000  # In fewer texts, a word seen once may be all that tells two of them apart.
_ANCHORS, _ANCHOR_CHARACTERS = 2000, 200


@dataclass(eq=False)
class Corpus:
    """Row r of `counts` is `texts[r]`, and stands for `copies[r]` documents.

    rows: each document's row, or -1 if it has no word.
    strays: the documents whose words are all stop words or too rare. Each borrows the row that is
        spelled most like it, so that it still gets a group.
    """

    documents: Documents
    space: TermSpace
    counts: sparse.csr_matrix
    texts: list[str]
    copies: np.ndarray
    rows: np.ndarray
    strays: np.ndarray

    @cached_property
    def tfidf(self) -> sparse.csr_matrix:
        return self.space.weigh(self.counts)

    @cached_property
    def namer(self) -> Namer:
        return Namer(self.texts, self.space, self.counts)

    def weighted(self, weighting: str) -> sparse.csr_matrix:
        return self.tfidf if weighting == "tfidf" else reweigh(self.space, self.counts, weighting)

    def per_document(self, values: np.ndarray, missing: float) -> np.ndarray:
        """Spread one value a row over the documents."""
        spread = values[self.rows]
        spread[self.rows < 0] = missing
        return spread

    def encoded(self, encoder: Encoder) -> np.ndarray:
        """One vector a row."""
        if not encoder.precomputed:
            return encoder.encode(self.texts)
        vectors = encoder.encode(self.documents.texts).astype(np.float64)
        return unit_rows(group_sums(vectors, np.where(self.strays, -1, self.rows), len(self.texts)))


def reweigh(space: TermSpace, counts: sparse.csr_matrix, weighting: str) -> sparse.csr_matrix:
    settings = replace(space.settings, weighting=weighting)
    return weigh(counts, space.idf, space.n_word_columns, settings)


def _pruned(settings: TextSettings, n_texts: int) -> TextSettings:
    return replace(settings, min_df=2 if n_texts >= _PRUNED_FROM else 1, max_features=MOST_TERMS)


def prepare_corpus(
    documents: Documents, settings: TextSettings, space: TermSpace | None = None, n_texts: int = 0
) -> Corpus:
    """For a sample, give the whole corpus's `space`, or `n_texts`, its count of distinct texts."""
    if not len(documents):
        raise DocsortError("There are no documents.")
    # Sorted, so that the same text stands for its near-copies whatever the input order.
    texts = sorted(set(documents.texts))
    numbers = {text: number for number, text in enumerate(texts)}
    text_of = np.fromiter(map(numbers.__getitem__, documents.texts), np.int64, len(documents))
    tokens = tokenize(texts)
    if space is None:
        settings = _pruned(settle_language(texts, settings), n_texts or len(texts))
        space, counts = _fit_terms(texts, tokens, np.bincount(text_of), settings)
    else:
        counts = space.count(tokens)
    is_stray = _is_stray(tokens, counts)

    usable = np.flatnonzero(np.diff(counts.indptr))
    first, inverse, _ = distinct_rows(counts[usable])
    row_of = np.full(len(texts), -1)
    row_of[usable] = inverse
    row_texts = [texts[at] for at in usable[first].tolist()]
    own_rows = row_of[text_of]
    copies = np.bincount(own_rows[own_rows >= 0])
    if is_stray.any():
        stray_texts = [texts[at] for at in np.flatnonzero(is_stray)]
        row_of[is_stray] = spelled_like(stray_texts, anchors_of(row_texts))
    rows, strays = row_of[text_of], is_stray[text_of]
    return Corpus(documents, space, counts[usable[first]], row_texts, copies, rows, strays)


def _fit_terms(
    texts: list[str], tokens: Tokens, copies: np.ndarray, settings: TextSettings
) -> tuple[TermSpace, sparse.csr_matrix]:
    space, counts = fit_space(tokens, settings)
    stock = _is_stray(tokens, counts) & (copies >= max(5, copies.sum() // 100))
    if not stock.any():
        return space, counts
    return _with_stock_answers(tokens, [texts[at] for at in np.flatnonzero(stock)], space)


def _is_stray(tokens: Tokens, counts: sparse.csr_matrix) -> np.ndarray:
    return (np.diff(counts.indptr) == 0) & (np.diff(tokens.offsets) > 0)


def _with_stock_answers(
    tokens: Tokens, answers: list[str], space: TermSpace
) -> tuple[TermSpace, sparse.csr_matrix]:
    """An answer that many give, such as "none", is a theme even if its words are stop words."""
    forms = tokenize(answers).forms
    stopped = [form for form, at in zip(forms, space.term_ids(forms), strict=True) if at == DROPPED]
    asked = fold(tokenize(space.settings.extra_stop_words).forms, space.settings.language)
    kept = sorted(set(fold(stopped, space.settings.language)).difference(asked))
    return fit_space(tokens, replace(space.settings, kept_words=tuple(kept), min_df=1))


def anchors_of(row_texts: list[str]) -> list[str]:
    return [text[:_ANCHOR_CHARACTERS] for text in row_texts[:_ANCHORS]]


def spelled_like(strays: list[str], anchors: list[str]) -> np.ndarray:
    """For each stray, the anchor that shares most character n-grams with it."""
    settings = TextSettings("none", stem=False, char_ngram_range=(4, 4))
    space, counts = fit_space([*anchors, "word"], settings)  # The anchors alone may hold none.
    index = InvertedIndex.build(space.weigh(counts[:-1]))
    batches = (space.transform(strays[block]) for block in blocks(len(strays), 4096))
    return np.concatenate([index.scores(batch).argmax(axis=1) for batch in batches])


def notice_unplaced(n_empty: int, n_strays: int) -> None:
    if n_empty:
        notice(f"Left {counted(n_empty, 'document')} with no words in no group (cluster -1).")
    if n_strays:
        notice(
            f"Placed {counted(n_strays, 'document')} with only stop words or one-off words "
            "by spelling, at strength 0."
        )
