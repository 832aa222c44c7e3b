"""Downloads, from a stand-in for the Hub on the loopback address."""

import hashlib
import json
import logging
import shutil
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
from typer.testing import CliRunner

import docsort
from docsort import DocsortError
from docsort.cli.app import app
from docsort.progress import collect_notices
from docsort.representation import hub as client
from docsort.representation.encoder import (
    ENGLISH_MODEL,
    MULTILINGUAL_MODEL,
    EncoderRecord,
    default_encoder,
    load_encoder,
    no_downloads,
)
from tests.representation import tiny_models as tiny

FIRST, SECOND = "1" * 40, "2" * 40


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        hub, path = self.server, self.path.partition("?")[0]
        hub.requests.append(path)
        hub.awake.wait()
        if path.startswith("/api/models/"):
            commit = path.partition("/revision/")[2] or hub.main
            folder = hub.commits.get(commit)
            files = (
                [f.relative_to(folder).as_posix() for f in folder.rglob("*.*")] if folder else []
            )
            listing = {"id": "a/b", "sha": commit, "siblings": [{"rfilename": f} for f in files]}
            body = json.dumps(listing).encode() if files else None
        else:
            commit, _, file = path.partition("/resolve/")[2].partition("/")
            is_served = commit in hub.commits and file != hub.withheld
            body = (hub.commits[commit] / file).read_bytes() if is_served else None
        self.send_response(404 if body is None else 200)
        self.send_header("X-Repo-Commit", commit)
        self.send_header("ETag", hashlib.sha256(body or b"").hexdigest())
        self.send_header("Content-Length", str(len(body or b"")))
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body or b"")

    do_HEAD = do_GET

    def log_message(self, *arguments):
        pass


@pytest.fixture
def hub(bert, tmp_path, monkeypatch):
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.commits, server.main, server.withheld = {FIRST: bert}, FIRST, None
    server.requests, server.awake = [], threading.Event()
    server.awake.set()
    server.handle_error = lambda *arguments: None  # A client that gave up has hung up.
    monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.delenv("HF_HUB_OFFLINE", raising=False)
    monkeypatch.setattr(client, "_failures", {})
    monkeypatch.setattr(client, "_SHORT_WAIT", 30)  # A busy machine is not a missing network.
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    yield server
    server.awake.set()
    server.shutdown()
    server.server_close()


def test_the_cache_is_where_the_hubs_client_keeps_it():
    from huggingface_hub import constants

    assert str(client.hub_cache()) == constants.HF_HUB_CACHE


def test_the_first_use_downloads_and_the_second_makes_no_request(hub, bert, caplog):
    tiny.write_export(bert)
    with caplog.at_level(logging.INFO, "docsort"):
        encoder = default_encoder(english=True)
    assert f"Downloading {ENGLISH_MODEL} (0 MB, first use only) [##########]" in caplog.messages
    assert encoder.record == EncoderRecord(ENGLISH_MODEL, FIRST, load_encoder(bert).record.digest)
    assert not any(path.endswith(".onnx") for path in hub.requests)
    hub.requests.clear()
    with no_downloads():
        assert default_encoder(english=True).record == encoder.record
    for source in (ENGLISH_MODEL, encoder.record):
        assert load_encoder(source).encode(["abc"]).shape == (1, tiny.WIDTH)
    assert not hub.requests


def test_a_silent_hub_is_waited_for_once(hub, monkeypatch):
    monkeypatch.setattr(client, "_SHORT_WAIT", 0.2)
    hub.awake.clear()
    with collect_notices() as notices:
        assert default_encoder(english=True) is None
        assert default_encoder(english=False) is None
    assert not any(MULTILINGUAL_MODEL in path for path in hub.requests)
    assert all(part in notices[0] for part in ("words only", "docsort fetch", "folder"))
    hub.awake.set()
    assert load_encoder(ENGLISH_MODEL).record == default_encoder(english=True).record


def test_three_ways_to_forbid_a_download(hub, monkeypatch):
    with collect_notices() as notices:
        assert default_encoder(english=True, download=False) is None
    assert not notices
    with no_downloads():
        assert default_encoder(english=True) is None
        with pytest.raises(DocsortError, match="docsort fetch a/b"):
            load_encoder("a/b")
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    with pytest.raises(DocsortError, match="HF_HUB_OFFLINE"):
        load_encoder("a/b")
    assert not hub.requests
    monkeypatch.delenv("HF_HUB_OFFLINE")
    assert default_encoder(english=True)


