import random
import re
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import docsort
from docsort.labelling.names import Namer, name_key
from docsort.representation.encoder import Encoder
from docsort.text.settings import TextSettings
from docsort.text.space import fit_space
from docsort.text.stop_words import stop_list
from docsort.threads import use_threads

FILLER = [f"{a}{b}filler" for a in "bcdfghjklmnprstv" for b in "aeiou"]
WORDS = Path(__file__).parents[1] / "fixtures" / "words"


def name(*groups, language="en", parents=None, parent_names=None, copies=None, **settings):
    texts = [text for group in groups for text in group]
    labels = np.repeat(np.arange(len(groups)), [len(group) for group in groups])
    space, counts = fit_space(texts, TextSettings(language, **settings))
    return Namer(texts, space, counts, copies).name(labels, parents, parent_names)


def labels_of(*groups, **options):
    return [named.label for named in name(*groups, **options)]


def about(phrase, n=20, frame="{}"):
    """Texts that use a phrase among words that every group shares."""
    draw = random.Random(phrase + frame).sample
    return [
        frame.format("{} {} {} {} {}".format(*draw(FILLER, 2), phrase, *draw(FILLER, 2)))
        for _ in range(n)
    ]


@pytest.mark.parametrize(
    "phrase",
    [
        "interest rates",
        "Bank of England",
        "top up",
        "not working",
        "ASP.NET",
        "Windows 95",
        "C++",
        "on hold",
    ],
)
def test_a_phrase_keeps_its_spelling_and_inner_words(phrase):
    assert labels_of(about(phrase), about("football")) == [phrase, "football"]


def test_stop_words_at_the_edges_are_left_off():
    assert labels_of(about("the price of"), about("on a train"))[:2] == ["price", "train"]


def test_a_broad_group_gets_several_phrases():
    broad = about("tennis", 12) + about("rugby", 10) + about("cricket", 8)
    assert labels_of(broad, about("elections"))[0] == "tennis & rugby"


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


def test_a_list_that_covers_few_documents_says_that_it_goes_on():
    mixed = [text for number in range(12) for text in about("", 4, f"{{}}, {number}sport")]
    label = labels_of(mixed, about("elections", 48))[0]
    assert label.endswith("…") and label.count("sport") == 3


def test_a_word_that_few_documents_use_stays_out_of_the_name():
    plain = [f"{opening} top-up" for opening in FILLER[:40]]
    named = name([*plain, *["auto top-up"] * 5], about("football"))[0]
    assert named.label == named.terms[0] == "top-up"
    assert labels_of([*plain, *["auto top-up"] * 50], about("football"))[0] == "auto top-up"


def test_copies_count_as_documents():
    texts = ["late parcel", "late parcel again", "broken lid", "the broken lid"]
    for copies, expected in ([50, 50, 1, 1, 1], "late parcel"), ([1, 1, 50, 50, 1], "broken lid"):
        assert labels_of(texts, ["football"], copies=np.array(copies))[0] == expected


def test_a_text_with_many_copies_is_in_the_sample_of_a_large_group():
    texts = [f"parcel number{number}" for number in range(2000)]
    texts[777] = "broken lid"
    copies = np.where(np.arange(2001) == 777, 20_000, 1)
    assert labels_of(texts, ["football"], copies=copies)[0] == "broken lid"


def test_a_name_has_the_usual_spelling():
    reviews = [
        "***LOVE THE COLOUR***",
        "Love the colour",
        "I love the colour",
        "we love the colour",
    ]
    assert labels_of(reviews, about("football"))[0] == "love the colour"
    assert labels_of(["***Love it***"], about("football"))[0] == "Love it"
    cities = ["New York is far", "New York at night", "a new hotel", "a new room", "New York again"]
    assert labels_of(cities[:2] + cities[4:], cities[2:4])[0] == "New York"


def test_wordings_of_a_phrase_count_together():
    group = [
        "the war in Iraq",
        "this war in Iraq",
        "war in Iraq, sadly",
        "Iraq war",
        "war with Iraq",
    ]
    assert labels_of(group, about("football"))[0] == "war in Iraq"


def test_a_word_that_other_groups_use_more_gets_details():
    vague = about("card", 17) + about("card", 3, "{}, stolen")
    labels = labels_of(vague, about("card fee", 40), about("football", 200))
    assert labels[0].startswith("card (stolen") and labels[1] == "card fee"


