"""What stands behind a result: its model, its fit, and where each document was placed."""

from dataclasses import dataclass
from functools import cached_property

from docsort.errors import DocsortError
from docsort.themes.fit import Fit
from docsort.themes.hierarchy import Hierarchy
from docsort.themes.mentions import Mentions
from docsort.themes.model import ClusterModel, Placement
from docsort.threads import use_threads


@dataclass(eq=False)
class Origin:
    """The model that made a result, what it was fitted on, and where it placed each document."""

    fit: Fit
    model: ClusterModel
    placed: Placement
    shared_hierarchy: Hierarchy | None = None
    mentions: Mentions | None = None

    @cached_property
    def hierarchy(self) -> Hierarchy:
        if self.model.multi:
            raise DocsortError("With several themes a document, the groups form no tree.")
        with use_threads(self.fit.n_jobs):
            return self.shared_hierarchy or Hierarchy.of(self.fit, self.model, self.placed)
