"""Odd corpora, streamed and in memory, through to every kind of output."""

import json
from xml.dom import minidom

import pytest

import docsort
from docsort.report.write import write_report
from docsort.themes.tree_files import write_tree

PLAIN = ["refund the charge", "charge refund now", "parcel is late", "late parcel again"]
CORPORA = {
    "one": ["x"],
    "identical": PLAIN[:1] * 20,
    "blanks": [*PLAIN, "", None, " ", "...", "the"],
    "stock answer": ["tidak ada"] * 30 + PLAIN,
    "unspaced": ["今日は東京で雨が降りました", "股票市场今天大涨", "हिन्दी समाचार", "ข่าวกีฬาวันนี้"],
    "nul and surrogate": [f"{text}\0 \ud800" for text in PLAIN] + ["\0", "\udfff"],
    "markup": [f"</script> =SUM(A1) {text}" for text in PLAIN],
}


@pytest.mark.parametrize("method", ["auto", "kmeans", "c3m"])
@pytest.mark.parametrize("name", CORPORA)
def test_streaming_saving_and_drawing_agree(name, method, tmp_path):
    texts, path = CORPORA[name], tmp_path / "in.jsonl"
    rows = (json.dumps({"id": f"0{row}", "text": text}) for row, text in enumerate(texts))
    path.write_text("\n".join(rows))
    found = docsort.cluster(texts, 10, method)
    streamed = docsort.cluster(docsort.read_shards(path), 10, method)
    assert streamed.labels == found.labels
    for result in (found, streamed):
        result.save(tmp_path / "model")
        assert (docsort.load(tmp_path / "model").predict(texts) == found.assignments).all()
        write_report(result, tmp_path / "report.html")
        assert (tmp_path / "report.html").read_bytes().count(b"</script>") == 2
    write_tree(found, tmp_path / "tree.svg")
    assert minidom.parse(str(tmp_path / "tree.svg")).documentElement.tagName == "svg"
