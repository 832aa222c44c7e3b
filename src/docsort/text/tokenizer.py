"""The one tokenizer: UTF-8 bytes in, a stream of numbered word forms out.

Forms keep their spelling. Folding and stemming come later, once per distinct form (terms.py).
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, compress, pairwise

import numpy as np

from docsort.kernels import kernel
from docsort.text.characters import (
    EMOJI,
    HAN,
    HANGUL,
    KATAKANA,
    LEADING_VOWEL,
    LETTER,
    MARK,
    PUNCTUATION,
    SEPARATOR,
    SOUTHEAST_ASIAN,
    character_kinds,
    run_kinds,
)
from docsort.text.lexicon import Lexicon, as_pieces
from docsort.text.segmentation import words_in
from docsort.text.symbols import join_symbols
from docsort.threads import thread_count, thread_map

_BATCH_CHARACTERS = 1 << 18  # A batch and its token bounds stay in the processor's cache.
_PART_CHARACTERS = 1 << 25  # One thread's turn, short enough for Ctrl-C.
_THREE_BYTES = 0xE0  # In UTF-8, every script that needs cutting starts with this byte or a later.
_U1, _U2, _U3, _U4 = (np.uint64(number) for number in (1, 2, 3, 4))


@dataclass(frozen=True)
class Tokens:
    """Document d reads `forms[i] for i in ids[offsets[d]:offsets[d + 1]]`.

    `spans`, when asked for, gives each token's (start, stop) in its document's UTF-8 bytes.
    The order of `forms` follows the input: nothing should depend on it.
    """

    forms: list[str]
    ids: np.ndarray
    offsets: np.ndarray
    spans: np.ndarray | None = None

    def __len__(self) -> int:
        return len(self.offsets) - 1


def utf8(text: str) -> bytes:
    """The bytes that spans count in. A lone surrogate passes, and separates words."""
    return text.encode("utf-8", "surrogatepass")


@kernel
def _split(
    text: np.ndarray,
    document_ends: np.ndarray,
    kinds: np.ndarray,
    punctuation: bool,
    bounds: np.ndarray,
    token_ends: np.ndarray,
) -> None:
    """Write tokens' start and stop in turn to `bounds`, and the running count to `token_ends`.

    Each document must end with a separator. `run` is the kind of the open token.
    """
    at = written = character_start = np.uint64(0)
    run, last_mark = np.int64(SEPARATOR), np.int64(0)
    n_characters, awaits_consonant = 0, False
    for document in range(len(document_ends)):
        end = np.uint64(document_ends[document])
        while at < end:
            code = np.int64(text[at])
            if code < 0x80 and run <= LETTER and not punctuation:
                # Word edges are unpredictable, so the ASCII path counts them without branching.
                kind = np.int64(kinds[text[at]] == LETTER)
                bounds[written] = at
                written += np.uint64(kind ^ run)
                run = kind
                at += _U1
                continue
            start = at
            if code < 0x80:
                at += _U1
            elif code < 0xE0:
                code = (code & 0x1F) << 6 | text[at + _U1] & 0x3F
                at += _U2
            elif code < 0xF0:
                code = (code & 0x0F) << 12 | (text[at + _U1] & 0x3F) << 6 | text[at + _U2] & 0x3F
                at += _U3
            else:
                code = (code & 0x07) << 18 | (text[at + _U1] & 0x3F) << 12
                code |= (text[at + _U2] & 0x3F) << 6 | text[at + _U3] & 0x3F
                at += _U4
            kind = np.int64(kinds[np.uint64(code)])
            if kind == MARK or (kind == run and kind != SEPARATOR and not HAN <= kind < HANGUL):
                continue
            leads = kind == LEADING_VOWEL
            if leads:
                kind = np.int64(SOUTHEAST_ASIAN)
            if kind != run:
                if run != SEPARATOR:
                    bounds[written] = start
                    written += _U1
                run = np.int64(SEPARATOR)
                if kind == EMOJI or (kind == PUNCTUATION and punctuation and code != last_mark):
                    bounds[written], bounds[written + _U1] = start, at
                    written += _U2
                elif kind != SEPARATOR and kind != PUNCTUATION:
                    bounds[written] = start
                    written += _U1
                    run, n_characters, character_start = kind, 1, start
            elif run != SEPARATOR and not awaits_consonant:
                if n_characters > 1:  # Close this pair; the next starts at its second character.
                    bounds[written], bounds[written + _U1] = start, character_start
                    written += _U2
                n_characters, character_start = 2, start
            last_mark, awaits_consonant = code, leads
        token_ends[document] = written >> _U1


@kernel
def _renumber(ids: np.ndarray, start: int, stop: int, numbers: np.ndarray, target: int) -> None:
    """Move ids[start:stop] down to `target`, under their new `numbers`."""
    for step in range(np.uint64(stop - start)):
        ids[np.uint64(target) + step] = numbers[np.uint32(ids[np.uint64(start) + step])]


def tokenize(
    texts: Sequence[str],
    *,
    punctuation: bool = False,
    spans: bool = False,
    pairs: bool = False,
    version: int = 2,
) -> Tokens:
    """Split texts into words, whatever their language. For a stored space, use its `tokenize`.

    A word is a run of letters, digits and combining marks, or a term such as C++ (symbols.py).
    Each emoji is a token. Korean, and scripts without spaces, are cut further (segmentation.py).

    punctuation: marks and line breaks are tokens too, and a run of one mark is one token. Line
        breaks at either end of a text count only with `spans`.
    pairs: Han, hiragana, Thai, Lao, Khmer and Myanmar become overlapping pairs of characters, in
        which any phrase can be found, wherever its words begin.
    version: 1 is for models of that format. It has pairs, no symbols and no Korean endings.
    """
    texts = texts if isinstance(texts, list) else list(texts)
    if punctuation and not spans and version > 1:
        texts = list(map(str.strip, texts))
    kinds = character_kinds() if version == 1 else run_kinds(pairs)
    ends = np.fromiter(map(len, texts), np.int64, len(texts)).cumsum()
    n_characters = int(ends[-1]) if texts else 0
    edges = [0, len(texts)]
    if n_characters > _BATCH_CHARACTERS:
        inner = np.searchsorted(ends, np.arange(0, n_characters, _BATCH_CHARACTERS), "right")
        edges = np.unique([*edges, *inner]).tolist()
    batches = list(pairwise(edges))
    n_parts = min(len(batches), max(thread_count(), n_characters // _PART_CHARACTERS))
    offsets = np.zeros(len(texts) + 1, np.int64)

    # No text has more tokens than characters. Room that stays untouched costs no memory.
    ids = np.empty(n_characters, np.int32)

    def read_part(part: int) -> tuple[Lexicon, slice, list[np.ndarray]]:
        # Distinct words grow more slowly than the text does.
        lexicon, places = Lexicon(int((n_characters / n_parts) ** 0.72) + 8), []
        mine = batches[part * len(batches) // n_parts : (part + 1) * len(batches) // n_parts]
        start = filled = int(ends[mine[0][0] - 1]) if mine[0][0] else 0
        for first, last in mine:
            text, sizes = _end_to_end(texts[first:last])
            document_ends, token_ends = sizes.cumsum(), offsets[first + 1 : last + 1]
            flat = np.empty(16 * len(text), np.uint32)
            _split(text.view(np.uint8), document_ends, kinds, punctuation, flat, token_ends)
            if version > 1:
                join_symbols(text.view(np.uint8), flat, token_ends)
            bounds = flat[: 2 * token_ends[-1] if last > first else 0].reshape(-1, 2)
            ids[filled : filled + len(bounds)] = lexicon.add(text, bounds)
            filled += len(bounds)
            token_ends[1:] -= token_ends[:-1].copy()
            if spans:
                starts = np.repeat(document_ends - sizes, token_ends)
                places.append((bounds - starts[:, None]).astype(np.int32))
        return lexicon, slice(start, filled), places

    parts = thread_map(read_part, range(n_parts))
    lexicon, filled = parts[0][0], parts[0][1].stop
    for at in range(1, n_parts):
        stretch = parts[at][1]
        _renumber(ids, stretch.start, stretch.stop, lexicon.absorb(parts[at][0]), filled)
        filled += stretch.stop - stretch.start
    ids.resize(filled, refcheck=False)
    all_spans = np.concatenate([batch for part in parts for batch in part[2]]) if spans else None
    wide = np.flatnonzero(lexicon.first_bytes() >= _THREE_BYTES).tolist()
    spelled = lexicon.spelled()
    del parts, lexicon  # Their tables take as much memory as the forms will.
    tokens = Tokens(spelled.split("\0")[:-1], ids, offsets.cumsum(), all_spans)
    if version == 1:
        return tokens
    uncut = (HANGUL,) if pairs else (HANGUL, KATAKANA)
    runs = [form for form in wide if kinds[ord(tokens.forms[form][0])] in uncut]
    return _cut_runs(tokens, runs) if runs else tokens


def _end_to_end(texts: list[str]) -> tuple[np.ndarray, np.ndarray]:
    """The texts in UTF-8 (see `as_pieces`), and the size of each with the separator after it."""
    if all(map(str.isascii, texts)):  # One call for them all holds the GIL far less.
        data, lengths = " ".join(texts).encode(), map(len, texts)
    else:
        encoded = list(map(utf8, texts))
        data, lengths = b" ".join(encoded), map(len, encoded)
    return as_pieces(data), np.fromiter(lengths, np.int64, len(texts)) + 1


def _cut_runs(tokens: Tokens, runs: list[int]) -> Tokens:
    """Put words in place of the forms numbered `runs`. Each distinct run is cut once."""
    cut = [words_in(tokens.forms[run]) for run in runs]
    is_run = np.zeros(len(tokens.forms), bool)
    is_run[runs] = True
    forms = list(compress(tokens.forms, (~is_run).tolist()))
    n_uncut, words = len(forms), list(chain.from_iterable(cut))
    numbers = {word: number for number, word in enumerate(dict.fromkeys(words), n_uncut)}
    forms += numbers

    # Old form f becomes the new forms replacements[firsts[f]:][:sizes[f]].
    sizes = np.ones(len(is_run), np.int32)
    sizes[runs] = list(map(len, cut))
    firsts, replacements = sizes.cumsum() - sizes, np.empty(sizes.sum(), np.int32)
    in_run = is_run.repeat(sizes)
    replacements[~in_run] = np.arange(n_uncut)
    replacements[in_run] = list(map(numbers.__getitem__, words))

    repeats = sizes[tokens.ids]
    moved = np.append(0, repeats.cumsum())  # Each old token's new place.
    ids = replacements[np.arange(moved[-1]) + (firsts[tokens.ids] - moved[:-1]).repeat(repeats)]
    spans = None
    if tokens.spans is not None:
        lengths = np.fromiter(map(len, map(utf8, forms)), np.int64, len(forms))[ids]
        before = lengths.cumsum() - lengths
        starts = before + (tokens.spans[:, 0] - before[moved[:-1]]).repeat(repeats)
        spans = np.column_stack([starts, starts + lengths]).astype(np.int32)
    return Tokens(forms, ids, moved[tokens.offsets], spans)
