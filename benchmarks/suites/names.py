"""Group names: whether they can be recognised, whether they are true, and what they cost."""

import time
from contextlib import contextmanager
from unittest.mock import patch

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer

import docsort
from benchmarks.harness import Bench
from docsort.labelling.names import Namer
from docsort.representation.encoder import load_encoder
from docsort.text.settings import TextSettings
from docsort.text.space import fit_space

JUDGE = "intfloat/e5-small-v2"  # Not a model that docsort chooses names with.


def recognised(names: list[str], groups: np.ndarray, gold: list[str]) -> float:
    """Of the groups that one class makes over half of, those whose name is nearest to its name."""
    classes, truth = np.unique(gold, return_inverse=True)
    tallies = [np.bincount(truth[groups == group], minlength=1) for group in range(len(names))]
    pure = [group for group, tally in enumerate(tallies) if 2 * tally.max() > tally.sum()]
    texts = [name.replace("_", " ") for name in classes] + [names[group] for group in pure]
    vectors = load_encoder(JUDGE).encode([f"query: {text}" for text in texts])
    vectors -= vectors[: len(classes)].mean(axis=0)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    nearest = (vectors[len(classes) :] @ vectors[: len(classes)].T).argmax(axis=1)
    return float(np.mean(nearest == [tallies[group].argmax() for group in pure]))


def keywords(texts: list[str], groups: np.ndarray) -> list[str]:
    """Four words by class TF-IDF, as BERTopic shows them."""
    members = [np.flatnonzero(groups == group) for group in range(groups.max() + 1)]
    vectorizer = CountVectorizer()
    counts = vectorizer.fit_transform(" ".join(texts[row] for row in rows) for rows in members)
    counts, words = counts.toarray(), vectorizer.get_feature_names_out()
    scores = counts * np.log(1 + counts.sum(axis=1).mean() / counts.sum(axis=0))
    return [", ".join(words[np.argsort(-row, kind="stable")[:4]]) for row in scores]


def rarest_shares(names: list[str], groups: np.ndarray, texts: list[str]) -> list[float]:
    """For each name, the share of its group's documents that use its rarest content word."""
    space, counts = fit_space(texts, TextSettings())
    return [
        (counts[groups == group][:, words.indices] > 0).mean(axis=0).min()
        for group, words in enumerate(space.count(names))
        if words.nnz
    ]


@contextmanager
def timing_of_names():
    """Gives a list that holds the processor seconds of each naming."""
    seconds, name = [], Namer.name

    def timed(*arguments):
        start = time.process_time()
        names = name(*arguments)
        seconds.append(time.process_time() - start)
        return names

    with patch.object(Namer, "name", timed):
        yield seconds


def bench_names(bench: Bench) -> None:
    """Run with an empty vector cache, or the times leave the encoder out."""
    rows = []
    docsort.cluster(bench.corpus("bbc")["title"].head(300).to_list())  # Loads the compiled code.
    for corpus in ("banking77", "hwu64"):
        table = bench.corpus(corpus)
        texts, gold = table["document"].to_list(), table["label"].to_list()
        for encoder in ("auto", "none"):
            start = time.process_time()
            with timing_of_names() as seconds:
                found = docsort.cluster(texts, len(set(gold)), encoder=encoder)
            added = sum(seconds) / (time.process_time() - start - sum(seconds))
            groups = found.assignments
            for method, names, cost in (
                ("docsort", [group.label for group in found.clusters], [sum(seconds), added]),
                ("four keywords", keywords(texts, groups), ["", ""]),
            ):
                length = np.mean([len(name.replace(" & ", " ").split()) for name in names])
                rarest = np.median(rarest_shares(names, groups, texts))
                quality = recognised(names, groups, gold), float(length), float(rarest)
                rows.append([corpus, encoder, method, *quality, *cost])
    header = ["corpus", "encoder", "names", "recognised", "words", "median share of rarest word"]
    bench.table("Names, with k given", [*header, "CPU seconds", "added to the run"], rows)
