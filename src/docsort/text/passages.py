"""Cut texts into sentences and clauses, each of which can have a theme of its own.

Stored models are applied to these passages, so a change here changes their answers.
"""

import re
from collections.abc import Sequence
from functools import lru_cache

# Words that join clauses, or items of a list. The lists are model-written.
_CONJUNCTIONS = {
    "af": "en maar",
    "ar": "و لكن ولكن",
    "bg": "и но обаче",
    "bn": "এবং কিন্তু তবে",
    "ca": "i però",
    "cs": "a ale avšak",
    "da": "og men",
    "de": "und aber jedoch sowie allerdings außerdem",
    "el": "και αλλά όμως",
    "en": "and but however although whereas plus also",
    "es": "y pero aunque además",
    "et": "ja aga kuid ning",
    "fa": "و اما ولی",
    "fi": "ja mutta sekä",
    "fr": "et mais cependant pourtant",
    "he": "אבל אך וגם",
    "hi": "और लेकिन मगर परंतु तथा",
    "hr": "i ali",
    "hu": "és de viszont",
    "id": "dan tapi tetapi namun serta sedangkan",
    "it": "e ed ma però inoltre",
    "ko": "그리고 하지만 그러나 그런데 및",
    "lt": "ir bet tačiau",
    "lv": "un bet tomēr",
    "ms": "dan tapi tetapi namun serta",
    "nl": "en maar echter",
    "no": "og men",
    "pl": "i ale oraz jednak",
    "pt": "e mas porém",
    "ro": "și şi dar însă",
    "ru": "и но однако а",
    "sk": "a ale avšak",
    "sl": "in ampak vendar",
    "sr": "i ali и али",
    "sv": "och men",
    "sw": "lakini",
    "tl": "at pero ngunit",
    "tr": "ve ama fakat ancak",
    "uk": "і але проте",
    "ur": "اور لیکن مگر",
    "vi": "và nhưng",
}
_TITLES = ("mr", "mrs", "ms", "dr", "st", "vs", "prof", "approx", "bzw", "ca")
_BREAKS = (
    r"[\n\r\t\u2028\u2029|•;!?…。！？；，、،؛؟۔।॥։።፣—]+",
    r"\.{2,}|-{2,}|/{2,}",
    r"(?<!\d),|,(?!\d)",  # Not within 1,000.
    r"(?<=\s)[-–/&+](?=\s)",
    r"(?<=[^\W\d]{3})/(?=[^\W\d]{3})",  # Not within w/o, n/a or 24/7.
    # A full stop, unless it ends an initial or a title.
    r"\.(?=[\"'”’)]*(?:\s|$))(?<!\b[^\W\d]\.)" + "".join(rf"(?<!\b{word}\.)" for word in _TITLES),
    r"(?-i:(?<=[a-z]{2})\.(?=[A-Z][a-z]))",
    r"(?<=[ก-๛]) +(?=[ก-๛])",  # Thai puts its spaces between clauses.
    r"但是|可是|不过|不過|而且|しかし|けれども?|けど|แต่(?![ง่-๋]|ละ)",
)
_ENDINGS = {
    "ko": r"(?<=[가-힣](?:지만|는데|은데))\s|(?<=[가-힣]고)(?<![가-힣][라다려]고)\s(?![있싶])"
}


def split_passages(text: str, languages: Sequence[str] = ()) -> list[str]:
    """The parts that hold a letter, in order. Conjunctions part only in the given languages."""
    parts = map(str.strip, _breaks(tuple(languages)).split(text))
    return [part for part in parts if any(map(str.isalpha, part))]


@lru_cache(maxsize=16)
def _breaks(languages: tuple[str, ...]) -> re.Pattern[str]:
    patterns = [*_BREAKS, *(_ENDINGS[code] for code in languages if code in _ENDINGS)]
    # Another language's short words, such as "a" and "i", may mean something else in the main one.
    words = [
        word
        for rank, code in enumerate(languages)
        for word in _CONJUNCTIONS.get(code, "").split()
        if not rank or len(word) > 2
    ]
    if words:
        patterns.append(rf"(?<![^\s,;.])(?:{'|'.join(words)})(?![^\s,])")
    return re.compile("|".join(patterns), re.IGNORECASE)
