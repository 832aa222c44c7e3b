import csv
import random
import re
import textwrap
from collections import Counter
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.suites.boilerplate import ADDITIONS, SIGNATURES, log_lines
from docsort.files.store import load_model, save_model
from docsort.progress import collect_notices
from docsort.text.boilerplate import Boilerplate
from docsort.text.boilerplate.passages import find_passages
from docsort.text.boilerplate.wrapping import unwrap

EXAMPLES = Path(__file__).parents[2] / "examples"
with (EXAMPLES / "tickets.csv").open(encoding="utf-8") as file:
    ROWS = [row for row in csv.DictReader(file) if not row["text"].startswith(("Hi", "Hello"))]
TICKETS = [row["text"] for row in ROWS]
PEOPLE = [
    f"{first} {last}"
    for first in ("Ann", "Bob", "Cho", "Dev", "Eli", "Fay")
    for last in ("Ames", "Boyd", "Cruz", "Dahl", "Egan")
]


def learn(texts):
    copies = Counter(texts)
    learned, result = Boilerplate.learn(list(copies), np.array(list(copies.values()), int))
    assert learned.strip(list(copies)) == result
    return learned


def stripped(texts):
    return learn(texts).strip(texts)


def dressed(add, texts=TICKETS):
    rng = random.Random(0)
    return [add(text, rng) for text in texts]


SIGNED = learn(dressed(ADDITIONS["run-on signatures"]))


@pytest.mark.parametrize("kind", ADDITIONS)
def test_each_kind_of_addition_is_removed_whole(kind):
    assert stripped(dressed(ADDITIONS[kind])) == TICKETS


@pytest.mark.parametrize(
    "frame",
    [
        "CAUTION: This mail came from outside. Do not open attachments.\n{text}",
        "[EXTERNAL] {text}",
        "I hope you are well. {text}",
        "Dear Support Team,\r\n\r\n{text}\r\n\r\nMany thanks,\r\n{person}\r\nHead of Sales",
        "{text} Best regards, {person}",
        "{text} Sent from my iPhone",
        "{text} -- Northfield Timber | Purchasing Office | Leeds",
        "2024-03-01 10:22 {text}\nVoted best seaside stay three years running",
        "{text}\n-----Original Message-----\nFrom: {person}\nSent: Monday\nWe value your custom.",
    ],
)
def test_frames_around_a_message_are_removed(frame):
    texts = dressed(lambda text, rng: frame.format(text=text, person=rng.choice(PEOPLE)))
    assert stripped(texts) == TICKETS


def test_a_signature_is_found_without_capitals_or_punctuation():
    plain = [" ".join(re.findall("[a-z]+", text.lower())) for text in TICKETS]
    tails = [" ".join(re.findall("[a-z]+", text.lower())) for text in SIGNATURES]
    assert stripped(dressed(lambda text, rng: f"{text} {rng.choice(tails)}", plain)) == plain


def test_a_signature_goes_even_if_its_owner_keeps_to_one_topic():
    signed = [row["text"] + f"\n\n{SIGNATURES[3]}" * (row["team"] == "billing") for row in ROWS]
    assert stripped(signed) == TICKETS


@pytest.mark.parametrize(
    ("messages", "footer"),
    [
        (
            "快递太慢了。|包裹破损严重。|退款还没到账。|客服态度很差。|价格有点贵。|尺码不合适。",
            "本邮件含有保密信息，仅限收件人使用。",
        ),
        (
            "Посылка опоздала|Верните деньги|Не могу войти|Цена выросла|Курьер грубил",
            " Отдел закупок компании Северный лес. Это письмо предназначено только адресату.",
        ),
        (
            "배송이 늦어요|환불해 주세요|가격이 비싸요|로그인이 안 돼요|포장이 찢어졌어요",
            "\n이 메일은 지정된 수신인만을 위한 것입니다.",
        ),
    ],
)
def test_footers_in_other_scripts(messages, footer):
    messages = messages.split("|")
    assert stripped([text + footer for text in messages]) == messages


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "<p>un<b>believ</b>able</p><style>p {}</style><!-- x --><p>wait</p>",
            "unbelievable\nwait",
        ),
        ("fish &amp;amp; chips, caf&#233;", "fish & chips, café"),
        ("[b]late[/b]", "late"),
        ("RT @shop: late again #fail http://t.co/a1", "late again #fail"),
        ("see [the guide](https://a.example/b) or bit.ly/x1 first", "see the guide or first"),
        ("write to ann@shop.example today", "write to today"),
        ("请看https://a.example/b这个页面", "请看这个页面"),
        ("@小明 快递太慢", "快递太慢"),
        ("@shop", ""),
        ("It came.\nThanks\nbut no lid", "It came.\n\nbut no lid"),
        ("taxes// anything else// the war (AO) no", "taxes; the war"),
        ("don't know//no", "don't know; no"),
        ("Hola, no funciona\nSaludos,\nAna Ruiz", "no funciona"),
        ("Jan  2 12:00:01 sshd[412]: session 9f3a closed", "sshd: session closed"),
    ],
)
def test_fixed_rules(text, expected):
    assert stripped([text]) == [expected]


