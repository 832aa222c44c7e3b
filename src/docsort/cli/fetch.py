"""`docsort fetch`."""

from typing import Annotated

import typer

from docsort.cli.output import print_line, working


def fetch(
    model: Annotated[
        str | None,
        typer.Argument(help="A Hugging Face name. Without one, both default encoders are fetched."),
    ] = None,
) -> None:
    """Download sentence encoders now, to use them later without a network."""
    from docsort.representation.encoder import ENGLISH_MODEL, MULTILINGUAL_MODEL, load_encoder

    for name in [model] if model else [ENGLISH_MODEL, MULTILINGUAL_MODEL]:
        with working():
            load_encoder(name).encode(["A first text shows that the model runs."])
        print_line(f"{name} is ready to use offline.")
