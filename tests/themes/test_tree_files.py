import json

import docsort
from docsort.corpus.corpus import Corpus
from docsort.themes.tree_files import write_tree


def test_a_streamed_tree_reads_only_its_leaves_titles(tickets_file, tmp_path, monkeypatch):
    monkeypatch.setattr("docsort.clustering.tuning.SAMPLE_ROWS", 60)
    found = docsort.cluster(docsort.read_shards(tickets_file, text="text"), 5)
    fetched, fetch = [], Corpus.fetch
    monkeypatch.setattr(Corpus, "fetch", lambda own, at: fetched.append(len(at)) or fetch(own, at))
    write_tree(found, tmp_path / "tree.json")
    assert fetched == [len(found.linkage) + 1]
    names = {group.label for level in found.levels() for group in level.clusters}
    for leaf in json.loads((tmp_path / "tree.json").read_text())["nodes"][: fetched[0]]:
        assert leaf["name"] in names | {found.title(row)[:60] for row in leaf["documents"]}
