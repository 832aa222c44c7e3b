"""What a scikit-learn user writes to cluster a file: lsa_recipe.py IN.parquet K OUT.csv"""

import sys

import polars as pl
from sklearn.cluster import KMeans
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import Normalizer


def lsa_recipe(texts: list[str], n_clusters: int, seed: int = 0) -> list[int]:
    min_df = 5 if len(texts) > 2000 else 1
    return make_pipeline(
        TfidfVectorizer(max_df=0.5, min_df=min_df, stop_words="english", sublinear_tf=True),
        TruncatedSVD(100, random_state=seed),
        Normalizer(),
        KMeans(n_clusters, n_init=5, random_state=seed),
    ).fit_predict(texts)


if __name__ == "__main__":
    table = pl.read_parquet(sys.argv[1])
    found = lsa_recipe((table["title"] + "\n" + table["text"]).to_list(), int(sys.argv[2]))
    table.with_columns(cluster=found).write_csv(sys.argv[3])
