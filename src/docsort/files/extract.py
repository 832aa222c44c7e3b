"""The title and text of a file that is one document."""

import email
import email.policy
from collections.abc import Callable
from typing import IO

from docsort.errors import import_extra
from docsort.files.streams import checked_archive, decoded

_UNSEEN = ["script", "style", "template", "noscript", "svg"]
_INLINE = "a abbr b cite code em font i mark s small span strong sub sup u wbr"


def _plain(file: IO[bytes]) -> tuple[str, str]:
    return "", decoded(file).read()


def _html(file: IO[bytes]) -> tuple[str, str]:
    return _visible(decoded(file).read())


def _visible(markup: str) -> tuple[str, str]:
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


def _email(file: IO[bytes]) -> tuple[str, str]:
    message = email.message_from_bytes(file.read(), policy=email.policy.default)
    body = message.get_body(("plain", "html"))
    text = ""
    if body is not None:
        if not body.get_content_charset():
            body.set_param("charset", "utf-8")
        text = body.get_content()
        if body.get_content_subtype() == "html":
            text = _visible(text)[1]
    return str(message["subject"] or ""), text


def _pdf(file: IO[bytes]) -> tuple[str, str]:
    pages = import_extra("pypdf", "documents").PdfReader(file).pages
    return "", "\n".join(page.extract_text() for page in pages)


def _word(file: IO[bytes]) -> tuple[str, str]:
    docx = import_extra("docx", "documents")
    checked_archive(file)
    # Every paragraph in reading order, those in tables too.
    paragraphs = docx.Document(file).element.body.xpath(".//w:p")
    return "", "\n".join(paragraph.text for paragraph in paragraphs)


EXTRACTORS: dict[str, Callable[[IO[bytes]], tuple[str, str]]] = {
    "": _plain,
    ".txt": _plain,
    ".md": _plain,
    ".html": _html,
    ".htm": _html,
    ".eml": _email,
    ".pdf": _pdf,
    ".docx": _word,
}
