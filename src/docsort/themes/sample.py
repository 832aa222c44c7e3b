"""Documents as the clustering methods take them: distinct, non-empty rows in a fixed order."""

import re
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import compress, pairwise
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from docsort.clustering.clarity import Signal, signal_of
from docsort.errors import DocsortError
from docsort.files.documents import Documents
from docsort.labelling.names import Namer
from docsort.progress import stage
from docsort.representation.encoder import Encoder, load_encoder
from docsort.representation.meaning import (
    AUTO,
    Choice,
    Encoded,
    Meaning,
    choose_encoder,
    is_choice,
    read_whole,
    read_within_budget,
)
from docsort.representation.misspellings import Misspellings
from docsort.representation.representation import Features, Representation, reweigh, says_nothing
from docsort.similarity.rows import distinct_keys, fingerprints
from docsort.text.boilerplate import Boilerplate
from docsort.text.counting import document_frequencies, keep_columns
from docsort.text.folding import fold
from docsort.text.hashes import text_hashes
from docsort.text.ngrams import Grams
from docsort.text.settings import TextSettings
from docsort.text.space import TermSpace, fit_space, settle_language, terms_to_keep
from docsort.text.terms import terms_of, without_added_stop_words
from docsort.text.tokenizer import tokenize
from docsort.threads import together

MOST_TERMS = 200_000
_WORD = re.compile(r"[^\W_]")
_PRUNED_FROM = 2000  # In fewer texts, a word seen once may be all that tells two of them apart.
_USUAL_TERMS = 8  # In a short text.
_COMMON_COPIES = 5
_MOST_LONELY = 1 / 3  # If more texts than this share no word, that is no sign of an outlier.


@dataclass(eq=False)
class Sample:
    """The documents that groups are found in, which are all of them unless there are very many.

    distinct: the features of each distinct text, once cleaned. `text_of` has each document's.
    row_of: each distinct text's row, or -1. Texts with the same terms share a row.
    first: for each row, the distinct text that stands for it.
    views: what an encoder made of each row.
    """

    documents: Documents
    representation: Representation
    distinct: Features
    text_of: np.ndarray
    row_of: np.ndarray
    first: np.ndarray
    encoder: Encoder | None = None
    views: Encoded | None = None

    def __len__(self) -> int:
        return len(self.first)

    @property
    def encoded(self) -> np.ndarray | None:
        return None if self.views is None else self.views.vectors

    @cached_property
    def signal(self) -> Signal:
        return signal_of(self.features.counts)

    @cached_property
    def features(self) -> Features:
        return self.distinct.take(self.first)

    @cached_property
    def rows(self) -> np.ndarray:
        """Each document's row, or -1."""
        return self.row_of[self.text_of]

    @cached_property
    def copies(self) -> np.ndarray:
        """How many documents each row stands for."""
        return np.bincount(self.rows + 1, minlength=len(self) + 1)[1:]

    @cached_property
    def is_non_answer(self) -> np.ndarray:
        """One entry a document."""
        return self.distinct.is_non_answer[self.text_of]

    @cached_property
    def says_nothing(self) -> bool:
        """Whether the rows are non-answers, which they are only where nobody says more."""
        if self.representation.finds_non_answers or not len(self):
            return False
        return bool(says_nothing(self.features.texts).all())

    @cached_property
    def namer(self) -> Namer:
        rows, space = self.features, self.representation.space
        return Namer(rows.texts, space, rows.counts, self.copies, self.encoder, self.encoded)

    def weighted(self, weighting: str) -> sparse.csr_matrix:
        rows, space = self.features, self.representation.space
        return rows.tfidf if weighting == "tfidf" else reweigh(space, rows.counts, weighting)

    def per_document(self, values: np.ndarray, missing: float) -> np.ndarray:
        """Spread one value a row over the documents."""
        spread = values[self.rows]
        spread[self.rows < 0] = missing
        return spread


class Reading(NamedTuple):
    """How the texts are to be read.

    encoder: "auto", None, or whatever `load_encoder` takes.
    n_texts: the corpus's count of distinct texts, if terms are to be pruned as for all of them.
    fewest_rows: if given, texts that share no word with another get no row while this many remain.
    """

    settings: TextSettings
    keep_boilerplate: bool = False
    encoder: Any = None
    n_texts: int = 0
    fewest_rows: int | None = None


