"""The explorer's routes: the live page, and what it asks for."""

from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any, Literal

import numpy as np
from fastapi import FastAPI, HTTPException
from pydantic import Field
from starlette.responses import HTMLResponse, Response

from docsort.files.write import write_table
from docsort.report.excerpts import excerpt
from docsort.report.page import page_html
from docsort.server.access import Access
from docsort.server.bodies import Body
from docsort.server.guard import protect
from docsort.server.limits import Limits
from docsort.server.queues import Queue, Queues
from docsort.tasks.curation import Curation, Labelling
from docsort.tasks.explorer import Explorer
from docsort.themes.analysis import Analysis
from docsort.themes.breakdown_data import breakdowns_data, columns_data
from docsort.themes.page_data import places_data, summary_data, topics_data

_EXCERPT_LENGTH, _READING_LENGTH = 500, 200_000

Name = Annotated[str, Field(min_length=1, max_length=200)]
Query = Annotated[str, Field(max_length=500)]


class Excerpts(Body):
    """`whole` asks for as much as the reader shows, in which the page can find a match."""

    rows: list[int] = Field(max_length=500)
    whole: bool = False


class Search(Body):
    query: Query


class Change(Body):
    """`revision` is the state that the page shows. A request from another state is refused."""

    revision: str


class Rename(Change):
    topic: int
    name: Name


class Merge(Change):
    group: int
    into: int


class Split(Change):
    group: int
    n_clusters: int = Field(ge=2, le=20)


class Move(Change):
    rows: list[int] = Field(fail_fast=True)
    group: int | None = None
    name: Name | None = None


def explorer_app(explorer: Explorer, access: Access, n_jobs: int | None = None) -> FastAPI:
    app = FastAPI(openapi_url=None)
    protect(app, access, Limits(max_documents=len(explorer.found.documents)))
    # Whatever reads or changes the edits shares the medium queue, so it sees them one at a time.
    queues = Queues(Limits(), n_jobs)
    _add_browsing(app, explorer, queues)
    _add_editing(app, explorer, queues)
    _add_results(app, explorer, queues)
    return app


def _add_browsing(app: FastAPI, explorer: Explorer, queues: Queues) -> None:
    curation, documents = explorer.curation, explorer.found.documents
    found = explorer.found if curation.began_as_found else curation.clustering()
    fixed = {
        **summary_data(found, found.outline),
        **places_data(found, np.arange(len(documents))),
        "columns": columns_data(explorer.columns, np.arange(len(documents))),
        "live": True,
        "first_new_id": curation.history.start.next_id,
        "new_rows": curation.new_rows,
        "sampling": [],
    }
    fixed["notices"] += explorer.notices

    @app.get("/")
    async def page() -> Response:
        return HTMLResponse(page_html(fixed["title"]))

    @app.get("/api/corpus")
    async def corpus() -> Response:
        return await queues.medium.answer(lambda: fixed | _state(explorer))

    @app.get("/api/state")
    async def state() -> Response:
        return await queues.medium.answer(lambda: _state(explorer))

    @app.post("/api/excerpts")
    async def excerpts(body: Excerpts) -> Response:
        def one(row: int) -> dict[str, Any]:
            explorer.check_row(row)
            length = _READING_LENGTH if body.whole else _EXCERPT_LENGTH
            return {"row": row, **excerpt(documents, row, length)}

        return await queues.light.answer(lambda: [one(row) for row in body.rows])

    @app.get("/api/documents/{row}")
    async def document(row: int) -> Response:
        def whole() -> dict[str, Any]:
            return {"row": row, **explorer.related(row), **excerpt(documents, row, _READING_LENGTH)}

        return await queues.light.answer(whole)

    @app.post("/api/search")
    async def search(body: Search) -> Response:
        return await queues.light.answer(lambda: explorer.search(body.query))


