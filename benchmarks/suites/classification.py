"""Classifiers from raw text, beside scikit-learn's pipelines and fastText."""

import re
from collections import Counter
from functools import partial
from unittest.mock import patch

import numpy as np
import polars as pl
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score, roc_auc_score
from sklearn.multiclass import OneVsRestClassifier
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MultiLabelBinarizer
from sklearn.svm import LinearSVC

import docsort
from benchmarks.harness import Bench
from docsort.classification.codebook import sort_by_themes
from docsort.classification.codebook_reading import read_themes
from docsort.classification.seeds import MAX_TOKENS, name_text
from docsort.representation.encoder import ENGLISH_MODEL, load_encoder
from docsort.tasks import train_linear
from docsort.threads import thread_count

CORPORA = (
    "20newsgroups", "agnews", "banking77", "stackoverflow", "smsa", "tempo-id", "movie-polarity",
)  # fmt: skip
FEW_LABEL_CORPORA = "hwu64", "banking77", "agnews", "stackoverflow"
_TOKEN = re.compile(r"\w+|[^\w\s]")


def _split(bench: Bench, name: str, split: str, label: str = "label"):
    table = bench.corpus(name, split)
    return table["document"].to_list(), table[label].to_list()


def _warm_up(bench: Bench) -> None:
    texts, labels = _split(bench, "smsa", "train")
    docsort.train(texts[:600], labels[:600], encoder=None).predict(texts[600:700])


def _accuracy(predicted, gold) -> float:
    return 100 * float(np.mean([one == other for one, other in zip(predicted, gold, strict=True)]))


def _svm(longest: int = 2, multilabel: bool = False):
    machine = OneVsRestClassifier(LinearSVC()) if multilabel else LinearSVC()
    return make_pipeline(TfidfVectorizer(sublinear_tf=True, ngram_range=(1, longest)), machine)


class _FastText:
    """Bigrams, 25 epochs, rate 1.0, on lower-case text with punctuation set apart."""

    def __init__(self, module, bench: Bench) -> None:
        self.module, self.path = module, bench.scratch / "fasttext.txt"

    @staticmethod
    def prepare(texts):
        return [" ".join(_TOKEN.findall(text.lower())) for text in texts]

    def fit(self, texts, labels):
        self.classes, codes = np.unique(labels, return_inverse=True)
        lines = self.prepare(texts)
        order = np.random.default_rng(0).permutation(len(lines))
        self.path.write_text("".join(f"__label__{codes[i]} {lines[i]}\n" for i in order), "utf-8")
        self.model = self.module.train_supervised(
            str(self.path), wordNgrams=2, epoch=25, lr=1.0, thread=thread_count(), verbose=0
        )
        return self

    def predict(self, lines):
        labels, _ = self.model.predict(lines)
        return [self.classes[int(label.removeprefix("__label__"))] for (label,) in labels]


def _fasttext_trainer():
    try:
        import fasttext
    except ImportError:
        fasttext = None
    if hasattr(fasttext, "train_supervised"):
        return fasttext
    print("\nfastText is skipped: its trainer (pip install fasttext-community) is not importable.")
    return None


def bench_default(bench: Bench) -> None:
    """Accuracy, calibration and speed. fastText's prediction is timed on text prepared for it."""
    _warm_up(bench)
    fasttext = _fasttext_trainer()
    quality, speed = [], []
    for name in CORPORA:
        (texts, labels), (new, gold) = _split(bench, name, "train"), _split(bench, name, "test")
        trained = bench.time(partial(docsort.train, texts, labels), 1)
        predicted = bench.time(partial(trained.result.predict, new))
        error = docsort.evaluate(trained.result, new, gold).calibration_error
        svm = bench.time(partial(_svm().fit, texts, labels), 1)
        by_svm = bench.time(partial(svm.result.predict, new), 1)
        by_unigrams = _svm(1).fit(texts, labels).predict(new)
        scores = [_accuracy(got, gold) for got in (predicted.result, by_svm.result, by_unigrams)]
        fast_score = fast_training = fast_prediction = float("nan")
        if fasttext:
            fast = bench.time(partial(_FastText(fasttext, bench).fit, texts, labels), 1)
            by_fast = bench.time(partial(fast.result.predict, _FastText.prepare(new)), 1)
            fast_score = _accuracy(by_fast.result, gold)
            fast_training, fast_prediction = fast.seconds, by_fast.seconds
        quality.append([name, *scores, fast_score, error])
        training = trained.seconds, svm.seconds, fast_training
        speed.append([name, *training, predicted.seconds, by_svm.seconds, fast_prediction])
    bench.table(
        "Default classifier: test accuracy, %",
        ["corpus", "docsort", "LinearSVC 1-2-grams", "LinearSVC words", "fastText", "docsort ECE"],
        [*quality, ["mean", *np.mean([row[1:] for row in quality], axis=0)]],
    )
    names = "docsort", "LinearSVC 1-2-grams", "fastText"
    bench.table(
        "Default classifier: seconds from raw text",
        ["corpus", *(f"{step}: {name}" for step in ("train", "predict") for name in names)],
        [*speed, ["total", *np.sum([row[1:] for row in speed], axis=0)]],
    )


