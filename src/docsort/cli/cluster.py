"""`docsort cluster`"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from docsort.cli import findings, options
from docsort.cli.output import print_json, print_line, print_scores, print_table, shorten, working
from docsort.errors import DocsortError
from docsort.progress import counted

if TYPE_CHECKING:
    from docsort.labelling.custom import NamingFunction
    from docsort.themes.clustering import Clustering
    from docsort.themes.groups import Cluster

_CLASSIC = "Classic methods"
GROUPS_SHOWN = 200
_MOST_CITED = 5


def _classic(help: str, *names: str, **settings: Any) -> Any:
    return Option(*names, help=help, rich_help_panel=_CLASSIC, **settings)


def cluster(
    source: options.Source,
    n_clusters: options.NClusters = None,
    output: options.Output = None,
    report: options.Report = None,
    save: Annotated[
        Path | None, Option(metavar="FILE", help="Save a model that sorts new documents.")
    ] = None,
    tree: Annotated[
        Path | None, Option(metavar="FILE", help="Write the tree as .json, .nwk or .svg.")
    ] = None,
    by: findings.By = None,
    time: findings.Time = None,
    period: findings.Period = None,
    day_first: findings.DayFirst = None,
    summary: findings.Summary = None,
    chart: findings.Chart = None,
    method: Annotated[
        str, Option(help="auto, kmeans, kmedoids, agglomerative, top-down or c3m.")
    ] = "auto",
    text: options.Text = None,
    title: options.Title = None,
    id: options.Id = None,
    label: options.Label = None,
    header: options.Header = None,
    sheet: options.Sheet = None,
    encoding: options.Encoding = None,
    language: options.Language = None,
    stop_words: options.StopWords = None,
    keep_boilerplate: options.KeepBoilerplate = False,
    encoder: options.Encoder = "auto",
    themes: options.Themes = None,
    new_themes: options.NewThemes = True,
    multi: Annotated[
        bool, Option("--multi", help="Give each document all of its themes, by its passages.")
    ] = False,
    namer: options.Namer = None,
    namer_url: options.NamerUrl = None,
    links: options.Links = None,
    weighting: Annotated[str | None, _classic("tfidf, count or presence.")] = None,
    metric: Annotated[str | None, _classic("cosine, euclidean, hamming, dice or jaccard.")] = None,
    linkage: Annotated[str | None, _classic("single, complete, average, centroid or ward.")] = None,
    level: Annotated[
        float | None, _classic("Cut the tree at this height instead of at -k.")
    ] = None,
    memory_mb: Annotated[int | None, _classic("Memory for an exact agglomerative tree.")] = None,
    n_init: Annotated[int | None, _classic("k-means starts to try.")] = None,
    d_min: Annotated[float | None, _classic("Keep k-means seeds further apart than this.")] = None,
    show_working: Annotated[
        bool, _classic("Print C3M's cover matrix, powers and seeds.", "--working")
    ] = False,
    seed: options.Seed = 0,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
    json: options.Json = False,
) -> None:
    """Sort documents into named groups. With --label, score them against known classes.

    Example: docsort cluster tickets.csv -o groups.csv --report groups.html
    """
    from docsort.corpus.corpus import open_corpus
    from docsort.corpus.output import check_table_output
    from docsort.files.write import check_output, check_outputs_differ
    from docsort.tasks.cluster import cluster
    from docsort.tasks.methods import checked_request
    from docsort.themes.breakdowns import read_columns
    from docsort.themes.tree_files import check_tree_file, write_tree

    given = {
        "metric": metric,
        "linkage": linkage,
        "level": level,
        "memory_mb": memory_mb,
        "n_init": n_init,
        "d_min": d_min,
        "working": show_working or None,
    }
    own: dict[str, Any] = {name: value for name, value in given.items() if value is not None}
    check_table_output(output, [source, links, encoder, themes], scheduler)
    for path in (report, save, tree):
        check_output(path, [source, links, encoder, themes])
    findings.check_files(summary, chart, [source, links, encoder, themes])
    check_outputs_differ(output, report, save, tree, summary, chart)
    check_tree_file(tree)
    if tree and multi:
        raise DocsortError("With --multi the groups overlap, so there is no --tree to write.")
    with working():
        request = checked_request(method, n_clusters, encoder, weighting, seed, own)
        corpus = open_corpus(
            source,
            scheduler,
            request.needs_memory(links),
            text=text,
            title=title,
            id=id,
            label=label,
            header=header,
            sheet=sheet,
            encoding=encoding,
        )
        columns = read_columns(corpus, by, time, period, day_first)
        found = cluster(
            corpus,
            n_clusters,
            method,
            request.encoder,
            themes=themes,
            new_themes=new_themes,
            multi=multi,
            namer=chat_namer(namer, namer_url),
            links=links,
            language=language,
            stop_words=stop_words or (),
            keep_boilerplate=keep_boilerplate,
            weighting=weighting,
            seed=seed,
            n_jobs=jobs,
            **own,
        )
        if output:
            found.write(output)
        if save:
            found.save(save)
        if tree:
            write_tree(found, tree)
        analysis = findings.hand_over(found, columns, summary, chart, report)
        has_classes = len(set(found.sample.documents.labels or ()) - {""}) > 1
        scores = found.scores() if json or has_classes else {}
    if json:
        print_json(found.to_dict() | {"scores": scores} | (analysis.to_dict() if columns else {}))
    else:
        _print_result(found, scores)
        _print_details(found)
        findings.print_findings(analysis)


def chat_namer(model: str | None, url: str | None) -> "NamingFunction | None":
    if model is None and url is None:
        return None
    if model is None or url is None:
        raise DocsortError("Give both --namer MODEL and --namer-url URL: there is no default.")
    from docsort.labelling.chat import ChatNamer

    return ChatNamer(model, url)


def typical_heading(found: "Clustering") -> str:
    return "typical passage" if found.multi else "typical document"


def typical_texts(found: "Clustering", groups: "list[Cluster]") -> dict[int, str]:
    """By group id. With several themes, a document's start may be about another one."""
    firsts = {group.id: group.typical[0] for group in groups if group.size}
    if found.multi:
        mentions = found.mentions()
        mentions = mentions.filter(mentions["document"].is_in(list(firsts.values())))
        rows = mentions.select("cluster", "document", "passage").iter_rows()
        texts = {id: passage for id, at, passage in rows if firsts.get(id) == at}
    elif held := found.corpus.held:  # A text opens with its title, which may be just "Urgent".
        texts = {id: " ".join(held[at][:200].split()) for id, at in firsts.items()}
    else:
        texts = {id: found.title(at) for id, at in firsts.items()}
    return {group.id: shorten(texts.get(group.id, ""), 50) for group in groups}


