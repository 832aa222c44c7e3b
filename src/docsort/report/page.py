"""The front end as one HTML page, under a content security policy that shuts out other sites."""

import base64
import hashlib
import json
from functools import cache
from html import escape
from importlib.resources import files
from typing import Any

from docsort.report.bundle import bundle

_HEAD = """<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title} · docsort</title>
<link rel="icon" href="data:,">
<style>{style}</style>
</head>
<body>
<noscript>This page needs JavaScript.</noscript>
<script type="module">{script}</script>
"""
_TAIL = b"\n</body>\n</html>\n"


def page_html(title: str, data: dict[str, Any] | None = None) -> bytes:
    """A report that holds `data`; with none, the live page, which may ask its own server."""
    style, script = _style(), _script()
    policy = [
        "default-src 'none'",
        f"script-src {_hash_source(script)}",
        f"style-src {_hash_source(style)}",
        "img-src data:",
        "connect-src 'self'" if data is None else "connect-src 'none'",
        "base-uri 'none'",
        "form-action 'none'",
        "require-trusted-types-for 'script'",
    ]
    head = _HEAD.format(policy="; ".join(policy), title=escape(title), style=style, script=script)
    embedded = [b'<script id="data" type="application/json">', as_json(data), b"</script>"]
    return b"".join([head.encode(errors="replace"), *(embedded if data else []), _TAIL])


def as_json(value: Any) -> bytes:
    """Compact JSON in UTF-8 that cannot end a script element. Lone surrogates are escaped."""
    text = json.dumps(value, ensure_ascii=False, allow_nan=False, separators=(",", ":"))
    return text.encode(errors="backslashreplace").replace(b"<", b"\\u003c")


@cache
def _script() -> str:
    folder = files(__package__) / "scripts"
    return bundle("main.js", lambda path: folder.joinpath(path).read_text(encoding="utf-8"))


@cache
def _style() -> str:
    sheets = sorted((files(__package__) / "styles").iterdir(), key=lambda sheet: sheet.name)
    return "\n".join(s.read_text(encoding="utf-8") for s in sheets if s.name.endswith(".css"))


def _hash_source(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
