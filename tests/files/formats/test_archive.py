import gzip
import io
import zipfile

import pytest

from docsort import DocsortError, read
from docsort.files import streams


def zipped(members):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return packed.getvalue()


@pytest.mark.parametrize(
    "name", ["answers.xls", "jira.csv", "mail.mbox", "savedrecs.txt", "tracked-changes.docx"]
)
def test_a_zip_of_one_file_is_that_file(saved, inputs, name):
    members = {f"export/{name}": (inputs / name).read_bytes(), "export/README.md": "About"}
    members["__MACOSX/export/._a.csv"] = b"\0"
    assert read(saved("a.zip", zipped(members))).texts == read(inputs / name).texts


def test_a_zip_of_tables_or_documents_is_a_folder(saved, inputs):
    assert len(read(inputs / "export.zip")) == 24
    assert read(saved("a.zip", zipped({"2.csv": "Text\nb", "1.csv": "text\na"}))).texts == [
        "a",
        "b",
    ]
    docs = read(saved("a.zip", zipped({"all/x/1.txt": "a", "all\\y\\2.txt": "b"})))
    assert (docs.texts, docs.labels, docs.ids) == (["a", "b"], ["x", "y"], ["x/1.txt", "y/2.txt"])


@pytest.mark.parametrize(
    ("members", "message"),
    [
        ({"a.txt": b"a" * 2**21}, "expands past 1 MB"),
        ({f"{n}.txt.gz": gzip.compress(b"a" * 2**19) for n in range(3)}, "expands past 1 MB"),
        ({"inner.csv": zipped({"a.csv": "text\na"})}, "inside an archive"),
        ({"a.csv": "text\na", "./a.csv": "text\nb"}, "two files called"),
        ({"a.png": b"\0", "b.png": b"\0"}, "no file of a type"),
        ({"in/a.csv": 'id,text\n1,"cut'}, r"a\.zip\. Cannot read a\.csv\. The row on line 2"),
    ],
)
def test_bad_archives_are_refused_with_the_cause(saved, monkeypatch, members, message):
    monkeypatch.setattr(streams, "MAX_EXPANDED_BYTES", 2**20)
    with pytest.raises(DocsortError, match=message):
        read(saved("a.zip", zipped(members)))
