import datetime
import mailbox
from email.message import EmailMessage

import pytest

from docsort import read
from docsort.files import blocks

ENVELOPE = b"From - Mon Mar  2 10:00:00 2026\n"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("text-after-image.eml", "x\nfirst part\nsecond part with the complaint"),
        ("empty-plain-part.eml", "s\nHTML body only"),
        ("gbk-labelled-gb2312.eml", "été\n朱镕基總理 訂單"),
        ("windows-874.eml", "été\nสวัสดี"),
    ],
)
def test_all_of_a_messages_text_is_read(inputs, name, text):
    assert read(inputs / name).texts == [text]


def test_a_mailbox_gives_a_row_a_message(inputs):
    docs = read(inputs / "mail.mbox")
    assert (len(docs), docs[0]) == (6, "delivery problem\nmy parcel is late again")
    assert docs.table.select("date", "sender").row(1) == (
        datetime.datetime(2026, 3, 2, 10, 1),
        "user1@example.org",
    )


@pytest.mark.parametrize("block", [1, 50, 10_000])
def test_what_the_mailbox_module_writes_comes_back(tmp_path, monkeypatch, block):
    monkeypatch.setattr(blocks, "BLOCK_BYTES", block)
    subject = "Très en retard, " * 8 + "déjà"
    texts = ["late\n\nFrom now on, never again", "très tard", ""]
    box = mailbox.mbox(tmp_path / "Inbox")
    for text in texts:
        message = EmailMessage()
        message["Subject"], message["Date"] = subject, "Mon, 2 Mar 2026 10:00:00 +0200"
        message.set_content(text)
        message.add_alternative(f"<p>{text}</p>", subtype="html")
        message.add_attachment("not the body")
        box.add(message.as_bytes())
    box.close()
    docs = read(tmp_path / "Inbox")
    assert (docs.column("text"), docs.titles) == (texts, [subject] * 3)
    assert docs.column("date") == ["2026-03-02 08:00:00"] * 3


def test_untidy_messages_keep_their_rows(saved, notices):
    messages = [
        "Subject: café\nDate: soon\n\nsee\n\nFrom 10:00 we wait\n".encode(),
        "Content-Type: text/plain; charset=us-ascii\n\ncafé".encode(),
        "Content-Type: text/plain; charset=unheard-of\n\ncafé".encode(),
        b"Subject: =?gb2312?B?6UY=?= ok\nContent-Type: multipart/mixed; boundary=b\n\nbare",
        "Subject: kept\n\nПосылка не пришла ".encode() + b"\xff",
    ]
    docs = read(saved("a.mbox", b"\n".join(ENVELOPE + message for message in messages)))
    assert docs.texts == ["café\nsee\n\nFrom 10:00 we wait", "café", "café", "镕 ok\nbare", "kept"]
    assert "message 5" in notices[0] and "--encoding" in notices[0]


@pytest.mark.parametrize(
    "names",
    [
        {"Inbox.mbox/mbox": 3, "Inbox.mbox/table_of_contents": None},
        {"Inbox": 2, "Inbox.msf": None, "Sent": 1, "Trash": 0},
        {"2026-March.txt": 1, "2026-April.txt": 2},
    ],
    ids=["Apple Mail", "Thunderbird", "Mailman"],
)
def test_a_folder_of_mailboxes_gives_a_row_a_message(tmp_path, names):
    for name, count in names.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        message = ENVELOPE + b"Subject: late\n\nno box\n\n"
        (tmp_path / name).write_bytes(b"index" if count is None else message * count)
    assert read(tmp_path).texts == ["late\nno box"] * 3


def test_a_maildir_is_read_and_its_own_folders_are_no_labels(tmp_path):
    for name in ("billing", "shipping"):
        mailbox.Maildir(tmp_path / name).add(f"Subject: {name}\n\nhelp")
    docs = read(tmp_path)
    assert docs.texts == ["billing\nhelp", "shipping\nhelp"]
    assert docs.labels == ["billing", "shipping"]
    assert read(tmp_path / "billing").labels is None
