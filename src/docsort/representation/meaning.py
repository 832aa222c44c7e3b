"""Which encoder a corpus gets, how much of it the transformer reads, and its vectors."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from docsort.files.store import check_array, check_type, stored
from docsort.progress import notice, stage
from docsort.representation.encoder import Encoder, EncoderRecord, default_encoder, load_encoder
from docsort.representation.ridge import predicted_vectors
from docsort.representation.token_vectors import TokenWeights, token_counts
from docsort.representation.topics import LONG_TEXT_TERMS
from docsort.similarity.products import group_sums
from docsort.similarity.rows import directions_from, normalised
from docsort.text.hashes import text_hashes
from docsort.text.language import languages_in

AUTO, NO_ENCODER = "auto", "none"
OPENING_TOKENS = 128  # The default encoders were trained on no more.
# Tokens that the transformer reads of a large corpus: a few seconds' worth. The multilingual
# model's input table says much less by itself, so that model must read more.
ENGLISH_BUDGET, MULTILINGUAL_BUDGET = 28_000, 56_000
_MOST_READ = 4000  # Texts. The regression's time grows with their cube.
_OVERRUN = 2.25  # A corpus of up to this many budgets is read whole, and so are later documents.
_MAIN_LANGUAGE_SHARE = 0.85  # With less, a corpus is in several languages.
# With this many texts of this many terms, an encoder adds too little to repay its time.
_ENOUGH_WORDS = ((1000, LONG_TEXT_TERMS), (30_000, 25))
# What the multilingual model was trained on. In others, words do better.
_ENCODED_LANGUAGES = (
    "ar bg ca cs da de el en es et fa fi fr gl gu he hi hr hu hy id it ja ka ko ku lt lv mk mn "
    "mr ms my nb nl no pl pt ro ru sk sl sq sr sv th tr uk ur vi zh"
)


@stored("text-vectors")
@dataclass(eq=False)
class TextVectors:
    """How a text becomes a dense unit vector.

    token_weights: if given, the vector is the mean of the text's token vectors.
    centre: the mean of the fitted texts' vectors, which is taken from each.
    """

    record: EncoderRecord
    max_tokens: int | None = None
    token_weights: TokenWeights | None = None
    centre: np.ndarray | None = None

    def __post_init__(self) -> None:
        check_type(self.record, EncoderRecord)
        check_type(self.token_weights, TokenWeights, None)
        check_array(self.centre, "f")

    def read(self, texts: list[str]) -> "Meaning":
        encoder = load_encoder(self.record)
        if self.token_weights is None:
            encoded = encoder.encode(texts, self.max_tokens)
        else:
            counts = token_counts(encoder, texts, self.max_tokens)
            encoded = self.token_weights.means(encoder, counts)
        return Meaning(encoder, Encoded(encoded), self, self.centred(encoded))

    def centred(self, vectors: np.ndarray) -> np.ndarray:
        return vectors if self.centre is None else directions_from(self.centre, vectors)


class Encoded(NamedTuple):
    """The transformer's unit vector for each text, or the best estimate of it.

    token_means: the mean of each text's token vectors, if the encoder has those.
    crosses_languages: whether the texts are in several languages, so that words would part them.
    """

    vectors: np.ndarray
    token_means: np.ndarray | None = None
    crosses_languages: bool = False

    def merged(self, labels: np.ndarray, n_groups: int) -> "Encoded":
        """The mean of each group of texts. Those labelled -1 are left out."""

        def means(vectors: np.ndarray) -> np.ndarray:
            return normalised(group_sums(vectors, labels, n_groups))

        token_means = None if self.token_means is None else means(self.token_means)
        return Encoded(means(self.vectors), token_means, self.crosses_languages)


class Meaning(NamedTuple):
    """What an encoder made of the fitted texts.

    encoded: what groups are found in.
    source, vectors: how a saved model gets a vector for any text, and what it gives for these.
    """

    encoder: Encoder | None = None
    encoded: Encoded | None = None
    source: TextVectors | None = None
    vectors: np.ndarray | None = None


def is_choice(encoder: Any, choice: str) -> bool:
    return isinstance(encoder, str) and encoder.lower() == choice


def read_whole(encoder: Encoder, texts: list[str]) -> Meaning:
    counts = token_counts(encoder, texts, OPENING_TOKENS) if encoder.has_token_vectors else None
    return _read_whole(encoder, texts, None, counts, _is_mixed(languages_in(texts)))


class Choice(NamedTuple):
    """The default encoder for a corpus, and what its languages are."""

    encoder: Encoder
    english: bool
    is_mixed: bool


def choose_encoder(texts: list[str], counts: sparse.csr_matrix) -> Choice | None:
    """None if these distinct texts are better left to their words, or no encoder can be had."""
    shares = languages_in(texts)
    is_mixed, n_terms = _is_mixed(shares), np.median(np.diff(counts.indptr))
    if not is_mixed and any(len(texts) >= n and n_terms >= terms for n, terms in _ENOUGH_WORDS):
        return None
    english = is_english(shares)
    if not is_encoded(shares) or (encoder := default_encoder(english)) is None:
        return None
    return Choice(encoder, english, is_mixed)


def read_within_budget(texts: list[str], tfidf: sparse.csr_matrix, choice: Choice) -> Meaning:
    """Run the encoder on distinct texts only as far as that pays."""
    encoder, english, is_mixed = choice
    assert encoder.record is not None
    counts = token_counts(encoder, texts, OPENING_TOKENS)
    lengths = np.asarray(counts.sum(axis=1), np.int64).ravel() + 2  # With the marks at each end.
    budget = ENGLISH_BUDGET if english else MULTILINGUAL_BUDGET
    if lengths.sum() <= _OVERRUN * budget:
        return _read_whole(encoder, texts, OPENING_TOKENS, counts, is_mixed)
    order = np.argsort(text_hashes(texts))
    read = np.sort(order[lengths[order].cumsum() <= budget][:_MOST_READ])
    known = encoder.encode([texts[row] for row in read.tolist()], OPENING_TOKENS)
    stage("Estimating the other vectors")
    weights = TokenWeights.fit(counts)
    means = weights.means(encoder, counts)
    source = TextVectors(encoder.record, OPENING_TOKENS, weights, _centre(means))
    vectors = source.centred(means)
    encoded = normalised(predicted_vectors(vectors, tfidf, read, known))
    return Meaning(encoder, Encoded(encoded, means, is_mixed), source, vectors)


def _read_whole(
    encoder: Encoder,
    texts: list[str],
    max_tokens: int | None,
    counts: sparse.csr_matrix | None,
    is_mixed: bool,
) -> Meaning:
    vectors = encoder.encode(texts, max_tokens)
    means = None if counts is None else TokenWeights.fit(counts).means(encoder, counts)
    encoded = Encoded(vectors, means, is_mixed)
    if encoder.record is None:
        return Meaning(None, encoded)
    source = TextVectors(encoder.record, max_tokens, None, _centre(vectors))
    return Meaning(encoder, encoded, source, source.centred(vectors))


def is_english(shares: dict[str, float]) -> bool:
    """Texts without a language, such as numbers, need no more than the smaller model."""
    return not shares or shares.get("en", 0) >= _MAIN_LANGUAGE_SHARE


def is_encoded(shares: dict[str, float]) -> bool:
    """Whether the default encoders know most of a corpus's languages. If not, a notice says so."""
    unknown = [code for code in shares if code not in _ENCODED_LANGUAGES.split()]
    if sum(map(shares.__getitem__, unknown)) <= 0.5:
        return True
    notice(f"Going by words only: the default encoders do not know the language {unknown[0]!r}.")
    return False


def _is_mixed(shares: dict[str, float]) -> bool:
    return max(shares.values(), default=1) < _MAIN_LANGUAGE_SHARE


def _centre(vectors: np.ndarray) -> np.ndarray:
    # As if one more text were at the origin, so that a lone text keeps its direction.
    return (vectors.sum(axis=0, dtype=np.float64) / (len(vectors) + 1)).astype(np.float32)
