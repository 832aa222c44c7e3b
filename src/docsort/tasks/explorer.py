"""One corpus, open for browsing, correcting and learning from."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from docsort.errors import DocsortError
from docsort.progress import collect_notices
from docsort.representation.encoder import load_encoder
from docsort.representation.meaning import AUTO, NO_ENCODER, is_choice
from docsort.tasks.classifier import Classifier
from docsort.tasks.cluster_results import OTHER
from docsort.tasks.curation import Curation, Labelling
from docsort.tasks.evaluate import cross_validate
from docsort.tasks.search import SearchIndex, ranked
from docsort.tasks.train import train
from docsort.text.matching import Matcher
from docsort.themes.analysis import Analysis
from docsort.themes.clustering import Clustering
from docsort.themes.exported import Exported
from docsort.themes.groups import NO_GROUP
from docsort.themes.segments import Segments

_THEMED_HITS, _SIMILAR, _DOUBTS, _FOLDS = 500, 10, 1000, 3


class Explorer:
    """A clustering with its search index and its edits, which are kept in the file `edits`.

    encoder: what the user asked for, which classifiers then use as `train` does.
    exported: the table that the groups were read from.
    columns: what the groups are broken down by.
    """

    def __init__(
        self,
        found: Clustering,
        edits: Path,
        encoder: Any = "auto",
        stop_words: Sequence[str] = (),
        seed: int = 0,
        exported: Exported | None = None,
        columns: Sequence[Segments] = (),
    ) -> None:
        self.found, self.columns = found, columns
        self._training: dict[str, Any] = {
            "language": found.language,
            "seed": seed,
            "encoder": _encoder_for_training(encoder),
        }
        with collect_notices() as self.notices:
            self.curation = Curation(found, edits, exported, stop_words=stop_words, seed=seed)
        self._index = SearchIndex(found.documents, found.language)
        self._matcher = Matcher(found.documents.texts, found.language)

    def check_row(self, row: int) -> None:
        if not 0 <= row < len(self.found.documents):
            raise DocsortError(f"There is no document {row}.")

    def search(self, query: str) -> dict[str, Any]:
        """Every match's row, best first, with the themes of the best and the forms to mark."""
        matches = self._matcher.match(query)
        rows = ranked(matches, self._matcher.lengths)
        if not len(rows) and (ids := self.found.documents.ids):
            rows = np.flatnonzero([id == query for id in ids])
        return {
            "rows": rows.tolist(),
            "themes": self._themes(rows[:_THEMED_HITS], query),
            "forms": matches.forms,
            "partial": matches.partial,
            "has_all": matches.has_all or not len(matches.rows),
        }

    def _themes(self, rows: np.ndarray, query: str) -> list[dict[str, Any]]:
        """Each hit in its best theme."""
        groups = self._index.group(rows, query)
        best = groups.assignments
        themes = [
            {"name": theme.label, "rows": rows[best == theme.id].tolist()}
            for theme in groups.clusters
            if theme.id in best
        ]
        if themes and (best == NO_GROUP).any():
            themes.append({"name": OTHER, "rows": rows[best == NO_GROUP].tolist()})
        return themes

    def related(self, row: int) -> dict[str, list[int]]:
        """The rows most like this one, and those that it cites or is cited by, most cited first."""
        self.check_row(row)
        found = self.found
        has_text = bool(found.documents.texts[row])
        related = {"similar": found.neighbours(row, _SIMILAR)[0].tolist() if has_text else []}
        if found.links is not None:
            sources, targets = found.links.T
            for name, rows in (
                ("cites", targets[sources == row]),
                ("cited_by", sources[targets == row]),
            ):
                related[name] = sorted(set(rows.tolist()), key=lambda r: (-found.times_cited[r], r))
        return related

    def analysis(self, labelling: Labelling | None = None) -> Analysis:
        return Analysis(self.curation.clustering(labelling), self.columns)

    def classifier(self, labelling: Labelling) -> Classifier:
        return train(self.found.documents.texts, _classes(labelling), **self._training)

    def review(self, labelling: Labelling) -> dict[str, Any]:
        """The documents not yet checked that a classifier is least certain of.

        Each is judged by a model that did not see it, since a model is sure of its own examples.
        """
        texts = self.found.documents.texts
        judged = cross_validate(texts, _classes(labelling), folds=_FOLDS, **self._training)
        group_named: dict[Any, int] = {
            group.name: id for id, group in labelling.outline.groups.items()
        }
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
            "versions": labelling.versions,
            "agreement": judged.accuracy,
            "doubts": doubts,
            "notices": judged.notices,
        }


def _classes(labelling: Labelling) -> list[str | None]:
    """Documents in no group are learned from as unlabelled text."""
    return [label or None for label in labelling.labels]


def _encoder_for_training(encoder: Any) -> Any:
    if is_choice(encoder, AUTO):
        return AUTO
    if encoder is None or is_choice(encoder, NO_ENCODER):
        return None
    # Only a named encoder can be found again by a saved classifier.
    return load_encoder(encoder).name
