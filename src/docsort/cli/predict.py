"""`docsort predict`"""

import sys
from collections.abc import Iterable, Iterator
from json import dumps
from typing import TYPE_CHECKING, Annotated

from typer import Option

from docsort.cli.options import (
    Encoding,
    Header,
    Id,
    Jobs,
    Json,
    ModelFile,
    Output,
    Scheduler,
    Sheet,
    Source,
    Text,
    Title,
)
from docsort.cli.output import print_json, print_table, working
from docsort.cli.train_options import MinConfidence, Rules
from docsort.errors import DocsortError
from docsort.progress import counted

if TYPE_CHECKING:
    from docsort.tasks.predict import SortedBatch

Explain = Annotated[
    bool, Option("--explain", help="Add a column of the main reasons for each decision.")
]

_CLASSES_SHOWN = 50


def predict(
    model: ModelFile,
    source: Source,
    output: Output = None,
    min_confidence: MinConfidence = 0,
    explain: Explain = False,
    rules: Rules = None,
    text: Text = None,
    title: Title = None,
    id: Id = None,
    header: Header = None,
    sheet: Sheet = None,
    encoding: Encoding = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    json: Json = False,
) -> None:
    """Sort documents with a saved classifier or clustering, a batch at a time.

    Without -o, each document's id and result go to standard output as CSV.

    Example: docsort predict tickets.model new.csv -o sorted.csv
    """
    from docsort.files.read import read_batches
    from docsort.tasks.predict import predict as sort_into
    from docsort.tasks.predict import sort_batches
    from docsort.threads import use_threads

    if output is None:
        if scheduler is not None:
            raise DocsortError("With --scheduler, workers write the results: name a table with -o.")
        with working(), use_threads(jobs):
            batches = read_batches(
                source, text, title, id, header=header, sheet=sheet, encoding=encoding
            )
            results = sort_batches(model, batches, min_confidence, rules=rules, explain=explain)
            (_stream_json if json else _stream_csv)(results)
        return
    with working():
        done = sort_into(
            model, source, output, text=text, title=title, id=id, min_confidence=min_confidence,
            rules=rules, explain=explain, n_jobs=jobs, scheduler=scheduler,
            header=header, sheet=sheet, encoding=encoding,
        )  # fmt: skip
    if json:
        print_json(done.to_dict())
        return
    heading = f"Wrote {counted(done.documents, 'document')} to {output}."
    if len(done.counts) > _CLASSES_SHOWN:
        heading += f" The {_CLASSES_SHOWN} commonest of {len(done.counts):,} results:"
    unsorted = [("(unsorted)", done.unsorted)] if done.unsorted else []
    rows = [*done.counts.most_common(_CLASSES_SHOWN), *unsorted]
    print_table(["result", "documents"], rows, heading)


def _keyed(results: Iterable["SortedBatch"]) -> Iterator[dict[str, list]]:
    """Each batch's results, after its ids or else its row numbers, counted from 0."""
    done = 0
    for documents, columns, _ in results:
        rows = list(range(done, done := done + len(documents)))
        yield ({"row": rows} if documents.ids is None else {"id": documents.ids}) | columns


def _stream_csv(results: Iterable["SortedBatch"]) -> None:
    from docsort.files.cells import table_of
    from docsort.files.write import write_csv

    # UTF-8, as in a file: the terminal's own encoding may lack the letters of an id or label.
    write_csv(map(table_of, _keyed(results)), sys.stdout.buffer)


def _stream_json(results: Iterable["SortedBatch"]) -> None:
    from docsort.files.cells import table_of

    for number, columns in enumerate(_keyed(results)):
        # Lists keep each label's own type, where a table's column has one type for all.
        cells = (c if isinstance(c, list) else table_of({"": c})[""] for c in columns.values())
        records = [dict(zip(columns, row, strict=True)) for row in zip(*cells, strict=True)]
        sys.stdout.write(("," if number else "[") + dumps(records)[1:-1])
    sys.stdout.write("]\n")
