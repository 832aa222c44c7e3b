"""Options that the classification commands share."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

from typer import Option

_METHOD = "Method settings"

METHOD_NAMES = "auto, naive-bayes, bernoulli-nb, complement-nb, knn or rules"

Encoder = Annotated[
    str | None,
    Option(
        "--encoder",
        help="auto (default) uses a sentence encoder while labels are few; none goes by words "
        "only. Or always use this one: a Hugging Face name, a folder, or a .npy of vectors.",
    ),
]
Rules = Annotated[
    Path | None,
    Option("--rules", metavar="FILE", help="A rules file. A rule that fires overrides the model."),
]
Separator = Annotated[
    str | None,
    Option(
        "--separator", help="Split each label cell at this text, for several labels a document."
    ),
]
MinConfidence = Annotated[
    float,
    Option("--min-confidence", min=0, max=1, help="Leave less certain documents unsorted."),
]
MaxFeatures = Annotated[
    int | None,
    Option("--max-features", min=1, help="Use only the commonest terms.", rich_help_panel=_METHOD),
]
Alpha = Annotated[
    float | None,
    Option(
        "--alpha", help="Naive Bayes: added to each count. Default: 1.", rich_help_panel=_METHOD
    ),
]
NNeighbors = Annotated[
    int | None,
    Option(
        "--n-neighbors", min=1, help="kNN: how many vote. Default: 10.", rich_help_panel=_METHOD
    ),
]
Weights = Annotated[
    str | None,
    Option("--weights", help="kNN: similarity (default) or uniform.", rich_help_panel=_METHOD),
]
Metric = Annotated[
    str | None,
    Option(
        "--metric",
        help="kNN: cosine (default), euclidean, hamming, dice or jaccard.",
        rich_help_panel=_METHOD,
    ),
]


def given(stop_words: Sequence[str] | None, **options: Any) -> dict[str, Any]:
    """The training options that the user set."""
    if stop_words:
        options["stop_words"] = [word for words in stop_words for word in words.split(",")]
    return {name: value for name, value in options.items() if value is not None}
