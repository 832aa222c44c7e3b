"""Read texts into words: their clauses, what negates them, and how they were written."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from docsort.labelling import word_lists
from docsort.labelling.foreign import foreign_stop_words
from docsort.labelling.sample import Sample
from docsort.text.counting import count_matrix
from docsort.text.folding import fold
from docsort.text.language import NO_LANGUAGE
from docsort.text.space import DROPPED, UNKNOWN, TermSpace
from docsort.text.stop_words import negations
from docsort.text.terms import terms_of
from docsort.text.tokenizer import utf8

# A token's role. The first three are stop words, and the last two are content words.
STOP_WORD, OPENER, CLOSER = 0, 1, 2  # They add up: "on" is both, and "up" a DEPENDENT CLOSER.
BARRIER = 4  # No phrase holds it.
NEGATION = 8
DEPENDENT = 16  # Never a phrase by itself: a number, "up", or a word of the query.
WORD = 32

_SPACE, _BREAK, _JOINER, _APOSTROPHE = range(4)  # What stands between two tokens.
_GAPS = {utf8(mark): _JOINER for mark in "-‐.&_・"} | {utf8(mark): _APOSTROPHE for mark in "'’`"}
NEARLY_ALWAYS = 0.6  # Of a word's uses, for its neighbour to count as part of it.
_MOST_COMPOUND_PARTS = 3
_NEGATION_REACH = 4  # In tokens, as in "not at all very good".
_FIRST_WORD_VOTE = 0.01  # A capital there may only be starting a sentence.
# One character, a number, or the hiragana of a Japanese ending.
_SLIGHT = re.compile(r".|\d+|[ぁ-ゟ]{2}")


@dataclass
class Words:
    """The tokens of some texts, between two barriers that give every token two neighbours.

    One entry a token:
    documents, clauses: their numbers. A clause ends at a punctuation mark or a line break.
    forms, folded: numbers for its spelling, and for its spelling in any case.
    starts, stops: its bytes in `text`.
    is_joined: it is written in one piece with the token before, as in "Wi-Fi".
    firsts, lasts: the ends of what must be quoted with it: its other pieces and its negation.

    One entry a content word:
    places: its token.
    senses: twice its term's column, plus 1 if it is negated.
    is_vague: such a word seldom tells a reader much.

    usual_forms: for each folded spelling, a token that has it in its usual case.
    parts: each text's counts of terms inside compounds, such as Rechnung in Handyrechnung.
    """

    text: bytes
    documents: np.ndarray
    clauses: np.ndarray
    roles: np.ndarray
    forms: np.ndarray
    folded: np.ndarray
    starts: np.ndarray
    stops: np.ndarray
    is_joined: np.ndarray
    firsts: np.ndarray
    lasts: np.ndarray
    places: np.ndarray
    senses: np.ndarray
    is_vague: np.ndarray
    usual_forms: np.ndarray
    parts: sparse.coo_matrix

    def quote(self, first: int, last: int) -> str:
        """Tokens as they were written, but without a capital that only starts a sentence."""
        written = self.text[self.starts.item(first) : self.stops.item(last)]
        if self.clauses.item(first) != self.clauses.item(first - 1):
            usual = self.usual_forms.item(self.folded.item(first))
            rest = self.text[self.stops.item(first) : self.stops.item(last)]
            if rest == rest.lower() or rest == rest.upper():  # Not "New York".
                written = self.text[self.starts.item(usual) : self.stops.item(usual)] + rest
        return " ".join(written.decode(errors="ignore").split())


def read_words(sample: Sample, space: TermSpace, is_counted: np.ndarray) -> Words:
    """`is_counted` marks the terms that may stand alone."""
    texts = sample.texts
    encoded = [b"x", *map(utf8, texts), b"x"]
    text, sizes = b"\n".join(encoded), np.fromiter(map(len, encoded), np.intp) + 1
    tokens = space.tokenize(["x", *texts, "x"], punctuation=False, spans=True)
    assert tokens.spans is not None
    documents = np.repeat(np.arange(len(encoded)), np.diff(tokens.offsets))
    starts, stops = tokens.spans.T + (sizes.cumsum() - sizes)[documents]
    forms = tokens.ids.astype(np.intp)
    spellings = fold(tokens.forms, space.settings.language)
    numbers: dict[str, int] = {}
    folded = np.array([numbers.setdefault(word, len(numbers)) for word in spellings])[forms]
    terms = space.term_ids(tokens.forms)
    whole = count_matrix(tokens.ids, tokens.offsets, terms, space.n_columns)
    roles, is_vague = _roles(tokens.forms, spellings, terms, is_counted, space)
    roles = roles[forms]
    roles[[0, -1]] = BARRIER
    if space.settings.stop_words and space.settings.language != NO_LANGUAGE:
        content = np.flatnonzero(roles >= DEPENDENT)
        groups = sample.groups[documents[content] - 1]
        roles[content[foreign_stop_words(list(numbers), folded[content], groups)]] = STOP_WORD

    gaps = _gaps(text, starts, stops)
    is_joined = (gaps == _JOINER) | _in_compound(folded, roles, starts == np.roll(stops, 1))
    is_barrier = roles == BARRIER
    clauses = np.cumsum((gaps == _BREAK) | is_barrier | np.roll(is_barrier, 1))
    pieces = np.cumsum(~is_joined) - 1
    edges = np.append(np.flatnonzero(~is_joined), len(forms))
    firsts, lasts = edges[pieces], edges[pieces + 1] - 1

    places = np.flatnonzero(roles >= DEPENDENT)
    negators = np.full(len(places), -1)
    for step, is_negation in _negations_by_side(spellings, space):
        negating = np.flatnonzero(is_negation[forms] & (roles == NEGATION))
        _mark_negated(negators, negating, step, places, roles, clauses)
    is_negated = negators >= 0
    negated, negators = places[is_negated], negators[is_negated]
    firsts[negated] = firsts[np.minimum(negated, negators)]
    lasts[negated] = lasts[np.maximum(negated, negators)]
    return Words(
        text=text,
        documents=documents - 1,
        clauses=clauses,
        roles=roles,
        forms=forms,
        folded=folded,
        starts=starts,
        stops=stops,
        is_joined=is_joined,
        firsts=firsts,
        lasts=lasts,
        places=places,
        senses=2 * terms[forms[places]].astype(np.intp) + is_negated,
        is_vague=is_vague[forms[places]],
        usual_forms=_usual_forms(forms, folded, gaps == _BREAK),
        parts=(space.count(tokens, terms) - whole)[1:-1].tocoo(),
    )


def _among(spellings: list[str], listed: Iterable[str]) -> np.ndarray:
    return np.fromiter(map(frozenset(listed).__contains__, spellings), bool, len(spellings))


def _roles(
    forms: list[str],
    spellings: list[str],
    terms: np.ndarray,
    is_counted: np.ndarray,
    space: TermSpace,
) -> tuple[np.ndarray, np.ndarray]:
    """Each distinct form's role, and whether it is vague."""
    settings = space.settings

    def listed_in(lists: dict[str, str]) -> np.ndarray:
        return _among(spellings, " ".join(lists.get(c, "") for c in settings.languages).split())

    def with_other_forms(lists: dict[str, str]) -> np.ndarray:
        return np.isin(terms, terms[listed_in(lists) & (terms >= 0)])

    is_stop_word = terms == DROPPED
    is_number = np.fromiter(map(str.isdigit, spellings), bool, len(forms))
    is_particle = with_other_forms(word_lists.PARTICLES)
    is_dependent = is_number | is_particle | ~is_counted[terms.clip(0)]
    edges = OPENER * listed_in(word_lists.OPENERS) + CLOSER * listed_in(word_lists.CLOSERS)
    roles = np.where(is_stop_word, edges, np.where(is_dependent, DEPENDENT, WORD)).astype(np.uint8)
    roles[is_particle] |= CLOSER
    roles[(terms == UNKNOWN) | (is_stop_word & listed_in(word_lists.CLAUSE_WORDS))] = BARRIER
    for _, is_negation in _negations_by_side(spellings, space):
        roles[is_negation] = NEGATION
    if settings.extra_stop_words:
        # The user's stop words are not even quoted inside a phrase.
        theirs = terms_of(forms, replace(settings, stop_words=False))
        roles[_among(theirs, [""]) & (roles != NEGATION)] = BARRIER

    is_slight = np.fromiter(map(_SLIGHT.fullmatch, spellings), bool, len(forms))
    return roles, with_other_forms(word_lists.VAGUE) | is_slight


