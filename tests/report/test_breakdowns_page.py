"""Findings, breakdowns and the filter by columns, in a browser."""

from contextlib import closing

import polars as pl
import pytest
from playwright.sync_api import expect

import docsort
from docsort.server.access import Access
from docsort.server.explorer import explorer_app
from docsort.tasks.explorer import Explorer
from tests.report.pages import MARKUP, press, topic


@pytest.fixture(scope="module")
def analysis(feedback):
    return feedback.analyse(["plan", "rating"], "date")


def tab(page, name):
    page.get_by_role("tab", name=name).click()


def listed(page):
    return page.locator(".list .about > .muted")


def test_a_finding_opens_its_documents(page, show, analysis):
    show(analysis)
    tab(page, "Findings")
    expect(page.locator(".finding")).to_have_count(len(analysis.findings))
    finding = analysis.findings[0]
    page.locator(".finding").first.click()
    expect(page.locator(".list h2")).to_have_text(finding.cluster_label)
    expect(page.locator(".list .card")).to_have_count(finding.count)
    page.get_by_title("Remove this filter").click()
    expect(listed(page)).to_contain_text("of all")


def test_bars_and_periods_filter_and_the_address_keeps_it(page, show, analysis, feedback):
    family = feedback.to_frame().filter(plan="Family")
    spring = family.filter(pl.col("date").str.contains("/0[345]/"))
    show(analysis)
    tab(page, "Breakdowns")
    page.locator(".bar", has_text="Family").click()
    expect(listed(page)).to_have_text(f"{len(family)} documents")
    press(page, "date by month")
    page.locator(".tall .period").nth(2).click()
    page.locator(".tall .period").nth(4).click(modifiers=["Shift"])
    page.reload()
    expect(page.locator(".chip.filter")).to_have_text(
        ["plan: Family ×", "date: Mar 2025 – May 2025 ×"]
    )
    expect(listed(page)).to_have_text(f"{len(spring)} documents")
    largest = feedback.clusters[0]
    in_largest = len(spring.filter(cluster=largest.id))
    expect(page.locator(f".tree [data-key='{largest.id}'] .count")).to_have_text(str(in_largest))
    page.keyboard.press("Escape")
    expect(listed(page)).to_have_text(f"{analysis.size} documents")
    page.go_back()
    expect(listed(page)).to_have_text(f"{len(spring)} documents")


def test_the_map_takes_a_columns_colours(page, show, analysis):
    def picture():
        page.evaluate("new Promise(requestAnimationFrame)")
        return page.locator("canvas").evaluate("canvas => canvas.toDataURL()")

    show(analysis)
    expect(page.locator(".card").first).to_be_visible()
    before = picture()
    page.get_by_label("Colour by").select_option("rating")
    expect(page.locator(".key button")).to_have_text([*"12345", "(missing)"])
    assert picture() != before
    press(page, "(missing)")
    expect(page.locator(".list .card")).to_have_count(int(analysis.breakdowns[1].totals[-1]))


def test_values_stay_text(page, show, tickets):
    table = {"text": tickets.texts, MARKUP[1]: MARKUP * 50}
    show(docsort.cluster(table, 3, text="text").analyse(MARKUP[1]))
    tab(page, "Breakdowns")
    page.locator(".bar", has_text=MARKUP[0]).click()
    page.reload()
    expect(page.locator(".chip.filter bdi")).to_have_text(f"{MARKUP[1]}: {MARKUP[0]}")
    assert page.title() != "ran"


def test_the_explorer_follows_edits(page, analysis, feedback, serving, tmp_path):
    finding = analysis.findings[0]
    into = next(group for group in feedback.clusters if group.id != finding.cluster)
    family = feedback.to_frame().filter(plan="Family")["cluster"]
    together = family.is_in([into.id, finding.cluster]).sum()
    explorer = Explorer(feedback, tmp_path / "edits", columns=analysis.columns)
    with closing(explorer.curation):
        page.goto(serving(explorer_app(explorer, Access())))
        tab(page, "Breakdowns")
        topic(page, finding.cluster_label).last.click()
        press(page, "Merge…")
        page.get_by_role("dialog").get_by_text(into.label, exact=True).click()
        expect(page.locator(".list h2")).to_have_text(into.label)
        expect(page.locator(".bar", has_text="Family").locator(".count")).to_have_text(
            str(together)
        )
        tab(page, "Findings")
        expect(page.locator(".finding")).to_have_count(len(explorer.analysis().findings))
        expect(page.locator(".finding", has_text=finding.cluster_label)).to_have_count(0)

        press(page, "Export…")
        page.get_by_label("Format").select_option("Summary as CSV")
        with page.expect_download() as download:
            press(page, "Download")
        assert download.value.suggested_filename == "feedback-groups.summary.csv"
        summary = pl.read_csv(download.value.path())
        assert summary.filter(cluster=into.id)["plan: Family"].item() == together
