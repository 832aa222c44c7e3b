"""What a scikit-learn user writes for a large corpus: hashing_recipe.py FOLDER K OUT.parquet"""

import sys
from pathlib import Path

import polars as pl
from scipy import sparse
from sklearn.cluster import MiniBatchKMeans
from sklearn.feature_extraction.text import HashingVectorizer, TfidfTransformer

if __name__ == "__main__":
    files = sorted(Path(sys.argv[1]).glob("*.parquet"))
    hasher = HashingVectorizer(
        n_features=2**18, stop_words="english", alternate_sign=False, norm=None, dtype="float32"
    )
    counts = sparse.vstack([hasher.transform(pl.read_parquet(file)["text"]) for file in files])
    matrix = TfidfTransformer(sublinear_tf=True).fit_transform(counts)
    model = MiniBatchKMeans(int(sys.argv[2]), batch_size=4096, random_state=0).fit(matrix)
    pl.read_parquet(files).with_columns(cluster=model.labels_).write_parquet(sys.argv[3])