def fit_sample(documents: Documents, reading: Reading) -> Sample:
    """Learn a representation from documents, and apply it to them."""
    if not len(documents):
        raise DocsortError("There are no documents.")
    stage("Counting terms")
    texts, text_of = _distinct(list(map(str.strip, documents.texts)))
    boilerplate = None
    if not reading.keep_boilerplate:
        boilerplate, cleaned = Boilerplate.learn(texts, np.bincount(text_of))
        had_words = any(map(_WORD.search, texts))
        texts, cleaned_of = _distinct(list(map(str.strip, cleaned)))
        if had_words and not any(map(_WORD.search, texts)) and not tokenize(texts).forms:
            raise DocsortError(
                "Nothing is left of these documents once links, addresses, markup and other "
                "boilerplate are set aside. To group by those, use --keep-boilerplate."
            )
        text_of = cleaned_of[text_of]
    non_answers, settings = together(
        partial(says_nothing, texts),
        partial(settle_language, texts, reading.settings),
        n_entries=_USUAL_TERMS * len(texts),
    )
    # Where nobody says more, these are the answers.
    non_answers &= (finds_non_answers := any(compress(texts, ~non_answers)))
    reading, misspellings = reading._replace(settings=settings), None
    space, counts, n_words = _pruned_terms(texts, np.bincount(text_of) * ~non_answers, reading)
    encoder = reading.encoder
    if is_choice(encoder, AUTO) and (encoder := choose_encoder(texts, counts)) and encoder.english:
        misspellings, mended = Misspellings.learn(texts, np.bincount(text_of), encoder.encoder)
        if misspellings:
            texts, mended_of = _distinct(mended)
            text_of, non_answers = mended_of[text_of], says_nothing(texts) & finds_non_answers
            copies = np.bincount(text_of) * ~non_answers
            space, counts, n_words = _pruned_terms(texts, copies, reading)

    readable = texts if encoder is None else without_added_stop_words(texts, space.settings)
    meaning = _read_meaning(documents, readable, text_of, space, counts, encoder)
    if meaning.encoded is None and reading.fewest_rows is not None:
        shared = _outside_lonely_texts(
            counts, non_answers, np.bincount(text_of), reading.fewest_rows
        )
        space, counts = _narrowed(space, counts, shared)
    representation = Representation(
        space, boilerplate, finds_non_answers, meaning.source, misspellings
    )
    n_unknown = n_words - _row_sums(counts)
    distinct = Features(texts, counts, space.weigh(counts), meaning.vectors, n_unknown, non_answers)
    return _with_rows(documents, representation, distinct, text_of, meaning)


def apply_sample(documents: Documents, representation: Representation) -> Sample:
    """Documents as a representation that was fitted on others sees them."""
    raw, raw_of = _distinct(documents.texts)
    texts, cleaned_of = _distinct(representation.clean(raw))
    meaning = representation.meaning(texts)
    distinct = representation.features(texts, meaning.vectors)
    return _with_rows(documents, representation, distinct, cleaned_of[raw_of], meaning)


def _distinct(texts: list[str]) -> tuple[list[str], np.ndarray]:
    """Sorted, so that the same text stands for its near-copies whatever the input order."""
    distinct = sorted(dict.fromkeys(texts))  # Unlike a set, it keeps what order there is.
    numbers = dict(zip(distinct, range(len(distinct)), strict=True))
    return distinct, np.fromiter(map(numbers.__getitem__, texts), np.int64, len(texts))


