"""The title and visible text of a web page."""

import re
from codecs import BOM_UTF8
from typing import IO, Any

from docsort.files.decoding import codec_of_label, decode

_UNSEEN = ["script", "style", "template", "noscript", "svg"]
_INLINE = "a abbr b cite code em font i mark s small span strong sub sup u wbr"
_CHARSET = re.compile(rb"""<meta[^>]*?charset\s*=\s*["']?\s*([\w:.-]+)""", re.IGNORECASE)
_DECLARATION_BYTES = 4096


def read_html(file: IO[bytes], encoding: str | None) -> dict[str, Any]:
    content = file.read()
    title, text = visible_text(decode(content, encoding or _declared(content)))
    return {"title": title, "text": text}


def _declared(content: bytes) -> str | None:
    found = _CHARSET.search(content, 0, _DECLARATION_BYTES)
    if not found or content.startswith(BOM_UTF8):  # a byte-order mark overrules it
        return None
    codec = codec_of_label(found[1].decode())
    return None if codec and codec.startswith("utf-16") else codec  # or it could not have been read


def visible_text(markup: str) -> tuple[str, str]:
    """The title and the body."""
    from selectolax.lexbor import LexborHTMLParser

    page = LexborHTMLParser(markup)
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
