"""`docsort search`"""

from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from docsort.cli.options import (
    Encoding,
    Header,
    Id,
    Jobs,
    Json,
    KeepBoilerplate,
    Language,
    Output,
    Report,
    Sheet,
    Source,
    Text,
    Title,
)
from docsort.cli.output import print_json, print_line, shorten, working
from docsort.progress import counted

if TYPE_CHECKING:
    from docsort.tasks.search import SearchResults

Query = Annotated[str, Argument(metavar="QUERY", help="The words to search for.")]
Limit = Annotated[int, Option("--limit", min=1, help="How many hits to group, up to 1,000.")]

_HITS_SHOWN = 3
_LINE_WIDTH = 90


def search(
    source: Source,
    query: Query,
    limit: Limit = 100,
    output: Output = None,
    report: Report = None,
    text: Text = None,
    title: Title = None,
    id: Id = None,
    header: Header = None,
    sheet: Sheet = None,
    encoding: Encoding = None,
    language: Language = None,
    keep_boilerplate: KeepBoilerplate = False,
    jobs: Jobs = None,
    json: Json = False,
) -> None:
    """Search documents with BM25, and show the hits grouped by theme.

    Example: docsort search tickets.csv "refund" -o hits.csv
    """
    from docsort.files.read import read
    from docsort.files.write import check_output, with_results, write_table
    from docsort.tasks import search as task

    task.check_search(query, limit)
    check_output(output, source, table=True)
    check_output(report, source)
    with working():
        documents = read(
            source, text=text, title=title, id=id, header=header, sheet=sheet, encoding=encoding
        )
        results = task.search(
            documents,
            query,
            limit,
            language=language,
            keep_boilerplate=keep_boilerplate,
            n_jobs=jobs,
        )
        groups = results.groups
        if output:
            columns = {"cluster": groups.assignments, "cluster_label": groups.labels}
            write_table(
                with_results(groups.documents.table, score=results.scores, **columns), output
            )
        if report:
            from docsort.report.write import write_report

            write_report(groups, report)
    if json:
        print_json(results.to_dict())
    else:
        _print_groups(results)


def _print_groups(results: "SearchResults") -> None:
    groups, hits = results.groups, results.groups.documents
    print_line(f"{counted(len(hits), 'hit')} for: {results.query}")
    for cluster in groups.clusters:
        print_line(f"\n{cluster.label} ({cluster.size})")
        for place in sorted(cluster.members.tolist())[:_HITS_SHOWN]:
            name = hits.ids[place] if hits.ids else f"row {results.rows[place] + 1}"
            shown = (hits.titles[place] if hits.titles else "") or hits[place]
            print_line(f"{place + 1:>5}. {shorten(shown, _LINE_WIDTH)} [{shorten(name, 40)}]")