def _with_rows(
    documents: Documents,
    representation: Representation,
    distinct: Features,
    text_of: np.ndarray,
    meaning: Meaning,
) -> Sample:
    keys, usable = fingerprints(distinct.counts), np.diff(distinct.counts.indptr) > 0
    if meaning.encoded is not None:  # An encoder can place a text whose words are all its own.
        wordless = np.flatnonzero(~usable & (distinct.n_unknown > 0))
        keys[wordless] = text_hashes([distinct.texts[at] for at in wordless.tolist()])
        usable[wordless] = True
    chosen = np.flatnonzero(usable & ~distinct.is_non_answer)
    # A row's commonest text stands for it, so that names get the usual spelling.
    chosen = chosen[np.argsort(-np.bincount(text_of)[chosen], kind="stable")]
    first, inverse, _ = distinct_keys(keys[chosen])
    row_of = np.full(len(keys), -1)
    row_of[chosen] = inverse
    encoded = None if meaning.encoded is None else meaning.encoded.merged(row_of, len(first))
    return Sample(
        documents,
        representation,
        distinct,
        text_of,
        row_of,
        chosen[first],
        meaning.encoder,
        encoded,
    )


def _pruned_terms(
    texts: list[str], copies: np.ndarray, reading: Reading
) -> tuple[TermSpace, sparse.csr_matrix, np.ndarray]:
    """The terms worth keeping, their counts, and each text's words before any were dropped."""
    space, counts = _fit_terms(texts, copies, reading.settings)
    n_texts = reading.n_texts or len(texts)
    limits = replace(space.settings, min_df=1 + (n_texts >= _PRUNED_FROM), max_features=MOST_TERMS)
    kept = terms_to_keep(document_frequencies(counts), len(texts), limits)
    return *_narrowed(replace(space, settings=limits), counts, kept), _row_sums(counts)


def _fit_terms(
    texts: list[str], copies: np.ndarray, settings: TextSettings
) -> tuple[TermSpace, sparse.csr_matrix]:
    """An answer that many give, such as "both", is a theme even if its words are stop words."""
    common = list(compress(texts, copies >= max(_COMMON_COPIES, copies.sum() // 100)))
    tokens = tokenize(common)
    is_stopped = np.array([not term for term in terms_of(tokens.forms, settings)], bool)
    answers = (tokens.ids[start:stop] for start, stop in pairwise(tokens.offsets.tolist()))
    forms = [tokens.forms[at] for ids in answers if is_stopped[ids].all() for at in ids.tolist()]
    asked = fold(tokenize(settings.extra_stop_words).forms, settings.language)
    kept = sorted(set(fold(forms, settings.language)).difference(asked))
    return fit_space(texts, replace(settings, kept_words=tuple(kept)))


def _narrowed(
    space: TermSpace, counts: sparse.csr_matrix, kept: np.ndarray
) -> tuple[TermSpace, sparse.csr_matrix]:
    """With only the terms under a mask."""
    if kept.all():
        return space, counts
    terms, displays = (
        list(compress(words, kept.tolist())) for words in (space.terms, space.displays)
    )
    grams, idf = Grams(len(terms), 1, []), space.idf[kept]
    narrow = replace(space, terms=terms, displays=displays, word_grams=grams, idf=idf)
    return narrow, keep_columns(counts, kept)


def _outside_lonely_texts(
    counts: sparse.csr_matrix, left_out: np.ndarray, copies: np.ndarray, fewest_rows: int
) -> np.ndarray:
    """A mask of the terms that remain without the texts that share none with any other."""
    frequencies = document_frequencies(counts[~left_out])
    has_terms = (np.diff(counts.indptr) > 0) & ~left_out
    lonely = has_terms & (copies == 1) & (counts @ (frequencies > 1).astype(np.float32) == 0)
    n_rows = int(has_terms.sum())
    if lonely.sum() > min(_MOST_LONELY * n_rows, n_rows - fewest_rows):
        return np.ones(counts.shape[1], bool)
    return document_frequencies(counts[lonely]) == 0


def _read_meaning(
    documents: Documents,
    texts: list[str],
    text_of: np.ndarray,
    space: TermSpace,
    counts: sparse.csr_matrix,
    encoder: Any,
) -> Meaning:
    if encoder is None:
        return Meaning()
    if isinstance(encoder, Choice):
        return read_within_budget(texts, space.weigh(counts), encoder)
    if not (encoder := load_encoder(encoder)).precomputed:
        return read_whole(encoder, texts)
    given = Encoded(encoder.encode(documents.texts).astype(np.float64))
    return Meaning(None, given.merged(text_of, len(texts)))


def _row_sums(counts: sparse.csr_matrix) -> np.ndarray:
    return np.asarray(counts.sum(axis=1), np.int64).ravel()
