"""The `docsort` command."""

import atexit
import gc
import os
import signal
import sys
from importlib import import_module
from io import TextIOWrapper
from typing import Annotated

import typer

from docsort import __version__
from docsort.cli.output import print_line
from docsort.errors import DocsortError

COMMANDS = (
    "cluster", "explore", "update", "train", "predict", "evaluate", "serve", "search", "validate",
    "matrix", "fetch",
)  # fmt: skip

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for _name in COMMANDS:
    app.command(_name)(getattr(import_module(f"docsort.cli.{_name}"), _name))


def _print_version(wanted: bool) -> None:
    if wanted:
        print_line(f"docsort {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Turn a pile of documents into named groups, and learn to sort new ones.

    Start with: docsort cluster tickets.csv --report groups.html
    """


def main() -> None:
    # docsort spreads its own work over threads. BLAS's would only spin beside them.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Imports make many lasting objects, which the collector would go through again and again.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # A terminal may not have every script.
    for name in ("SIGTERM", "SIGHUP"):
        # One that is ignored, as under nohup, stays so.
        if (number := getattr(signal, name, None)) and signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, _stop)
    try:
        app(prog_name="docsort")
    except DocsortError as error:
        _fail(str(error))
    except MemoryError:
        _fail("This machine ran out of memory. Try fewer documents.")
    except OSError as error:
        place = f": {os.fsdecode(error.filename)}" if error.filename else ""
        _fail(f"{error.strerror or error}{place}")


def _stop(number: int, frame: object) -> None:
    """Leave by an exception, so that half-written files are removed on the way out."""
    signal.signal(number, signal.SIG_DFL)  # a second signal does not wait
    sys.exit(128 + number)


def _fail(message: str) -> None:
    print_line(f"Error: {message}", stderr=True)
    sys.exit(1)
