"""The term space: which columns a corpus has, and how any text maps onto them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, compress, repeat

import numpy as np
from scipy import sparse

from docsort.errors import DocsortError
from docsort.files.store import check_type, stored
from docsort.progress import notice
from docsort.text import version_1  # noqa: F401 (It registers a migration.)
from docsort.text.compounds import Compounds, compounds_of
from docsort.text.counting import (
    count_matrix,
    document_frequencies,
    keep_columns,
    renumbering,
    tally,
    worth_keeping,
)
from docsort.text.folding import fold
from docsort.text.language import NO_LANGUAGE, main_language, samples_by_language
from docsort.text.lexicon import sorted_words
from docsort.text.ngrams import Grams, Symbols, fit_grams
from docsort.text.settings import TextSettings
from docsort.text.spelling import Spelling, alphabet_of, spell_out
from docsort.text.stemming import stemmer_name, stems_of
from docsort.text.stop_words import mixed_stop_list, stop_list
from docsort.text.terms import joined_terms, terms_of, tokens_of
from docsort.text.tokenizer import Tokens
from docsort.text.weights import inverse_frequencies, weigh

UNKNOWN = -1
DROPPED = -2
_STEMS_CHECKED = 500  # When the stemmer is the recorded one. Otherwise all are.


@stored("term-space")
@dataclass(eq=False)
class TermSpace:
    """Columns are the sorted `terms`, then word n-grams, then character n-grams.

    An updated clustering appends its new terms out of order.
    `displays` holds each term's commonest form, and `alphabet` the characters that n-grams use.
    """

    settings: TextSettings
    terms: list[str]
    displays: list[str]
    word_grams: Grams
    alphabet: np.ndarray | None
    character_grams: Grams | None
    idf: np.ndarray

    def __post_init__(self) -> None:
        check_type(self.settings, TextSettings)
        n_columns, fits = self.n_word_columns, True
        if self.character_grams is not None:
            n_columns += sum(self.character_grams.widths)
            fits = getattr(self.alphabet, "shape", None) == (self.character_grams.n_symbols,)
        fits &= len(self.terms) == len(self.displays) == self.word_grams.n_symbols
        if not fits or self.idf.shape != (n_columns,):
            raise ValueError("the vocabulary and its weights differ in size")

    @property
    def n_columns(self) -> int:
        return len(self.idf)

    @cached_property
    def n_word_columns(self) -> int:
        return sum(self.word_grams.widths)

    @cached_property
    def _ids(self) -> dict[str, int]:
        self._check_stemmer()
        ids = dict(zip(self.terms, range(len(self.terms)), strict=True))
        ids[""] = DROPPED
        return ids

    @cached_property
    def _compounds(self) -> Compounds | None:
        return compounds_of(self.terms, self.settings)

    def _check_stemmer(self) -> None:
        """Another version of a stemmer will do, if it gives the known words their known stems."""
        recorded, installed = self.settings.stemmer, stemmer_name(self.settings)
        if not installed:
            return
        step = len(self.terms) // _STEMS_CHECKED + 1 if recorded == installed else 1
        words = self.displays[::step]
        stems = stems_of(fold(words, self.settings.language), self.settings)
        for word, stem, term in zip(words, stems, self.terms[::step], strict=True):
            if stem != term:
                raise DocsortError(
                    f"This model was made with another stemmer ({recorded or 'an older PyStemmer'})"
                    f": it has {word!r} as {term!r}, and the installed one gives {stem!r}. Install "
                    "that version, or make the model again."
                )

    def tokenize(
        self, texts: Sequence[str], *, punctuation: bool | None = None, spans: bool = False
    ) -> Tokens:
        """Split texts as this space's own texts were. `punctuation` defaults to the settings'."""
        return tokens_of(texts, self.settings, punctuation, spans)

    def term_ids(self, forms: list[str]) -> np.ndarray:
        """Each form's place in `terms`; UNKNOWN for a new word, DROPPED for a stop word."""
        places = map(self._ids.get, terms_of(forms, self.settings), repeat(UNKNOWN))
        return np.fromiter(places, np.int32, len(forms))

    def count(
        self, texts: Sequence[str] | Tokens, term_ids: np.ndarray | None = None
    ) -> sparse.csr_matrix:
        """Counts as float32 CSR, a row's columns in no set order. Pass `term_ids` if at hand."""
        tokens = tokens_of(texts, self.settings)
        if term_ids is None or tokens is not texts:
            term_ids = self.term_ids(tokens.forms)
        if self.settings.ngram_range == (1, 1):
            blocks = [count_matrix(tokens.ids, tokens.offsets, term_ids, len(self.terms))]
            if self._compounds:
                width = len(self.terms)
                blocks[0] += _count_parts(tokens, term_ids, self._compounds, self._ids, width)
        else:
            blocks = list(self.word_grams.count(word_symbols(tokens, term_ids)))
        if self.character_grams is not None and self.alphabet is not None:
            spelling = Spelling.of(tokens, term_ids != DROPPED, self.settings.language)
            by_word = self.character_grams.count(spell_out(spelling.words, self.alphabet))
            blocks.append(spelling.per_document(_side_by_side(list(by_word))))
        return _side_by_side(blocks)

    def weigh(self, counts: sparse.csr_matrix, *, in_place: bool = False) -> sparse.csr_matrix:
        return weigh(counts, self.idf, self.n_word_columns, self.settings, in_place)

    def transform(self, texts: Sequence[str] | Tokens) -> sparse.csr_matrix:
        return self.weigh(self.count(texts), in_place=True)

    def names(self, columns: Iterable[int] | None = None, *, stems: bool = False) -> list[str]:
        """Columns as people read them, or as `stems`. Character n-grams are in [brackets]."""
        words = self.terms if stems else self.displays
        if self.n_columns == len(words) and self.settings.ngram_range == (1, 1):
            return list(words) if columns is None else [words[column] for column in columns]

        def name(column: int) -> str:
            if column < self.n_word_columns or not self.character_grams or self.alphabet is None:
                return " ".join(words[term] for term in self.word_grams.spell(column))
            letters = self.alphabet[self.character_grams.spell(column - self.n_word_columns)]
            return f"[{''.join(map(chr, letters))}]"

        return [name(int(c)) for c in (range(self.n_columns) if columns is None else columns)]


