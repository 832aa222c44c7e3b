"""Give a kNN model more examples, without reading its earlier ones again."""

from copy import deepcopy

import numpy as np
from scipy import sparse

from docsort.classification.labels import Targets
from docsort.classification.text_neighbours import EXCERPT_CHARACTERS, TextNeighbours
from docsort.progress import counted, notice
from docsort.similarity.rows import distinct_rows


def extended(model: TextNeighbours, texts: list[str], targets: Targets) -> TextNeighbours:
    """A copy that also holds `texts`. The columns of `targets` start with the model's classes."""
    matrix = model.space.transform(texts)
    if n_unknown := int((np.diff(matrix.indptr) == 0).sum()):
        notice(
            f"The model knows no word of {counted(n_unknown, 'added document')}. "
            "Train again to learn new words."
        )
    known = model.label_sets.copy()
    n_known = known.shape[0]
    known.resize(n_known, targets.members.shape[1])
    label_sets = sparse.vstack([known, targets.members], format="csr")
    first, set_of_row, _ = distinct_rows(label_sets)
    neighbours = deepcopy(model.neighbours)
    neighbours.labels = set_of_row[neighbours.labels]
    neighbours.add(matrix, set_of_row[n_known:], len(first))
    excerpts = [" ".join(text[:EXCERPT_CHARACTERS].split()) for text in texts]
    return TextNeighbours(model.space, neighbours, label_sets[first], model.excerpts + excerpts)
