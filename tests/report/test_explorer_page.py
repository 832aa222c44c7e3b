"""The explorer as a user meets it, in a browser."""

from contextlib import closing

import polars as pl
import pytest
from playwright.sync_api import expect

import docsort
from docsort.server.access import Access
from docsort.server.explorer import explorer_app
from docsort.tasks.explore import open_explorer
from docsort.tasks.explorer import Explorer
from tests.report.pages import MARKUP, drag_on_map, press, topic


@pytest.fixture
def explorer(page, found, serving, tmp_path):
    explorer = Explorer(found, tmp_path / "tickets.edits")
    with closing(explorer.curation):
        page.goto(serving(explorer_app(explorer, Access())))
        yield explorer


def names(explorer):
    return {group.name for group in explorer.curation.outline.groups.values()}


def rename(page, old, new):
    topic(page, old).click()
    expect(page.locator(".list h2")).to_have_text(old)
    press(page, "Rename")
    page.get_by_role("textbox").fill(new)
    page.keyboard.press("Enter")


def test_search_themes_and_similar_documents(page, explorer):
    page.get_by_role("searchbox").fill("parcel password")
    theme = explorer.search("parcel password")["themes"][0]
    page.locator(".themes").get_by_text(theme["name"], exact=True).click()
    expect(page.locator(".list .card")).to_have_count(len(theme["rows"]))
    page.locator(".list .open").first.click()
    expect(page.locator(".reader .card")).to_have_count(10)


def test_the_whole_loop(page, explorer, found):
    groups = page.locator(".tree .row.group")
    topic(page, found.clusters[0].label).click()
    expect(page.locator(".list h2")).to_have_text(found.clusters[0].label)
    press(page, "Rename")
    page.get_by_role("textbox").fill(MARKUP[1])
    page.keyboard.press("Enter")
    expect(page.locator(".list h2")).to_have_text(MARKUP[1])

    press(page, "Split…")
    press(page, "Split")
    expect(groups).to_have_count(6)
    page.keyboard.press("Control+z")
    expect(page.locator(".list h2")).to_have_text(MARKUP[1])

    press(page, "Merge…")
    page.get_by_role("dialog").get_by_text(found.clusters[1].label, exact=True).click()
    expect(page.locator(".list h2")).to_have_text(found.clusters[1].label)

    page.get_by_label("Select this document").first.check()
    press(page, "Move 1…")
    page.keyboard.type("Odd one out")
    page.keyboard.press("Enter")
    expect(topic(page, "Odd one out")).to_be_visible()

    page.reload()
    page.get_by_role("tab", name="Review").click()
    press(page, "Train")
    page.get_by_role("button", name="Keep in").first.click()
    expect(page.locator(".queue .settled")).to_have_count(1)

    press(page, "Export…")
    with page.expect_download() as download:
        press(page, "Download")
    labels = pl.read_csv(download.value.path())["cluster_label"].to_list()
    assert labels.count("Odd one out") == 1
    assert labels.count(found.clusters[1].label) == sum(c.size for c in found.clusters[:2]) - 1


def test_back_returns_to_a_theme(page, explorer, found):
    page.get_by_role("searchbox").fill("parcel password")
    theme = explorer.search("parcel password")["themes"][0]
    page.locator(".themes").get_by_text(theme["name"], exact=True).click()
    page.locator(".tree .row.group").last.click()
    page.go_back()
    for _ in range(2):
        expect(page.locator(".list h2")).to_have_text(theme["name"])
        expect(page.locator(".list .card")).to_have_count(len(theme["rows"]))
        page.reload()


def test_enter_takes_the_exact_name_and_never_guesses(page, explorer, found):
    curation = explorer.curation
    curation.rename(0, "card, invoice, refund")
    curation.rename(4, "Refund")
    page.reload()
    topic(page, found.clusters[1].label).click()
    press(page, "Merge…")
    page.keyboard.press("Enter")
    expect(page.get_by_role("textbox")).to_be_focused()
    page.keyboard.type("ref")
    page.keyboard.press("Enter")
    expect(page.locator(".choices button").first).to_be_focused()
    page.get_by_role("textbox").fill("refund")
    page.keyboard.press("Enter")
    expect(page.locator(".list h2")).to_have_text("Refund")
    assert curation.history.edits[-1]["details"] == {"group": 1, "into": 4}


def test_a_failed_edit_says_so_and_can_be_tried_again(page, explorer, found):
    page.route("**/api/rename", lambda route: route.abort(), times=1)
    rename(page, found.clusters[0].label, "Kept")
    expect(page.locator(".toast")).to_contain_text("Not saved.")
    assert "Kept" not in names(explorer)
    press(page, "Try again")
    expect(page.locator(".toast")).to_contain_text("Saved: Renamed")
    assert "Kept" in names(explorer)


