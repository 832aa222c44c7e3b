"""The title and visible text of a web page."""

import re
from typing import IO, Any

from docsort.files.decoding import decode

_UNSEEN = ["script", "style", "template", "noscript", "svg"]
_INLINE = "a abbr b cite code em font i mark s small span strong sub sup u wbr"
_DECLARES_CHARSET = re.compile(rb"<meta[^>]*charset", re.IGNORECASE)
_DECLARATION_BYTES = 1024  # as far as browsers look


def read_html(file: IO[bytes], encoding: str | None) -> dict[str, Any]:
    content = file.read()
    is_declared = not encoding and _DECLARES_CHARSET.search(content, 0, _DECLARATION_BYTES)
    title, text = visible_text(content if is_declared else decode(content, encoding))
    return {"title": title, "text": text}


def visible_text(markup: str | bytes) -> tuple[str, str]:
    """The title and the body. Bytes are decoded as the page itself declares."""
    from selectolax.lexbor import LexborHTMLParser

    page = LexborHTMLParser(markup, encoding=True)
    page.strip_tags(_UNSEEN)
    title = page.css_first("title")
    text = ""
    if page.body is not None:
        # Only the edges of blocks part words: <b>H</b>ello is one.
        page.body.unwrap_tags(_INLINE.split(), delete_empty=True)
        page.body.merge_text_nodes()
        text = page.body.text(separator="\0")
    blocks = (" ".join(block.split()) for block in text.split("\0"))
    return " ".join(title.text().split()) if title else "", "\n".join(filter(None, blocks))