def _print_result(found: "Clustering", scores: dict[str, float]) -> None:
    typical = typical_texts(found, found.clusters[:GROUPS_SHOWN])
    rows = [
        (
            group.id,
            group.size,
            "" if group.clarity is None else f"{group.clarity:.2f}",
            group.label + " (new)" * group.is_new,
            shorten(", ".join(group.terms[:5]), 50),
            typical[group.id],
        )
        for group in found.clusters[:GROUPS_SHOWN]
    ]
    print_table(("id", "size", "clarity", "name", "key terms", typical_heading(found)), rows)
    shown = f" (the first {len(rows)} shown)" if len(rows) < len(found.clusters) else ""
    print_line(
        f"\n{counted(len(found.assignments), 'document')} in "
        f"{counted(len(found.clusters), 'group')}{shown}; "
        f"method {found.method}, language {found.language}, encoder {found.encoder or 'none'}."
    )
    if found.multi:
        print_line("A size counts every document that mentions the theme.")
    if scores:
        print_scores(scores)


def _print_details(found: "Clustering") -> None:
    if found.links is not None:
        cited = (-found.times_cited).argsort(kind="stable")[:_MOST_CITED].tolist()
        most = [(int(found.times_cited[row]), shorten(found.title(row), 90)) for row in cited]
        print_table(("times cited", "document"), most, title=" ")
    if "working" in found.evidence:
        _print_working(found.evidence["working"])


def _print_working(steps: dict[str, Any]) -> None:
    """C3M's figures, with documents named d1, d2... by their place in the input."""
    order = sorted(range(len(steps["documents"])), key=steps["documents"].__getitem__)
    names = [f"d{document + 1}" for document in steps["documents"]]
    rows = [
        (
            names[row],
            *(steps["cover"][row][other] for other in order),
            steps["seed_powers"][row],
            steps["seeds"].index(row) + 1 if row in steps["seeds"] else None,
        )
        for row in order
    ]
    header = ("", *(names[row] for row in order), "power", "seed")
    print_table(header, rows, title="\nCover matrix (its diagonal is the decoupling):")
