"""The report, the map and the HTTP service.

Run as a module, this serves a saved scikit-learn pipeline, plainly or inside docsort's service.
"""

import asyncio
import json
import re
import secrets
import shutil
import socket
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any

import httpx
import joblib
import numpy as np
import psutil
from fastapi import FastAPI, Response
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

import docsort
from benchmarks.harness import Bench
from docsort.report.write import write_report
from docsort.representation.layout import lay_out
from docsort.server.access import Access
from docsort.server.bodies import Classify
from docsort.server.limits import Limits
from docsort.server.queues import json_response
from docsort.server.run import address_of, listen, run
from docsort.server.service import service_app
from docsort.tasks.classifier import Classifier, Predictions

RATE_SECONDS, SOAK_SECONDS, MAP_POINTS = 2, 60, 100_000
SPARE_MEGABYTES, WATCH_SECONDS = 400, 8
_TOKEN = secrets.token_hex(16)

# Pans on every frame, and gives the milliseconds between frames.
_PAN = """async () => {
  const canvas = document.querySelector("canvas");
  const times = [];
  for (let frame = 0; frame <= 120; frame++) {
    const key = frame % 8 < 4 ? "ArrowLeft" : "ArrowRight";
    canvas.dispatchEvent(new KeyboardEvent("keydown", { key }));
    times.push(await new Promise(requestAnimationFrame));
  }
  return times.slice(1).map((time, frame) => time - times[frame]);
}"""


def bench_report(bench: Bench) -> None:
    texts = bench.corpus("20newsgroups")["document"].to_list()
    path = bench.scratch / "report.html"
    write_report(docsort.cluster(texts[::10]), path)
    runs = []
    for _ in range(bench.repeats):  # A fresh clustering each time, as it caches its levels.
        clustered = bench.time(lambda: docsort.cluster(texts), 1)
        found = clustered.result
        runs.append(
            [clustered.seconds, bench.time(lambda f=found: write_report(f, path), 1).seconds]
        )
    clustering, report = np.min(runs, axis=0).tolist()
    layout = bench.time(lambda: lay_out(found.vectors, found.assignments)).seconds
    bench.table(
        "The report on 20 Newsgroups (target: adds at most 0.5, under 15 MB)",
        ["clustering, s", "report, s", "of which the map, s", "adds", "MB"],
        [[clustering, report, layout, report / clustering, path.stat().st_size / 1e6]],
    )


def bench_map(bench: Bench) -> None:
    from playwright.sync_api import sync_playwright

    posts = bench.corpus("20newsgroups")["document"]
    lines = posts.str.split("\n").explode().str.strip_chars().unique(maintain_order=True)
    source = bench.scratch / "lines.parquet"
    lines.filter(lines.str.len_chars() > 60).sample(MAP_POINTS, seed=0).to_frame().write_parquet(
        source
    )
    rows = []
    with (
        running_server("docsort", "explore", source, "--no-browser", "--token", _TOKEN) as (
            port,
            _,
        ),
        sync_playwright() as playwright,
    ):
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for density in (1, 2):
            page = browser.new_page(
                viewport={"width": 1440, "height": 900}, device_scale_factor=density
            )
            start = time.perf_counter()
            page.goto(f"http://127.0.0.1:{port}/?token={_TOKEN}")
            page.wait_for_selector(".card")
            loaded, frames = time.perf_counter() - start, page.evaluate(_PAN)
            rows.append(
                [density, loaded, 1000 / statistics.mean(frames), np.percentile(frames, 95)]
            )
            page.close()
    bench.table(
        f"Panning the live map of {MAP_POINTS:,} points in headless Chromium (60 frames/s at most)",
        ["pixel density", "page load, s", "frames/s", "95th percentile frame, ms"],
        rows,
    )


def bench_requests(bench: Bench) -> None:
    rows = []
    for name in ("banking77", "20newsgroups"):
        path, texts, _ = _trained(bench, name)
        train = bench.corpus(name, "train")
        peer = make_pipeline(TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True), LinearSVC())
        joblib.dump(peer.fit(train["document"], train["label"]), saved := bench.scratch / "peer")
        rates = []
        for command in (
            ("docsort", "serve", path),
            (__name__, saved, "plain"),
            (__name__, saved, "ours"),
        ):
            with running_server(*command, warm=True) as (port, _):
                rates.append([_load(port, texts, n, RATE_SECONDS).rate for n in (1, 32)])
        rows += [
            [name, clients, ours, plain, ours / plain, inside, ours / inside]
            for clients, ours, plain, inside in zip((1, 32), *rates, strict=True)
        ]
    bench.table(
        "Requests a second, one document each, beside the 1-2-gram LinearSVC pipeline (target: 2x)",
        [
            "corpus",
            "clients",
            "docsort",
            "pipeline on FastAPI and Uvicorn",
            "ratio",
            "pipeline in docsort's service, batched too",
            "ratio",
        ],
        rows,
    )


