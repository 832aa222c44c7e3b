"""`docsort fetch`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from docsort.cli.output import print_line, working

if TYPE_CHECKING:
    from docsort.representation.encoder import EncoderRecord


def fetch(
    model: Annotated[
        str | None,
        typer.Argument(
            help="A saved model, whose own encoder is fetched, or a Hugging Face name. "
            "Without one, both default encoders are fetched."
        ),
    ] = None,
) -> None:
    """Download sentence encoders now, to use them later without a network.

    Example: docsort fetch tickets.model
    """
    from docsort.representation.encoder import ENGLISH_MODEL, MULTILINGUAL_MODEL

    if not model:
        _fetch(ENGLISH_MODEL)
        _fetch(MULTILINGUAL_MODEL)
    elif Path(model).is_file() or model.endswith(".model"):
        from docsort.tasks.load import encoder_needed, load

        if record := encoder_needed(load(model)):
            _fetch(record)
        else:
            print_line(f"{model} uses no encoder, so it works offline as it is.")
    else:
        _fetch(model)


def _fetch(source: "str | EncoderRecord") -> None:
    from docsort.representation.encoder import load_encoder
    from docsort.representation.hub import repository

    with working():
        encoder = load_encoder(source)
        encoder.encode(["A first text shows that the model runs."])
    print_line(f"{encoder.name} is ready to use offline.")
    if encoder.name and not Path(encoder.name).is_dir():
        print_line(f"It is kept in {repository(encoder.name)}")
