"""Which stemmer a language has."""

from collections.abc import Callable

import Stemmer

from docsort.text.indonesian import indonesian_stems, roots
from docsort.text.japanese import japanese_stems
from docsort.text.korean import korean_stems
from docsort.text.language import STEMMERS
from docsort.text.settings import TextSettings

_OWN_STEMMERS = {"id": indonesian_stems, "ja": japanese_stems, "ko": korean_stems}
# A stemmer leaves other scripts alone, so a mixed corpus can have one for each. The rest are Latin.
_SCRIPTS = {
    "ar": "Arabic", "fa": "Arabic", "el": "Greek", "hi": "Devanagari", "ne": "Devanagari",
    "hy": "Armenian", "ja": "Kana", "ko": "Hangul", "ru": "Cyrillic", "ta": "Tamil", "yi": "Hebrew",
}  # fmt: skip
_LONGEST_STEMMED = 100  # Some stemmers take quadratic time, and nothing longer is a word.
# They all say "not", and are too scattered to tell anything apart by themselves.
_VERBS = "ai are ca could did does do had has have is must need sha should was were wo would"
_NOT = {f"{verb}{end}": "not" for verb in _VERBS.split() for end in ("n't", "nt")} | {
    "cannot": "not"
}


def _stemmed_languages(settings: TextSettings) -> list[str]:
    """For each script, the commonest language that has a stemmer."""
    by_script: dict[str, str] = {}
    for language in settings.languages if settings.stem else ():
        if language in STEMMERS or (language in _OWN_STEMMERS and settings.version > 1):
            by_script.setdefault(_SCRIPTS.get(language, "Latin"), language)
    return list(by_script.values())


def stemmer_name(settings: TextSettings) -> str:
    """The stemmers that the settings use, with the versions that are installed."""

    def name(language: str) -> str:
        if language == "id":
            return f"Sastrawi's {len(roots())} roots"
        if language in _OWN_STEMMERS:
            return f"docsort's endings for {language}"
        return f"PyStemmer {Stemmer.version()} for {STEMMERS[language]}"

    return ", ".join(map(name, _stemmed_languages(settings)))


def stems_of(words: list[str], settings: TextSettings) -> list[str]:
    """The stems of folded words, or the words themselves if the settings have no stemmer."""
    for language in _stemmed_languages(settings):
        stem: Callable[[list[str]], list[str]]
        if language in _OWN_STEMMERS and settings.version > 1:
            stem = _OWN_STEMMERS[language]
        else:  # A stemmer serves one thread, and its cache only slows down distinct words.
            stem = Stemmer.Stemmer(STEMMERS[language], 0).stemWords
        if language == "en" and settings.version > 1:
            words = list(map(_NOT.get, words, words))
        stems = stem([word if len(word) < _LONGEST_STEMMED else "" for word in words])
        words = [term or word for term, word in zip(stems, words, strict=True)]
    return words
