"""Add words and themes to a model without touching its rule, so that nothing old drifts."""

from dataclasses import replace

import numpy as np
from scipy import sparse

from docsort.representation.centroids import Centroids
from docsort.text.counting import count_matrix, tally
from docsort.text.lexicon import zero_ended
from docsort.text.ngrams import Grams
from docsort.text.space import UNKNOWN, commonest_forms, numbered_terms
from docsort.text.terms import terms_of
from docsort.themes.groups import Group
from docsort.themes.model import ClusterModel


def with_words(
    model: ClusterModel, texts: list[str], copies: np.ndarray, fewest: int
) -> ClusterModel:
    """With a last column for each unknown term that `fewest` documents hold, as the rarest term.

    The texts are cleaned, and occur `copies` times each.
    """
    space = model.representation.space
    tokens = space.tokenize(texts)
    forms = zip(terms_of(tokens.forms, space.settings), space.term_ids(tokens.forms), strict=True)
    terms, ids = numbered_terms(zero_ended([term if at == UNKNOWN else "" for term, at in forms]))
    if not terms:
        return model
    counts = count_matrix(tokens.ids, tokens.offsets, ids, len(terms))
    kept = np.flatnonzero(copies @ (counts > 0) >= fewest).tolist()
    displays = commonest_forms(tokens.forms, tally(tokens.ids, len(tokens.forms)), ids, len(terms))
    width = space.n_columns + len(kept)
    wider = replace(
        space,
        terms=space.terms + [terms[at] for at in kept],
        displays=space.displays + [displays[at] for at in kept],
        word_grams=Grams(width, 1, []),
        idf=np.append(space.idf, np.full(len(kept), space.idf.max(), space.idf.dtype)),
    )
    old = model.leaves.terms
    leaves = sparse.csr_matrix((old.data, old.indices, old.indptr), (old.shape[0], width))
    return replace(
        model,
        representation=replace(model.representation, space=wider),
        leaves=replace(model.leaves, terms=leaves),
    )


def with_leaves(model: ClusterModel, leaves: Centroids, branches: np.ndarray) -> ClusterModel:
    """With more leaves, whose `branches` then take the texts that are nearest to them.

    Each branch past the last one becomes a new, unnamed group, which is yet to be calibrated.
    """
    n_branches, first_id = model.n_branches, max(group.id for group in model.groups) + 1
    n_new = max(int(branches.max()) + 1 - n_branches, 0)
    groups = np.arange(n_branches + n_new) + len(model.groups) - n_branches
    groups[model.leaf_branches] = model.leaf_groups
    old, vectors = model.leaves, None
    if old.vectors is not None and leaves.vectors is not None:
        vectors = np.vstack([old.vectors, leaves.vectors])
    return replace(
        model,
        groups=model.groups + [Group(first_id + number, "") for number in range(n_new)],
        leaves=Centroids(sparse.vstack([old.terms, leaves.terms], "csr"), vectors, old.share),
        leaf_branches=np.append(model.leaf_branches, branches),
        leaf_groups=np.append(model.leaf_groups, groups[branches]),
        closest=np.append(model.closest, np.ones(n_new)),
        least=np.append(model.least, np.zeros(n_new)),
        added=np.union1d(model.added, branches),
    )
