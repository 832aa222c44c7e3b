"""`docsort evaluate`"""

from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from docsort.cli.options import (
    Encoding,
    Header,
    Id,
    Jobs,
    Json,
    Label,
    Language,
    Report,
    Seed,
    Sheet,
    StopWords,
    Text,
    Title,
)
from docsort.cli.output import print_json, print_line, print_scores, print_table, shorten, working
from docsort.cli.train_options import (
    METHOD_NAMES,
    Alpha,
    Encoder,
    MaxFeatures,
    Metric,
    MinConfidence,
    NNeighbors,
    Rules,
    Separator,
    Weights,
    given,
)
from docsort.errors import DocsortError
from docsort.progress import counted

if TYPE_CHECKING:
    from docsort.tasks.evaluation import Evaluation

Inputs = Annotated[
    list[str],
    Argument(
        metavar="[MODEL] FILE", help="Labelled documents, after the model to judge if there is one."
    ),
]
Methods = Annotated[
    list[str] | None,
    Option("--method", help=f"What to cross-validate; repeat to compare. {METHOD_NAMES}."),
]
Compare = Annotated[bool, Option("--compare", help="Cross-validate every method, side by side.")]
Folds = Annotated[int | None, Option("--folds", min=2, help="Cross-validation folds. Default: 5.")]

_MISTAKES_SHOWN = 10
_WIDEST_CONFUSION = 12


def evaluate(
    inputs: Inputs,
    label: Label = None,
    method: Methods = None,
    compare: Compare = False,
    folds: Folds = None,
    min_confidence: MinConfidence = 0,
    report: Report = None,
    rules: Rules = None,
    separator: Separator = None,
    encoder: Encoder = None,
    text: Text = None,
    title: Title = None,
    id: Id = None,
    header: Header = None,
    sheet: Sheet = None,
    encoding: Encoding = None,
    language: Language = None,
    stop_words: StopWords = None,
    max_features: MaxFeatures = None,
    alpha: Alpha = None,
    n_neighbors: NNeighbors = None,
    weights: Weights = None,
    metric: Metric = None,
    seed: Seed = 0,
    jobs: Jobs = None,
    json: Json = False,
) -> None:
    """Score a model on labelled documents or, with no model, cross-validate on them.

    Example: docsort evaluate tickets.model held-out.csv --label team

    Example: docsort evaluate tickets.csv --label team --compare
    """
    from docsort.files.read import read
    from docsort.files.write import check_output
    from docsort.tasks import evaluate as task
    from docsort.tasks.load import load
    from docsort.tasks.train import LEARNING_METHODS

    if len(inputs) > 2:
        raise DocsortError("evaluate takes a file of documents, with at most a model before it.")
    if len(inputs) == 2 and (method or compare):
        raise DocsortError("--method and --compare train new models: leave out the model file.")
    options = given(
        stop_words, folds=folds, min_confidence=min_confidence, rules=rules, separator=separator,
        encoder=encoder, language=language, max_features=max_features, alpha=alpha,
        n_neighbors=n_neighbors, weights=weights, metric=metric, n_jobs=jobs,
    )  # fmt: skip
    check_output(report, [*inputs, rules])
    with working():
        model: Any = load(inputs[0]) if len(inputs) == 2 else None
        documents = read(
            inputs[-1], text, title, id, label, header=header, sheet=sheet, encoding=encoding
        )
        if model is None:
            methods = method or (LEARNING_METHODS if compare else ["auto"])
            results = list(task.compare(documents, None, methods, seed=seed, **options).values())
        else:
            results = [task.evaluate(model, documents, **options)]
        best = max(results, key=lambda result: result.accuracy)
        if report:
            from docsort.report.write import write_report

            write_report(best, report)
    if json:
        print_json(best.to_dict() if len(results) == 1 else [one.to_dict() for one in results])
        return
    if len(results) > 1:
        rows = [[result.model.method, *result.scores().values()] for result in results]
        print_table(["method", *(name.replace("_", " ") for name in best.scores())], rows)
        print_line()
    _print_scores(best)
    _print_confusion(best)
    _print_mistakes(best, documents.ids)


def _print_scores(result: "Evaluation") -> None:
    how = f", by {len(result.models)}-fold cross-validation" if len(result.models) > 1 else ""
    print_line(f"{result.model.method} on {counted(len(result.rows), 'document')}{how}")
    print_scores({name.replace("_", " "): score for name, score in result.scores().items()})
    print_line()
    print_table(
        ["class", "precision", "recall", "F1", "documents", "unsorted"],
        [[shorten(str(label), 40), *scores] for label, *scores in result.per_class],
    )


def _print_confusion(result: "Evaluation") -> None:
    names, counts = [shorten(str(label), 30) for label in result.classes], result.confusion.tolist()
    if len(names) <= _WIDEST_CONFUSION:
        print_line()
        rows = [[name, *row] for name, row in zip(names, counts, strict=True)]
        print_table(["known \\ predicted", *names], rows)
        return
    pairs = [
        (names[gold], names[predicted], counts[gold][predicted])
        for gold, predicted in zip(*result.confusion.nonzero(), strict=True)
        if gold != predicted
    ]
    if pairs:
        print_line()
        commonest = sorted(pairs, key=lambda pair: -pair[2])[:_MISTAKES_SHOWN]
        print_table(["known", "predicted", "documents"], commonest, "The commonest confusions")


def _print_mistakes(result: "Evaluation", ids: list[str] | None) -> None:
    from docsort.classification.labels import join_labels

    rows = [
        [
            ids[row] if ids else row,
            *(shorten(join_labels(entry, ", "), 40) or "(none)" for entry in (gold, predicted)),
            confidence,
            shorten(result.texts[row], 70),
        ]
        for row, gold, predicted, confidence in result.mistakes[:_MISTAKES_SHOWN]
    ]
    if rows:
        print_line()
        title = f"The most confident of {counted(len(result.mistakes), 'mistake')}"
        print_table(
            ["id" if ids else "row", "known", "predicted", "confidence", "text"], rows, title
        )