def bench_soak(bench: Bench) -> None:
    path, texts, expected = _trained(bench, "banking77")
    heavy = {"texts": bench.corpus("20newsgroups")["document"].to_list()[::2]}
    rows = []

    def record(phase: str, load: _Load) -> None:
        wrong = sum(answer != expected[at] for at, answer in load.answers)
        slow = 1000 * np.percentile(load.latencies, 99)
        rows.append([phase, len(load.answers), wrong, slow, process.memory_info().rss / 1e6])

    with running_server("docsort", "serve", path, warm=True) as (port, process):
        for part in range(1, 5):
            record(f"32 clients, quarter {part}", _load(port, texts, 32, SOAK_SECONDS / 4))
        record("1 client", _load(port, texts, 1, 1))
        with ThreadPoolExecutor(1) as pool:
            url = f"http://127.0.0.1:{port}/cluster"
            clustering = pool.submit(httpx.post, url, json=heavy, timeout=120, trust_env=False)
            record("1 client, beside a large /cluster", _load(port, texts, 1, 2))
            clustering.result().raise_for_status()
    bench.table(
        f"{SOAK_SECONDS} s of concurrent clients (target: the library's answers, flat memory)",
        ["phase", "requests", "errors or wrong answers", "99th percentile, ms", "server, MB"],
        rows,
    )


def bench_stalls(bench: Bench) -> None:
    """Requests that could stall the service, one at a time. The cap on memory needs Linux."""
    path, texts, _ = _trained(bench, "banking77")
    queries = bench.corpus("banking77")["document"].sample(1000, seed=0).to_list()
    posts = bench.corpus("20newsgroups")["document"].to_list()[::2]
    many = {"texts": queries, "n_clusters": 900}
    # Each case has the bytes to send, and the seconds after which its client leaves.
    cases = {
        "9 MB of empty lists": (_post("/classify", {"texts": [[]] * 3_000_000}), None),
        "30 MB of empty lists": (_post("/classify", {"texts": [[]] * 10_000_000}), None),
        "1,000 texts, 900 clusters": (_post("/cluster", many), None),
        "the same, top-down": (_post("/cluster", many | {"method": "top-down"}), 4),
        "9,000 posts, abandoned": (_post("/cluster", {"texts": posts}), 1),
        "stalled headers": (b"POST /classify HTTP/1.1\r\nHost: local", None),
    }
    with running_server("docsort", "serve", path, warm=True) as (port, process):
        cap = process.memory_info().data + SPARE_MEGABYTES * 1_000_000
        process.rlimit(psutil.RLIMIT_DATA, (cap, cap))
        rows = [[name, *_beside(port, process, texts[:9], *case)] for name, case in cases.items()]
    bench.table(
        f"One costly request, with {SPARE_MEGABYTES} MB to spare "
        "(target: it ends within 2 s, or the others stay under 100 ms)",
        [
            "request",
            "outcome",
            "after, s",
            "slowest /health, ms",
            "slowest nine-text /classify, ms",
            "added MB",
            "CPU s in the next 2 s",
        ],
        rows,
    )


def _post(route: str, body: Any) -> bytes:
    content = json.dumps(body, separators=(",", ":")).encode()
    head = f"POST {route} HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
    return f"{head}Content-Length: {len(content)}\r\n\r\n".encode() + content


