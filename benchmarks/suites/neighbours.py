"""Top-k search beside sparse_dot_topn and scikit-learn, its growth with the index, and rules."""

import re
from functools import partial
from pathlib import Path

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import TfidfTransformer, TfidfVectorizer
from sklearn.neighbors import NearestNeighbors
from sparse_dot_topn import sp_matmul_topn

from benchmarks.harness import Bench
from docsort.classification.rules.ruleset import RuleSet
from docsort.similarity.index import InvertedIndex
from docsort.similarity.top_k import top_k
from docsort.threads import thread_count


def tfidf(texts, stop_words):
    vectorizer = TfidfVectorizer(sublinear_tf=True, stop_words=stop_words, dtype=np.float32)
    return vectorizer.fit_transform(texts)


def ours(rows, queries, k):
    return top_k(InvertedIndex.build(rows), queries, k)


def by_sparse_dot_topn(lists, queries, k):
    return sp_matmul_topn(queries, lists.tocsr(), k, sort=True, n_threads=thread_count())


def by_scikit_learn(rows, queries, k):
    search = NearestNeighbors(n_neighbors=k, metric="cosine", n_jobs=thread_count())
    return search.fit(rows).kneighbors(queries)


def agreement(ids, scores, peer):
    """The share of the peer's neighbours that we found too, or that tie with our last one."""
    found = peer.tocoo()
    shared = (ids[found.row] == found.col[:, None]).any(axis=1)
    return f"{np.mean(shared | (abs(found.data - scores[found.row, -1]) < 1e-6)):.2%}"


def bench_search(bench: Bench):
    table = bench.corpus("20newsgroups")
    is_train = (table["split"] == "train").to_numpy()
    dropped, kept = (tfidf(table["document"], stop_words) for stop_words in ("english", None))
    cases = [
        ("test in train, top 10", dropped[is_train], dropped[~is_train], 10),
        ("the same, stop words kept", kept[is_train], kept[~is_train], 10),
        ("all pairs, top 15", dropped, dropped, 15),
    ]
    ours(dropped[:10], dropped[:10], 1)
    lines = []
    for name, rows, queries, k in cases:
        mine = bench.time(partial(ours, rows, queries, k))
        topn = bench.time(partial(by_sparse_dot_topn, rows.T, queries, k))
        brute = bench.time(partial(by_scikit_learn, rows, queries, k), repeats=1)
        times = [run.seconds for run in (mine, topn, brute)]
        ratios = [seconds / mine.seconds for seconds in times[1:]]
        lines.append([name, *times, *ratios, agreement(*mine.result, topn.result)])
    peers = ["sparse_dot_topn", "scikit-learn"]
    bench.table(
        "Nearest neighbours on 20 Newsgroups, indexing included (seconds)",
        ["work", "docsort", *peers, *(f"x {peer}" for peer in peers), "same neighbours"],
        lines,
    )


def spliced(source, labels, count, n_words=48):
    """TF-IDF rows that each mix words of three same-class rows with a few from an endless tail."""
    rng = np.random.default_rng(0)
    lengths = np.diff(source.indptr)
    pools = [np.flatnonzero((labels == label) & (lengths > 0)) for label in np.unique(labels)]
    parts = []
    for _ in range(count // 1000):
        pool = pools[rng.integers(len(pools))]
        donors = rng.choice(pool, (1000, 3)).repeat(n_words // 3, axis=1)
        terms = source.indices[source.indptr[donors] + rng.integers(lengths[donors])]
        terms[:, ::16] = source.shape[1] + rng.zipf(1.1, terms[:, ::16].shape) % 2_000_000
        part = sparse.csr_matrix(
            (np.ones(terms.size, np.float32), terms.ravel(), np.arange(1001) * n_words),
            shape=(1000, source.shape[1] + 2_000_000),
        )
        part.sum_duplicates()
        parts.append(part)
    return TfidfTransformer().fit_transform(sparse.vstack(parts)[rng.permutation(count)])


def one_by_one(search, queries):
    return [search(query, 10) for query in queries]


def bench_growth(bench: Bench, sizes=(10_000, 100_000, 1_000_000)):
    table = bench.corpus("20newsgroups", "train")
    source = tfidf(table["document"], "english")
    matrix = spliced(source, table["label"].to_numpy(), sizes[-1] + 1000)
    queries = matrix[-1000:]
    singles = list(queries[:200])
    ours(source[:10], source[:10], 1)
    lines = []
    for size in sizes:
        built = bench.time(partial(InvertedIndex.build, matrix[:size]), repeats=1)
        index = built.result
        top_k(index, singles[0], 10)
        mine = bench.time(partial(top_k, index, queries, 10))
        topn = bench.time(partial(by_sparse_dot_topn, index.lists, queries, 10), repeats=1)
        alone = bench.time(partial(one_by_one, partial(top_k, index), singles))
        topn_alone = bench.time(
            partial(one_by_one, partial(by_sparse_dot_topn, index.lists), singles), repeats=1
        )
        batched = [1000 * run.seconds / queries.shape[0] for run in (mine, topn)]
        single = [1000 * run.seconds / len(singles) for run in (alone, topn_alone)]
        same = agreement(*mine.result, topn.result)
        lines.append([f"{size:,}", built.seconds, *batched, *single, same])
    engines = ["docsort", "sparse_dot_topn"]
    timed = [f"{engine}, {mode}" for mode in ("batch", "alone") for engine in engines]
    bench.table(
        "Top 10 as the index grows, on generated rows of 48 words (milliseconds a query)",
        ["rows", "indexing (s)", *timed, "same neighbours"],
        lines,
    )


def bench_rules(bench: Bench):
    texts = bench.corpus("20newsgroups")["document"].to_list()
    source = (Path(__file__).parents[2] / "examples" / "tickets.rules").read_text("utf-8")
    rules = RuleSet.parse(source)
    rules.scores(texts[:10])
    mine = bench.time(partial(rules.scores, texts))
    words = re.compile(r"\w+")
    split = bench.time(lambda: [set(words.findall(text.lower())) for text in texts])
    bench.table(
        "examples/tickets.rules on 20 Newsgroups (seconds)",
        ["docsort, raw text to scores", "baseline: only splitting into sets of words with re"],
        [[mine.seconds, split.seconds]],
    )
