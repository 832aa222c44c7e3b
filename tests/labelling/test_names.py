import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from docsort.labelling.names import Namer
from docsort.text.settings import TextSettings
from docsort.text.space import fit_space
from docsort.text.stop_words import stop_list
from docsort.threads import use_threads

FILLER = [f"filler{letter}" for letter in "abcdefghijklm"]


def name(*groups, language="en", parents=None, parent_names=None, **settings):
    texts = [text for group in groups for text in group]
    labels = np.repeat(np.arange(len(groups)), [len(group) for group in groups])
    space, counts = fit_space(texts, TextSettings(language, **settings))
    return Namer(texts, space, counts).name(labels, parents, parent_names)


def labels_of(*groups, **options):
    return [named.label for named in name(*groups, **options)]


def about(phrase, n=20, frame="{}"):
    """Texts that use a phrase among words that every group shares."""
    fillers = ([FILLER[(row * step + step**2) % 13] for step in (1, 2, 3, 5)] for row in range(n))
    return [frame.format(f"{a} {b} {phrase} {c} {d}") for a, b, c, d in fillers]


@pytest.mark.parametrize(
    "phrase",
    ["interest rates", "Bank of England", "top up", "not working", "ASP.NET", "Windows 95", "C++"],
)
def test_a_phrase_keeps_its_spelling_and_inner_words(phrase):
    assert labels_of(about(phrase), about("football")) == [phrase, "football"]


def test_stop_words_at_the_edges_are_left_off():
    assert labels_of(about("the price of"), about("on a train"))[:2] == ["price", "train"]


def test_a_broad_group_gets_several_phrases():
    broad = about("tennis", 12) + about("rugby", 10) + about("cricket", 8)
    assert labels_of(broad, about("elections"))[0] == "tennis, rugby, cricket"


def test_terms_are_words_and_not_stems():
    first, _ = name(about("batteries"), about("charging"))
    assert first.terms[0] == first.centroid_terms[0] == "batteries"


def test_a_word_that_every_group_has_is_a_centroid_term_but_no_name():
    first, second = name(
        about("printer", frame="computer, {}, computer"),
        about("keyboard", frame="computer, {}, computer"),
    )
    assert (first.label, second.label) == ("printer", "keyboard")
    assert first.terms[0] == "printer"


@pytest.mark.parametrize(
    "frame",
    [
        "{}\nSent from my Zorblax phone",
        "{}\n--\nZorblax Quux | Support Desk | zorblax@quux.example",
        "ZORBLAX CITY (Quux) - {}",
        "zorblax@quux.example wrote:\n> Zorblax is a quux\n{}",
        "{} https://zorblax.example/quux",
        "Zorblax: {}",
    ],
)
def test_boilerplate_is_in_no_name_or_term(frame):
    group = about("invoices", 24, frame) + about("", 6, frame)
    named = name(group, about("football"))[0]
    assert named.label.startswith("invoices")
    said = " ".join([named.label, *named.terms, *named.centroid_terms]).lower()
    assert "zorblax" not in said and "quux" not in said


def test_a_title_that_many_documents_share_is_not_boilerplate():
    group = about("", frame="Password reset\n{}")
    assert labels_of(group, about("football"))[0] == "Password reset"


def test_the_users_stop_words_are_not_even_inside_a_name():
    label = labels_of(about("red Acme widgets"), about("football"), extra_stop_words=("acme",))[0]
    assert "Acme" not in label and "widgets" in label


def test_groups_are_named_against_their_siblings():
    groups = [
        about("printer", 8) + about("computer", 12),
        about("mouse", 8) + about("computer", 11),
    ]
    groups += [about(sport) for sport in ("tennis", "rugby", "cricket", "judo")]
    named = name(*groups, parents=[0, 0, 1, 1, 1, 1], parent_names=["computer", "sport"])
    assert [group.terms[0] for group in named[:2]] == ["printer", "mouse"]


def test_names_differ_from_each_other_and_from_the_parents():
    labels = labels_of(["refund"], ["refund"], ["Refund"], parents=[0] * 3, parent_names=["refund"])
    assert len({label.lower() for label in labels} - {"refund"}) == 3