def _beside(
    port: int, process: psutil.Process, texts: list[str], request: bytes, patience: float | None
) -> list[Any]:
    """Send one request, and watch light ones and the server's memory until it ends."""

    def send() -> tuple[str, float]:
        start, outcome = time.perf_counter(), "client left"
        with (
            socket.create_connection(("127.0.0.1", port), patience or WATCH_SECONDS) as connection,
            suppress(TimeoutError),
        ):
            connection.sendall(request)
            outcome = connection.recv(12)[9:].decode() or "closed"
        return outcome, time.perf_counter() - start

    def milliseconds(method: str, route: str, body: Any = None) -> float:
        return (
            1000
            * client.request(method, route, json=body).raise_for_status().elapsed.total_seconds()
        )

    samples, before = [], process.memory_info().rss
    with (
        httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False, timeout=60) as client,
        ThreadPoolExecutor(1) as pool,
    ):
        sending = pool.submit(send)
        while not (samples and sending.done()):
            light = (
                milliseconds("GET", "/health"),
                milliseconds("POST", "/classify", {"texts": texts}),
            )
            samples.append([*light, (process.memory_info().rss - before) / 1e6])
            time.sleep(0.005)
    busy = sum(process.cpu_times()[:2])
    time.sleep(2)
    return [
        *sending.result(),
        *np.max(samples, axis=0).tolist(),
        sum(process.cpu_times()[:2]) - busy,
    ]


def _trained(bench: Bench, name: str) -> tuple[Any, list[str], list[dict[str, Any]]]:
    """A saved model, some test texts, and the library's answer for each."""
    train = bench.corpus(name, "train")
    model = docsort.train(train["document"], train["label"])
    model.save(path := bench.scratch / f"{name}.model")
    texts = bench.corpus(name, "test")["document"].sample(500, seed=0).to_list()
    return path, texts, [model.sort([text]).to_dict() for text in texts]


@contextmanager
def running_server(*arguments: object, warm: bool = False) -> Iterator[tuple[int, psutil.Process]]:
    """A module's server on a free loopback port."""
    command = [sys.executable, "-m", *map(str, arguments), "--port", "0"]
    with psutil.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            port = int(re.search(r"127\.0\.0\.1:(\d+)", process.stdout.readline())[1])
            health = f"http://127.0.0.1:{port}/health"
            while warm and not httpx.get(health, trust_env=False, timeout=60).is_success:
                time.sleep(0.2)
            yield port, process
        finally:
            process.kill()


@dataclass
class _Load:
    """Each answer is (the text's position, its JSON, or None for an error)."""

    answers: list[tuple[int, Any]] = field(default_factory=list)
    latencies: list[float] = field(default_factory=list)
    rate: float = 0


def _load(port: int, texts: list[str], clients: int, seconds: float) -> _Load:
    """Post to /classify without pause. A full HTTP client would be slower than the server."""
    requests = [_post("/classify", {"texts": [text]}) for text in texts]
    load, start = _Load(), time.perf_counter()

    async def client(at: int) -> None:
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        while (sent := time.perf_counter()) < start + seconds:
            at = (at + 1) % len(requests)
            writer.write(requests[at])
            header = await reader.readuntil(b"\r\n\r\n")
            body = await reader.readexactly(int(re.search(rb"content-length: (\d+)", header)[1]))
            load.latencies.append(time.perf_counter() - sent)
            load.answers.append((at, json.loads(body) if b" 200 " in header[:15] else None))
        writer.close()

    async def crowd() -> None:
        await asyncio.gather(*(client(15 * number) for number in range(clients)))

    asyncio.run(crowd())
    load.rate = sum(answer is not None for _, answer in load.answers) / (
        time.perf_counter() - start
    )
    return load


class _Peer(Classifier):
    """The pipeline, answering the calls that the service makes."""

    def __init__(self, pipeline: Any) -> None:
        self.pipeline, self.classes, self.model = pipeline, pipeline.classes_.tolist(), None

    def sort(self, texts: Any, *options: Any) -> Predictions:
        scores = self.pipeline.decision_function(texts)
        answers = Predictions([self.classes[best] for best in scores.argmax(1)], scores.max(1))
        answers.fits = np.ones(len(texts), bool)
        return answers

    def explain(self, text: str) -> None:
        """Only the warm-up calls this."""


def _plain_app(peer: _Peer) -> FastAPI:
    """The peer as its users would serve it, with no guards and no hand-over to a thread."""
    app = FastAPI()
    app.get("/health")(lambda: "ok")

    @app.post("/classify")
    async def classify(body: Classify) -> Response:
        return json_response(peer.sort(body.texts).to_dict())

    return app


if __name__ == "__main__":
    peer = _Peer(joblib.load(sys.argv[1]))
    app = _plain_app(peer) if sys.argv[2] == "plain" else service_app(peer, Access(), Limits())
    with listen("127.0.0.1", 0) as listener:
        print(address_of(listener), flush=True)
        run(app, listener)
