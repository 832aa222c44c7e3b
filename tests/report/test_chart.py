from xml.etree import ElementTree

import pytest

import docsort
from docsort.errors import DocsortError
from docsort.progress import collect_notices
from docsort.report.chart import Chart, write_chart
from docsort.report.fonts import fonts_for
from tests.report.pages import MARKUP


def chart_of(names):
    return Chart(
        "Title", 10 * len(names), list(range(len(names))), names, [10] * len(names), [], []
    )


def texts_in(path):
    return [text.text for text in ElementTree.parse(path).iterfind(".//{*}text")]


def test_the_chart_shows_sizes_breakdowns_and_findings(feedback, tmp_path):
    analysis = feedback.analyse(["region", "rating"], "date")
    analysis.write_chart(tmp_path / "chart.svg")
    texts, largest = texts_in(tmp_path / "chart.svg"), feedback.clusters[0]
    size = f"{largest.size} ({largest.size / analysis.size:.0%})"
    assert {largest.label, size, "North", "Mean rating", "Share by month", "new"} <= set(texts)
    assert any(analysis.findings[0].text in text for text in texts)


def test_names_stay_text(tmp_path):
    names = ["<b>x</b> & y", r"$5 or $\frac{6", "配送が遅い", "تأخر التوصيل"]
    write_chart(chart_of([*names, "a\x00b", MARKUP[0] * 9]), tmp_path / "chart.svg")
    assert {*names, "a b"} <= set(texts_in(tmp_path / "chart.svg"))
    assert "<script" not in (tmp_path / "chart.svg").read_text("utf-8")


def test_groups_that_do_not_fit_are_counted(tmp_path):
    write_chart(chart_of([f"group {n}" for n in range(45)]), tmp_path / "chart.svg")
    assert "Not shown: 15 smaller groups." in texts_in(tmp_path / "chart.svg")


def test_a_picture_finds_fonts_or_says_that_it_has_none(tmp_path):
    families, missing = fonts_for("配送 देर ส่งช้า")
    if missing:
        pytest.skip("needs the Noto fonts")
    assert len(families) > 1
    with collect_notices() as notices:
        write_chart(chart_of(["配送 देर ส่งช้า"]), tmp_path / "chart.png")
    assert (tmp_path / "chart.png").read_bytes().startswith(b"\x89PNG")
    assert notices == []


def test_a_character_without_a_font_is_reported(tmp_path, monkeypatch):
    monkeypatch.setattr("matplotlib.font_manager.fontManager.ttflist", _own_fonts())
    with collect_notices() as notices:
        write_chart(chart_of(["配送"]), tmp_path / "chart.png")
    assert "No installed font has 送配" in notices[0]


def _own_fonts():
    from matplotlib.font_manager import fontManager

    return [font for font in fontManager.ttflist if font.name == "DejaVu Sans"]


def test_other_formats_are_refused(tmp_path):
    with pytest.raises(DocsortError, match=r"\.svg or \.png"):
        write_chart(chart_of(["a"]), tmp_path / "chart.jpg")


def test_the_commonest_bands_are_shown_in_their_order(tmp_path):
    ages = [f"{age}-{age + 4}" for age in range(20, 70, 5)]
    texts = ["slow wifi", "cold food"] * 21
    found = docsort.cluster({"text": texts, "age": ages[:2] + ages[2:] * 5}, 2)
    found.analyse("age").write_chart(tmp_path / "chart.svg")
    assert [text for text in texts_in(tmp_path / "chart.svg") if text in ages] == ages[2:]
