"""Indonesian roots: take off affixes until a word of Sastrawi's dictionary is left.

A prefix swallows the first letter of its root (men + tolak is menolak), so rules alone, such as
Snowball's, cannot tell what the root was. Sastrawi's own stemmer takes 180 µs a word,
and this takes 3. Saved models depend on these rules, as on those for Korean and Japanese.
"""

import re
from functools import cache, lru_cache

# Each prefix, and the letters that it may have swallowed, likeliest first.
_PREFIXES = [
    (re.compile(prefix), swallowed)
    for prefix, swallowed in {
        "di|ke|se|ku|[bpt]er": [""],
        "[bmpt]e(?=[lmnrwy])|[bp]e(?=.er)|pe(?=[^aeiou])": [""],
        "[mp]em(?=[aeiour])": ["p"],
        "[mp]en(?=[aeiou])": ["t"],
        "[mp]eny(?=[aeiou])": ["s"],
        "[mp]eng": ["", "k"],
        "[mp]em(?=[bfpv])|[mp]en(?=[cdjstz])": [""],
    }.items()
]
_TELLING_LETTERS = 5  # The most that those patterns look at.
_ONE_SYLLABLE = "bom bor cap cas cat cek klik lap las pak pel rem sah tes"
_IRREGULAR = {"belajar": "ajar", "pelajar": "ajar"} | {
    prefix + root: root for prefix in ("menge", "penge") for root in _ONE_SYLLABLE.split()
}
_CLITIC_ENDS = ("nya", "ku", "mu", "lah", "kah", "pun")
_ENDS = ("an", *_CLITIC_ENDS)
_OPENINGS = frozenset(["di", "ke", "se", "ku", "be", "pe", "te", "me"])
# Where a prefix can be read in two ways, these roots beat the usual reading: meng-kira, not -ira.
_LIKELIER = """
    kabar kacau kaji kali kandung karang kawal kawin kecam kejar kemas kembang kena kepung kira
    kontrak kuat kunjung kurang kuras kurung padu perang pesan pikat puas ragam rasa rawat rokok
    rupa rusak
"""
_PREFERRED = frozenset(_LIKELIER.split())
# Entries of the dictionary that are nearly always a form of a shorter one.
_DERIVED = "adakan belian berik deritaan keluarkan kembalikan kerjakan masakan perhati"
_CLITICS = re.compile("(?<=...)(?:nya|ku|mu)?(?:lah|kah|pun)?$")
# A word that ends in "kan" has -kan if it starts as a verb does, and -an if as a noun does.
_VERB_OPENINGS, _NOUN_OPENINGS = ("me", "di", "ter"), ("pem", "pen", "ke")
_MOST_PREFIXES = 3
_SHORTEST_ROOT = 3


@cache
def roots() -> frozenset[str]:
    from Sastrawi.Stemmer.StemmerFactory import StemmerFactory

    words = frozenset(StemmerFactory().get_words()).difference(_DERIVED.split())
    return frozenset(word for word in words if len(word) >= _SHORTEST_ROOT)


def indonesian_stems(words: list[str]) -> list[str]:
    known = roots()
    return [
        _stem(word, known)
        if word not in known and (word[:2] in _OPENINGS or word.endswith(_ENDS))
        else word
        for word in words
    ]


def _stem(word: str, known: frozenset[str]) -> str:
    """The longest root under the fewest prefixes. A word without one only loses -nya."""
    bases = _without_suffixes(word)
    for _ in range(_MOST_PREFIXES + 1):
        if found := [base for base in bases if base in known]:
            return max(found, key=len)
        bases = [
            rest for base in bases if base[:2] in _OPENINGS for rest in _unprefixed(base, known)
        ]
        if not bases:
            break
    return word.removesuffix("nya") or word


def _without_suffixes(word: str) -> list[str]:
    """The word, and what is left of it without each suffix that it may have."""
    bases = [word]
    if word.endswith(_CLITIC_ENDS):
        bases.append(_CLITICS.sub("", word))
    base = bases[-1]
    if base.endswith("an"):
        if base.endswith("kan") and not base.startswith(_NOUN_OPENINGS):
            bases.append(base[:-3])
        if not (base.endswith("kan") and base.startswith(_VERB_OPENINGS)):
            bases.append(base[:-2])
    elif base.endswith("i") and base[:2] in _OPENINGS:
        bases.append(base[:-1])
    return bases


def _unprefixed(word: str, known: frozenset[str]) -> list[str]:
    """What may be left without the first prefix: only the likeliest root, if any is one."""
    if word in _IRREGULAR:
        return [_IRREGULAR[word]]
    rests = [letter + word[end:] for letter, end in _readings(word[:_TELLING_LETTERS])]
    if len(rests) < 2:
        return rests
    found_roots = [rest for rest in rests if rest in known]
    return [rest for rest in found_roots if rest in _PREFERRED] or found_roots[:1] or rests


@lru_cache(maxsize=1 << 14)
def _readings(opening: str) -> list[tuple[str, int]]:
    """For each prefix that a word may have, the letter that it swallowed and where it ends."""
    return [
        (letter, found.end())
        for prefix, swallowed in _PREFIXES
        if (found := prefix.match(opening))
        for letter in swallowed
    ]
