"""Name, and detect, the language of a corpus."""

import heapq
import zlib
from collections.abc import Sequence
from functools import cache

import gcld3
import stopwordsiso

from docsort.errors import DocsortError

# ISO 639-1 codes of the languages that Snowball stems.
STEMMERS = {
    "ar": "arabic", "ca": "catalan", "cs": "czech", "da": "danish", "de": "german", "el": "greek",
    "en": "english", "eo": "esperanto", "es": "spanish", "et": "estonian", "eu": "basque",
    "fa": "persian", "fi": "finnish", "fr": "french", "ga": "irish", "hi": "hindi",
    "hu": "hungarian", "hy": "armenian", "id": "indonesian", "it": "italian", "lt": "lithuanian",
    "ne": "nepali", "nl": "dutch", "no": "norwegian", "pl": "polish", "pt": "portuguese",
    "ro": "romanian", "ru": "russian", "sr": "serbian", "st": "sesotho", "sv": "swedish",
    "ta": "tamil", "tr": "turkish", "yi": "yiddish",
}  # fmt: skip
NO_LANGUAGE = "none"
_CODES = {name: code for code, name in STEMMERS.items()} | {
    "chinese": "zh", "japanese": "ja", "korean": "ko", "thai": "th", "vietnamese": "vi",
    "malay": "ms", "ukrainian": "uk", "hebrew": "he", "nb": "no", "nn": "no",
}  # fmt: skip
# Neighbours that the detector confuses go to the one with a stemmer; the rest are its old codes.
_DETECTED_AS = {"ms": "id", "hr": "sr", "bs": "sr", "iw": "he", "fil": "tl"}
_SAMPLE_TEXTS = 100
_SAMPLE_CHARACTERS = 150
_TELLING_BYTES = 60


@cache
def known_languages() -> frozenset[str]:
    return frozenset({*STEMMERS, *stopwordsiso.langs(), NO_LANGUAGE})


def language_code(language: str | None) -> str | None:
    """The ISO 639-1 code for a code, locale or English name. None and "auto" give None."""
    if language is None or language == "auto":
        return None
    name = str(language).strip().lower().replace("_", "-").partition("-")[0]
    code = _CODES.get(name, name)
    if code not in known_languages():
        raise DocsortError(
            f"Unknown language {language!r}. Use a name such as english, or one of: "
            f"{', '.join(sorted(known_languages()))}."
        )
    return code


def detect_language(texts: Sequence[str]) -> str:
    """The main language of `texts`, whatever their order, or "none" if we have nothing for it."""
    middles = {_middle(text) for text in texts}
    sample = heapq.nsmallest(_SAMPLE_TEXTS, zip(map(zlib.crc32, middles), middles, strict=True))
    joined = b" ".join(middle for _, middle in sample)
    found = gcld3.NNetLanguageIdentifier(0, len(joined) + 1).FindLanguage(joined.decode())
    if joined.isascii() and len(joined) < _TELLING_BYTES * (1 if found.is_reliable else 3):
        return "en"  # A few plain words fit many languages, and this is the likeliest.
    code = _DETECTED_AS.get(found.language, found.language)
    return code if code in known_languages() else NO_LANGUAGE


def _middle(text: str) -> bytes:
    """Greetings, headers and signatures sit at the ends."""
    start = max(0, (len(text) - _SAMPLE_CHARACTERS) // 2)
    return text[start : start + _SAMPLE_CHARACTERS].encode("utf-8", "replace")