def settle_language(texts: Sequence[str], settings: TextSettings) -> TextSettings:
    """`settings` with the languages of `texts`, their stop list and their stemmer filled in.

    A language that is given stands. If it is the main one, others beside it are still found.
    """
    if settings.stop_list is not None:
        return settings
    if settings.language is None:
        # Beyond stems and stop words, only Turkish folding depends on the language.
        matters = settings.stem or settings.stop_words or any("ı" in text for text in texts)
    else:
        matters = settings.stop_words and settings.language != NO_LANGUAGE
    samples = samples_by_language(texts) if matters else {}
    language = settings.language or (main_language(samples) if matters else None)
    if language is None:
        return settings
    if language != main_language(samples):
        samples = {}
    own = samples.pop(language, [])
    others = {code: sample for code, sample in samples.items() if stop_list(code)}
    words = mixed_stop_list(language, others, own) if settings.stop_words else ()
    settings = replace(settings, language=language, other_languages=tuple(others))
    return replace(settings, stop_list=tuple(sorted(words)), stemmer=stemmer_name(settings))


def fit_space(
    texts: Sequence[str] | Tokens, settings: TextSettings
) -> tuple[TermSpace, sparse.csr_matrix]:
    """Learn the columns of a corpus, and count them. Tokens need the language in `settings`."""
    if settings.language or not isinstance(texts, Tokens):
        settings = settle_language([] if isinstance(texts, Tokens) else texts, settings)
    tokens = tokens_of(texts, settings)
    terms, term_ids = numbered_terms(joined_terms(tokens.forms, settings))
    if not terms:
        raise DocsortError(_why_no_terms(tokens, settings))
    counts = count_matrix(tokens.ids, tokens.offsets, term_ids, len(terms))
    keep = terms_to_keep(document_frequencies(counts), len(tokens), settings)
    if not keep.all():
        terms, counts = list(compress(terms, keep.tolist())), keep_columns(counts, keep)
        term_ids = np.where(term_ids < 0, term_ids, renumbering(keep)[term_ids])
    if compounds := compounds_of(terms, settings):
        numbers = dict(zip(terms, range(len(terms)), strict=True))
        counts += _count_parts(tokens, term_ids, compounds, numbers, len(terms))

    word_grams, blocks = Grams(len(terms), 1, []), [counts]
    if settings.ngram_range != (1, 1):
        symbols = word_symbols(tokens, term_ids)
        word_grams, blocks = fit_grams(
            symbols, len(terms), settings.ngram_range, settings, len(tokens)
        )
    alphabet = character_grams = None
    if settings.char_ngram_range:
        spelling = Spelling.of(tokens, term_ids != DROPPED, settings.language)
        alphabet = alphabet_of(spelling.words)
        character_grams, character_blocks = fit_grams(
            spell_out(spelling.words, alphabet),
            len(alphabet),
            settings.char_ngram_range,
            settings,
            len(tokens),
            spelling.per_document,
        )
        blocks += character_blocks
    counts = _side_by_side(blocks)
    idf = inverse_frequencies(document_frequencies(counts), len(tokens))
    displays = terms
    if settings.stem:
        uses = tally(tokens.ids, len(tokens.forms))
        displays = commonest_forms(tokens.forms, uses, term_ids, len(terms))
    return TermSpace(settings, terms, displays, word_grams, alphabet, character_grams, idf), counts


