import sys
from email.message import EmailMessage

import docx
import pytest

from docsort import DocsortError, read

PDF = b"""%PDF-1.4
1 0 obj <</Type /Catalog /Pages 2 0 R>> endobj
2 0 obj <</Type /Pages /Kids [3 0 R] /Count 1>> endobj
3 0 obj <</Type /Page /Parent 2 0 R /MediaBox [0 0 99 99] /Contents 4 0 R /Resources
<</Font <</F <</Type /Font /Subtype /Type1 /BaseFont /Helvetica>>>>>>>> endobj
4 0 obj <</Length 30>> stream
BT /F 9 Tf (late parcel) Tj ET
endstream endobj
trailer <</Root 1 0 R>>
startxref
0
%%EOF"""


def test_subfolders_are_labels(saved, tmp_path, notices):
    saved("bills/2024/b.MD", "the café charged twice", "utf-16")
    saved("007/a.txt", "late\nparcel")
    saved("top.txt", "")
    saved("007/photo.png", b"\x89PNG")
    saved(".git/config", "hidden")
    docs = read(tmp_path)
    assert docs.ids == ["007/a.txt", "bills/2024/b.MD", "top.txt"]
    assert docs.labels == ["007", "bills", ""]
    assert docs.texts == ["late\nparcel", "the café charged twice", ""]
    assert len(notices) == 1 and "photo.png" in notices[0]


def test_html_gives_its_visible_text(saved):
    page = (
        "<title>Late</title><style>p {}</style><p>My <b>par</b>cel &amp;\n I</p><p>wait</p>"
        "<script>hidden()</script><!-- hidden -->"
    )
    docs = read(saved("a.html", page))
    assert (docs.titles, docs.texts) == (["Late"], ["Late\nMy parcel & I\nwait"])


@pytest.mark.parametrize(("kind", "body"), [("plain", "très tard"), ("html", "<p>très tard</p>")])
def test_email_gives_its_subject_and_body(saved, kind, body):
    message = EmailMessage()
    message["Subject"] = "Café"
    message.set_content(body, subtype=kind, charset="latin-1", cte="quoted-printable")
    message.add_attachment("not the body")
    assert read(saved("a.eml", message.as_bytes()))[0].strip() == "Café\ntrès tard"


def test_pdf_and_word(saved, tmp_path):
    saved("a.pdf", PDF)
    document = docx.Document()
    document.add_paragraph("wrong bill")
    document.add_table(1, 1).cell(0, 0).text = "in a table"
    document.save(tmp_path / "b.docx")
    assert read(tmp_path).texts == ["late parcel", "wrong bill\nin a table"]


def test_a_missing_extra_is_named(saved, tmp_path, monkeypatch):
    saved("a.pdf", PDF)
    saved("b.txt", "text")
    monkeypatch.setitem(sys.modules, "pypdf", None)
    with pytest.raises(
        DocsortError, match=r"""'documents' extra. Run: pip install "pypdf(\[crypto\])?>=\d"""
    ):
        read(tmp_path)


def test_a_damaged_file_keeps_its_row(saved, tmp_path, notices):
    saved("a.docx", "not a zip")
    saved("b.txt", "fine")
    assert read(tmp_path).texts == ["", "fine"]
    assert "a.docx" in notices[0]


def test_a_folder_of_tables_is_read_as_one(saved, tmp_path):
    saved("1.csv", "id,text\n1,a\n")
    saved("2.jsonl", '{"id": 2, "text": "b"}')
    saved("_SUCCESS", "")
    assert read(tmp_path).table.rows() == [("1", "a"), ("2", "b")]


def test_an_empty_folder_is_refused(tmp_path):
    with pytest.raises(DocsortError, match="holds no file"):
        read(tmp_path)


@pytest.mark.parametrize("others", [["README.md"], ["readme.txt", "LICENSE", "codebook.txt"]])
def test_one_table_beside_its_notes_is_the_data(saved, tmp_path, others):
    saved("answers.csv", "text\na\nb\n")
    for name in others:
        saved(name, "About the data")
    assert read(tmp_path).texts == ["a", "b"]


def test_a_folder_of_reference_exports_gives_their_references(saved, tmp_path, inputs):
    for name in ("savedrecs.txt", "savedrecs (1).txt"):
        saved(name, (inputs / "savedrecs.txt").read_bytes())
    assert len(read(tmp_path)) == 12