def test_a_record_fetches_its_own_revision(hub, tmp_path):
    original = load_encoder("a/b")
    expected = original.encode(["abc"])
    shutil.rmtree(tmp_path / "hub")
    hub.commits[SECOND], hub.main = tiny.write_bert(tmp_path / "newer", 1), SECOND
    assert load_encoder("a/b").record.revision == SECOND
    assert np.array_equal(load_encoder(original.record).encode(["abc"]), expected)
    assert load_encoder("a/b").record.revision == SECOND
    shutil.rmtree(tmp_path / "hub")
    del hub.commits[FIRST]
    with pytest.raises(DocsortError, match="404"):
        load_encoder(original.record)


def test_an_interrupted_download_is_finished_later(hub):
    hub.withheld = "model.safetensors"
    assert default_encoder(english=True) is None
    assert default_encoder(english=True, download=False) is None
    hub.withheld = None
    assert load_encoder(ENGLISH_MODEL).has_token_vectors


def test_what_version_1_cached_is_completed_for_a_new_model(hub, bert):
    tiny.write_export(bert)
    assert load_encoder(EncoderRecord("a/b")).encode(["abc"]).shape == (1, 8)
    assert load_encoder("a/b").record.digest == load_encoder(bert).record.digest
    assert load_encoder(EncoderRecord("a/b")).encode(["abc"]).shape == (1, 8)


def test_a_model_without_modules_is_not_asked_for_again(hub, bert):
    (bert / "modules.json").unlink()
    record = load_encoder("a/b").record
    with no_downloads():
        assert load_encoder("a/b").record == record


def test_external_data_is_downloaded(hub, tmp_path):
    hub.commits[FIRST] = tmp_path / "export"
    words, _ = tiny.write_export(tmp_path / "export", 5, "weights.bin")
    encoder = load_encoder("a/b")
    assert encoder.encode(["abc"]).shape == (1, 8)
    assert np.array_equal(encoder.token_vectors(np.arange(3)), words[:3])


def test_an_unsupported_model_is_refused_before_its_weights_come(hub, bert):
    tiny.edit_json(bert / "config.json", model_type="t5")
    with pytest.raises(DocsortError, match="t5"):
        load_encoder("a/b")
    assert not any(path.endswith("safetensors") for path in hub.requests)


def test_the_fetch_command(hub):
    done = CliRunner().invoke(app, ["fetch"])
    assert done.exit_code == 0 and done.stdout.count("ready to use offline") == 2
    assert default_encoder(True, download=False) and default_encoder(False, download=False)


def test_a_saved_model_offline_says_what_it_needs(hub, tmp_path, monkeypatch):
    record = load_encoder("a/b").record
    shutil.rmtree(tmp_path / "hub")
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    with pytest.raises(DocsortError, match=r"This model needs the encoder a/b.*--encoder none"):
        load_encoder(record)


@pytest.mark.parametrize("task", ["train", "cluster"])
def test_fetch_gets_the_revision_that_a_saved_model_needs(hub, tmp_path, monkeypatch, task):
    texts, path = ["abc de", "abc fg", "hij kl", "hij mn"], str(tmp_path / "saved")
    if task == "train":
        model = docsort.train(texts, list("xxyy"), encoder="a/b")
    else:
        model = docsort.cluster(texts, n_clusters=2, encoder="a/b").model
    model.save(path)
    shutil.rmtree(tmp_path / "hub")
    hub.commits[SECOND], hub.main = tiny.write_bert(tmp_path / "newer", 1), SECOND
    done = CliRunner().invoke(app, ["fetch", path])
    assert done.exit_code == 0 and "a/b is ready" in done.stdout
    assert [folder.name for folder in tmp_path.glob("hub/*/snapshots/*")] == [FIRST]

    shutil.copytree(tmp_path / "hub/models--a--b", tmp_path / "elsewhere/models--a--b")
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "elsewhere"))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    assert list(docsort.load(path).predict(texts)) == list(model.predict(texts))


def test_fetch_asks_for_nothing_when_a_model_needs_nothing_or_is_missing(hub, tmp_path):
    docsort.train(["late box", "wrong bill"], ["x", "y"], encoder=None).save(tmp_path / "a.model")
    assert "no encoder" in CliRunner().invoke(app, ["fetch", str(tmp_path / "a.model")]).stdout
    assert "Cannot read the model" in str(CliRunner().invoke(app, ["fetch", "b.model"]).exception)
    assert not hub.requests


@pytest.mark.parametrize("folder", ["/no/such/encoder", "C:\\models\\encoder"])
def test_a_saved_model_names_the_folder_that_it_misses(folder):
    with pytest.raises(DocsortError, match="needs the encoder in the folder"):
        load_encoder(EncoderRecord(folder, None, "abc"))
