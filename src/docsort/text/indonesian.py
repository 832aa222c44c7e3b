"""Indonesian roots: take off affixes until a word of Sastrawi's dictionary is left.

A prefix swallows the first letter of its root (men + tolak is menolak), so rules alone, such as
Snowball's, cannot tell what the root was. Sastrawi's own stemmer takes 180 µs a word.
"""

import re
from functools import cache

# Each prefix, and the letters that it may have swallowed, likeliest first.
_PREFIXES = [
    (re.compile(prefix), swallowed)
    for prefix, swallowed in {
        "di|ke|se|ku|[bpt]er|[bp]el(?=ajar)": [""],
        "[bmpt]e(?=[lmnrwy])|[bp]e(?=.er)|pe(?=[^aeiou])": [""],
        "[mp]em(?=[aeiour])": ["p"],
        "[mp]en(?=[aeiou])": ["t"],
        "[mp]eny(?=[aeiou])": ["s"],
        "[mp]eng": ["", "k"],
        "[mp]em(?=[bfpv])|[mp]en(?=[cdjstz])|[mp]enge(?=[^aeiou][aeiou][^aeiou]$)": [""],
    }.items()
]
_OPENINGS = frozenset(["di", "ke", "se", "ku", "be", "pe", "te", "me"])
# Roots that are also a word without their k, and far likelier with it after meng- or peng-.
_WITH_K = frozenset(
    "kabar kaji kali kandung karang kawal kawin kemas kembang kena kira kuat kunjung kurang "  # noqa: SIM905
    "kuras kurung kontrak kejar kecam kepung".split()
)
_CLITICS = re.compile("(?<=...)(?:nya|ku|mu)?(?:lah|kah|pun)?$")
_VERB_OPENINGS = ("me", "di", "ter")  # These go with -kan and -i, but never with -an.
_MOST_PREFIXES = 3
_SHORTEST_ROOT = 3


@cache
def roots() -> frozenset[str]:
    from Sastrawi.Stemmer.StemmerFactory import StemmerFactory

    return frozenset(word for word in StemmerFactory().get_words() if len(word) >= _SHORTEST_ROOT)


def indonesian_stems(words: list[str]) -> list[str]:
    known = roots()
    return [word if word in known else _stem(word, known) for word in words]


def _stem(word: str, known: frozenset[str]) -> str:
    """The longest root that the word can have. Without one it only loses -nya."""
    bases = [word]
    if word.endswith(("nya", "ku", "mu", "lah", "kah", "pun")):
        bases.append(_CLITICS.sub("", word))
    base = bases[-1]
    if base.endswith("kan"):
        bases.append(base[:-3])
    if base.endswith("an") and not (base.startswith(_VERB_OPENINGS) and base.endswith("kan")):
        bases.append(base[:-2])
    elif base.endswith("i") and base[:2] in _OPENINGS:
        bases.append(base[:-1])
    best = ""
    for base in bases:
        if len(base) > len(best) and len(root := _root(base, known, _MOST_PREFIXES)) > len(best):
            best = root
    return best or word.removesuffix("nya") or word


def _root(word: str, known: frozenset[str], n_prefixes: int) -> str:
    """The root under at most `n_prefixes` prefixes, or "" if there is none."""
    if word in known:
        return word
    if not n_prefixes or word[:2] not in _OPENINGS:
        return ""
    rests = [
        letter + word[found.end() :]
        for prefix, swallowed in _PREFIXES
        if (found := prefix.match(word))
        for letter in swallowed
    ]
    if direct := [rest for rest in rests if rest in known]:
        return next(filter(_WITH_K.__contains__, direct), direct[0])
    return max((_root(rest, known, n_prefixes - 1) for rest in rests), key=len, default="")