@pytest.mark.parametrize(
    "text",
    [
        "How do I centre a <div> if a < b and b > c?",
        "AT&T, C#, ASP.NET and Amazon.com: cut&copy",
        "2 seats @ $5 for amig@s",
        "Error 404 on Windows 95 at 10:30",
        "Thanks!",
        "Hello",
        "Hello Kitty mug arrived broken",
        "Best Buy has it cheaper",
        "The photo sent from my phone is blurred",
    ],
)
def test_text_that_only_looks_like_boilerplate_stays(text):
    assert SIGNED.strip([text]) == [text]


def test_lines_of_one_log_template_become_one_text():
    lines, templates = log_lines(2_000)
    result = stripped(lines)
    assert len(set(result)) == len(set(zip(result, templates, strict=True))) == 8
    assert "INFO User logged in from" in result


@pytest.mark.parametrize(
    "line",
    [
        '10.0.0.{n} - - [{n}/Oct/2023:13:55:{n} +0000] "GET /shop/{name} HTTP/1.1" 200 {n}',
        '{{"time":"2024-01-02T10:11:{n}Z","event":"logged in","user":"{name}"}}',
        "[17000000{n}] worker-{n} user={name} failed to open /var/f{n}.log",
        "Mar {n} 10:11:{n} web{n} sshd[{n}]: Failed password for {name} from 1.2.3.{n}",
    ],
)
def test_common_log_formats(line):
    lines = [line.format(n=n, name=name.split()[0]) for n, name in enumerate(PEOPLE, 10)]
    assert len(set(stripped(lines))) == 1


def test_templates_without_a_timestamp_are_learned():
    learned = learn(
        [f"Order A{n}7 has shipped" for n in range(9)] + [f"{n} stars" for n in range(6)]
    )
    new = ["Order B55 has shipped", "Order B55 is lost", "4 stars"]
    assert learned.strip(new) == ["Order has shipped", *new[1:]]


@pytest.mark.parametrize(
    "texts",
    [
        ["Too expensive."] * 50 + [f"{text} Too expensive." for text in TICKETS[:20]],
        [f"I cannot log in. {text}" for text in TICKETS[:20]],
        [f"I cannot log in to my account.\n{person}" for person in PEOPLE],
        [
            f"{person} was locked out of the portal after too many wrong passwords"
            for person in PEOPLE
        ],
        [f"> Our prices go up in May.\n{row['text']}" for row in ROWS if row["team"] == "billing"],
    ],
    ids=["popular answer", "opening", "signed answer", "template", "quotation with a topic"],
)
def test_a_repeated_message_stays(texts):
    others = [text for text in TICKETS if not any(text in longer for longer in texts)]
    result = stripped(texts + others)[: len(texts)]
    assert result == texts


def test_a_text_that_is_only_a_signature_is_not_emptied():
    assert SIGNED.strip([SIGNATURES[3]]) == [SIGNATURES[3]]


def test_one_notice_counts_documents_and_clean_text_gets_none():
    with collect_notices() as notices:
        learn(TICKETS)
        learn(["@shop late"] * 3 + ["<p>lost</p>", "fine"])
    assert notices == [
        "Set aside as boilerplate: markup in 1 document; "
        "links, addresses or handles in 3 documents."
    ]


def test_a_large_collection_is_sampled_whatever_its_order():
    messages = [f"{first} {second}" for first in TICKETS[:25] for second in TICKETS[25:]]
    texts = [f"{text}\n\n{SIGNATURES[3]}\n{'All rights are reserved. ' * 8}" for text in messages]
    forward, backward = learn(texts), learn(texts[::-1])
    assert forward.passages.tolist() == backward.passages.tolist()
    assert not any("Harbour" in text for text in forward.strip(texts))


def test_a_stored_model_holds_no_text_and_strips_the_same(tmp_path):
    texts = dressed(ADDITIONS["signatures"]) + log_lines(500)[0]
    save_model(learn(texts), tmp_path / "model")
    assert load_model(tmp_path / "model").strip(texts) == stripped(texts)
    assert not re.search(rb"(?i)harbour|logged", (tmp_path / "model").read_bytes())


def test_passage_hashes_are_part_of_the_model_format():
    assert find_passages(pl.Series(["Front office"]))[1].hash[0] == -2185553788618602412


