"""Structured files that are not read. Each is refused by name, since its lines are no documents."""

import re

from docsort.errors import DocsortError

_AS_TABLE = "Export it as CSV, xlsx or JSON."
_UNPACK = "Unpack it first, or use zip or gzip."
_AS_DOCUMENT = "Save it as .docx, PDF or text."
_AS_RIS = "Export it as RIS, BibTeX or in PubMed's format."

# What it is, what to do about it, its extensions, and how its content starts.
_KINDS = (
    ("an archive", _UNPACK, ".7z .rar .tar .tgz .bz2 .xz .zst",
     rb"7z\xbc\xaf|Rar!\x1a|BZh\d1AY|\xfd7zXZ|\x28\xb5\x2f\xfd|(?s:.{257})ustar[\0 ]"),
    ("an SQLite database", _AS_TABLE, ".sqlite .sqlite3 .db", rb"SQLite format 3"),
    ("an SPSS, Stata, SAS or R file", _AS_TABLE, ".sav .zsav .dta .sas7bdat .rds .rdata",
     rb"\$FL[23]|<stata_dta>"),
    ("an Arrow file", "Save it as Parquet.", ".arrow .feather", rb"ARROW1"),
    ("a pickle", _AS_TABLE, ".pkl .pickle", None),
    ("an xlsb or Numbers workbook", "Save it as xlsx.", ".xlsb .numbers", None),
    ("an Outlook file", "Export the mail as mbox or .eml.", ".msg .pst .ost .olm", rb"!BDN"),
    ("a .doc, .odt, RTF, Pages, EPUB or slides file", _AS_DOCUMENT,
     ".doc .odt .rtf .pages .epub .ppt .pptx .odp", rb"\{\\rtf"),
    ("an EndNote export", _AS_RIS, ".enw .enl", rb"\s*%0 \w"),
    ("a list of references laid out for reading", _AS_RIS, "",
     rb"\s*1\. (?s:.*)\nPMID: \d|\s*Scopus\s+EXPORT DATE"),
    ("HTML under another name", "Save a table as xlsx; end a page's name in .html.", "",
     rb"(?i:\s*<(?:!doctype html|html[ >]|table[ >]))"),
    ("XML", _AS_TABLE, ".xml .rss .atom", rb"\s*<\?xml"),
    ("YAML or TOML", _AS_TABLE, ".yaml .yml .toml", None),
    ("an SQL dump", _AS_TABLE, ".sql", None),
    ("a Weka file", _AS_TABLE, ".arff", rb"(?i:(?:%[^\n]*+\n|\s)*+@relation )"),
    ("a calendar or an address book", _AS_TABLE, ".ics .vcf", rb"BEGIN:V(?:CALENDAR|CARD)"),
    ("a subtitle file", "Save its text with one document a line.", ".srt .vtt",
     rb"WEBVTT|\s*1\r?\n\d\d:\d\d:\d\d,\d+ -->"),
    ("a notebook", _AS_TABLE, ".ipynb", None),
)  # fmt: skip


def refuse_unsupported(suffix: str, start: bytes) -> None:
    for kind, advice, suffixes, opening in _KINDS:
        if suffix in suffixes.split() or (opening and re.match(opening, start)):
            raise DocsortError(f"It is {kind}, which docsort does not read. {advice}")
