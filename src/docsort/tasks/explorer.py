"""One corpus, open for browsing, correcting and learning from."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from docsort.errors import DocsortError
from docsort.progress import collect_notices
from docsort.tasks.classifier import Classifier
from docsort.tasks.cluster_results import OTHER
from docsort.tasks.clustering import Clustering
from docsort.tasks.curation import Curation, Labelling
from docsort.tasks.evaluate import cross_validate
from docsort.tasks.outline import NO_GROUP, outline_of
from docsort.tasks.search import SearchIndex
from docsort.tasks.train import train
from docsort.text.settings import TextSettings
from docsort.text.terms import terms_of
from docsort.text.tokenizer import tokenize

_HITS, _SIMILAR, _DOUBTS, _FOLDS = 500, 10, 1000, 3


class Explorer:
    """A clustering with its search index and its edits, which are kept in the file `edits`."""

    def __init__(
        self, found: Clustering, edits: Path, stop_words: Sequence[str] = (), seed: int = 0
    ) -> None:
        self.found = found
        self.outline_found = outline_of(found)
        shared: dict[str, Any] = {"language": found.language, "seed": seed}
        # Only a named encoder can be found again by a saved classifier.
        self._options: dict[str, Any] = shared | {"encoder": found.fit.encoder}
        encoded = found.fit.encoded
        vectors = None if encoded is None else found.fit.corpus.per_document(encoded, 0)
        with collect_notices() as self.notices:
            self.curation = Curation(
                found.documents, self.outline_found, edits, vectors, stop_words=stop_words, **shared
            )
        self._index = SearchIndex(found.documents, found.language)

    def text(self, row: int) -> str:
        if not 0 <= row < len(self.found.documents):
            raise DocsortError(f"There is no document {row}.")
        return self.found.documents.texts[row]

    def search(self, query: str) -> dict[str, Any]:
        """The best hits' rows in order, each in its best theme, and the words to mark in them."""
        hits = self._index.search(query, _HITS)
        best = hits.groups.assignments
        themes = [
            {"name": theme.label, "rows": hits.rows[best == theme.id].tolist()}
            for theme in hits.groups.clusters
            if theme.id in best
        ]
        if (best == NO_GROUP).any():
            themes.append({"name": OTHER, "rows": hits.rows[best == NO_GROUP].tolist()})
        forms = tokenize([query]).forms
        stems = terms_of(forms, TextSettings(self.found.language))
        marks = {word for pair in zip(forms, stems, strict=True) if pair[1] for word in pair}
        cut_short = [f"These are the best {_HITS:,} hits."] if len(hits.rows) == _HITS else []
        return {
            "rows": hits.rows.tolist(),
            "themes": themes,
            "marks": sorted(marks),
            "notices": hits.notices + cut_short,
        }

    def related(self, row: int) -> dict[str, list[int]]:
        """The rows most like this one, and those that it cites or is cited by, most cited first."""
        found = self.found
        related = {"similar": found.neighbours(row, _SIMILAR)[0].tolist() if self.text(row) else []}
        if found.links is not None:
            sources, targets = found.links.T
            for name, rows in (
                ("cites", targets[sources == row]),
                ("cited_by", sources[targets == row]),
            ):
                related[name] = sorted(set(rows.tolist()), key=lambda r: (-found.times_cited[r], r))
        return related

    def classifier(self, labelling: Labelling) -> Classifier:
        return train(self.found.documents.texts, labelling.labels, **self._options)

    def review(self, labelling: Labelling) -> dict[str, Any]:
        """The documents not yet checked that a classifier is least certain of.

        Each is judged by a model that did not see it, since a model is sure of its own examples.
        """
        texts = self.found.documents.texts
        judged = cross_validate(texts, labelling.labels, folds=_FOLDS, **self._options)
        group_named: dict[Any, int] = {name: group for group, name in labelling.names.items()}
        unchecked = np.flatnonzero(~np.isin(judged.rows, list(labelling.checked)))
        doubts = [
            {
                "row": int(judged.rows[at]),
                "predicted": group_named.get(judged.predicted[at]),
                "confidence": float(judged.confidence[at]),
            }
            for at in unchecked[np.argsort(judged.confidence[unchecked], kind="stable")[:_DOUBTS]]
        ]
        return {
            "revision": labelling.revision,
            "agreement": judged.accuracy,
            "doubts": doubts,
            "notices": judged.notices,
        }
