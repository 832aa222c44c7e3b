"""Give a model's groups their order, names and members."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from docsort.clustering.clarity import clarities
from docsort.labelling.custom import renamed
from docsort.labelling.names import GroupName, name_key, unused_name
from docsort.progress import stage
from docsort.similarity.rows import rows_by_group
from docsort.themes.fit import Fit
from docsort.themes.groups import NO_GROUP, Cluster
from docsort.themes.model import ClusterModel, Placement
from docsort.threads import together

NON_ANSWERS = "No answer"
_TEXTS_FOR_NAMER = 8


def largest_first(
    model: ClusterModel, placed: Placement, n_fixed: int = 0
) -> tuple[ClusterModel, Placement]:
    """Reorder the groups after the first `n_fixed`. The ids stay in their places."""
    model, places = order_by_size(model, placed.groups, n_fixed)
    return model, placed._replace(groups=places[placed.groups])


def order_by_size(
    model: ClusterModel, members: np.ndarray, n_fixed: int
) -> tuple[ClusterModel, np.ndarray]:
    """The model by how often each place is among `members`, and each group's new place, then -1."""
    sizes = np.bincount(members + 1, minlength=len(model.groups) + 1)[1:]
    order = np.append(np.arange(n_fixed), n_fixed + np.argsort(-sizes[n_fixed:], kind="stable"))
    places = np.append(np.argsort(order), NO_GROUP)
    groups = [
        replace(model.groups[old], id=model.groups[new].id)
        for new, old in enumerate(order.tolist())
    ]
    model = replace(
        model,
        groups=groups,
        leaf_groups=places[model.leaf_groups],
        closest=model.closest[order],
        least=model.least[order],
    )
    return model, places


def named_clusters(
    fit: Fit,
    model: ClusterModel,
    placed: Placement,
    parents: np.ndarray | None = None,
    taken: Sequence[str] = (),
    representatives: np.ndarray | None = None,
) -> list[Cluster]:
    """A cluster for each of the model's groups. A group keeps any name and terms that it has.

    parents: each group's broader theme. Groups are named to differ from their siblings above all.
    taken: names to avoid.
    representatives: rows, such as medoids, that come first in their groups.
    """
    stage("Naming groups")
    members = _ranked_members(fit, model, placed, representatives)
    taken = [*taken, *filter(None, model.names)]
    is_described = np.array([*(bool(group.name and group.terms) for group in model.groups), True])
    is_described |= fit.sample.says_nothing  # Its words would make "N" of "N/A".
    row_groups = fit.by_row(np.where(is_described[placed.groups], NO_GROUP, placed.groups))
    present = np.unique(row_groups[row_groups >= 0])
    labels = np.where(row_groups < 0, NO_GROUP, np.searchsorted(present, row_groups))
    siblings, namer = None if parents is None else parents[present], fit.sample.namer
    found, clear = together(
        partial(namer.name, labels, siblings, taken),
        lambda: clarities(fit.sample.features, row_groups, model.centroids, fit.sample.signal),
        n_entries=fit.sample.features.counts.nnz,
    )
    names = dict(zip(present.tolist(), found, strict=True))
    asked = [place for place in names if not model.groups[place].name]
    if fit.namer is not None and asked:
        texts = [_texts_of(fit, members[place][:_TEXTS_FOR_NAMER]) for place in asked]
        answers = renamed([names[place] for place in asked], texts, fit.namer, taken)
        names.update(zip(asked, answers, strict=True))

    used = {name_key(name) for name in [*taken, *(name.label for name in names.values())]}
    clusters = []
    for place, (group, rows) in enumerate(zip(model.groups, members, strict=True)):
        if (name := names.get(place)) is None and group.name:
            name = GroupName(group.name, group.terms, [])
        elif name is None:
            is_theirs = place in model.leaf_groups[model.leaf_branches == model.non_answers]
            is_theirs |= fit.sample.says_nothing
            label = _non_answers_name(fit, rows) if is_theirs else "Other"
            label = unused_name(
                NON_ANSWERS if is_theirs and name_key(label) in used else label, used
            )
            used.add(name_key(label))
            name = GroupName(label, group.terms, [])
        label, terms = group.name or name.label, tuple(name.centroid_terms)
        clusters.append(
            Cluster(group.id, label, name.terms, rows, None, terms, clarity=clear[place])
        )
    return clusters


def _non_answers_name(fit: Fit, members: np.ndarray) -> str:
    """The answer that most of them give, which is in the writers' language, if there is one."""
    texts = [" ".join(text.split()) for text in _texts_of(fit, members)]
    alike = sum(text.lower() == texts[0].lower() for text in texts)
    return texts[0] if 2 * alike > len(texts) else NON_ANSWERS


def _texts_of(fit: Fit, documents: np.ndarray) -> list[str]:
    """The sampled ones among these documents, without their boilerplate."""
    sampled = np.searchsorted(fit.positions, documents[np.isin(documents, fit.positions)])
    return [fit.sample.distinct.texts[at] for at in fit.sample.text_of[sampled].tolist()]


def _ranked_members(
    fit: Fit, model: ClusterModel, placed: Placement, representatives: np.ndarray | None
) -> list[np.ndarray]:
    """Each group's documents: its medoid or seed, the rest by strength, and then the repeats.

    Documents outside the sample come last, in order.
    """
    sample, groups = fit.sample, placed.groups[fit.positions]
    rows = np.where(sample.rows < 0, len(sample) + sample.text_of, sample.rows)
    # Among equals, such as non-answers, the commonest text is the most typical.
    copies = np.bincount(sample.text_of)[sample.text_of]
    order = np.lexsort((sample.text_of, -copies, -placed.similarities[fit.positions].round(5)))
    is_repeat = np.ones(len(rows), bool)
    is_repeat[order[np.unique(rows[order], return_index=True)[1]]] = False
    follows = ~np.isin(rows, () if representatives is None else representatives)
    order = order[np.lexsort((follows[order], is_repeat[order]))]
    others = placed.groups.copy()
    others[fit.positions] = NO_GROUP
    return [
        np.concatenate([fit.positions[order[first]], rest])
        for first, rest in zip(
            rows_by_group(groups[order], len(model.groups)),
            rows_by_group(others, len(model.groups)),
            strict=True,
        )
    ]
