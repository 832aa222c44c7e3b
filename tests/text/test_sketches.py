import numpy as np

from docsort.text.sketches import likeness, sketches_of


def runs(text):
    content = text.casefold().encode()
    return {content[max(end - 4, 0) : end] for end in range(1, len(content) + 1)}


def test_likeness_estimates_the_share_of_common_runs(tickets):
    first = tickets.texts
    second = [text[: row % len(text)] + first[row - 1][row:] for row, text in enumerate(first)]
    exact = [
        len(runs(a) & runs(b)) / len(runs(a) | runs(b)) for a, b in zip(first, second, strict=True)
    ]
    errors = likeness(sketches_of(first), sketches_of(second)) - exact
    assert abs(errors.mean()) < 0.02
    assert errors.std() < 0.09


def test_one_sketch_is_set_against_all():
    found = likeness(sketches_of(["Café"]), sketches_of(["", "CAFÉ", "下雨"]))
    np.testing.assert_array_equal(found, [0, 1, 0])
