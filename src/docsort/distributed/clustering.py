"""The result of clustering shards: a group for every document, and the text of a sample."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import polars as pl

from docsort.corpus.census import Census
from docsort.corpus.output import check_table_output, write_shards
from docsort.corpus.runners import running_on
from docsort.files.shards import Shard
from docsort.files.write import FilePath, TableWriter, with_results
from docsort.progress import stage
from docsort.similarity.rows import rows_by_group
from docsort.tasks.cluster_model import Assigned, ClusterModel
from docsort.tasks.clustering import Clustering
from docsort.tasks.groups import Cluster, describe


class ShardedClustering:
    """
    assignments: each document's cluster id, in input order; -1 where there was nothing to go on.
    clusters: their members are the sampled ones, most typical first, and then the rest in order.
    sample: a `Clustering` of the sampled documents, with the same ids and names. It has the tree,
        the strengths and the vectors.
    sampled: those documents' positions in the input.
    """

    def __init__(
        self,
        sample: Clustering,
        sampled: np.ndarray,
        assignments: np.ndarray,
        census: Census,
        scheduler: Any,
    ) -> None:
        self.sample, self.sampled, self.assignments = sample, sampled, assignments
        self.method, self.language = sample.method, sample.language
        self.evidence, self.notices = sample.evidence, sample.notices
        self._census, self._scheduler = census, scheduler
        others = assignments.copy()
        others[sampled] = -1
        by_group = rows_by_group(others, len(sample.clusters))
        self.clusters: list[Cluster] = [
            replace(cluster, members=np.concatenate([sampled[cluster.members], rest]))
            for cluster, rest in zip(sample.clusters, by_group, strict=True)
        ]

    @property
    def labels(self) -> list[str]:
        """Each document's group name; "" for none."""
        return np.array([*self._names, ""], object)[self.assignments].tolist()

    @property
    def _names(self) -> list[str]:
        return [cluster.label for cluster in self.clusters]

    def title(self, document: int) -> str:
        """A sampled document's title, or else the start of its text; "" for any other."""
        found = np.flatnonzero(self.sampled == document)
        return self.sample.title(int(found[0])) if len(found) else ""

    def scores(self) -> dict[str, float]:
        """Internal measures on the sample. With labels, external ones on every document."""
        from docsort.metrics import external_scores

        labels, gold = self._census.labels, self._census.label_ids
        known = np.array([bool(label) for label in labels])[gold]
        external = external_scores(gold[known], self.assignments[known]) if known.any() else {}
        return external | self.sample.internal_scores()

    def write(self, path: FilePath) -> None:
        """Write the input again with `cluster` and `cluster_label`; with a scheduler, in parts."""
        census = self._census
        check_table_output(path, census.shards.paths, self._scheduler)
        stage("Writing the table")
        with running_on(self._scheduler, census.shards) as runner:
            step = partial(_write_groups, self._names)
            write_shards(runner, step, path, census.shards, census.split(self.assignments))

    @property
    def model(self) -> ClusterModel:
        """What `save` writes, under the clusters' current labels."""
        for sampled, cluster in zip(self.sample.clusters, self.clusters, strict=True):
            sampled.label = cluster.label
        return self.sample.model

    def predict(self, texts: Any) -> np.ndarray:
        return self.assign(texts).clusters

    def assign(self, texts: Any) -> Assigned:
        return self.model.assign(texts, n_jobs=self.sample.fit.n_jobs)

    def save(self, path: FilePath) -> None:
        self.model.save(path)

    def to_dict(self) -> dict[str, Any]:
        """As a `Clustering`'s, with `n_sampled` in place of `strengths`."""
        whole = self.sample.to_dict()
        del whole["strengths"]
        for entry, cluster in zip(whole["clusters"], self.clusters, strict=True):
            entry.update(label=cluster.label, size=cluster.size, members=cluster.members.tolist())
        return whole | {
            "n_documents": len(self.assignments),
            "n_sampled": len(self.sampled),
            "assignments": self.assignments.tolist(),
        }

    def __repr__(self) -> str:
        return describe(len(self.assignments), self.clusters)


def _write_groups(names: list[str], writer: TableWriter, shard: Shard, groups: np.ndarray) -> None:
    labels, done = pl.Series([*names, ""]), 0
    for table in shard.tables(len(groups)):
        own = groups[done : (done := done + table.height)]
        writer.write(with_results(table, cluster=own, cluster_label=labels.gather(own)))
