"""`docsort train`"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from docsort.cli.options import (
    Encoding,
    Header,
    Jobs,
    Json,
    Label,
    Language,
    Scheduler,
    Seed,
    Sheet,
    StopWords,
    Text,
    Title,
)
from docsort.cli.output import print_json, print_line, shorten, working
from docsort.cli.train_options import (
    METHOD_NAMES,
    Alpha,
    Encoder,
    MaxFeatures,
    Metric,
    NNeighbors,
    Rules,
    Separator,
    Weights,
    given,
)
from docsort.progress import counted

Examples = Annotated[
    str | None, Argument(metavar="FILE", help="Labelled documents. Rules alone need none.")
]
ModelOutput = Annotated[
    Path, Option("-o", "--output", metavar="MODEL", help="Where to save the model.")
]
Method = Annotated[str, Option("--method", help=f"{METHOD_NAMES}.")]


def train(
    output: ModelOutput,
    source: Examples = None,
    label: Label = None,
    method: Method = "auto",
    rules: Rules = None,
    separator: Separator = None,
    encoder: Encoder = None,
    text: Text = None,
    title: Title = None,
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
    scheduler: Scheduler = None,
    json: Json = False,
) -> None:
    """Learn to sort documents from labelled examples, from rules, or from both.

    Example: docsort train tickets.csv --label team -o tickets.model
    """
    from docsort.corpus.corpus import open_corpus
    from docsort.files.write import check_output
    from docsort.tasks.train import needs_memory
    from docsort.tasks.train import train as learn

    options = given(
        stop_words, rules=rules, separator=separator, encoder=encoder, language=language,
        max_features=max_features, alpha=alpha, n_neighbors=n_neighbors, weights=weights,
        metric=metric,
    )  # fmt: skip
    check_output(output, [source, rules, encoder])
    with working():
        documents, obstacle = None, needs_memory(method, encoder)
        if source is not None:
            documents = open_corpus(
                source, scheduler, obstacle, text=text, title=title, label=label, header=header,
                sheet=sheet, encoding=encoding,
            )  # fmt: skip
        model = learn(documents, method=method, seed=seed, n_jobs=jobs, **options)
        model.save(output)
    if json:
        print_json(model.to_dict())
        return
    names = shorten("; ".join(map(str, model.classes)), 300)
    print_line(f"Saved {output} ({model.method}).")
    print_line(f"{counted(len(model.classes), 'class', 'classes')}: {names}")
