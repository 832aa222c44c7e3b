"""Mail: one message in an .eml file, or many in an mbox."""

import datetime
import re
from collections.abc import Iterator
from email import message_from_bytes
from email.errors import HeaderParseError
from email.header import decode_header
from email.message import Message
from email.utils import parsedate_to_datetime
from typing import IO, Any

from docsort.files import blocks
from docsort.files.blocks import Block, tables_of_records
from docsort.files.columns import Columns
from docsort.files.decoding import codec_of_label, decode
from docsort.files.formats.html import visible_text
from docsort.progress import counted, notice

_COLUMNS = Columns(("text",), "title", "id")
# Not every program escapes a "From " that starts a line of text, so a header must follow.
_ENVELOPE = re.compile(rb"From [^\n]{0,200}?\d\d:\d\d[^\n]{0,100}\n(?=[!-9;-~]{1,100}:)")
_NEXT_ENVELOPE = re.compile(b"\n" + _ENVELOPE.pattern)
_ENVELOPE_BYTES = 512
_ESCAPED = re.compile(rb"\n>(>*From )")
_ENCODED_WORDS = re.compile(r"(?:=\?[^?\s]+\?[bBqQ]\?[^?]*\?=(?:\s+(?==\?))?)+")
_SAYS_NOTHING = ("us-ascii", "ascii")  # programs put this label on any text


def read_message(file: IO[bytes], encoding: str | None) -> dict[str, Any]:
    message = message_from_bytes(file.read().removeprefix(b"\xef\xbb\xbf"))
    return _fields(message, encoding) | {"text": _text(message, encoding)}


def read_mbox(file: IO[bytes], encoding: str | None) -> Iterator[Block]:
    """A row a message, whose id is its number in the file."""
    for table in tables_of_records(_records(file, encoding), "text"):
        yield Block(table, _COLUMNS)


def _records(file: IO[bytes], encoding: str | None) -> Iterator[dict[str, Any]]:
    failures = []
    for number, content in enumerate(_messages(file), 1):
        record: dict[str, Any] = {"id": str(number), "title": "", "text": ""}
        try:
            message = message_from_bytes(_ESCAPED.sub(rb"\n\1", content))
            record |= _fields(message, encoding)
            record["text"] = _text(message, encoding)
        except (ValueError, LookupError, RecursionError) as error:
            failures.append(f"message {number:,}: {str(error).rstrip('.')}")
        yield record
    if failures:
        notice(
            f"Could not read {counted(len(failures), 'message')}, kept with no text "
            f"({failures[0]})."
        )


def _messages(file: IO[bytes]) -> Iterator[bytes]:
    """Each message without its envelope. The `mailbox` module splits texts at a bare "From "."""
    file.readline()
    waiting = bytearray()
    while chunk := file.read(blocks.BLOCK_BYTES):
        searched, start = max(len(waiting) - _ENVELOPE_BYTES, 0), 0
        waiting += chunk
        for begin, end in [found.span() for found in _NEXT_ENVELOPE.finditer(waiting, searched)]:
            yield bytes(waiting[start:begin])
            start = end
        del waiting[:start]
    yield bytes(waiting)


def _fields(message: Message, encoding: str | None) -> dict[str, Any]:
    raw = {name.lower(): value for name, value in message.raw_items()}

    def header(name: str) -> str:
        value = raw.get(name, "")
        if not value.isascii():  # bytes outside the standard, usually in the body's charset
            label = next(filter(None, message.get_charsets()), None)
            content = value.encode("ascii", "surrogateescape")
            value = content.decode(_codec(label) or encoding or "utf-8", "replace")
        return " ".join(_ENCODED_WORDS.sub(_decoded_words, value).split())

    return {
        "title": header("subject"),
        "text": "",
        "date": _utc(raw.get("date", "")),
        "sender": header("from"),
        "recipients": header("to"),
    }


def _decoded_words(words: re.Match[str]) -> str:
    try:
        parts = decode_header(words[0])
    except HeaderParseError:
        return words[0]
    return "".join(
        part if isinstance(part, str) else part.decode(_codec(label) or "utf-8", "replace")
        for part, label in parts
    )


def _utc(date: str) -> datetime.datetime | None:
    try:
        moment = parsedate_to_datetime(date)
        return moment.replace(tzinfo=None) - (moment.utcoffset() or datetime.timedelta())
    except (ValueError, OverflowError):
        return None


def _text(part: Message, encoding: str | None) -> str:
    """Every text that a mail program would show in the body, and one of any alternatives."""
    if part.get_content_disposition() == "attachment":
        return ""
    payload: Any = part.get_payload() if part.is_multipart() else part.get_payload(decode=True)
    kind = part.get_content_type()
    if part.is_multipart():
        if kind == "multipart/alternative":
            plain_first = sorted(payload, key=lambda one: one.get_content_type() != "text/plain")
            return next(filter(None, (_text(one, encoding) for one in plain_first)), "")
        return "\n".join(filter(None, (_text(one, encoding) for one in payload)))
    # A multipart whose boundary never comes is plain text.
    if kind not in ("text/plain", "text/html") and not kind.startswith("multipart/"):
        return ""
    codec = (
        _codec(part.get_content_charset()) or encoding or ("ascii" if payload.isascii() else None)
    )
    text = decode(payload, codec).replace("\r\n", "\n")
    return (visible_text(text)[1] if kind == "text/html" else text).strip()


def _codec(label: str | None) -> str | None:
    return codec_of_label(label) if label and label not in _SAYS_NOTHING else None
