"""Learn to sort documents from labelled examples, from rules, or from both."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial, reduce
from operator import add
from typing import Any

import numpy as np

from docsort.classification import features, text_bayes, text_neighbours
from docsort.classification.labels import Label, Targets, label_text
from docsort.classification.naive_bayes import ClassCounts, check_smoothing, count_classes, smooth
from docsort.classification.rules.ruleset import as_rules
from docsort.classification.text_bayes import TextBayes
from docsort.classification.text_linear import TextLinear
from docsort.classification.text_neighbours import TextNeighbours
from docsort.corpus.corpus import open_corpus
from docsort.corpus.parts import Part
from docsort.errors import DocsortError, check_choice, check_count
from docsort.files.values import is_path, is_table
from docsort.progress import collect_notices, counted, notice, stage
from docsort.tasks.classifier import DEFAULT_SEPARATOR, Classifier
from docsort.tasks.examples import Examples, examples_of
from docsort.tasks.train_linear import is_setting, train_linear
from docsort.text.settings import TextSettings
from docsort.text.space import TermSpace, settle_language
from docsort.threads import use_threads

BAYES_VARIANTS = {
    "naive-bayes": "multinomial",
    "bernoulli-nb": "bernoulli",
    "complement-nb": "complement",
}
LEARNING_METHODS = ("auto", *BAYES_VARIANTS, "knn")
METHODS = (*LEARNING_METHODS, "rules")
OPTIONS = {
    "auto": ("max_features", "encoder"),
    **dict.fromkeys(BAYES_VARIANTS, ("max_features", "alpha")),
    "knn": ("max_features", "n_neighbors", "weights", "metric"),
    "rules": (),
}

MAX_CLASSES = 2_000
# Terms of each kind times classes. It bounds the model, and the few copies that training makes.
MAX_WEIGHTS = 15_000_000
_KNN_BYTES_PER_CHARACTER, _BAYES_BYTES_PER_CHARACTER = 8, 5
_LANGUAGE_SAMPLE, _LANGUAGE_SAMPLE_CHARACTERS = 2000, 100_000_000


def train(
    texts: Any = None,
    labels: Any = None,
    method: str = "auto",
    *,
    encoder: Any = "auto",
    rules: Any = None,
    separator: str | None = None,
    language: str | None = None,
    stop_words: Sequence[str] = (),
    seed: int = 0,
    n_jobs: int | None = None,
    scheduler: Any = None,
    **options: Any,
) -> Classifier:
    """Train a classifier. The same examples give the same one, in any order.

    texts: as for `docsort.cluster`. Shards, and paths with over 100 MB of text, are streamed.
    labels: one a text, or a list a text for multi-label; with a path, the name of their column.
        Default: those read with the documents. While labels are few, the default method also
        learns from the texts whose label is None, and from the names of the classes.
    method: "auto", "naive-bayes", "bernoulli-nb", "complement-nb", "knn" or "rules".
    encoder: "auto" uses a default sentence encoder while labels are few. None or "none" goes by
        words only. A model's name, a folder, an object or an array of vectors is always used.
    rules: the text or path of a rules file. Alone they need no examples; else they override.
    separator: splits text labels, such as "wheat|corn", into several.
    stop_words: words to ignore. No others are: function words often decide a class.
    scheduler: a Dask scheduler's address, or a `Client`, whose workers then read the shards.
    options: `max_features`; `alpha` for Naive Bayes; `n_neighbors`, `weights`, `metric` for kNN.
    """
    if texts is None and rules is not None and method == "auto":
        method = "rules"
    options = {name: value for name, value in options.items() if value is not None}
    if is_setting(encoder) and (stop_words or "max_features" in options):
        encoder = None  # It would read the words that were to be left out.
    if method == "auto" or not is_setting(encoder):
        options["encoder"] = encoder
    check_options(method, options)
    check_count("seed", seed, 0)
    rule_set = None if rules is None else as_rules(rules, language)
    with use_threads(n_jobs), collect_notices() as notices:
        if method == "rules":
            if rule_set is None:
                raise DocsortError('The method "rules" needs a rules file (--rules).')
            classifier = Classifier(method, [*rule_set.classes], None, rule_set, separator)
        elif texts is None:
            raise DocsortError("Give labelled documents to learn from, or rules.")
        else:
            has_columns = is_path(texts) or is_table(texts)
            column = labels if has_columns and isinstance(labels, str) else None
            corpus = open_corpus(texts, scheduler, needs_memory(method, encoder), label=column)
            with corpus.running():
                examples = examples_of(corpus, None if column else labels, separator)
                wording = {"language": language, "extra_stop_words": stop_words}
                classifier = _learn(examples, method, separator, seed, wording, options)
            if rule_set:
                classifier = classifier.with_rules(rule_set)
    classifier.notices = notices
    return classifier


def check_options(method: str, options: Iterable[str]) -> None:
    check_choice("method", method, METHODS)
    if unknown := sorted(set(options) - set(OPTIONS[method])):
        takes = ", ".join(OPTIONS[method]) or "none"
        raise DocsortError(f"The method {method!r} has no option {unknown[0]}. It takes: {takes}.")


def needs_memory(method: str, encoder: Any) -> str | None:
    """What, among the things asked for, cannot be streamed."""
    if method == "knn":
        return "Method knn"
    is_named = is_setting(encoder) or (is_path(encoder) and not str(encoder).endswith(".npy"))
    return None if is_named else "Training with ready-made vectors or an encoder object"


def _learn(
    examples: Examples,
    method: str,
    separator: str | None,
    seed: int,
    wording: dict[str, Any],
    options: dict[str, Any],
) -> Classifier:
    classes, targets = examples.classes_and_targets()
    check_classes(classes, targets)
    most = options.pop("max_features", MAX_WEIGHTS // len(classes))
    variant = BAYES_VARIANTS.get(method)
    usual = features.SETTINGS if method == "auto" else text_neighbours.SETTINGS
    settings = replace(text_bayes.SETTINGS.get(variant or "", usual), max_features=most, **wording)
    model: TextLinear | TextBayes | TextNeighbours
    if method == "auto":
        model = train_linear(examples, classes, targets, settings, seed, **options)
    elif variant:
        examples.notice_unlabelled()
        model = _bayes(examples, targets, settings, variant, **options)
    else:
        examples.notice_unlabelled()
        examples.check_memory(examples.rows, _KNN_BYTES_PER_CHARACTER)
        model = TextNeighbours.fit(examples.texts(examples.rows), targets, settings, **options)
    separator = (separator or DEFAULT_SEPARATOR) if targets.multilabel else None
    always_labelled = bool(np.diff(targets.members.indptr).all())
    return Classifier(method, classes, model, None, separator, always_labelled)


def _bayes(
    examples: Examples, targets: Targets, settings: TextSettings, variant: str, alpha: float = 1.0
) -> TextBayes:
    """Texts in memory are counted once. Those on disk take a pass for the vocabulary first."""
    check_smoothing(variant, alpha)
    census, rows = examples.census, examples.rows
    if examples.corpus.held is not None:
        examples.check_memory(rows, _BAYES_BYTES_PER_CHARACTER)
        return TextBayes.fit(examples.texts(rows), targets, settings, variant, alpha)
    from docsort.corpus.vocabulary import fit_vocabulary

    sample = examples.texts(census.within(rows[:_LANGUAGE_SAMPLE], _LANGUAGE_SAMPLE_CHARACTERS))
    parts, masks, order = examples.corpus.parts, census.masks(rows), np.argsort(rows)
    by_part = np.split(order, np.searchsorted(rows[order], census.starts[1:-1]))
    with examples.corpus.running() as runner:
        space = fit_vocabulary(runner, parts, masks, settle_language(sample, settings))
        stage("Counting terms by class")
        own_targets = list(map(targets.take, by_part))
        counts = runner.reduce(partial(_count, space), add, parts, masks, own_targets)
    return TextBayes(space, smooth(counts, variant, alpha))


def _count(space: TermSpace, part: Part, chosen: np.ndarray, targets: Targets) -> ClassCounts:
    done = 0

    def count(texts: list[str]) -> ClassCounts:
        nonlocal done
        rows = np.arange(done, done := done + len(texts))
        return count_classes(space.transform(texts), targets.take(rows))

    if not chosen.any():
        return count([])
    return reduce(add, (count(batch.texts) for batch in part.batches(chosen)))


def check_classes(classes: list[Label], targets: Targets) -> None:
    if len(classes) < (1 if targets.multilabel else 2):
        found = f"Every label is {classes[0]!r}" if classes else "Every list of labels is empty"
        raise DocsortError(f"{found}. A classifier needs at least two classes to choose between.")
    if len(classes) > MAX_CLASSES:
        raise DocsortError(
            f"There are {len(classes):,} different labels, and the limit is {MAX_CLASSES:,}. "
            "Is the label column an id or free text?"
        )
    if len(set(map(label_text, classes))) < len(classes):
        raise DocsortError('Some labels differ only in type, like 1 and "1". Use one type.')
    if lonely := [classes[column] for column in (targets.class_sizes() == 1).nonzero()[0]]:
        notice(
            f"Only one example to learn from for {counted(len(lonely), 'class', 'classes')}: "
            f"{', '.join(map(label_text, lonely[:5]))}{', ...' * (len(lonely) > 5)}."
        )
