"""Cut a run of letters into words, in the scripts where spaces do not do it."""

import re
import unicodedata

from docsort.text.japanese import japanese_words
from docsort.text.korean import korean_words

_HANGUL, _KANA = re.compile("[가-힣]"), re.compile("[ぁ-ヿｦ-ﾝ]")


def words_in(run: str) -> list[str]:
    """The words that spell `run`. Its script chooses the method, so no language is needed."""
    composed = unicodedata.normalize("NFC", run)
    if composed != run and unicodedata.normalize("NFD", composed) == run:
        return [unicodedata.normalize("NFD", word) for word in words_in(composed)]
    if len(run) == 1:
        return [run]
    if _HANGUL.match(run):
        return korean_words(run)
    if _KANA.search(run):
        return japanese_words(run, _icu_words)
    if _is_simplified_chinese(run):
        import rjieba

        return rjieba.cut(run)
    return _icu_words(run)


def _is_simplified_chinese(run: str) -> bool:
    """jieba knows far more of its words than ICU does, and few in any other writing."""
    return len(run.encode("gb2312", "ignore")) == 2 * len(run)


def _icu_words(run: str) -> list[str]:
    from icu4py.breakers import WordBreaker

    return list(WordBreaker(run, "en"))  # The dictionary goes by the script, not by the locale.
