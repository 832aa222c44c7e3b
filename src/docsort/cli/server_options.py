"""Options that `explore` and `serve` share."""

from typing import Annotated

from typer import Option

from docsort.errors import import_extra

PANEL = "Server"

Host = Annotated[
    str,
    Option(
        help="The address to listen on. The default is for this machine only.",
        rich_help_panel=PANEL,
    ),
]
Port = Annotated[
    int, Option(min=0, max=65535, help="The port; 0 takes a free one.", rich_help_panel=PANEL)
]
UsualPort = Annotated[
    int | None,
    Option(
        min=0,
        max=65535,
        help="The port; 0 takes a free one. Default: the same one each time for this file.",
        rich_help_panel=PANEL,
    ),
]
Token = Annotated[
    str | None,
    Option(
        envvar="DOCSORT_TOKEN",
        help="A secret that requests must carry. explore makes its own by default.",
        rich_help_panel=PANEL,
    ),
]


def require_server_extra() -> None:
    for module in ("fastapi", "fastapi_offline", "httptools", "platformdirs", "uvicorn"):
        import_extra(module, "server")
