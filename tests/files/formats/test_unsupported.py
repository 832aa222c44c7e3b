import pytest

from docsort import DocsortError, read


@pytest.mark.parametrize(
    ("name", "content", "kind"),
    [
        ("a.xml", "<rows>\n<row>late</row>\n</rows>", "XML"),
        ("a.txt", '<?xml version="1.0"?>\n<rows/>'.encode("utf-16"), "XML"),
        ("a.xls", "<html><table><tr><td>late", "HTML under another name"),
        ("a.txt", "%0 Journal Article\n%T Fire", "EndNote"),
        ("a.txt", "1. Ecology. 2020.\n\nFire\n\nPMID: 101\n", "references laid out"),
        ("a.yaml", "- text: late", "YAML"),
        ("data", b"SQLite format 3\0", "SQLite"),
        ("a.sav", b"$FL2", "SPSS"),
        ("a.doc", b"\xd0\xcf\x11\xe0", "Save it as .docx"),
        ("a.ris", "title,abstract", "not RIS"),
        ("a.mbox", "late\nwet", "not an mbox"),
    ],
)
def test_a_structured_file_is_refused_by_name(saved, name, content, kind):
    with pytest.raises(DocsortError, match=kind):
        read(saved(name, content))
