"""The service's requests and answers, from which its OpenAPI description is made."""

from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field

from docsort.classification.labels import Label, Labels
from docsort.server.limits import MOST_STOP_WORDS
from docsort.tasks.methods import METHODS

_EXAMPLE = ["I was charged twice", "Refund the second charge", "My parcel is late", "Lost parcel"]

Word = Annotated[str, Field(max_length=100)]


class Body(BaseModel):
    """Unknown fields are refused, so that a misspelt option is never silently ignored."""

    model_config = ConfigDict(extra="forbid", strict=True)


class Texts(Body):
    texts: list[str | None] = Field(
        fail_fast=True, description="null counts as an empty text.", examples=[_EXAMPLE]
    )


class Classify(Texts):
    min_confidence: float = Field(0, ge=0, le=1, description="Abstain below this.")


class Explain(Body):
    text: str = Field(examples=_EXAMPLE[:1])
    label: Label | None = Field(None, description="Default: the best class.", examples=[None])
    n_reasons: int = Field(10, ge=1, le=1000)


class _Grouping(Texts):
    language: Word | None = Field(None, description="Default: detected.", examples=["en"])
    stop_words: list[Word] = Field([], max_length=MOST_STOP_WORDS, fail_fast=True, examples=[[]])


class Cluster(_Grouping):
    n_clusters: int | None = Field(
        None, ge=1, le=1000, description="Default: chosen from the data.", examples=[2]
    )
    method: Word = Field("auto", description=", ".join(METHODS))
    seed: int = Field(0, ge=0, lt=2**32)


class ClusterResults(_Grouping):
    query: str | None = Field(None, max_length=1000, description="Its words name no group.")


class Classified(BaseModel):
    """One entry a text. `predicted` is null where the classifier abstained."""

    predicted: list[Labels]
    confidence: list[float]
    fits: list[bool] = Field(description="False for a text unlike those the model was trained on.")


class Explained(BaseModel):
    """Each reason has a `kind`, a `text` and a `weight`, negative if it spoke against the class."""

    predicted: Labels
    confidence: float
    reasons: list[dict[str, str | float]]


class Assigned(BaseModel):
    """One entry a text. `fits` is false where even the nearest cluster is a poor match."""

    clusters: list[int]
    labels: list[str]
    strengths: list[float]
    fits: list[bool]
    memberships: list[list[int]] | None = Field(None, description="From a model made with --multi.")
    passages: list[list[str]] | None = Field(None, description="One for each of `memberships`.")


class Group(BaseModel):
    """`members` are positions in `texts`, most typical first."""

    id: int
    label: str
    size: int
    terms: list[str]
    typical: list[str]
    members: list[int]


class Grouped(BaseModel):
    """`assignments` has each text's cluster id, or -1."""

    method: str
    language: str
    clusters: list[Group]
    assignments: list[int]
    strengths: list[float]
    evidence: dict[str, Any]
    notices: list[str]


class Refusal(BaseModel):
    detail: str
