"""docsort serve"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from docsort.cli import options, server_options
from docsort.cli.output import print_line, working

_LIMITS = "Limits"


def serve(
    model: Annotated[
        Path | None,
        Argument(metavar="[MODEL]", help="A classifier or a clustering saved by docsort."),
    ] = None,
    encoder: Annotated[
        str | None,
        Option(help="Encode for /cluster: auto, a Hugging Face name or a folder. Default: none."),
    ] = None,
    host: server_options.Host = "127.0.0.1",
    port: server_options.Port = 8000,
    token: server_options.Token = None,
    max_megabytes: Annotated[
        int, Option(min=1, help="The largest request body.", rich_help_panel=_LIMITS)
    ] = 32,
    max_documents: Annotated[
        int, Option(min=1, help="The most documents in a request.", rich_help_panel=_LIMITS)
    ] = 20_000,
    max_queue: Annotated[
        int, Option(min=1, help="The most heavy requests in hand.", rich_help_panel=_LIMITS)
    ] = 4,
    jobs: options.Jobs = None,
) -> None:
    """Classify, assign and cluster documents over HTTP. Without a model, only cluster.

    Example: docsort serve tickets.model --port 8000
    """
    server_options.require_server_extra()
    from docsort.server.access import Access
    from docsort.server.limits import Limits
    from docsort.server.run import address_of, listen, run
    from docsort.server.service import service_app
    from docsort.tasks.load import load

    access = Access(host, token)
    with listen(host, port) as listener:
        with working():
            loaded = load(model) if model else None
            limits = Limits(max_megabytes, max_documents, max_queue)
            app = service_app(loaded, access, limits, jobs, encoder)
        link = access.link(address_of(listener))
        print_line(f"Serving at {link}\nThat link opens the API's docs. Ctrl-C stops it.")
        run(app, listener)
