"""The HTTP service: a saved model's answers, and clustering of posted documents."""

import threading
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from dataclasses import asdict
from typing import Any

import numpy as np
from fastapi import FastAPI, Request
from fastapi_offline import FastAPIOffline
from starlette.responses import JSONResponse, RedirectResponse, Response

from docsort import __version__
from docsort.representation.encoder import no_downloads
from docsort.server import bodies
from docsort.server.access import Access
from docsort.server.batches import Batches, Columns
from docsort.server.guard import protect
from docsort.server.limits import Limits, too_many
from docsort.server.parsing import LargeBodyRoute
from docsort.server.queues import json_response
from docsort.server.scheduler import LIGHT_SECONDS, Scheduler
from docsort.server.warm_up import ClusteringEncoder, warm_clustering, warm_encoder, warm_model
from docsort.tasks.classifier import Classifier
from docsort.tasks.cluster import cluster
from docsort.tasks.cluster_results import MOST_RESULTS, cluster_results
from docsort.themes.model import ClusterModel

Model = Classifier | ClusterModel | None

_REFUSALS: dict[int | str, dict[str, Any]] = {
    413: {"model": bodies.Refusal, "description": "Too many bytes or documents"},
    422: {"model": bodies.Refusal, "description": "Bad input; the detail names the cause"},
    429: {"model": bodies.Refusal, "description": "The queue is full; see Retry-After"},
}


def service_app(
    model: Model,
    access: Access,
    limits: Limits,
    n_jobs: int | None = None,
    encoder: str | None = None,
) -> FastAPI:
    """The service. It warms up in the background once started, and answers meanwhile.

    encoder: "auto", a name or a folder, for /cluster. A saved model brings its own.
    """
    # First, so that a model or an encoder that cannot answer stops the command.
    if model is not None:
        warm_model(model)
    clustering_encoder = warm_encoder(encoder)
    warm = threading.Event()

    def warm_up() -> None:
        with no_downloads():
            warm_clustering(clustering_encoder)
        warm.set()

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        threading.Thread(target=warm_up, daemon=True).start()
        yield

    app = FastAPIOffline(
        title="docsort",
        version=__version__,
        description=f"Limits: {limits.max_megabytes} MB, {limits.max_documents:,} texts a request.",
        redoc_url=None,
        lifespan=lifespan,
    )
    app.router.route_class = LargeBodyRoute
    protect(app, access, limits)
    scheduler = Scheduler(limits, n_jobs)
    if isinstance(model, Classifier):
        _add_classifying(app, model, scheduler)
    if isinstance(model, ClusterModel):
        _add_assigning(app, model, scheduler)
    _add_clustering(app, scheduler, clustering_encoder)

    @app.get("/health", responses={503: {"description": "Still warming up"}})
    async def health() -> Response:
        """Passes once every kernel is compiled and loaded. Needs no token."""
        if warm.is_set():
            return JSONResponse({"status": "ok"})
        return JSONResponse({"status": "warming up"}, 503)

    @app.get("/info")
    async def info() -> dict[str, Any]:
        """The version, the limits, and the model's classes or cluster names."""
        about = {"version": __version__, "limits": asdict(limits)}
        if isinstance(model, ClusterModel):
            return about | {"clusters": model.names}
        return about | ({"method": model.method, "classes": model.classes} if model else {})

    @app.get("/", include_in_schema=False)
    async def home() -> Response:
        return RedirectResponse("docs")

    return app


def _add_classifying(app: FastAPI, model: Classifier, scheduler: Scheduler) -> None:
    encodes = _has_encoder(model)
    sort = _sorter(lambda *asked: model.sort(*asked).to_dict(), encodes, scheduler)

    @app.post("/classify", response_model=bodies.Classified, responses=_REFUSALS)
    async def classify(request: Request, body: bodies.Classify) -> Response:
        """Sort texts into the model's classes."""
        return await sort(request, body.texts, body.min_confidence)

    @app.post("/explain", response_model=bodies.Explained, responses=_REFUSALS)
    async def explain(request: Request, body: bodies.Explain) -> Response:
        """The decision on one text, with the words, neighbours or rules behind it."""
        cost = scheduler.sorting_cost([body.text], encodes)
        asked = body.model_dump()
        return await scheduler.sort(request, cost, lambda: model.explain(**asked).to_dict())


def _add_assigning(app: FastAPI, model: ClusterModel, scheduler: Scheduler) -> None:
    def assigned(texts: list[str | None]) -> Columns:
        columns = model.assign(texts)._asdict().items()
        return {name: c.tolist() if isinstance(c, np.ndarray) else c for name, c in columns}

    sort = _sorter(assigned, _has_encoder(model), scheduler)

    @app.post("/assign", response_model=bodies.Assigned, responses=_REFUSALS)
    async def assign(request: Request, body: bodies.Texts) -> Response:
        """Put texts in the saved clusters."""
        return await sort(request, body.texts)


def _add_clustering(app: FastAPI, scheduler: Scheduler, encoder: ClusteringEncoder) -> None:
    @app.post("/cluster", response_model=bodies.Grouped, responses=_REFUSALS)
    async def cluster_texts(request: Request, body: bodies.Cluster) -> Response:
        """Find and name the groups in some texts."""
        used = None if body.method.lower() == "c3m" else encoder  # C3M works on counts alone.
        cost = scheduler.clustering_cost(body.texts, used is not None, body.n_clusters)
        asked = body.model_dump(exclude={"texts"})
        return await scheduler.cluster(
            request, cost, lambda: cluster(body.texts, encoder=used, **asked).to_dict()
        )

    @app.post("/cluster-results", response_model=bodies.Grouped, responses=_REFUSALS)
    async def cluster_search_results(request: Request, body: bodies.ClusterResults) -> Response:
        """Group up to 1,000 search results under phrases. Groups may overlap."""
        if len(body.texts) > MOST_RESULTS:
            raise too_many(MOST_RESULTS, "search results")
        cost = scheduler.clustering_cost(body.texts, encodes=False)
        asked = body.model_dump(exclude={"texts"})
        return await scheduler.cluster(
            request, cost, lambda: cluster_results(body.texts, **asked).to_dict()
        )


def _sorter(
    work: Callable[..., Columns], encodes: bool, scheduler: Scheduler
) -> Callable[..., Awaitable[Response]]:
    """`work` in the queue for its cost. Light requests share calls, unless there is an encoder."""
    batches = Batches(work)

    async def sort(request: Request, texts: list[str | None], *options: Any) -> Response:
        cost = scheduler.sorting_cost(texts, encodes)
        if cost <= LIGHT_SECONDS and not encodes:
            return json_response(await batches.run(texts, *options))
        return await scheduler.sort(request, cost, lambda: work(texts, *options))

    return sort


def _has_encoder(model: Model) -> bool:
    if isinstance(model, Classifier):
        return model.needs_encoder
    return bool(model and model.encoder)