NEGATED = {
    "en": ("don't recommend", "I {} it|I {} this shop|{}, sorry|We {} them|I {} the service"),
    "es": ("no funciona", "La app {}|{} nunca|El botón {}|ya {}|{} en mi tableta"),
    "fr": ("recommande pas", "Je ne {}|Je ne {} ce magasin|On ne le {}|ne {} du tout"),
    "de": ("funktioniert nicht", "Die App {}|Es {}|{} richtig|Der Login {} mehr|Das Gerät {}"),
    "id": ("tidak enak", "makanannya {}|{} sama sekali|sotonya {}|kopi ini {}|{} dan mahal"),
    "ru": ("не работает", "Приложение {}|Вход {}|{} совсем|кнопка {}|опять {}"),
    "tr": ("memnun değil", "müşteri {}|hiç kimse {}|annem {}|{}, maalesef"),
    "zh": ("不推荐", "我{}这家店|{}购买|真的{}|这个产品{}|{}大家来"),
    "ja": ("届きません", "荷物が{}|まだ{}|メールが{}|注文した本が{}"),
    "ko": ("안 와요", "택배가 {}|문자가 {}|아직 {}|메일이 {}"),
    "th": ("ไม่อร่อย", "อาหาร{}|กาแฟ{}เลย|ร้านนี้{}|ขนม{}"),
}


@pytest.mark.parametrize("language", NEGATED)
def test_negation_survives_in_the_name_and_the_terms(language):
    phrase, frames = NEGATED[language]
    group = [frame.format(phrase) for frame in frames.split("|")]
    named = name(group, ["football"], language=language)[0]
    assert named.label == named.terms[0] == phrase


def test_negations_of_any_wording_count_together():
    group = ["it doesn't work", "Sync is not working", "won't work at all", "login doesn’t work"]
    assert re.search(r"(n.t|not) work", labels_of(group, about("football"))[0])


def test_a_negation_at_a_distance_survives():
    group = ["Ich empfehle das Hotel nicht", "Ich empfehle den Laden nicht", "empfehle es nicht"]
    assert "nicht" in labels_of(group, ["Fußball"], language="de")[0]
    group = ["I would not ever recommend it", "can't really recommend", "never going to recommend"]
    assert re.search("not|n't|never", labels_of(group, ["football"])[0])


def test_a_negation_in_another_clause_is_left_out():
    group = ["No, I recommend it", "not cheap, but I recommend it", "I recommend it. Why not?"]
    assert labels_of(group, about("football"))[0] == "recommend"


@pytest.mark.parametrize("n_negated", [7, 10, 12])
@pytest.mark.parametrize(
    ("plain", "negated"),
    [("as ordered", "not as ordered"), ("works as expected", "doesn't work as expected")],
)
def test_a_divided_group_is_named_by_both_sides(plain, negated, n_negated):
    group = [f"{FILLER[row]}, {negated if row < n_negated else plain}" for row in range(20)]
    first, second = labels_of(group, about("football"))[0].split(" / ")
    assert first == plain and negated.startswith(second) and " " in second


def test_opposite_groups_keep_their_senses():
    labels = labels_of(about("", frame="{}, recommend"), about("", frame="{}, don't recommend"))
    assert labels == ["recommend", "don't recommend"]


def test_a_word_is_true_of_the_documents_that_have_it_in_a_compound():
    bills = [
        "Die Rechnung fehlt",
        "Handyrechnung falsch",
        "Stromrechnung falsch",
        "Gasrechnung",
        "Monatsrechnung",
    ]
    assert name(bills, ["Fußball"], language="de")[0].terms[0] == "Rechnung"


def test_codes_keep_their_marks():
    table = pl.read_csv(WORDS / "codes.csv")
    groups = [part["text"].to_list() for part in table.partition_by("label", maintain_order=True)]
    named = name(*groups)
    assert [group.terms[0] for group in named] == ["COVID-19", ".NET", "4G", "Wi-Fi"]
    assert named[1].label == ".NET runtime"


def test_no_name_or_term_is_a_stop_word_of_any_language_present():
    table = pl.read_csv(WORDS / "mixed-languages.csv")
    groups = [part["text"].to_list() for part in table.partition_by("label", maintain_order=True)]
    stopped = stop_list("en") | stop_list("es") | stop_list("de")
    for named in name(*groups, language=None):
        assert stopped.isdisjoint([*edge_words(named.label), *named.terms])


def test_a_small_group_in_another_language_is_not_named_by_its_stop_words():
    spanish = [
        "la economia",
        "que la economia es mala",
        "el trabajo y la economia",
        "lo de la guerra",
    ]
    wars = ["the war", "men die in a war", "no man wants war", "war", "war and more war"]
    texts = [*spanish, *wars]
    space, counts = fit_space(texts, TextSettings("en", stop_list=tuple(sorted(stop_list("en")))))
    first, second = Namer(texts, space, counts).name(np.repeat([0, 1], [4, 5]))
    assert (first.label, second.label) == ("economia", "war")
    assert stop_list("es").isdisjoint(first.terms)


