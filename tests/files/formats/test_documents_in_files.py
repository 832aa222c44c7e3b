import docx
import pypdf
import pytest

from docsort import DocsortError, read


def test_html_is_decoded_as_it_declares(inputs, saved):
    assert read(inputs / "declared-latin1.html").texts == ["Crème\nThe café is naïve"]
    page = '<meta charset="iso-8859-1"><p>“café”</p>'
    assert read(saved("a.html", page, "cp1252")).texts == ["“café”"]
    assert read(saved("a.html", page), encoding="utf-8").texts == ["“café”"]


def test_word_gives_each_kind_of_text_once(inputs):
    assert read(inputs / "tracked-changes.docx")[0].split() == [
        "HEADER", "plain", "TRACKEDINSERT", "Complaint:", "FORMANSWER", "SMARTTAGFIELD", "BOX",
    ]  # fmt: skip


def test_word_leaves_out_deletions_and_prompts(tmp_path):
    document = docx.Document()
    paragraph = f"""<w:p {docx.oxml.ns.nsdecls("w")}>
        <w:del><w:r><w:tab/><w:delText>gone</w:delText></w:r></w:del>
        <w:moveFrom><w:r><w:t>moved</w:t></w:r></w:moveFrom>
        <w:sdt><w:sdtPr><w:showingPlcHdr/></w:sdtPr>
            <w:sdtContent><w:r><w:t>Click here</w:t></w:r></w:sdtContent></w:sdt>
        <w:r><w:t>Rating:</w:t><w:tab/><w:fldChar><w:ffData><w:ddList><w:result w:val="1"/>
            <w:listEntry w:val="good"/><w:listEntry w:val="poor"/></w:ddList>
        </w:ffData></w:fldChar></w:r>
    </w:p>"""
    document.element.body.insert(0, docx.oxml.parse_xml(paragraph))
    document.save(tmp_path / "a.docx")
    assert read(tmp_path / "a.docx").texts == ["Rating:\tpoor"]


def test_an_encrypted_pdf_is_read_unless_it_needs_a_password(inputs, tmp_path):
    assert read(inputs / "aes-no-password.pdf").texts == ["Invoice for parcel delivery"]
    writer = pypdf.PdfWriter(clone_from=inputs / "aes-no-password.pdf")
    writer.encrypt("secret")
    writer.write(tmp_path / "a.pdf")
    with pytest.raises(DocsortError, match="password-protected"):
        read(tmp_path / "a.pdf")
