"""Learn to sort documents from labelled examples, from rules, or from both."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from os import PathLike
from typing import Any

from docsort.classification import features, text_bayes, text_neighbours
from docsort.classification.labels import Label, Labels, Targets, classes_of, label_text, targets_of
from docsort.classification.rules.ruleset import as_rules
from docsort.classification.text_bayes import TextBayes
from docsort.classification.text_linear import TextLinear
from docsort.classification.text_neighbours import TextNeighbours
from docsort.errors import DocsortError, check_choice, check_count
from docsort.progress import collect_notices, counted, notice, stage
from docsort.representation.encoder import load_encoder
from docsort.tasks.classifier import DEFAULT_SEPARATOR, Classifier
from docsort.tasks.examples import Examples, examples_of
from docsort.tasks.streaming import check_texts_fit, is_streamed, open_documents
from docsort.text.settings import TextSettings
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
# The memory that training takes, for each character of text that it holds at once.
BYTES_PER_CHARACTER = {"auto": 28, "knn": 8, **dict.fromkeys(BAYES_VARIANTS, 5)}


@dataclass(frozen=True)
class Recipe:
    """What `train` was asked for, whether the documents are in memory or in shards."""

    method: str
    separator: str | None
    language: str | None
    stop_words: Sequence[str]
    seed: int
    options: dict[str, Any]

    def settings(self, n_classes: int) -> TextSettings:
        usual = text_neighbours.SETTINGS if self.method == "knn" else features.SETTINGS
        if variant := BAYES_VARIANTS.get(self.method):
            usual = text_bayes.SETTINGS[variant]
        most = self.options.get("max_features", MAX_WEIGHTS // n_classes)
        wording: dict[str, Any] = {"language": self.language, "extra_stop_words": self.stop_words}
        return replace(usual, max_features=most, **wording)

    def classifier(
        self, classes: list[Label], model: Any, labels: list[Labels], multilabel: bool
    ) -> Classifier:
        separator = (self.separator or DEFAULT_SEPARATOR) if multilabel else None
        return Classifier(self.method, classes, model, None, separator, [] not in labels)


def train(
    texts: Any = None,
    labels: Any = None,
    method: str = "auto",
    *,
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
        Default: those read with the documents.
    method: "auto", "naive-bayes", "bernoulli-nb", "complement-nb", "knn" or "rules".
    rules: the text or path of a rules file. Alone they need no examples; else they override.
    separator: splits text labels, such as "wheat|corn", into several.
    stop_words: words to ignore. No others are: function words often decide a class.
    scheduler: a Dask scheduler's address, or a `Client`, whose workers then read the shards.
    options: `max_features`; `alpha` for Naive Bayes; `n_neighbors`, `weights`, `metric` for kNN;
        for "auto", `encoder` adds dense vectors: a model's name, a folder, an object or an array.
    """
    if texts is None and rules is not None and method == "auto":
        method = "rules"
    options = {name: value for name, value in options.items() if value is not None}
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
            recipe = Recipe(method, separator, language, stop_words, seed, options)
            classifier = _learn_from(texts, labels, recipe, scheduler)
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
    return None if encoder is None else "Training with an encoder"


def _learn_from(texts: Any, labels: Any, recipe: Recipe, scheduler: Any) -> Classifier:
    obstacle = needs_memory(recipe.method, recipe.options.get("encoder"))
    if isinstance(texts, str | PathLike) and isinstance(labels, str | None):
        texts, labels = open_documents(texts, scheduler, obstacle, None, None, None, labels), None
    if labels is not None:
        obstacle = "Taking labels from a list, and not from a column,"
    if is_streamed(texts, scheduler, obstacle):
        from docsort.distributed.train import learn_from_shards
        from docsort.files.shards import read_shards

        return learn_from_shards(read_shards(texts), recipe, scheduler)
    return _learn(examples_of(texts, labels, recipe.separator), recipe)


def _learn(examples: Examples, recipe: Recipe) -> Classifier:
    texts, labels = examples.pick(examples.rows)
    check_texts_fit(texts, BYTES_PER_CHARACTER[recipe.method], "Training on")
    classes = classes_of(labels)
    targets = targets_of(labels, classes)
    check_classes(classes, targets)
    settings = recipe.settings(len(classes))
    options = {name: value for name, value in recipe.options.items() if name != "max_features"}
    model: TextLinear | TextBayes | TextNeighbours
    if recipe.method == "knn":
        model = TextNeighbours.fit(texts, targets, settings, **options)
    elif variant := BAYES_VARIANTS.get(recipe.method):
        model = TextBayes.fit(texts, targets, settings, variant, **options)
    else:
        vectors = None
        if (encoder := options.get("encoder")) is not None:
            stage("Encoding")
            encoder = load_encoder(encoder)
            vectors = encoder.encode(examples.texts)[examples.rows]
            encoder = None if encoder.precomputed else encoder
        model = TextLinear.fit(texts, targets, settings, encoder, vectors, recipe.seed)
    return recipe.classifier(classes, model, labels, targets.multilabel)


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