def _gaps(text: bytes, starts: np.ndarray, stops: np.ndarray) -> np.ndarray:
    """What stands before each token."""
    before = np.append(0, stops[:-1])
    is_space = (starts == before + 1) & (np.frombuffer(text, np.uint8)[before] == ord(" "))
    others = np.flatnonzero((starts > before) & ~is_space)
    marks = list(
        map(text.__getitem__, map(slice, before[others].tolist(), starts[others].tolist()))
    )
    kinds = {mark: _gap_kind(mark) for mark in set(marks)}
    gaps = np.full(len(starts), _SPACE, np.uint8)
    gaps[others] = np.fromiter(map(kinds.__getitem__, marks), np.uint8, len(marks))
    return gaps


def _gap_kind(mark: bytes) -> int:
    is_blank = re.fullmatch(r"[^\S\n\r]+", mark.decode(errors="replace"))
    return _SPACE if is_blank else _GAPS.get(mark, _BREAK)


def _in_compound(folded: np.ndarray, roles: np.ndarray, touches: np.ndarray) -> np.ndarray:
    """Tokens that nearly always make one word with the token before, as in ท่อง|เที่ยว.

    Dictionaries of scripts without spaces lack many compounds, and cut them into their parts.
    """
    seconds = np.flatnonzero(touches & (roles == WORD) & np.roll(roles == WORD, 1))
    pairs = folded[seconds - 1] * len(folded) + folded[seconds]
    _, same, together = np.unique(pairs, return_inverse=True, return_counts=True)
    uses = np.bincount(folded)
    rarer = np.minimum(uses[folded[seconds - 1]], uses[folded[seconds]])
    is_joined = np.zeros(len(folded), bool)
    is_joined[seconds] = together[same] > NEARLY_ALWAYS * (rarer + 2)
    pieces = np.cumsum(~is_joined)
    return is_joined & (np.bincount(pieces)[pieces] <= _MOST_COMPOUND_PARTS)


