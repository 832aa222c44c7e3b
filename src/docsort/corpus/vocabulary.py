"""The term space of a corpus that is read in shards: the one `fit_space` would find."""

from collections.abc import Sequence
from functools import partial, reduce
from typing import NamedTuple

import numpy as np
import polars as pl

from docsort.corpus.parts import Part
from docsort.corpus.runners import Runner
from docsort.errors import DocsortError
from docsort.progress import notice, stage
from docsort.text.counting import count_matrix, document_frequencies, tally
from docsort.text.lexicon import zero_ended
from docsort.text.ngrams import Grams
from docsort.text.settings import TextSettings
from docsort.text.space import TermSpace, commonest_forms, numbered_terms, terms_to_keep
from docsort.text.terms import terms_of, tokens_of
from docsort.text.weights import inverse_frequencies

MOST_TALLIED = 4_000_000  # Spellings held at once: about 200 MB.


class Tally(NamedTuple):
    """A row for each spelling of a term, with its `uses`, and a share of the term's `documents`."""

    words: pl.DataFrame
    is_pruned: bool = False


def tally_words(texts: list[str], settings: TextSettings) -> Tally:
    tokens = tokens_of(texts, settings)
    form_terms = terms_of(tokens.forms, settings)
    terms, term_ids = numbered_terms(zero_ended(form_terms))
    counts = count_matrix(tokens.ids, tokens.offsets, term_ids, len(terms))
    forms = np.flatnonzero(term_ids >= 0)
    documents = np.zeros(len(term_ids), np.int64)
    first_forms = forms[np.unique(term_ids[forms], return_index=True)[1]]
    documents[first_forms] = document_frequencies(counts)
    words = pl.DataFrame(
        {
            "form": pl.Series(tokens.forms, dtype=pl.String),
            "term": pl.Series(form_terms, dtype=pl.String),
            "uses": tally(tokens.ids, len(tokens.forms)),
            "documents": documents,
        }
    )
    return Tally(words.filter(term_ids >= 0))


def merge_tallies(first: Tally, second: Tally) -> Tally:
    """Their sum, without the rarest terms if it has grown past MOST_TALLIED."""
    both = pl.concat([first.words, second.words]).group_by("form")
    words = both.agg(pl.col.term.first(), pl.col.uses.sum(), pl.col.documents.sum())
    if words.height <= MOST_TALLIED:
        return Tally(words, first.is_pruned or second.is_pruned)
    frequencies = words.select(pl.col.documents.sum().over("term")).to_series()
    return Tally(words.filter(frequencies > frequencies.top_k(MOST_TALLIED // 2).min()), True)


def _tally_shard(settings: TextSettings, shard: Part, chosen: np.ndarray) -> Tally:
    tallies = (tally_words(batch.texts, settings) for batch in shard.batches(chosen))
    return reduce(merge_tallies, tallies, tally_words([], settings))


def fit_vocabulary(
    runner: Runner, shards: Sequence[Part], masks: list[np.ndarray], settings: TextSettings
) -> TermSpace:
    """The space of single words in the chosen documents. `settings` must name the language."""
    stage("Gathering the vocabulary")
    words, is_pruned = runner.reduce(partial(_tally_shard, settings), merge_tallies, shards, masks)
    if is_pruned:
        notice(
            f"There are over {MOST_TALLIED:,} different words. The rarest were dropped along the "
            "way, so the counts of rare words may be low."
        )
    if not words.height:
        raise DocsortError("No document holds a word: there are only stop words and punctuation.")
    n_documents = sum(int(mask.sum()) for mask in masks)
    found = words.group_by("term").agg(pl.col.documents.sum()).sort("term")
    kept = found.filter(terms_to_keep(found["documents"].to_numpy(), n_documents, settings))
    terms = displays = kept["term"].to_list()
    if settings.stem:
        forms = words.join(kept.select("term").with_row_index(), on="term")
        uses, term_ids = forms["uses"].to_numpy(), forms["index"].to_numpy()
        displays = commonest_forms(forms["form"].to_list(), uses, term_ids, len(terms))
    idf = inverse_frequencies(kept["documents"].to_numpy(), n_documents)
    return TermSpace(settings, terms, displays, Grams(len(terms), 1, []), None, None, idf)
