import os
import socket

import numpy as np
import pytest

import docsort
from docsort import DocsortError
from docsort.corpus import runners
from docsort.files.read import read_table
from docsort.files.shards import read_shards
from docsort.tasks.predict import predict


@pytest.fixture
def model(folder):
    return docsort.train(folder, "team", "naive-bayes")


@pytest.fixture
def kill_a_worker(client, tmp_path):
    """Arrange for one worker to die, without warning, when its nth task is done but unreported."""
    from distributed import WorkerPlugin

    marker = tmp_path / "killed"

    class Killer(WorkerPlugin):
        def __init__(self, n_tasks):
            self.n_left = n_tasks

        def transition(self, key, start, finish, **_):
            self.n_left -= (start, finish) == ("executing", "memory")
            if self.n_left == 0 and not marker.exists():
                marker.touch()
                os._exit(1)

    yield lambda n_tasks: client.register_plugin(Killer(n_tasks), name="killer")
    assert marker.exists()
    client.wait_for_workers(2)
    client.unregister_worker_plugin("killer")


def test_a_worker_killed_during_k_means_changes_nothing(
    folder, client, kill_a_worker, small_samples
):
    expected = docsort.cluster(read_shards(folder), 7, "kmeans")
    kill_a_worker(48)  # By then it holds counted rows, which have to be counted again.
    found = docsort.cluster(folder, 7, "kmeans", scheduler=client)
    np.testing.assert_array_equal(found.assignments, expected.assignments)


def test_a_worker_killed_while_writing_loses_and_repeats_no_row(
    folder, table, model, client, kill_a_worker, tmp_path
):
    kill_a_worker(2)
    done = predict(model, folder, tmp_path / "out.csv", scheduler=client)
    assert read_table(tmp_path / "out.csv")["id"].to_list() == table["id"].to_list()
    assert done.documents == table.height
    assert not list((tmp_path / "out.csv").glob(".*"))


def test_a_failed_run_leaves_the_earlier_output(table, model, scheduler, tmp_path):
    source, output = tmp_path / "in", tmp_path / "out.csv"
    source.mkdir()
    table.write_ndjson(source / "a.jsonl")
    for _ in range(2):  # The second run replaces the first one's.
        predict(model, source, output, scheduler=scheduler)
    (source / "b.jsonl").write_text((source / "a.jsonl").read_text() + "{cut short")
    with pytest.raises(DocsortError, match=r"b\.jsonl.*not valid JSON"):
        predict(model, source, output, scheduler=scheduler)
    assert read_table(output).height == table.height
    assert sorted(path.name for path in tmp_path.glob("[!.]*")) == ["in", "out.csv"]


def test_an_interrupted_run_leaves_no_output(folder, model, client, tmp_path, monkeypatch):
    from distributed import Future

    result = Future.result

    def interrupted(future):
        result(future)
        assert [path.suffix for path in tmp_path.iterdir()] == [".partial"]
        raise KeyboardInterrupt

    monkeypatch.setattr(Future, "result", interrupted)
    with pytest.raises(KeyboardInterrupt):
        predict(model, folder, tmp_path / "out.csv", scheduler=client)
    assert not list(tmp_path.glob("[!.]*"))


def test_only_an_earlier_output_is_replaced(folder, model, client, tmp_path):
    output = tmp_path / "out.csv"
    predict(model, folder, output, scheduler=client)
    with pytest.raises(DocsortError, match="is an input"):
        predict(model, output, output, scheduler=client)
    (output / "notes.txt").write_text("mine")
    with pytest.raises(DocsortError, match="already something else"):
        predict(model, folder, output, scheduler=client)


def test_a_scheduler_that_is_not_there(folder, monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr(runners, "WAIT_SECONDS", 0.2)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(DocsortError, match="Cannot reach"):
            docsort.cluster(folder, scheduler=f"tcp://127.0.0.1:{deaf.getsockname()[1]}")
    with pytest.raises(DocsortError, match="must be an address"):
        docsort.cluster(folder, scheduler=4)


def test_a_scheduler_needs_files(client):
    with pytest.raises(DocsortError, match="need a file, a folder or a glob"):
        docsort.cluster(["some text", "more text"], scheduler=client)
