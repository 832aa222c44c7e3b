import pytest

from docsort import DocsortError, read
from docsort.files import decoding


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("the café was closed", "cp1252"),
        ("20°C is cold", "cp1252"),
        ("Посылка не пришла и никто не отвечает на письма", "cp1251"),
        ("Paczka nie dotarła i proszę o zwrot pieniędzy. " * 6, "cp1250"),
        ("快递太慢了还没有收到，我要退款", "gbk"),
    ],
)
def test_code_pages_are_told_apart_and_announced(saved, notices, text, encoding):
    assert read(saved("a.csv", f"id,text\n1,{text}\n", encoding)).texts == [text]
    assert notices[0].startswith("Reading the text as")


def test_a_doubtful_guess_is_refused_and_the_option_settles_it(saved):
    path = saved("a.csv", "id,text\n1,a naïve plan\n", "cp1252")
    with pytest.raises(DocsortError, match="--encoding"):
        read(path)
    assert read(path, encoding="windows-1252").texts == ["a naïve plan"]


@pytest.mark.parametrize(
    "text",
    ["Die Lieferung kam zu spät für die Feier", "Посылка не пришла", "快递太慢了", "great 😀"],
)
@pytest.mark.parametrize("name", ["a.csv", "a.txt"])
def test_one_bad_byte_does_not_change_the_encoding(saved, notices, text, name):
    path = saved(name, f"id,text\n1,{text}\n2,{text}\n3,it".encode() + b"\x92s late\n")
    with pytest.raises(DocsortError, match=r"UTF-8 but for 1 byte, from line 4.*--encoding utf-8"):
        read(path)
    assert read(path, encoding="utf-8").texts == [text, text, "it\ufffds late"]
    assert "1 character not valid" in notices[0]


def test_a_bad_byte_past_the_examined_start_names_the_option(saved, monkeypatch):
    monkeypatch.setattr(decoding, "_EXAMINED_BYTES", 10)
    with pytest.raises(DocsortError, match="--encoding"):
        read(saved("a.csv", b"id,text\n1,plain enough\n2,caf\xe9 au lait\n"))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-16-be", "shift_jis"])
def test_a_named_encoding_applies_to_tables_and_folders(saved, encoding):
    mark = "\ufeff" if encoding in ("utf-8", "utf-16-be") else ""
    assert read(saved("a.csv", f"{mark}text\n遅い", encoding), encoding=encoding).texts == ["遅い"]
    assert read(saved("b/a.txt", f"{mark}遅い", encoding).parent, encoding=encoding).texts == [
        "遅い"
    ]


@pytest.mark.parametrize("encoding", ["klingon", "base64", "", 8])
def test_an_unknown_encoding_is_refused(saved, encoding):
    with pytest.raises(DocsortError, match="Unknown encoding"):
        read(saved("a.csv", "text\na\n"), encoding=encoding)


def test_a_control_character_does_not_make_utf8_a_code_page(saved, monkeypatch, caplog):
    monkeypatch.setattr("docsort.files.decoding._EXAMINED_BYTES", 4000)
    texts = ["a stray \x12 mark", *["the parcel was late again"] * 300, "the café was closed"]
    assert read(saved("a.csv", "\n".join(["text", *texts]))).texts == texts
    assert "Reading the text as" not in caplog.text
