"""Options that several commands share, under the same names as in Python and over HTTP."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

_COLUMNS = "Columns"
_FILE = "Reading the file"
_RUN = "Running"

Source = Annotated[
    str, Argument(metavar="FILE", help="A table, text file, folder or glob; - is standard input.")
]
ModelFile = Annotated[Path, Argument(metavar="MODEL", help="A model file saved by docsort.")]
Text = Annotated[
    list[str] | None,
    Option(
        "--text",
        metavar="COL",
        help="The text column; repeat to join several. Default: the evident one.",
        rich_help_panel=_COLUMNS,
    ),
]
Title = Annotated[
    str | None, Option("--title", metavar="COL", help="The title column.", rich_help_panel=_COLUMNS)
]
Id = Annotated[
    str | None, Option("--id", metavar="COL", help="The id column.", rich_help_panel=_COLUMNS)
]
Label = Annotated[
    str | None,
    Option("--label", metavar="COL", help="The column of known classes.", rich_help_panel=_COLUMNS),
]
Header = Annotated[
    bool | None,
    Option(
        "--header/--no-header",
        help="Whether the first row names the columns. Default: detected.",
        show_default=False,
        rich_help_panel=_FILE,
    ),
]
Sheet = Annotated[
    str | None,
    Option(
        "--sheet",
        metavar="NAME",
        help="A workbook's sheet, by name or from 1.",
        rich_help_panel=_FILE,
    ),
]
Encoding = Annotated[
    str | None,
    Option(
        "--encoding",
        metavar="NAME",
        help="The file's encoding, such as windows-1252. Default: detected.",
        rich_help_panel=_FILE,
    ),
]
Language = Annotated[
    str | None,
    Option("--language", help="A code or name such as en or indonesian. Default: detected."),
]
StopWords = Annotated[
    list[str] | None,
    Option("--stop-words", metavar="WORDS", help="More words to ignore, separated by commas."),
]
NClusters = Annotated[
    int | None,
    Option("-k", "--n-clusters", min=1, help="How many groups. Default: chosen from the data."),
]
Encoder = Annotated[
    str | None,
    Option(
        "--encoder",
        help="auto, none (words only), a Hugging Face name, a folder, or a .npy of vectors.",
    ),
]
KeepBoilerplate = Annotated[
    bool,
    Option("--keep-boilerplate", help="Let signatures, links, handles and markup count as text."),
]
Themes = Annotated[
    Path | None,
    Option("--themes", metavar="FILE", help="Sort into these themes: a list or a table of names."),
]
NewThemes = Annotated[
    bool,
    Option("--new-themes/--no-new-themes", help="Whether what fits no theme forms new ones."),
]
Namer = Annotated[
    str | None, Option("--namer", metavar="MODEL", help="Have this language model name the groups.")
]
NamerUrl = Annotated[
    str | None, Option("--namer-url", metavar="URL", help="The model's OpenAI-compatible endpoint.")
]
Links = Annotated[
    Path | None,
    Option("--links", metavar="FILE", help="A table of source and target ids, such as citations."),
]
Output = Annotated[
    Path | None,
    Option("-o", "--output", metavar="FILE", help="Write a .csv, .xlsx, .jsonl or .parquet table."),
]
Report = Annotated[
    Path | None, Option("--report", metavar="FILE", help="Write a self-contained HTML report.")
]
Seed = Annotated[
    int, Option("--seed", min=0, help="Seed for random choices.", rich_help_panel=_RUN)
]
Jobs = Annotated[
    int | None,
    Option("--jobs", help="Threads to use. Default: all cores.", rich_help_panel=_RUN),
]
Json = Annotated[bool, Option("--json", help="Print the result as JSON.", rich_help_panel=_RUN)]
Scheduler = Annotated[
    str | None,
    Option(
        "--scheduler",
        metavar="ADDRESS",
        help="Run on a Dask cluster, such as tcp://HOST:8786. Tables are then written in parts.",
        rich_help_panel=_RUN,
    ),
]
