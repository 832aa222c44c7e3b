"""What is known by its form alone: markup, links, addresses, handles and timestamps."""

import html
import re

import polars as pl

from docsort.text.series import EDGE, NO_EDGE, as_series, remove, where, where_short

_ENTITY = r"&(?:[A-Za-z][A-Za-z0-9]{1,30}|#[0-9]{1,7}|#[xX][0-9A-Fa-f]{1,6});"
_INLINE = "a|abbr|b|big|code|em|font|i|mark|s|small|span|strike|strong|sub|sup|tt|u|wbr"
_BLOCK = "blockquote|body|br|center|div|h[1-6]|head|hr|html|img|li|ol|p|pre|table|td|th|tr|ul"
_ATTRIBUTES = r"(?:\s[^<>]*)?/?>"
# A bare opening tag is no proof of markup: "How do I centre a <div>?"
_IS_HTML = rf"""(?i)</[a-z][a-z0-9:]*>|<(?:br|hr|p) ?/?>|<(?:{_INLINE}|{_BLOCK})\s[a-z-]+=[^<>]*>"""
_TAG = rf"(?i)</?(?:[a-z][a-z0-9]*(?::[a-z]+)?|!doctype|\?xml){_ATTRIBUTES}"
_OTHER_MARKUP = (
    r"\[/?(?:b|i|u|url|quote|code|color|size|font|img|list)(?:=[^\[\]\n]*)?\]"  # Forums.
    r"|\{(?:color|code|noformat|quote|panel)(?::[^{}\n]*)?\}"  # Jira.
    r"|\[(?:cid|image):[^\[\]\n]*\]"  # Pictures in the plain text of a mail.
    r"|_x000D_"  # Excel's carriage return.
)
_HAS_OTHER_MARKUP = (
    r"\[/[a-z]+\]|\{(?:color|code|noformat|quote|panel)[:}]|\[(?:cid|image):|_x000D_"
)

# ASCII only, because Chinese and Thai go on after a link with no space.
_PATH = r"""[!#-&*-;=?-Z\\^-~]*[A-Za-z0-9/=_#-]"""
_LINK = rf"(?:(?i:https?|ftp)://|www\.|mailto:){_PATH}(?:\({_PATH}\))?"
_DOMAINS = "(?:com|org|io|co|ly|gl|be|me|gov|edu)"
_BARE_LINK = rf"[A-Za-z0-9.-]+\.{_DOMAINS}/{_PATH} *"
_MAIL = r"<?[A-Za-z0-9._%+-]+@[A-Za-z0-9-]+(?:\.[A-Za-z0-9-]+)+>? *"
_HANDLE = rf"(?:^RT )?{NO_EDGE}@[A-Za-z_][A-Za-z0-9_À-ɏ]*(?:[.-][a-z0-9_]+)*(?:['’]s)?[:,]? *"
_OTHER_HANDLE = r"^(?:@[^\s\p{P}]{1,15}[\s:：,]+)+"  # In any script, where its end is plain.

_CLOCK = r"[0-9]{1,2}:[0-9]{2}:[0-9]{2}(?:[.,][0-9]+)?(?:Z| ?[+-][0-9]{2}:?[0-9]{2})?"
_DATE = r"(?:[0-9]{4}[-/.][0-9]{2}[-/.][0-9]{2}|[0-9]{1,2}[-/.][0-9]{1,2}[-/.][0-9]{2,4})"
_DATE_AND_TIME = rf"{_DATE}(?:T|,? )(?:{_CLOCK}|[0-9]{{1,2}}:[0-9]{{2}})"
TIMESTAMP = f"(?:{_DATE_AND_TIME}|{_CLOCK})"


def strip_markup(texts: pl.Series) -> pl.Series:
    for _ in range(2):  # Exports often escape what was escaped already.
        texts = where(texts, texts.str.contains(_ENTITY), _unescape)
    texts = where(texts, texts.str.contains("<", literal=True), _strip_if_html)
    has_markup = texts.str.contains(_HAS_OTHER_MARKUP)
    return where(texts, has_markup, lambda some: some.str.replace_all(_OTHER_MARKUP, " "))


def strip_links(texts: pl.Series) -> pl.Series:
    texts = where(texts, texts.str.contains(r"://|www\.|mailto:"), _strip_full_links)
    texts = where(texts, texts.str.contains("@", literal=True), _strip_addresses)
    return remove(texts, _BARE_LINK, rf"\.{_DOMAINS}/")


def strip_timestamps(texts: pl.Series) -> pl.Series:
    """Dates with a time of day. A date or a time alone may be part of the message."""
    pattern = rf"\[?{EDGE}{_DATE_AND_TIME}(?: ?[AP]M| UTC)?\]? *"
    return where_short(texts, lambda some: remove(some, pattern))


def _unescape(texts: pl.Series) -> pl.Series:
    # html.unescape alone would also read the "&copy" of "cut&copy".
    entity = re.compile(_ENTITY)
    plain = [entity.sub(lambda found: html.unescape(found[0]), text) for text in texts.to_list()]
    return as_series(plain).str.replace_all("\xa0", " ", literal=True)


def _strip_if_html(texts: pl.Series) -> pl.Series:
    return where(texts, texts.str.contains(_IS_HTML), _strip_html)


def _strip_html(texts: pl.Series) -> pl.Series:
    # One pass each: as alternatives, an unclosed one would be searched to its end again and again.
    for unseen in ("<!--.*?-->", r"<style[\s>].*?</style>", r"<script[\s>].*?</script>"):
        texts = texts.str.replace_all(f"(?is){unseen}", "")
    return (
        texts.str.replace_all(f"(?i)</?(?:{_INLINE}){_ATTRIBUTES}", "")
        .str.replace_all(_TAG, "\n")
        .str.replace_all(r"\s*\n\s*", "\n")
        .str.strip_chars()
    )


def _strip_full_links(texts: pl.Series) -> pl.Series:
    texts = texts.str.replace_all(rf"!?\[([^\[\]\n]*)\]\({_LINK}\)", "${1}")  # Markdown.
    return texts.str.replace_all(rf"(?:<{_LINK}>|\({_LINK}\)|{EDGE}{_LINK}…?) *", "")


def _strip_addresses(texts: pl.Series) -> pl.Series:
    texts = remove(texts.str.replace_all(_MAIL, ""), _HANDLE, "@")
    return where_short(texts, lambda some: remove(some, _OTHER_HANDLE, "^@"))
