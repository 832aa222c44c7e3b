"""`docsort update`"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from docsort.cli import findings, options
from docsort.cli.cluster import GROUPS_SHOWN, chat_namer, typical_heading, typical_texts
from docsort.cli.output import print_json, print_line, print_table, working
from docsort.errors import DocsortError
from docsort.progress import counted

if TYPE_CHECKING:
    from docsort.themes.clustering import Clustering


def update(
    model: options.ModelFile,
    source: options.Source,
    output: options.Output = None,
    report: options.Report = None,
    save: Annotated[
        Path | None, Option(metavar="FILE", help="Save the updated model. It may be MODEL itself.")
    ] = None,
    by: findings.By = None,
    time: findings.Time = None,
    period: findings.Period = None,
    day_first: findings.DayFirst = None,
    summary: findings.Summary = None,
    chart: findings.Chart = None,
    new_themes: options.NewThemes = True,
    text: options.Text = None,
    title: options.Title = None,
    id: options.Id = None,
    header: options.Header = None,
    sheet: options.Sheet = None,
    encoding: options.Encoding = None,
    namer: options.Namer = None,
    namer_url: options.NamerUrl = None,
    seed: options.Seed = 0,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
    json: options.Json = False,
) -> None:
    """Sort new documents into saved groups, find new themes, and say what grew or shrank.

    Example: docsort update groups.model june.csv -o june-groups.csv --save groups.model
    """
    from docsort.corpus.corpus import open_corpus
    from docsort.corpus.output import check_table_output
    from docsort.files.write import check_output, check_outputs_differ
    from docsort.tasks.update import earlier_model, update
    from docsort.themes.breakdowns import read_columns

    if source.endswith(".model") and model.suffix != ".model":
        raise DocsortError("Give the model first and the documents second: update MODEL FILE.")
    check_table_output(output, [source, model], scheduler)
    check_output(report, [source, model])
    check_output(save, [source])
    findings.check_files(summary, chart, [source, model])
    check_outputs_differ(output, report, save, summary, chart)
    with working():
        earlier = earlier_model(model)
        corpus = open_corpus(
            source,
            scheduler,
            text=text,
            title=title,
            id=id,
            header=header,
            sheet=sheet,
            encoding=encoding,
        )
        columns = read_columns(corpus, by, time, period, day_first)
        naming = chat_namer(namer, namer_url)
        found = update(earlier, corpus, new_themes, namer=naming, seed=seed, n_jobs=jobs)
        if output:
            found.write(output)
        analysis = findings.hand_over(found, columns, summary, chart, report)
        # Last, so that a run that fails can be repeated from the same model.
        if save:
            found.save(save)
    if json:
        print_json(found.to_dict() | (analysis.to_dict() if columns else {}))
    else:
        _print_changes(found, is_saved=save is not None)
        findings.print_findings(analysis)


def _print_changes(found: "Clustering", is_saved: bool) -> None:
    changes = found.evidence["changes"]
    pairs = sorted(
        zip(found.clusters, changes, strict=True), key=lambda pair: not pair[1]["change"]
    )[:GROUPS_SHOWN]
    typical = typical_texts(found, [group for group, _ in pairs])
    rows = [
        (
            group.id,
            group.size,
            f"{record['share']:.1%}",
            "" if record["earlier_share"] is None else f"{record['earlier_share']:.1%}",
            record["change"],
            group.label,
            typical[group.id],
        )
        for group, record in pairs
    ]
    print_table(("id", "size", "share", "before", "change", "name", typical_heading(found)), rows)
    new, grew, shrank = (
        sum(record["change"] == kind for record in changes) for kind in ("new", "grew", "shrank")
    )
    shown = f" ({len(rows)} shown)" if len(rows) < len(changes) else ""
    print_line(
        f"\n{counted(len(found.assignments), 'document')} in {counted(len(changes), 'group')}"
        f"{shown}: {new} new, {grew} grew and {shrank} shrank."
        + (" Add --save to keep the new themes." if new and not is_saved else "")
    )
