"""The option of the commands that can run on several machines."""

from typing import Annotated

from typer import Option

Scheduler = Annotated[
    str | None,
    Option(
        "--scheduler",
        metavar="ADDRESS",
        help="Run on a Dask cluster, such as tcp://HOST:8786. Tables are then written in parts.",
        rich_help_panel="Running",
    ),
]
