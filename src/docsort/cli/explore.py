"""docsort explore"""

from contextlib import closing
from pathlib import Path
from typing import Annotated

from typer import Option

from docsort.cli import findings, options, server_options
from docsort.cli.output import print_line, working
from docsort.errors import DocsortError


def explore(
    source: options.Source,
    text: options.Text = None,
    title: options.Title = None,
    id: options.Id = None,
    label: options.Label = None,
    n_clusters: options.NClusters = None,
    by: findings.By = None,
    time: findings.Time = None,
    period: findings.Period = None,
    day_first: findings.DayFirst = None,
    method: Annotated[str, Option(help="How to cluster, as for docsort cluster.")] = "auto",
    model: Annotated[
        Path | None, Option(metavar="FILE", help="Start from this saved clustering's groups.")
    ] = None,
    fresh: Annotated[
        bool, Option("--fresh", help="Cluster an exported table again, and not show its groups.")
    ] = False,
    header: options.Header = None,
    sheet: options.Sheet = None,
    encoding: options.Encoding = None,
    language: options.Language = None,
    stop_words: options.StopWords = None,
    keep_boilerplate: options.KeepBoilerplate = False,
    encoder: options.Encoder = "auto",
    themes: options.Themes = None,
    new_themes: options.NewThemes = True,
    links: options.Links = None,
    edits: Annotated[
        Path | None,
        Option(metavar="FILE", help="Where edits are saved. Default: beside FILE, as FILE.edits."),
    ] = None,
    browser: Annotated[bool, Option(help="Open the page in a browser.")] = True,
    host: server_options.Host = "127.0.0.1",
    port: server_options.UsualPort = None,
    token: server_options.Token = None,
    seed: options.Seed = 0,
    jobs: options.Jobs = None,
) -> None:
    """Browse and search the groups, correct them, then export them or train a classifier.

    Example: docsort explore tickets.csv
    """
    server_options.require_server_extra()
    from docsort.corpus.corpus import Corpus
    from docsort.files.read import read
    from docsort.files.write import check_output
    from docsort.server.access import Access
    from docsort.server.address import UsualAddress
    from docsort.server.browser import open_privately
    from docsort.server.explorer import explorer_app
    from docsort.server.run import address_of, listen, run
    from docsort.tasks.explore import open_explorer
    from docsort.themes.breakdowns import read_columns
    from docsort.threads import use_threads

    edits = edits or _edits_beside(source)
    _check_not_matched(edits, source)
    with working():
        usual = UsualAddress(edits)
        listener = usual.listen(host) if port is None else listen(host, port)
    with listener:
        access = Access(host, usual.token(listener.getsockname()[1]) if token is None else token)
        with working(), use_threads(jobs):
            documents = read(
                source,
                text=text,
                title=title,
                id=id,
                label=label,
                header=header,
                sheet=sheet,
                encoding=encoding,
            )
            try:
                check_output(edits, [source, model, links, themes])
            except DocsortError as error:
                raise DocsortError(f"{error} Choose where edits are saved with --edits.") from None
            explorer = open_explorer(
                documents,
                edits,
                n_clusters,
                method,
                encoder,
                model=model,
                fresh=fresh,
                themes=themes,
                new_themes=new_themes,
                links=links,
                language=language,
                stop_words=stop_words or (),
                keep_boilerplate=keep_boilerplate,
                seed=seed,
                columns=read_columns(Corpus(documents), by, time, period, day_first),
            )
            app = explorer_app(explorer, access, jobs)
        address = access.link(address_of(listener))
        print_line(f"Exploring at {address}\nEdits are saved in {edits}. Ctrl-C stops it.")
        with closing(explorer.curation):
            if browser:
                open_privately(address)
            run(app, listener)


def _edits_beside(source: str) -> Path:
    if source == "-":
        raise DocsortError("Standard input has no place for edits. Name a file with --edits.")
    return Path(f"{Path(source).resolve()}.edits")


def _check_not_matched(edits: Path, source: str) -> None:
    """Patterns pass over files that end in .edits, but would read any other at the next start."""
    if edits.suffix != ".edits" and edits.resolve().match(str(Path(source).resolve())):
        raise DocsortError(
            f"{edits} would be read as part of {source}. Give --edits a name that ends in .edits."
        )