@pytest.mark.parametrize("path", ["corpus", "search", "excerpts", "documents/*"])
def test_a_failed_request_can_be_tried_again(page, explorer, path):
    place = page.url + ("#search=parcel" + "&document=1" * path.startswith("documents"))
    page.goto("about:blank")
    page.route(f"**/api/{path}", lambda route: route.abort(), times=1)
    page.goto(place)
    press(page, "Try again")
    expect(page.locator(".list mark").first).to_be_attached()
    expect(page.get_by_role("button", name="Try again")).to_have_count(0)


def test_ticks_outlast_a_search_and_an_order(page, explorer):
    page.get_by_label("Select this document").first.check()
    page.get_by_label("Order").select_option("Least typical")
    page.get_by_role("searchbox").fill("zzzqqq")
    expect(page.get_by_text("No document matches.")).to_be_visible()
    press(page, "Move 1…")
    page.keyboard.type("Ticked")
    page.keyboard.press("Enter")
    expect(page.get_by_role("button", name="Move 1…")).to_be_hidden()
    assert "Ticked" in names(explorer)


def test_a_held_key_undoes_one_edit_and_redo_restores_it(page, explorer):
    for name in ["One", "Two", "Three"]:
        explorer.curation.rename(0, name)
    page.reload()
    expect(topic(page, "Three")).to_be_visible()
    for key in ["Control", "z", "z", "z"]:
        page.keyboard.down(key)
    for key in ["z", "Control"]:
        page.keyboard.up(key)
    page.keyboard.press("Control+Shift+Z")
    expect(page.locator(".toast")).to_have_text("Saved: Renamed “Two” to “Three”")


def test_a_stale_tab_exports_nothing_and_catches_up(page, explorer):
    press(page, "Export…")
    explorer.curation.rename(0, "From another tab")
    press(page, "Download")
    expect(page.locator(".toast")).to_contain_text("Not downloaded. This page was out of date")
    expect(topic(page, "From another tab")).to_be_visible()


def test_a_selection_on_the_map_offers_no_edit_of_a_whole_group(page, explorer, found):
    topic(page, found.clusters[0].label).click()
    expect(page.get_by_role("button", name="Merge…")).to_be_visible()
    press(page, "Select an area")
    drag_on_map(page, (0.3, 0.3), (0.7, 0.7))
    expect(page.locator(".list h2")).to_have_text("Selected on the map")
    expect(page.get_by_role("button", name="Merge…")).to_have_count(0)


def test_review_makes_no_guess_about_a_group_split_since(page, explorer, found):
    page.get_by_role("tab", name="Review").click()
    press(page, "Train")
    expect(page.locator(".queue .card").first).to_be_visible()
    topic(page, found.clusters[0].label).click()
    press(page, "Split…")
    press(page, "Split")
    expect(page.get_by_text("Its groups have changed").first).to_be_visible()
    offers = page.get_by_role("button", name="Move to").locator(".name").all_text_contents()
    assert set(offers) <= {cluster.label for cluster in found.clusters[1:]}
    colours = page.locator(".tree .group .swatch").evaluate_all(
        "all => all.map(swatch => swatch.style.cssText)"
    )
    assert len(set(colours)) == 6


def test_new_rows_are_marked_and_the_groups_download(page, found, tickets, serving, tmp_path):
    with closing(Explorer(docsort.cluster(tickets[:140], 5), tmp_path / "edits").curation) as first:
        first.rename(0, "Mine")
    explorer = Explorer(found, tmp_path / "edits")
    with closing(explorer.curation):
        page.goto(serving(explorer_app(explorer, Access())))
        page.get_by_role("button", name="New documents").click()
        expect(page.locator(".list .card .badge")).to_have_text(["new"] * 10)
        press(page, "Export…")
        page.get_by_label("Format").select_option("model")
        with page.expect_download() as download:
            press(page, "Download")
        assert "Mine" in docsort.load(download.value.path()).names


def test_a_saved_models_empty_groups_and_new_themes_show(page, tickets, serving, tmp_path):
    def without(team):
        return [text for text, own in zip(tickets, tickets.labels, strict=True) if own != team]

    earlier = docsort.cluster(without("shipping"), 4)
    month = [text for text, id in zip(tickets, earlier.predict(tickets), strict=True) if id != 3]
    explorer = open_explorer(docsort.read(month), tmp_path / "edits", model=earlier)
    with closing(explorer.curation):
        page.goto(serving(explorer_app(explorer, Access())))
        expect(page.locator(".tree .group .badge").first).to_have_text("new")
        rename(page, earlier.clusters[3].label, "Quiet")
        expect(topic(page, "Quiet").locator(".count")).to_have_text("0")
