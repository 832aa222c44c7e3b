"""The choices that turn text into weighted terms."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from numbers import Integral, Real

from docsort.errors import DocsortError, check_choice, check_count
from docsort.files.store import stored
from docsort.text.language import language_code

WEIGHTINGS = ("tfidf", "count", "presence")
LONGEST_NGRAM = 10


@stored("text-settings")
@dataclass(frozen=True)
class TextSettings:
    """
    language: a code or English name. None detects it when stems or stop words need it.
    stop_words: drop the language's function words. `extra_stop_words` are dropped regardless.
    kept_words: folded words to keep although the language's list has them.
    punctuation: keep punctuation marks as terms.
    ngram_range, char_ngram_range: shortest and longest runs of words, and of characters in a word.
    min_df, max_df: the fewest and most documents that may hold a term; a float is a share.
    max_features: the most terms of each kind and length, keeping those in the most documents.
    sublinear_tf: TF-IDF uses 1 + log(count) in place of the count.

    The rest are filled in by `settle_language`, and saved so that a model keeps its answers.

    other_languages: those of a mixed corpus besides `language`, commonest first.
    stop_list: the folded function words of all these languages.
    stemmer: the name and version of what made the stems.
    version: of the rules for tokens and stems. Models of format 1 keep theirs.
    """

    language: str | None = None
    stem: bool = True
    stop_words: bool = True
    extra_stop_words: tuple[str, ...] = ()
    kept_words: tuple[str, ...] = ()
    punctuation: bool = False
    ngram_range: tuple[int, int] = (1, 1)
    char_ngram_range: tuple[int, int] | None = None
    min_df: int | float = 1
    max_df: int | float = 1.0
    max_features: int | None = None
    weighting: str = "tfidf"
    sublinear_tf: bool = True
    other_languages: tuple[str, ...] = ()
    stop_list: tuple[str, ...] | None = field(default=None, repr=False)
    stemmer: str | None = None
    version: int = 2

    @property
    def languages(self) -> tuple[str, ...]:
        return (self.language, *self.other_languages) if self.language else ()

    def __post_init__(self) -> None:
        check_choice("weighting", self.weighting, WEIGHTINGS)
        if self.version not in (1, 2):
            raise DocsortError(f"There is no version {self.version!r} of the text settings.")
        if not isinstance(self.stemmer, str | None):
            raise DocsortError(f"stemmer must be a name, not {self.stemmer!r}.")
        for name in ("stem", "stop_words", "punctuation", "sublinear_tf"):
            if (value := getattr(self, name)) not in (True, False):
                raise DocsortError(f"{name} must be True or False, not {value!r}.")
        extra = self.extra_stop_words or ()
        extra = (extra,) if isinstance(extra, str) else _checked_words("extra_stop_words", extra)
        others = _checked_words("other_languages", self.other_languages)
        tidied = {
            "language": language_code(self.language),
            "extra_stop_words": tuple(sorted(extra)),
            "kept_words": _checked_words("kept_words", self.kept_words),
            "other_languages": others,
            "ngram_range": _checked_range("ngram_range", self.ngram_range),
        }
        if self.stop_list is not None:
            tidied["stop_list"] = _checked_words("stop_list", self.stop_list)
        if self.char_ngram_range is not None:
            tidied["char_ngram_range"] = _checked_range("char_ngram_range", self.char_ngram_range)
        for name, value in tidied.items():
            object.__setattr__(self, name, value)
        for name, limit in (("min_df", self.min_df), ("max_df", self.max_df)):
            if isinstance(limit, Integral):
                check_count(name, limit, 0)
            elif not isinstance(limit, Real) or not 0 <= limit <= 1:
                raise DocsortError(f"{name} must be a count or a share from 0 to 1, not {limit!r}.")
        if self.max_features is not None:
            check_count("max_features", self.max_features)


def _checked_words(name: str, value: object) -> tuple[str, ...]:
    if isinstance(value, Iterable) and not isinstance(value, str):
        words = tuple(value)
        if all(isinstance(word, str) for word in words):
            return words
    raise DocsortError(f"{name} must be a list of words, not {value!r:.60}.")


def _checked_range(name: str, value: object) -> tuple[int, int]:
    match value:
        case [Integral() as low, Integral() as high] if 1 <= int(low) <= int(high) <= LONGEST_NGRAM:
            return int(low), int(high)
    raise DocsortError(
        f"{name} must be (shortest, longest), from 1 to {LONGEST_NGRAM}, not {value!r}."
    )
