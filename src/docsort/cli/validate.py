"""`docsort validate`"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from docsort.cli.options import (
    Encoding,
    Header,
    Id,
    Jobs,
    Json,
    Label,
    Language,
    Seed,
    Sheet,
    Source,
    Text,
    Title,
)
from docsort.cli.output import print_json, print_line, print_table, shorten, working
from docsort.progress import counted

if TYPE_CHECKING:
    from docsort.tasks.validate import Validation

Clusters = Annotated[
    str,
    Option(
        "--clusters", metavar="COL", help="The column of cluster ids.", rich_help_panel="Columns"
    ),
]
Qrels = Annotated[
    Path | None,
    Option("--qrels", metavar="FILE", help="Relevance judgments in TREC's qrels format."),
]

_CLUSTERS_SHOWN = 50


def validate(
    source: Source,
    clusters: Clusters = "cluster",
    label: Label = None,
    qrels: Qrels = None,
    text: Text = None,
    title: Title = None,
    id: Id = None,
    header: Header = None,
    sheet: Sheet = None,
    encoding: Encoding = None,
    language: Language = None,
    seed: Seed = 0,
    jobs: Jobs = None,
    json: Json = False,
) -> None:
    """Judge a column of cluster ids, from docsort or any other tool.

    Example: docsort validate groups.csv --label team
    """
    from docsort.tasks.validate import validate as judge

    with working():
        result = judge(
            source, clusters, label, qrels,
            text=text, title=title, id=id, language=language, seed=seed, n_jobs=jobs,
            header=header, sheet=sheet, encoding=encoding,
        )  # fmt: skip
    if json:
        print_json(result.to_dict())
    else:
        _print_clusters(result)
        _print_measures(result)


def _print_clusters(result: "Validation") -> None:
    shown = result.clusters
    title = f"{counted(result.n_documents, 'document')} in {counted(len(shown), 'cluster')}"
    if len(shown) > _CLUSTERS_SHOWN:
        shown = sorted(shown, key=lambda cluster: -cluster.size)[:_CLUSTERS_SHOWN]
        title += f"; the {_CLUSTERS_SHOWN} largest are below, and --json lists all"
    columns: dict[str, list] = {
        "cluster": [shorten(cluster.id, 60) for cluster in shown],
        "size": [cluster.size for cluster in shown],
    }
    if result.internal:
        columns["similarity within"] = [cluster.within_similarity for cluster in shown]
    if result.external:
        columns["main class"] = [shorten(cluster.main_class or "", 60) for cluster in shown]
        columns["purity"] = [cluster.purity for cluster in shown]
    print_table(list(columns), zip(*columns.values(), strict=True), title)


def _print_measures(result: "Validation") -> None:
    for header, scores in (
        ("From the texts", result.internal),
        (
            "Against the labels",
            result.external | {f"{k} pairs": n for k, n in result.pairs.items()},
        ),
        (f"Over {counted(len(result.queries), 'query', 'queries')}", result.hypothesis),
    ):
        if scores:
            print_line()
            print_table([header, "value"], scores.items())