LANGUAGES = {
    "zh": (
        ["人工智能", "足球比赛"],
        [
            "{}发展很快",
            "我们喜欢{}",
            "今年{}受到关注",
            "关于{}有新消息",
            "他说{}非常重要",
            "报道称{}将继续",
        ],
    ),
    "ja": (
        ["人工知能", "サッカー"],
        ["{}が好きです", "今日は{}について話す", "新しい{}を見た", "{}の未来", "彼は{}に詳しい"],
    ),
    "th": (
        ["ฟุตบอล", "การเมือง"],
        ["ข่าว{}วันนี้", "ฉันชอบ{}มาก", "{}ไทยกำลังเปลี่ยน", "เขาพูดเรื่อง{}ทุกวัน", "คนสนใจ{}เพิ่มขึ้น"],
    ),
    "de": (
        ["Künstliche Intelligenz", "Bundesliga"],
        ["Die {} wächst", "Wir mögen {} sehr", "Heute ist {} ein Thema", "Neues über {}"],
    ),
    "id": (
        ["kebakaran hutan dan lahan", "bulu tangkis"],
        ["Berita {} hari ini", "Warga membahas {}", "Soal {} menjadi perhatian", "{} di Riau"],
    ),
}


@pytest.mark.parametrize("language", LANGUAGES)
def test_whole_words_in_other_languages(language):
    topics, frames = LANGUAGES[language]
    groups = [[frame.format(topic) for frame in frames] for topic in topics]
    named = name(*groups, language=language)
    assert [group.label for group in named] == topics
    assert all(group.terms[0] in topic for group, topic in zip(named, topics, strict=True))


def test_one_unspaced_sentence_gets_a_short_name():
    (label,) = labels_of(["今日は東京で雨が降りました"], language="ja")
    assert "東京" in label and all(len(part) <= 5 for part in label.split(", "))


def test_a_single_group_and_a_single_document():
    assert labels_of(about("interest rates"))[0].startswith("interest rates")
    text = "The solar panels arrived. We fitted solar panels, and these solar panels work."
    assert labels_of([text], ["My parcel is late"])[0].startswith("solar panels")


@pytest.mark.parametrize("text", ["12345", "someone@mail.example", "not", "z" * 5000, "😀"])
def test_a_group_with_no_ordinary_word_still_gets_a_short_name(text):
    assert 0 < len(labels_of([text], about("football"))[0]) < 100


@pytest.mark.parametrize(("answer", "language"), [("tidak ada", "id"), ("not working", "en")])
def test_a_lone_short_answer_keeps_its_meaning(answer, language):
    assert labels_of([answer], about("football"), language=language)[0] == answer


def test_documents_in_no_group_are_background_only():
    texts = about("tennis") + about("noise")
    namer = Namer(texts, *fit_space(texts, TextSettings("en")))
    assert [named.label for named in namer.name(np.repeat([0, -1], 20))] == ["tennis"]
    assert namer.name(np.full(40, -1)) == []


def test_hundreds_of_groups():
    topics = [f"topic{number}x" for number in range(500)]
    assert labels_of(*(about(topic, 6) for topic in topics)) == topics


def test_only_the_opening_of_a_huge_document_is_searched():
    huge = " ".join(about("solar panels", 60_000))
    assert labels_of([huge], about("football"))[0] == "solar panels"


@given(st.lists(st.text("ab É.-@:>\n的中文กเาの1\ud800", max_size=30), min_size=1, max_size=8))
def test_any_text_gets_distinct_single_line_names(texts):
    labels = labels_of(["anchor"], *([text] for text in texts))
    assert len(set(labels)) == len(labels)
    assert all(label.strip() and "\n" not in label for label in labels)


def test_news_sections(corpora):
    table = pl.read_parquet(corpora / "bbc.parquet")
    texts = (table["title"] + "\n" + table["text"]).to_list()
    sections, labels = np.unique(table["label"].to_list(), return_inverse=True)
    namer = Namer(texts, *fit_space(texts, TextSettings()))
    named = dict(zip(sections, namer.name(labels), strict=True))
    assert "film" in named["entertainment"].label and "Labour" in named["politics"].label
    edges = {
        part.split()[edge].lower()
        for group in named.values()
        for part in group.label.split(", ")
        for edge in (0, -1)
    }
    assert edges.isdisjoint(stop_list("en"))
    with use_threads(1):
        assert namer.name(labels) == list(named.values())
