"""Classifiers from raw text, beside scikit-learn's pipelines and fastText."""

import re
from collections import Counter
from functools import partial

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.metrics import f1_score
from sklearn.multiclass import OneVsRestClassifier
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MultiLabelBinarizer
from sklearn.svm import LinearSVC

import docsort
from benchmarks.harness import Bench
from docsort.threads import thread_count

CORPORA = (
    "20newsgroups", "agnews", "banking77", "stackoverflow", "smsa", "tempo-id", "movie-polarity",
)  # fmt: skip
_TOKEN = re.compile(r"\w+|[^\w\s]")


def _split(bench: Bench, name: str, split: str, label: str = "label"):
    table = bench.corpus(name, split)
    return table["document"].to_list(), table[label].to_list()


def _warm_up(bench: Bench) -> None:
    texts, labels = _split(bench, "smsa", "train")
    docsort.train(texts[:600], labels[:600]).predict(texts[600:700])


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