def _negations_by_side(spellings: list[str], space: TermSpace) -> list[tuple[int, np.ndarray]]:
    """The forms that negate what precedes them (step -1), and what follows them (step 1)."""
    languages = set(space.settings.languages) - {NO_LANGUAGE} or {"en"}
    backward = languages & (word_lists.NEGATION_AFTER | word_lists.NEGATION_ON_EITHER_SIDE)
    sides = {-1: backward, 1: languages - word_lists.NEGATION_AFTER}
    return [
        (step, _among(spellings, (word for code in codes for word in negations(code))))
        for step, codes in sides.items()
        if codes
    ]


def _mark_negated(
    negators: np.ndarray,
    tokens: np.ndarray,
    step: int,
    places: np.ndarray,
    roles: np.ndarray,
    clauses: np.ndarray,
) -> None:
    """Write each negation in `tokens` to the content words that it holds for, on one side.

    Those are the nearest in its clause, and one that goes with that: "not highly recommended",
    "doesn't work as expected".
    """
    if not len(places):
        return
    nearest, anchors = places.searchsorted(tokens) - (step < 0), tokens
    reach = np.full(len(tokens), _NEGATION_REACH)
    for _ in range(2):
        nearest = nearest.clip(0, len(places) - 1)
        distances = step * (places[nearest] - anchors)
        holds = (clauses[places[nearest]] == clauses[tokens]) & (distances > 0)
        holds &= distances <= reach
        tokens, nearest = tokens[holds], nearest[holds]
        negators[nearest] = tokens
        anchors, nearest = places[nearest], nearest + step
        reach = 1 + (roles[anchors + step] == OPENER)


def _usual_forms(forms: np.ndarray, folded: np.ndarray, follows_break: np.ndarray) -> np.ndarray:
    votes = np.bincount(forms, np.where(follows_break, _FIRST_WORD_VOTE, 1))
    token_of = np.zeros(len(votes), np.intp)
    token_of[forms] = np.arange(len(forms))
    ranked = token_of[np.lexsort((token_of, votes))]
    usual = np.zeros(folded.max() + 1, np.intp)
    usual[folded[ranked]] = ranked
    return usual