def test_a_name_that_two_groups_want_goes_to_the_one_that_it_fits_better():
    mixed = ["high taxes", "taxes, schools", "taxes", "my taxes", "our taxes", "roads"]
    larger, smaller, _ = labels_of(mixed, ["taxes", "the taxes"], about("football"))
    assert smaller == "taxes" and larger.startswith("taxes (")


def test_the_commonest_spelling_of_a_repeated_text_names_it():
    texts = ["***Love it***", "LOVE IT", *["Love it"] * 41, *["late parcel"] * 30]
    assert docsort.cluster(texts, 2, encoder=None).labels[0] == "Love it"


def edge_words(label):
    parts = re.split(r", | [&/] | \(", label.lower().strip("…)"))
    return {part.split()[edge] for part in parts for edge in (0, -1)}


def test_the_encoder_chooses_the_phrase_that_means_what_the_group_does():
    texts = about("", frame="{}, invoice, tuesday") + about("football")
    labels, vectors = np.repeat([0, 1], 20), np.repeat(np.eye(3, dtype=np.float32)[:2], 20, axis=0)
    space, counts = fit_space(texts, TextSettings("en"))
    for meant in ("invoice", "tuesday"):
        axes = {meant: 0, "football": 1}
        encoder = Encoder(None, lambda asked, axes=axes: np.eye(3)[[axes.get(t, 2) for t in asked]])
        assert Namer(texts, space, counts, None, encoder, vectors).name(labels)[0].label == meant


def test_the_encoder_reads_few_phrases_however_many_groups_there_are():
    texts = [f"a{group}x, b{group}x, c{group}x" for group in range(150) for _ in range(2)]
    asked = []
    encoder = Encoder(None, lambda phrases: asked.extend(phrases) or np.ones((len(phrases), 2)))
    vectors = np.tile(np.float32([1, 0]), (300, 1))
    namer = Namer(texts, *fit_space(texts, TextSettings("en")), None, encoder, vectors)
    assert len(namer.name(np.arange(300) // 2)) == 150 and len(asked) <= 160


def test_precomputed_vectors_are_not_asked_for_phrases():
    texts, vectors = about("", frame="{}, invoice, tuesday"), np.ones((20, 1), np.float32)
    encoder = Encoder(None, lambda _: vectors, precomputed=True)
    namer = Namer(texts, *fit_space(texts, TextSettings("en")), None, encoder, vectors)
    assert namer.name(np.zeros(20, int))[0].label in ("invoice", "tuesday")


def test_names_that_differ_only_in_order_case_or_marks_have_one_key():
    assert name_key("Tennis & rugby") == name_key("rugby, tennis…") == name_key("rugby (tennis)")
    assert len({name_key(label) for label in ("C", "C++", "C#", "AT&T", "AT T")}) == 5


def test_a_title_that_many_documents_share_names_them():
    group = about("", frame="Password reset\n{}")
    assert labels_of(group, about("football"))[0] == "Password reset"


def test_the_users_stop_words_are_not_even_inside_a_name():
    label = labels_of(about("red Acme widgets"), about("football"), extra_stop_words=("acme",))[0]
    assert label in ("red", "widgets")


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
    assert "東京" in label and len(label) < 12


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
    assert labels_of(*(about("", 6, f"{topic}: {{}}") for topic in topics)) == topics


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
    assert all(stop_list("en").isdisjoint(edge_words(group.label)) for group in named.values())
    with use_threads(1):
        assert namer.name(labels) == list(named.values())


@pytest.mark.parametrize("corpus", ["banking77", "hwu64"])
def test_names_and_first_terms_are_true_of_real_groups(corpora, corpus):
    table = pl.read_parquet(corpora / f"{corpus}.parquet").filter(pl.col("split") == "test")
    texts, labels = table["text"].to_list(), np.unique(table["label"], return_inverse=True)[1]
    space, counts = fit_space(texts, TextSettings("en"))
    shares = []
    for group, named in enumerate(Namer(texts, space, counts).name(labels)):
        used = counts[labels == group] > 0
        shares.append(
            [
                np.mean(used[:, space.count([words]).indices].getnnz(axis=1) > 0)
                for words in (named.label, named.terms[0])
            ]
        )
    assert (np.mean(shares, axis=0) > [0.7, 0.55]).all() and np.min(shares) > 0.1
