"""What a scikit-learn user writes in place of each command: with_sklearn.py JOB FILE OUT [K]

Each job imports only what it needs, as a script of its own would.
"""

import sys
from typing import Any

import polars as pl


def _tfidf(**options: Any) -> Any:
    from sklearn.feature_extraction.text import TfidfVectorizer

    return TfidfVectorizer(sublinear_tf=True, **options)


def matrix(texts: list[str]) -> Any:
    return _tfidf(stop_words="english").fit_transform(texts)


def cluster(texts: list[str], n_clusters: int, seed: int = 0) -> Any:
    """The recipe of TF-IDF, LSA and k-means."""
    from sklearn.cluster import KMeans
    from sklearn.decomposition import TruncatedSVD
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import Normalizer

    return make_pipeline(
        _tfidf(max_df=0.5, min_df=5 if len(texts) > 2000 else 1, stop_words="english"),
        TruncatedSVD(100, random_state=seed),
        Normalizer(),
        KMeans(n_clusters, n_init=5, random_state=seed),
    ).fit_predict(texts)


def classifier() -> Any:
    from sklearn.pipeline import make_pipeline
    from sklearn.svm import LinearSVC

    return make_pipeline(_tfidf(ngram_range=(1, 2)), LinearSVC())


def search(texts: list[str], query: str) -> Any:
    """The best 100 by cosine, ungrouped."""
    vectorizer = _tfidf(stop_words="english")
    scores = vectorizer.fit_transform(texts) @ vectorizer.transform([query]).T
    return (-scores.toarray().ravel()).argsort()[:100]


def validate(texts: list[str], labels: list[str]) -> float:
    from sklearn.metrics import silhouette_score

    sample = min(len(texts), 5000)
    return silhouette_score(matrix(texts), labels, metric="cosine", sample_size=sample)


def main(job: str, source: str, output: str, argument: str = "") -> None:
    table = pl.read_parquet(source) if source.endswith("parquet") else pl.read_csv(source)
    columns = [name for name in ("title", "text") if name in table]
    texts = table.select(pl.concat_str(columns, separator="\n")).to_series().to_list()
    if job == "cluster":
        table.with_columns(cluster=cluster(texts, int(argument))).write_csv(output)
    elif job == "train":
        import joblib

        joblib.dump(classifier().fit(texts, table["label"].to_list()), output)
    elif job == "predict":
        import joblib

        table.with_columns(predicted=joblib.load(argument).predict(texts)).write_csv(output)
    elif job == "evaluate":
        import joblib
        from sklearn.metrics import classification_report

        print(classification_report(table["label"], joblib.load(argument).predict(texts)))
    elif job == "search":
        table[search(texts, argument)].write_csv(output)
    elif job == "validate":
        print(validate(texts, table["label"].to_list()))
    elif job == "matrix":
        from scipy.io import mmwrite

        mmwrite(output, matrix(texts))


if __name__ == "__main__":
    main(*sys.argv[1:])
