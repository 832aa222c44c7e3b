"""Options that `explore` and `serve` share."""

from typing import Annotated

from typer import Option

from docsort.errors import import_extra

PANEL = "Server"

Host = Annotated[
    str,
    Option(help="The address to listen on. Any but loopback needs a token.", rich_help_panel=PANEL),
]
Port = Annotated[
    int, Option(min=0, max=65535, help="The port; 0 takes a free one.", rich_help_panel=PANEL)
]
Token = Annotated[
    str | None,
    Option(
        envvar="DOCSORT_TOKEN", help="A secret that requests must carry.", rich_help_panel=PANEL
    ),
]


def require_server_extra() -> None:
    for module in ("fastapi", "fastapi_offline", "uvicorn"):
        import_extra(module, "server")