@given(
    st.lists(st.lists(st.sampled_from(["late", "Box", "été", "да", "b52"]), max_size=9), max_size=5)
)
def test_passages_are_the_endings_of_each_line(lines):
    text = "\n".join(map(" ".join, lines))
    joined, found = find_passages(pl.Series([text]))
    spelled = [
        joined[start:stop].decode().replace("b52", "").split()
        for start, stop in zip(found.start, found.stop, strict=True)
    ]
    words = [[word for word in line if word != "b52"] for line in lines]
    assert spelled == [line[at:] for line in words for at in range(len(line))]
    endings = list(map(tuple, spelled))
    assert (
        len(set(endings)) == len(set(found.hash)) == len(set(zip(endings, found.hash, strict=True)))
    )


PIECES = st.sampled_from([*SIGNATURES, "Hi,", "<p>", "//", "\n", ". ", "@a", "12:00:01", "\ud83d"])


@given(st.lists(st.lists(PIECES | st.text(max_size=8), max_size=6).map(" ".join), max_size=5))
def test_stripping_depends_on_each_text_alone(texts):
    for learned in (SIGNED, learn(texts)):
        alone = [learned.strip([f" \n{text}\t\n"])[0] for text in texts]
        assert learned.strip(texts) == alone


@pytest.mark.parametrize("corpus", ["sib200", "googlenews", "search-snippets"])
def test_clean_corpora_are_left_alone(corpora, corpus):
    texts = pl.read_parquet(corpora / f"{corpus}.parquet")["text"].str.strip_chars().to_list()
    assert stripped(texts) == texts


CANNED = (
    "Thank you for contacting us. Your request has been received and a member of our team will "
    "get back to you within two working days. Our opening hours are Monday to Friday, from nine "
    "to five. Please do not share your password with anyone, including our own staff. "
)


@pytest.mark.parametrize("mark", ["", "> ", "> > "])
def test_a_passage_is_found_at_whatever_width_it_was_wrapped(mark):
    def add(text, rng):
        lines = textwrap.wrap(CANNED, rng.randrange(62, 78))
        return f"{text}\n\n" + "\n".join(mark + line for line in lines)

    learned = learn(dressed(add, TICKETS[:20]))
    assert learned.strip(dressed(add)) == TICKETS


@pytest.mark.parametrize(
    "header",
    [
        "On Sat, Jun 14, 2025 at 08:56 AM Shop Support\n<help@shop.example> wrote:",
        "On Sat, Jun 14, 2025 at 08:56 AM Shop Support <help@shop.example>\nwrote:",
        "________________\nFrom: Shop\nSent: Monday, May 5, 2025\nTo: Ann\nSubject: RE: [#12]",
        "Von: Shop\r\nGesendet: Montag, 5. Mai 2025\r\nAn: Ann\r\nBetreff: AW:",
        "---------- Forwarded message ---------\nFrom: Shop\nDate: 5 May 2025\nSubject:",
        "-- \nAnn Ames\nTel: +44 113 496 0162",
    ],
)
@pytest.mark.parametrize("length", [10, 200])
def test_the_frame_of_a_reply_goes_and_the_quoted_words_stay(header, length):
    quoted = "it left today\n" * length
    text = f"[EXTERNAL] RE: [Ticket #41] late\nHi,\n\nStill no box.\n\n{header}\n\n{quoted}"
    assert stripped([text])[0].split() == f"late Still no box. {quoted}".split()


@pytest.mark.parametrize(
    "text",
    [
        "Booking\nFrom: Leeds\nTo: Paris\nDate: 3 May",
        "Notes\nFirst part.\n-----\nthe second part",
        "[Bug] the list\nmilk\neggs\nbread",
        "Wrong year. © 2020 still shows in the footer",
        "Three cases were tried: (a) 1990, (b) 2000 and (c) 2010, All failed",
    ],
)
def test_text_that_only_looks_like_a_frame_stays(text):
    assert stripped([text]) == [text]


@pytest.mark.parametrize(
    "ending",
    [
        "© 2020 Elm Press Ltd. All rights reserved.",
        "Copyright © 2019 by the Society.",
        "(C) 2021, The Author(s).",
        "© The Author(s) 2022.",
    ],
)
def test_an_abstracts_copyright_notice_goes(ending):
    assert stripped([f"Nests\nCounts rose. {ending}"]) == ["Nests\nCounts rose."]


@given(st.lists(st.lists(st.sampled_from(["é" * 30, "a" * 25, " ", ">", "\n"])).map("".join)))
def test_unwrapping_keeps_every_word(texts):
    result = unwrap(pl.Series(texts, dtype=pl.String))
    assert [re.findall(r"\w+", text) for text in result] == [re.findall(r"\w+", t) for t in texts]