def bench_naive_bayes(bench: Bench) -> None:
    _warm_up(bench)
    rows = []
    for name in CORPORA:
        (texts, labels), (new, gold) = _split(bench, name, "train"), _split(bench, name, "test")
        ours = bench.time(partial(docsort.train, texts, labels, "naive-bayes"))
        peer = bench.time(
            partial(make_pipeline(CountVectorizer(), MultinomialNB()).fit, texts, labels), 1
        )
        by_ours = bench.time(partial(ours.result.predict, new))
        by_peer = bench.time(partial(peer.result.predict, new), 1)
        seconds = ours.seconds + by_ours.seconds, peer.seconds + by_peer.seconds
        rows.append([name, *seconds, *(_accuracy(by.result, gold) for by in (by_ours, by_peer))])
    columns = np.array([row[1:] for row in rows])
    rows.append(["all", *columns[:, :2].sum(axis=0), *columns[:, 2:].mean(axis=0)])
    bench.table(
        "Naive Bayes from raw text: training and prediction",
        ["corpus", "docsort, s", "scikit-learn, s", "docsort, %", "scikit-learn, %", "speed-up"],
        [[*row, row[2] / row[1]] for row in rows],
    )


def bench_one_document(bench: Bench) -> None:
    """Latency, and what it costs to keep a model."""
    rows = []
    for name in ("banking77", "tempo-id"):
        texts, labels = _split(bench, name, "train")
        new, path = _split(bench, name, "test")[0][:100], bench.scratch / "latency.model"
        model = docsort.train(texts, labels)
        latencies = [
            bench.time(lambda one=one, new=new: [one.predict([text]) for text in new]).seconds * 10
            for one in (model, _svm().fit(texts, labels))
        ]
        saved, loaded = (bench.time(partial(step, path)) for step in (model.save, docsort.load))
        rows.append([name, *latencies, path.stat().st_size / 1e6, saved.seconds, loaded.seconds])
    bench.table(
        "Default classifier: one document at a time",
        ["corpus", "docsort, ms", "LinearSVC 1-2-grams, ms", "file, MB", "save, s", "load, s"],
        rows,
    )


def bench_reuters(bench: Bench) -> None:
    _warm_up(bench)
    texts, labels = _split(bench, "reuters21578", "train", "labels")
    new, gold = _split(bench, "reuters21578", "test", "labels")
    encode = MultiLabelBinarizer().fit(labels).transform
    ours = bench.time(partial(docsort.train, texts, labels), 1)
    runs = [("docsort", ours, encode([found or [] for found in ours.result.predict(new)]))]
    for longest, name in ((1, "words"), (2, "1-2-grams")):
        peer = bench.time(partial(_svm(longest, multilabel=True).fit, texts, encode(labels)), 1)
        runs.append((f"one-vs-rest LinearSVC, {name}", peer, peer.result.predict(new)))
    f1 = partial(f1_score, encode(gold), zero_division=0)
    bench.table(
        "Reuters, multi-label",
        ["classifier", "micro-F1", "macro-F1", "training, s"],
        [
            [name, f1(found, average="micro"), f1(found, average="macro"), run.seconds]
            for name, run, found in runs
        ],
    )


def bench_federalist(bench: Bench) -> None:
    papers = bench.corpus("federalist")
    known = papers.filter(papers["label"].is_in(["Hamilton", "Madison"]))
    texts, authors = known["document"].to_list(), known["label"].to_list()
    disputed = papers.filter(papers["label"] == "disputed")["document"].to_list()
    rows = []
    for method, options in (("auto", {}), ("naive-bayes", {"max_features": 200})):
        credited = Counter(docsort.train(texts, authors, method, **options).predict(disputed))
        held_out = docsort.evaluate(method, texts, authors, **options).accuracy
        rows.append([method, options or "", 100 * held_out, credited["Madison"]])
    bench.table(
        f"The {len(disputed)} disputed Federalist papers",
        ["method", "options", "known papers, cross-validated, %", "credited to Madison"],
        rows,
    )


def _sample(bench: Bench, name: str) -> tuple[list[str], np.ndarray]:
    """A random 8,000 of a corpus's labelled rows; for AG News, its test split."""
    table = bench.corpus(name, "test" if name == "agnews" else None).filter(pl.col.label != "")
    table = table.sample(min(8000, table.height), shuffle=True, seed=0)
    return table["document"].to_list(), np.array(table["label"].to_list())


def _first_of_each(gold: np.ndarray, classes, count: int) -> np.ndarray:
    firsts = [np.flatnonzero(gold == label)[:count] for label in classes]
    return np.isin(np.arange(len(gold)), np.concatenate(firsts))


def _with_means(rows: list[list]) -> list[list]:
    return [*rows, ["mean", *np.mean([row[1:] for row in rows], axis=0)]]


