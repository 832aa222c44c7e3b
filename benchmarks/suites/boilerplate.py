"""Clustering by words with each kind of boilerplate added, and what stripping it costs."""

import random
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import polars as pl

import docsort
from benchmarks.harness import Bench
from docsort.metrics import ami
from docsort.text.boilerplate import Boilerplate

SEEDS = range(3)
SIGNATURES = (
    "Kind regards,\nMara Ellison\nPurchasing Office, Northfield Timber\n"
    "This message is confidential and meant for the addressee only.",
    "Sent from my phone. Excuse typos and brevity.\nLakeside Dental Clinic, reception desk",
    "Tom Okafor | Fleet manager | Redway Haulage Ltd\nTel. 0161 555 0142\n"
    "Please consider the environment before printing this email.",
    "Harbour View Hotel, front office\nVoted best seaside stay three years running",
)
QUOTATIONS = (
    "> Thank you for contacting us. Your request {n} has been received\n"
    "> and an agent will reply within two working days.",
    "> We are closed for the public holiday. For urgent matters\n> please ring our hotline.",
    "> How did we do? Rate your recent conversation with our team\n> and win a voucher.",
    "> Welcome to our spring newsletter! Discover new offers, tips\n> and stories from members.",
)
MARKUP = (
    '<div><p style="margin:0">{}&nbsp;</p><br /></div>',
    '<table><tr><td class="body"><font face="Arial">{}</font></td></tr></table>',
    "&lt;span style=&quot;color:red&quot;&gt;{}&lt;/span&gt;",
    "{}",
)
LINKS = (
    "https://help.northfield.example/portal/requests/{n}?source=mail",
    "www.lakeside.example/contact-form",
    "@RedwayCares http://t.co/x{n}Ab",
    "front.office@harbour-view.example",
)
LOG_TEMPLATES = (
    "INFO GET /api/items/{n} returned 200 in {n}ms request={id}",
    "WARN Disk usage on node-{n} reached {n} percent",
    "ERROR Connection to 10.0.{n}.{n}:5432 timed out after {n} ms",
    "INFO User {name} logged in from 192.168.{n}.{n}",
    "ERROR Payment {id} declined for order #{n}",
    "DEBUG Cache miss for key session:{id}",
    "INFO Backup job {n} finished. Wrote {n} files",
    "WARN Retrying message {id} on queue {name} (attempt {n})",
)
NAMES = "ann bob cho dev eli fay gus hal ida jon kim lee".split()  # noqa: SIM905


def _one_of(choices: tuple[str, ...], rng: random.Random) -> str:
    return rng.choice(choices).format(n=rng.randrange(10_000, 99_999))


def _run_on(text: str, rng: random.Random) -> str:
    return " ".join(f"{text} {rng.choice(SIGNATURES)}".split())


ADDITIONS: dict[str, Callable[[str, random.Random], str]] = {
    "clean": lambda text, rng: text,
    "signatures": lambda text, rng: f"{text}\n\n{rng.choice(SIGNATURES)}",
    "run-on signatures": _run_on,
    "quotations": lambda text, rng: (
        f"{text}\n\nOn {rng.randrange(1, 29)} May, Support wrote:\n{_one_of(QUOTATIONS, rng)}"
    ),
    "quotations first": lambda text, rng: f"{_one_of(QUOTATIONS, rng)}\n\n{text}",
    "links": lambda text, rng: f"{text} {_one_of(LINKS, rng)}",
    "markup": lambda text, rng: rng.choice(MARKUP).format(text),
}


def log_lines(count: int, seed: int = 0) -> tuple[list[str], list[int]]:
    """Lines from eight templates, the first of which makes 84% of them."""
    rng = random.Random(seed)
    gold = rng.choices(range(8), [84, *[16 / 7] * 7], k=count)
    lines = []
    for template in gold:
        line = LOG_TEMPLATES[template]
        while "{n}" in line:
            line = line.replace("{n}", str(rng.randrange(250)), 1)
        line = line.format(id=f"{rng.getrandbits(32):08x}", name=rng.choice(NAMES))
        stamp = time.strftime("%Y-%m-%d %H:%M:%S", time.gmtime(1.7e9 + rng.randrange(10**6)))
        lines.append(f"{stamp} {line}")
    return lines, gold


def stripped(texts: list[str]) -> list[str]:
    distinct, copies = pl.Series("text", texts).value_counts()
    return Boilerplate.learn(distinct.to_list(), copies.to_numpy())[0].strip(texts)


def _groups(texts: list[str], count: int | None = None) -> list[np.ndarray]:
    return [docsort.cluster(texts, count, encoder=None, seed=seed).assignments for seed in SEEDS]


def _score(gold: list, runs: list[np.ndarray], rows: slice | np.ndarray = slice(None)) -> float:
    return float(np.mean([ami(np.array(gold)[rows], found[rows]) for found in runs]))


def bench_added_boilerplate(bench: Bench) -> None:
    tickets = pl.read_csv(Path(__file__).parents[2] / "examples" / "tickets.csv")
    case = pl.read_parquet(bench.corpora / "cases.parquet").filter(case="banking77/small")
    banking = bench.corpus("banking77").join(case, on="id", maintain_order="left")
    rows = []
    for kind, add in ADDITIONS.items():
        scores = []
        for texts, gold in (
            (tickets["text"], tickets["team"]),
            (banking["text"], banking["label"]),
        ):
            rng = random.Random(0)
            scores.append(_score(gold.to_list(), _groups([add(text, rng) for text in texts])))
        rows.append((kind, *scores))
    bench.table("AMI with boilerplate added", ("", "tickets", "banking77/small"), rows)


def bench_tweets_and_logs(bench: Bench) -> None:
    tweets = bench.corpus("airline-tweets")
    runs, has_label = _groups(tweets["text"].to_list()), (tweets["label"] != "").to_numpy()
    lines, templates = log_lines(5_000)
    rows = [
        ("airline-tweets, with the complaint", _score(tweets["label"].to_list(), runs, has_label)),
        ("airline-tweets, with the airline", _score(tweets["airline"].to_list(), runs)),
        ("5,000 log lines, with the template", _score(templates, _groups(lines))),
    ]
    bench.table("Untidy text", ("", "AMI"), rows)


def bench_stripping_speed(bench: Bench) -> None:
    posts = list(set(bench.corpus("20newsgroups")["document"]))
    tweets = list(set(bench.corpus("airline-tweets")["text"]))
    rng = random.Random(0)
    signed = [_run_on(tweet, rng) for tweet in tweets]
    learned, _ = Boilerplate.learn(signed, np.ones(len(signed), int))
    million = rng.choices(signed, k=1_000_000)
    works = {
        "Learn and strip 20 Newsgroups": lambda: Boilerplate.learn(posts, np.ones(len(posts), int)),
        "Strip a million signed tweets": lambda: learned.strip(million),
    }
    rows = [(name, bench.time(work).seconds) for name, work in works.items()]
    bench.table("Stripping boilerplate", ("", "seconds"), rows)
