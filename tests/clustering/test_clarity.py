import numpy as np
from scipy import sparse

from docsort.clustering.clarity import signal_of
from tests.matrices import random_rows


def test_only_words_that_go_together_are_a_signal(topics):
    assert signal_of(topics(600, 12)[0]) == (1, False)
    noise = signal_of(random_rows(0, (2000, 1500), 0.008).sign())
    assert noise.is_like_chance and noise.strength < 0.4


def test_texts_of_one_word_cannot_be_tested():
    assert signal_of(sparse.identity(100, np.float32, "csr")) == (1, False)