def bench_names_alone(bench: Bench) -> None:
    """A complete codebook of bare names. Texts that do not fit still count by their best theme."""
    encoder, rows = load_encoder(ENGLISH_MODEL), []
    for name in (*FEW_LABEL_CORPORA, "airline-tweets"):
        texts, gold = _sample(bench, name)
        classes = np.unique(gold)
        names = encoder.encode(list(map(name_text, classes.tolist())))
        nearest = (encoder.encode(texts, MAX_TOKENS) @ names.T).argmax(axis=1)
        rows.append([name, _accuracy(classes[nearest], gold)])
        for used in (encoder, None):
            labels, fits = sort_by_themes(texts, read_themes(classes.tolist()), used)
            rows[-1] += [_accuracy(classes[labels], gold), 100 * (1 - fits.mean())]
    bench.table(
        "Sorting by names alone, %",
        ["corpus", "nearest name", "docsort", "not fitting", "words only", "not fitting"],
        [*_with_means(rows[:-1]), rows[-1]],
    )


def bench_five_labels(bench: Bench) -> None:
    """The other rows are both the unlabelled text and the test. The seconds leave out encoding."""
    encoder, rows = load_encoder(ENGLISH_MODEL), []
    for name in FEW_LABEL_CORPORA:
        texts, gold = _sample(bench, name)
        known, vectors = _first_of_each(gold, np.unique(gold), 5), encoder.encode(texts, MAX_TOKENS)
        labels, hidden = np.where(known, gold, None), np.where(known, None, gold)
        peer = LogisticRegression(C=10, max_iter=1000).fit(vectors[known], gold[known])
        trained = bench.time(partial(docsort.train, texts, labels), 1)
        found = docsort.evaluate(trained.result, texts, hidden)
        by_words = docsort.evaluate(docsort.train(texts, labels, encoder=None), texts, hidden)
        scores = peer.score(vectors[~known], gold[~known]), found.accuracy, by_words.accuracy
        rows.append([name, *np.multiply(100, scores), found.calibration_error, trained.seconds])
    bench.table(
        "Five labels a class: accuracy, %",
        ["corpus", "logistic regression", "docsort", "words only", "docsort ECE", "training, s"],
        _with_means(rows),
    )


def bench_none_of_these(bench: Bench) -> None:
    model, rows = docsort.train(*_split(bench, "banking77", "train")), []
    for name, split in (("banking77", "test"), ("hwu64", None)):
        found = model.sort(_split(bench, name, split)[0])
        rows.append([name, 100 * np.mean(found.confidence >= 0.8), 100 * found.fits.mean()])
    bench.table("A banking77 model, %", ["given", "confidence 0.8 or more", "fits"], rows)
    rows = []
    for name in FEW_LABEL_CORPORA:
        texts, gold = _sample(bench, name)
        classes = np.random.default_rng(0).permutation(np.unique(gold))
        seen = classes[len(classes) // 4 :]
        known, is_seen = _first_of_each(gold, seen, 10), np.isin(gold, seen)
        texts, labels = np.array(texts, object), np.where(known, gold, None)
        rows.append([name])
        for learnt in (known, slice(None)):
            confidence = docsort.train(texts[learnt], labels[learnt]).sort(texts[~known]).confidence
            rows[-1].append(roc_auc_score(is_seen[~known], confidence))
    bench.table(
        "A quarter of the classes unseen, ten labels a class: AUROC of the confidence",
        ["corpus", "labels alone", "with the other rows as unlabelled text"],
        _with_means(rows),
    )


def bench_named_encoder(bench: Bench) -> None:
    """The larger encoder takes several minutes the first time."""
    train, test = _split(bench, "banking77", "train"), _split(bench, "banking77", "test")
    rows = [
        [name, 100 * docsort.evaluate(docsort.train(*train, encoder=name), *test).accuracy]
        for name in ("none", ENGLISH_MODEL, "sentence-transformers/all-mpnet-base-v2")
    ]
    bench.table("All of banking77's labels", ["encoder", "test accuracy, %"], rows)


def bench_in_parts(bench: Bench) -> None:
    """Streamed training, with parts made small enough that each corpus needs five."""
    rows = []
    for name in ("20newsgroups", "agnews", "stackoverflow", "smsa"):
        table, test = bench.corpus(name, "train"), _split(bench, name, "test")
        table.write_parquet(path := bench.scratch / "parts.parquet")
        shards = docsort.read_shards(path, "document", label="label")
        fifth = table["document"].str.len_chars().sum() // 5 + 1
        with patch.object(train_linear, "PART_CHARACTERS", fifth):
            in_parts = docsort.evaluate(docsort.train(shards), *test)
        whole = docsort.evaluate(docsort.train(shards), *test)
        errors = whole.calibration_error, in_parts.calibration_error
        rows.append([name, 100 * whole.accuracy, 100 * in_parts.accuracy, *errors])
    bench.table(
        "The default classifier, whole and in five parts",
        ["corpus", "whole, %", "in parts, %", "whole, ECE", "in parts, ECE"],
        _with_means(rows),
    )
