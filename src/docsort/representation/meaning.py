"""Which encoder a corpus gets, how much of it the transformer reads, and its vectors."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from docsort.files.store import stored
from docsort.progress import stage
from docsort.representation.encoder import Encoder, EncoderRecord, default_encoder, load_encoder
from docsort.representation.ridge import predicted_vectors
from docsort.representation.token_vectors import TokenWeights, token_counts
from docsort.similarity.rows import unit_rows
from docsort.text.hashes import text_hashes
from docsort.text.language import languages_in

AUTO, NO_ENCODER = "auto", "none"
OPENING_TOKENS = 128  # The default encoders were trained on no more.
# Tokens that the transformer may read: a few seconds' worth. The multilingual model's input table
# says much less by itself, so that model must read more.
ENGLISH_BUDGET, MULTILINGUAL_BUDGET = 50_000, 120_000
_MOST_READ = 4000  # Texts. The regression's time grows with their cube.
_OVERRUN = 1.3  # A corpus this little over the budget is read whole, which needs no regression.
ENGLISH_SHARE = 0.85
# With this many texts of this many terms, the words alone group as well as any encoder.
_MANY_TEXTS, _LONG_TEXT_TERMS = 1000, 45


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

    def read(self, texts: list[str]) -> "Meaning":
        encoder = load_encoder(self.record)
        if self.token_weights is None:
            encoded = encoder.encode(texts, self.max_tokens)
        else:
            counts = token_counts(encoder, texts, self.max_tokens)
            encoded = self.token_weights.means(encoder, counts)
        return Meaning(encoder, encoded, self, self.centred(encoded))

    def centred(self, vectors: np.ndarray) -> np.ndarray:
        return vectors if self.centre is None else unit_rows(vectors - self.centre)


class Meaning(NamedTuple):
    """What an encoder made of the fitted texts.

    encoded: the transformer's vectors, or the best estimate of them. Groups are found in these.
    source, vectors: how a saved model gets a vector for any text, and what it gives for these.
    """

    encoder: Encoder | None = None
    encoded: np.ndarray | None = None
    source: TextVectors | None = None
    vectors: np.ndarray | None = None


def is_choice(encoder: Any, choice: str) -> bool:
    return isinstance(encoder, str) and encoder.lower() == choice


def read_whole(encoder: Encoder, texts: list[str], max_tokens: int | None = None) -> Meaning:
    encoded = encoder.encode(texts, max_tokens)
    if encoder.record is None:
        return Meaning(None, encoded)
    source = TextVectors(encoder.record, max_tokens, None, _centre(encoded))
    return Meaning(encoder, encoded, source, source.centred(encoded))


def read_within_budget(texts: list[str], tfidf: sparse.csr_matrix) -> Meaning:
    """Choose an encoder for distinct texts, and run it only as far as that pays."""
    if len(texts) >= _MANY_TEXTS and np.median(np.diff(tfidf.indptr)) >= _LONG_TEXT_TERMS:
        return Meaning()
    english = languages_in(texts).get("en", 0) >= ENGLISH_SHARE
    if (encoder := default_encoder(english)) is None or encoder.record is None:
        return Meaning()
    counts = token_counts(encoder, texts, OPENING_TOKENS)
    lengths = np.asarray(counts.sum(axis=1), np.int64).ravel() + 2  # With the marks at each end.
    budget = ENGLISH_BUDGET if english else MULTILINGUAL_BUDGET
    if lengths.sum() <= _OVERRUN * budget:
        return read_whole(encoder, texts, OPENING_TOKENS)
    order = np.argsort(text_hashes(texts))
    read = np.sort(order[lengths[order].cumsum() <= budget][:_MOST_READ])
    known = encoder.encode([texts[row] for row in read.tolist()], OPENING_TOKENS)
    stage("Estimating the other vectors")
    weights = TokenWeights.fit(counts)
    means = weights.means(encoder, counts)
    source = TextVectors(encoder.record, OPENING_TOKENS, weights, _centre(means))
    vectors = source.centred(means)
    encoded = unit_rows(predicted_vectors(vectors, tfidf, read, known))
    return Meaning(encoder, encoded, source, vectors)


def _centre(vectors: np.ndarray) -> np.ndarray:
    # As if one more text were at the origin, so that a lone text keeps its direction.
    return (vectors.sum(axis=0, dtype=np.float64) / (len(vectors) + 1)).astype(np.float32)
