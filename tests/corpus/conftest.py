from pathlib import Path

import numpy as np
import polars as pl
import pytest

from docsort.clustering import kmeans, tuning

TICKETS = Path(__file__).parents[2] / "examples" / "tickets.csv"


@pytest.fixture(scope="session")
def table():
    """Pairs of one team's tickets, with blanks, stop words, copies and near-copies among them."""
    random = np.random.default_rng(0)
    teams = pl.read_csv(TICKETS).group_by("team").agg("text").sort("team").rows()
    rows = []
    for number in range(900):
        team, texts = teams[random.integers(len(teams))]
        rows.append((" ".join([*random.choice(texts, 2), f"order{number // 3}"]), team))
    rows += [(None, "billing"), ("  ", None), ("?!", "billing"), ("and then?", "billing")] * 2
    rows += [(text.upper(), team) for text, team in rows[:20]] + rows[20:60]
    rows += [(rows[0][0] + " again", None)]
    made = pl.DataFrame(rows, schema=["text", "team"], orient="row").sample(
        fraction=1, shuffle=True, seed=0
    )
    return made.select(pl.format("00{}", pl.int_range(pl.len())).alias("id"), pl.all())


@pytest.fixture(scope="session")
def folder(table, tmp_path_factory):
    """The table as files of three formats. The Parquet one is large enough to be split."""
    folder = tmp_path_factory.mktemp("shards")
    table[:500].write_parquet(folder / "a.parquet")
    table[:0].write_parquet(folder / "b.parquet")
    table[500:750].write_ndjson(folder / "c.jsonl")
    table[750:].write_csv(folder / "d.csv")
    return folder


@pytest.fixture
def small_samples(monkeypatch):
    """Samples smaller than the table. They are drawn in this process, so workers need no patch."""
    monkeypatch.setattr(tuning, "SAMPLE_ROWS", 450)
    monkeypatch.setattr(kmeans, "SEARCH_ROWS", 200)


@pytest.fixture(scope="session")
def client():
    distributed = pytest.importorskip("distributed")
    with (
        distributed.LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            processes=True,
            host="127.0.0.1",
            dashboard_address="127.0.0.1:0",
            scheduler_kwargs={"dashboard": False},
        ) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        yield client


@pytest.fixture(params=["here", "workers"])
def scheduler(request):
    return request.getfixturevalue("client") if request.param == "workers" else None
