"""`docsort matrix`"""

from pathlib import Path
from typing import Annotated

from typer import Option

from docsort.cli import options
from docsort.cli.output import print_json, print_line, print_table, working
from docsort.errors import DocsortError
from docsort.progress import counted

_PRINTED_ROWS, _PRINTED_COLUMNS, _JSON_CELLS = 100, 200, 1_000_000
_WIDEST = 12


def matrix(
    source: options.Source,
    output: Annotated[
        Path | None,
        Option(
            "-o", "--output", metavar="FILE", help="Write NAME.mtx, and NAME.terms.txt beside it."
        ),
    ] = None,
    weighting: Annotated[str, Option(help="tfidf, count or presence.")] = "tfidf",
    stem: Annotated[bool, Option(help="Reduce words to their stems.")] = True,
    stop_words: options.StopWords = None,
    ngram_range: Annotated[tuple[int, int], Option(help="Fewest and most words a term.")] = (1, 1),
    char_ngram_range: Annotated[
        tuple[int, int] | None, Option(help="Add character n-grams of these lengths.")
    ] = None,
    min_df: Annotated[int, Option(min=1, help="Drop terms in fewer documents than this.")] = 1,
    text: options.Text = None,
    title: options.Title = None,
    id: options.Id = None,
    header: options.Header = None,
    sheet: options.Sheet = None,
    encoding: options.Encoding = None,
    language: options.Language = None,
    jobs: options.Jobs = None,
    json: options.Json = False,
) -> None:
    """Print a small term-document matrix, or export one of any size as Matrix Market.

    Example: docsort matrix tickets.csv --weighting count -o tickets.mtx
    """
    from docsort.files.matrix_market import terms_file, write_matrix
    from docsort.files.read import read
    from docsort.files.write import check_output
    from docsort.text.settings import TextSettings
    from docsort.text.space import fit_space
    from docsort.threads import use_threads

    settings = TextSettings(
        language,
        stem=stem,
        extra_stop_words=tuple(stop_words or ()),
        ngram_range=ngram_range,
        char_ngram_range=char_ngram_range,
        min_df=min_df,
        weighting=weighting,
    )
    for path in [output, terms_file(output)] if output else []:
        check_output(path, source)
    with working(), use_threads(jobs):
        documents = read(
            source, text=text, title=title, id=id, header=header, sheet=sheet, encoding=encoding
        )
        space, counts = fit_space(documents.texts, settings)
        weights, terms = space.weigh(counts), space.names()
        if output:
            write_matrix(weights, terms, output)
    n_rows, n_columns = weights.shape
    size = f"{counted(n_rows, 'document')} by {counted(n_columns, 'term')}"
    names = documents.ids or [str(number) for number in range(1, n_rows + 1)]
    if output and json:
        print_json(
            {"shape": weights.shape, "matrix": str(output), "terms": str(terms_file(output))}
        )
    elif output:
        print_line(f"Wrote {size} to {output}, and the terms to {terms_file(output)}.")
    elif json and n_rows * n_columns <= _JSON_CELLS:
        print_json({"documents": names, "terms": terms, "rows": weights.toarray().tolist()})
    elif not json and n_rows <= _PRINTED_ROWS and n_columns <= _PRINTED_COLUMNS:
        cells = weights.toarray() if weighting == "tfidf" else weights.toarray().astype(int)
        for first in range(0, n_columns, _WIDEST):
            shown = slice(first, first + _WIDEST)
            rows = [(name, *row) for name, row in zip(names, cells[:, shown].tolist(), strict=True)]
            print_table(("document", *terms[shown]), rows, title=" " if first else None)
    else:
        raise DocsortError(f"The matrix is {size}, too large to print. Export it with -o FILE.mtx.")