def numbered_terms(form_terms: bytes) -> tuple[list[str], np.ndarray]:
    """The distinct ones among `zero_ended` terms, sorted, and each form's place among them."""
    terms, places = sorted_words(form_terms)
    return terms, np.where(places < 0, DROPPED, places)


def terms_to_keep(frequencies: np.ndarray, n_documents: int, settings: TextSettings) -> np.ndarray:
    """Apply the settings' limits, unless they would leave nothing."""
    keep = worth_keeping(frequencies, n_documents, settings)
    if keep.any():
        return keep
    notice("No term was within min_df and max_df, so those limits were not applied.")
    return worth_keeping(frequencies, n_documents, replace(settings, min_df=1, max_df=1.0))


def word_symbols(tokens: Tokens, term_ids: np.ndarray) -> Symbols:
    """The stream of term ids, closed up over stop words."""
    ids = term_ids[tokens.ids]
    if not (term_ids == DROPPED).any():
        return Symbols(ids, tokens.offsets)
    kept = np.flatnonzero(ids != DROPPED)
    return Symbols(ids[kept], np.searchsorted(kept, tokens.offsets))


def _count_parts(
    tokens: Tokens, term_ids: np.ndarray, compounds: Compounds, numbers: dict[str, int], width: int
) -> sparse.csr_matrix:
    """How often each document has each term as a part of a longer word."""
    words = [
        "" if at == DROPPED else word for word, at in zip(fold(tokens.forms), term_ids, strict=True)
    ]
    found = zip(compounds.parts(words), term_ids.tolist(), strict=True)
    parts = [{numbers[term] for term in terms} - {own} for terms, own in found]
    columns, indptr = list(chain.from_iterable(parts)), np.cumsum([0, *map(len, parts)])
    ones = np.ones(len(columns), np.float32)
    by_form = sparse.csr_matrix((ones, columns, indptr), shape=(len(words), width))
    is_compound = np.diff(indptr) > 0
    uses = count_matrix(
        tokens.ids, tokens.offsets, renumbering(is_compound), int(is_compound.sum())
    )
    return uses @ by_form[is_compound]


def _side_by_side(blocks: list[sparse.csr_matrix]) -> sparse.csr_matrix:
    return blocks[0] if len(blocks) == 1 else sparse.hstack(blocks, format="csr")


def commonest_forms(
    forms: list[str], uses: np.ndarray, term_ids: np.ndarray, n_terms: int
) -> list[str]:
    """Each term's most used form. Among equals the last in code order: lower case over upper."""
    kept = np.flatnonzero(term_ids >= 0)
    terms, most = term_ids[kept], np.zeros(n_terms, np.int64)
    np.maximum.at(most, terms, uses[kept])
    best = uses[kept] == most[terms]
    displays = [""] * n_terms
    for form, term in zip(kept[best].tolist(), terms[best].tolist(), strict=True):
        if forms[form] > displays[term]:
            displays[term] = forms[form]
    return displays


def _why_no_terms(tokens: Tokens, settings: TextSettings) -> str:
    if not len(tokens):
        return "There are no documents."
    if not tokens.forms:
        return "No document holds a word: the texts are empty, or only punctuation and spaces."
    examples = ", ".join(sorted(tokens.forms)[:5])
    return (
        f"Removing stop words ({examples}) left no text. To keep the stop words of the language "
        f'"{settings.language}", set the language to "none".'
    )
