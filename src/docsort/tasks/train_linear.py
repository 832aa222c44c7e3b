"""Train the default classifier: choose what it learns from, and split that if it is too much."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from docsort.classification.features import choose_features
from docsort.classification.labels import Label, Targets
from docsort.classification.seeds import MAX_TOKENS, name_text
from docsort.classification.text_linear import TextLinear
from docsort.classification.text_training import (
    TrainingTexts,
    fit_texts,
    fit_texts_in_parts,
)
from docsort.progress import counted, notice, stage
from docsort.representation.encoder import Encoder, default_encoder, load_encoder
from docsort.representation.meaning import is_encoded, is_english
from docsort.tasks.examples import Examples
from docsort.text.language import languages_in
from docsort.text.settings import TextSettings

# Up to about here, an encoder, unlabelled texts and class names each add points of accuracy for
# seconds of work. Labels are few up to the larger of the first two limits, within the third.
FEW_LABELS, FEW_A_CLASS, MOST_FEW_LABELS = 1000, 50, 5000
# More unlabelled text than this adds little, and the encoder takes minutes.
MOST_UNLABELLED, MOST_UNLABELLED_CHARACTERS = 10_000, 4_000_000

PART_CHARACTERS = 100_000_000
MOST_PARTS = 20
_VOCABULARY_PARTS = 3  # Counting their words takes about the memory that training on one part does.
_RARE = 10  # A class with fewer examples a part than this goes whole into the first.
_BYTES_PER_CHARACTER, _BYTES_PER_VECTOR = 28, 12_000


def is_setting(encoder: Any) -> bool:
    """Whether `encoder` says when to use one, and is not an encoder itself."""
    return encoder is None or (isinstance(encoder, str) and encoder in ("auto", "none"))


def train_linear(
    examples: Examples,
    classes: list[Label],
    targets: Targets,
    settings: TextSettings,
    seed: int,
    encoder: Any = "auto",
) -> TextLinear:
    """A corpus on disk may need several parts. The first few then settle the columns."""
    parts = _deal(examples, targets)
    most_few = min(max(FEW_LABELS, FEW_A_CLASS * len(classes)), MOST_FEW_LABELS)
    are_few = len(examples.rows) <= most_few and len(parts) == 1
    rows = examples.rows[parts[0]]
    unlabelled = _unlabelled_rows(examples, are_few and not targets.multilabel)
    is_default = is_setting(encoder) and encoder == "auto"
    encoder = None if is_setting(encoder) else load_encoder(encoder)
    examples.check_memory(rows, _BYTES_PER_CHARACTER, _BYTES_PER_VECTOR if encoder else 0)
    if len(parts) > 1:
        return _train_in_parts(examples, targets, parts, settings, encoder, seed)
    learnt = np.append(rows, unlabelled)
    texts, names = examples.texts(learnt), list(map(name_text, classes)) if are_few else []
    if is_default and are_few:
        encoder = _default_encoder(texts, settings.language)
    max_tokens, vectors = MAX_TOKENS if is_default and encoder else None, None
    if encoder and encoder.precomputed:  # They follow the input's rows, and have none for names.
        everything = encoder.encode(examples.texts(np.arange(len(examples.census))))
        vectors = np.pad(everything[learnt], ((0, len(names)), (0, 0)))
    elif encoder:
        stage("Encoding")
        vectors = encoder.encode(texts + names, max_tokens)
    first = texts[: len(rows)], targets.take(parts[0]), texts[len(rows) :], names, vectors
    return TextLinear.of(*fit_texts(TrainingTexts(*first), settings, seed), encoder, max_tokens)


def _default_encoder(texts: list[str], language: str | None) -> Encoder | None:
    shares = {language: 1.0} if language and language != "none" else languages_in(texts)
    encoder = default_encoder(english=is_english(shares)) if is_encoded(shares) else None
    if encoder:
        notice(
            f"Labels are few, so the model also goes by meaning, with the encoder {encoder.name}. "
            "With --encoder none it goes by words only, and sorts much faster."
        )
    return encoder


def _unlabelled_rows(examples: Examples, are_wanted: bool) -> np.ndarray:
    """Those to learn from: one copy of each text."""
    census, rows = examples.census, examples.unlabelled
    if not are_wanted or not len(rows):
        examples.notice_unlabelled()
        return rows[:0]
    distinct = rows[np.sort(np.unique(census.hashes[rows], return_index=True)[1])]
    chosen = census.within(distinct[:MOST_UNLABELLED], MOST_UNLABELLED_CHARACTERS)
    sample = f"{len(chosen):,} of " if len(chosen) < len(distinct) else ""
    notice(f"Also learning from {sample}the {counted(len(rows), 'document')} with no label.")
    return chosen


def _deal(examples: Examples, targets: Targets) -> list[np.ndarray]:
    """Places in `examples.rows`, dealt out class by class so that every part is like the whole."""
    census, rows = examples.census, examples.rows
    n_parts = min(-(-int(census.lengths[rows].sum()) // PART_CHARACTERS), MOST_PARTS, len(rows))
    if n_parts == 1 or examples.corpus.held is not None:
        return [np.arange(len(rows))]
    taken = np.arange(len(census.within(rows, MOST_PARTS * PART_CHARACTERS)))
    n_parts = min(n_parts, len(taken))
    sizes = targets.class_sizes() * len(taken) / len(rows)
    rare = np.flatnonzero(targets.members @ (sizes < _RARE * n_parts).astype(np.float32))
    rare = rare[: len(census.within(rows[rare], PART_CHARACTERS // 4))]
    dealt = np.setdiff1d(taken, rare)
    dealt = dealt[np.argsort(census.label_ids[rows[dealt]], kind="stable")]
    if (n_learnt := len(np.union1d(taken, rare))) < len(rows):
        notice(
            f"Learning from an even sample: {n_learnt:,} of the {len(rows):,} documents. "
            "Naive Bayes would count them all."
        )
    first, *others = (np.sort(dealt[part::n_parts]) for part in range(n_parts))
    return [np.union1d(first, rare), *filter(len, others)]


def _train_in_parts(
    examples: Examples,
    targets: Targets,
    parts: list[np.ndarray],
    settings: TextSettings,
    encoder: Encoder | None,
    seed: int,
) -> TextLinear:
    stage("Gathering the vocabulary")
    sample = examples.rows[np.sort(np.concatenate(parts[:_VOCABULARY_PARTS]))]
    features = choose_features(examples.texts(sample), settings)[0]
    with TemporaryDirectory(prefix="docsort-") as scratch:

        def load(part: int) -> TrainingTexts:
            texts, saved = examples.texts(examples.rows[parts[part]]), Path(scratch, f"{part}.npy")
            if encoder and not saved.exists():
                np.save(saved, encoder.encode(texts))
            vectors = np.load(saved) if encoder else None
            return TrainingTexts(texts, targets.take(parts[part]), vectors=vectors)

        fit = fit_texts_in_parts(load, len(parts), features, seed, Path(scratch))
    return TextLinear.of(*fit, encoder, None)
