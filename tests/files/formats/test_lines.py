from docsort import read


def test_fasttext(inputs):
    docs = read(inputs / "fasttext.txt")
    assert (len(docs), docs[0], docs.labels[0]) == (24, "my parcel is late again", "delivery")


def test_fasttext_with_several_labels_or_none(saved):
    docs = read(saved("a.train", "__label__a __label__b_c\tlate\nwet __label__a\nno label\n"))
    assert docs.texts == ["late", "wet", "no label"]
    assert docs.label_sets == [["a", "b_c"], ["a"], []]


def test_lines_with_commas_and_a_few_tabs_stay_lines(saved):
    lines = ["late, again", "late, and\twet", "late, and dear"]
    assert read(saved("a.txt", "\n".join(lines))).texts == lines
