import shutil
import threading
import time
from contextlib import ExitStack
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

import docsort

settings.register_profile(
    "quick",
    max_examples=40,
    deadline=None,
    derandomize=True,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def corpora():
    folder = Path(__file__).resolve().parents[2] / "shared" / "corpora"
    if not folder.is_dir():
        pytest.skip("needs the corpora in ../shared/corpora")
    return folder


@pytest.fixture(scope="session")
def tickets_file():
    return Path(__file__).resolve().parents[1] / "examples" / "tickets.csv"


@pytest.fixture(scope="session")
def tickets(tickets_file):
    return docsort.read(tickets_file, text="text", id="id", label="team")


@pytest.fixture(scope="session")
def found(tickets):
    return docsort.cluster(tickets, n_clusters=5)


@pytest.fixture(scope="session")
def classifier(tickets):
    return docsort.train(tickets.texts, tickets.labels)


@pytest.fixture
def serving():
    """Start an app on a free loopback port, and give its address."""
    from docsort.server.run import address_of, listen, server_for

    with ExitStack() as stack:

        def start(app):
            listener = stack.enter_context(listen("127.0.0.1", 0))
            server = server_for(app)
            thread = threading.Thread(target=server.run, args=[[listener]], daemon=True)
            thread.start()
            stack.callback(thread.join)
            stack.callback(setattr, server, "should_exit", True)
            while thread.is_alive() and not server.started:
                time.sleep(0.01)
            return address_of(listener)

        yield start


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs chromium on PATH")
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def page(browser):
    """A page that fails its test on a script error, a breach of policy or an outside request."""
    page = browser.new_page(viewport={"width": 1300, "height": 800}, reduced_motion="reduce")
    problems = []

    def on_request(request):
        if not request.url.startswith(("file:", "data:", "blob:", "http://127.0.0.1:")):
            problems.append(request.url)

    page.on("request", on_request)
    page.on("pageerror", lambda error: problems.append(error.message))
    page.on("console", lambda line: "Policy" in line.text and problems.append(line.text))
    page.problems = problems
    yield page
    page.close()
    assert problems == []


@pytest.fixture
def show(page, tmp_path):
    """Write a result's report, and open it."""
    from docsort.report.write import write_report

    def show(result):
        write_report(result, tmp_path / "report.html")
        page.goto((tmp_path / "report.html").as_uri())

    return show


@pytest.fixture(scope="session", autouse=True)
def _own_cache(tmp_path_factory):
    """Tests share built graphs and vectors with each other, and never with the user."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DOCSORT_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(autouse=True, scope="session")
def _words_by_default():
    """Tests go by words, whether or not a model is here, unless they ask for `default_model`."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("docsort.representation.meaning.default_encoder", lambda english: None)
        patch.setattr("docsort.tasks.train_linear.default_encoder", lambda english: None)
        yield


@pytest.fixture
def default_model(monkeypatch):
    from docsort.representation.encoder import default_encoder

    if default_encoder(english=True) is None:
        pytest.skip("needs the default encoder, which could not be downloaded")
    monkeypatch.setattr("docsort.representation.meaning.default_encoder", default_encoder)
    monkeypatch.setattr("docsort.tasks.train_linear.default_encoder", default_encoder)
    return default_encoder(english=True)


@pytest.fixture(scope="session")
def feedback_file(tickets_file):
    return tickets_file.with_name("feedback.csv")


@pytest.fixture(scope="session")
def feedback(feedback_file):
    """Groups of documents that have a region, a plan, a rating and a date."""
    return docsort.cluster(docsort.read(feedback_file), n_clusters=10, encoder=None)