def _add_editing(app: FastAPI, explorer: Explorer, queues: Queues) -> None:
    curation = explorer.curation

    async def change(make: Callable[..., None], body: Change) -> Response:
        def work() -> dict[str, Any]:
            _check_current(curation, body)
            make(**body.model_dump(exclude={"revision"}))
            return _state(explorer)

        return await queues.medium.answer(work)

    @app.post("/api/rename")
    async def rename(body: Rename) -> Response:
        return await change(curation.rename, body)

    @app.post("/api/merge")
    async def merge(body: Merge) -> Response:
        return await change(curation.merge, body)

    @app.post("/api/split")
    async def split(body: Split) -> Response:
        return await change(curation.split, body)

    @app.post("/api/move")
    async def move(body: Move) -> Response:
        return await change(curation.move, body)

    @app.post("/api/undo")
    async def undo(body: Change) -> Response:
        return await change(curation.history.undo, body)

    @app.post("/api/redo")
    async def redo(body: Change) -> Response:
        return await change(curation.history.redo, body)


def _add_results(app: FastAPI, explorer: Explorer, queues: Queues) -> None:
    curation = explorer.curation

    async def as_shown(body: Change) -> Labelling:
        def work() -> Labelling:
            _check_current(curation, body)
            return curation.labelling()

        return await queues.medium.run(work)

    async def hand_over(
        name: str, write: Callable[[Analysis, Path], None], body: Change
    ) -> Response:
        labelling = await as_shown(body)
        return await _download(
            queues.heavy, name, lambda to: write(explorer.analysis(labelling), to)
        )

    @app.post("/api/export/{format}")
    async def export(format: Literal["csv", "xlsx", "jsonl", "parquet"], body: Change) -> Response:
        labelling = await as_shown(body)
        return await _download(
            queues.heavy, f"groups.{format}", lambda to: write_table(curation.table(labelling), to)
        )

    @app.post("/api/clustering")
    async def clustering(body: Change) -> Response:
        labelling = await as_shown(body)
        return await _download(
            queues.heavy, "groups.model", lambda to: curation.clustering(labelling).save(to)
        )

    @app.post("/api/report")
    async def report(body: Change) -> Response:
        return await hand_over("groups.html", Analysis.write_report, body)

    @app.post("/api/summary/{format}")
    async def summary(format: Literal["xlsx", "csv"], body: Change) -> Response:
        return await hand_over(f"summary.{format}", Analysis.write_summary, body)

    @app.post("/api/chart/{format}")
    async def chart(format: Literal["svg", "png"], body: Change) -> Response:
        return await hand_over(f"chart.{format}", Analysis.write_chart, body)

    @app.post("/api/train")
    async def train(body: Change) -> Response:
        labelling = await as_shown(body)
        return await queues.heavy.answer(lambda: explorer.review(labelling))

    @app.post("/api/model")
    async def model(body: Change) -> Response:
        labelling = await as_shown(body)
        return await _download(
            queues.heavy, "groups.model", lambda to: explorer.classifier(labelling).save(to)
        )


def _check_current(curation: Curation, body: Change) -> None:
    if body.revision != curation.history.revision:
        raise HTTPException(409, "The groups have changed since this page last showed them.")


def _state(explorer: Explorer) -> dict[str, Any]:
    curation, history = explorer.curation, explorer.curation.history
    return {
        **topics_data(curation.outline, np.arange(len(curation.documents))),
        **breakdowns_data(explorer.columns, curation.outline),
        "origin": history.origin,
        "revision": history.revision,
        "versions": history.versions,
        "last_edit": history.edits[-1]["summary"] if history.edits else None,
        "last_undone": history.undone[-1]["summary"] if history.undone else None,
        "checked": sorted(curation.checked),
    }


async def _download(queue: Queue, name: str, write: Callable[[Path], None]) -> Response:
    """Results go to the browser, which saves them: no request names a place on this machine."""

    def content() -> bytes:
        with TemporaryDirectory() as folder:
            write(path := Path(folder) / name)
            return path.read_bytes()

    return Response(await queue.run(content), media_type="application/octet-stream")
