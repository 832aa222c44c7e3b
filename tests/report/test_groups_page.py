"""The groups page as a user meets it, in a browser."""

from contextlib import closing

import polars as pl
import pytest
from playwright.sync_api import expect

import docsort
from docsort.files.documents import Documents
from docsort.server.access import Access
from docsort.server.explorer import explorer_app
from docsort.tasks.explorer import Explorer

MARKUP = [
    "</script><script>document.title = 'ran'</script>",
    "<img src=missing.png onerror=\"document.title = 'ran'\">",
    "<!-- <script> &amp; {data} ${1} <b>bold</b>",
]


@pytest.fixture
def explorer(page, found, serving, tmp_path):
    explorer = Explorer(found, tmp_path / "tickets.edits")
    with closing(explorer.curation):
        page.goto(serving(explorer_app(explorer, Access())))
        yield explorer


def topic(page, name):
    return page.locator(".tree").get_by_title(name, exact=True)


def press(page, name):
    page.get_by_role("button", name=name, exact=True).first.click()


def picture(page):
    return page.locator("canvas").evaluate("canvas => canvas.toDataURL()")


def test_browse_a_report_by_keyboard(page, show, found, tickets):
    show(found)
    largest = found.clusters[0]
    page.get_by_role("treeitem", name="All documents").press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.locator(".list h2")).to_have_text(largest.label)
    expect(page.locator(".list .chip")).to_have_text(largest.terms)
    page.locator(".card .open").first.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.locator(".reader .text")).to_have_text(tickets[largest.members[1]])
    page.keyboard.press("Escape")
    expect(page.locator(".card .open").nth(1)).to_be_focused()
    page.go_back()
    expect(page.locator(".reader")).to_be_visible()

    page.keyboard.press("/")
    page.keyboard.type("PARCEL")
    expect(page.locator(".list .card")).to_have_count(sum("parcel" in t.lower() for t in tickets))
    expect(page.locator(".list mark").first).to_contain_text("parcel", ignore_case=True)


def test_the_map_moves_changes_theme_and_selects(page, show, found):
    show(found)
    expect(page.locator(".card").first).to_be_visible()
    canvas = page.locator("canvas")
    for act in [
        lambda: canvas.press("+"),
        lambda: canvas.press("ArrowLeft"),
        lambda: canvas.press("0"),
        lambda: press(page, "Switch between light and dark"),
    ]:
        before = picture(page)
        act()
        page.evaluate("new Promise(requestAnimationFrame)")
        assert picture(page) != before
    box = canvas.bounding_box()
    left, top = box["x"] + 2, box["y"] + 2
    right, bottom = left + box["width"] - 4, top + box["height"] - 4
    page.keyboard.down("Shift")
    page.mouse.move(left, top)
    page.mouse.down()
    for corner in [(right, top), (right, bottom), (left, bottom)]:
        page.mouse.move(*corner)
    page.mouse.up()
    expect(page.locator(".list .about")).to_contain_text("Selected on the map150 documents")


def test_the_dendrogram_folds_and_the_figures_are_the_librarys(page, show, found):
    show(found)
    page.get_by_role("tab", name="Dendrogram").click()
    expect(page.locator(".branch .name")).to_have_count(5)
    page.locator(".branch").first.press("ArrowLeft")
    expect(page.locator(".branch .count")).to_have_text(["150"])
    page.get_by_role("tab", name="Dendrogram").press("ArrowRight")
    expect(page.get_by_role("tabpanel")).to_contain_text(f"AMI{found.scores()['ami']:.3f}")


def test_markup_stays_text_everywhere(page, show):
    found = docsort.cluster(Documents(MARKUP, ids=MARKUP, labels=MARKUP, source="<i>.csv"), 3)
    for cluster in found.clusters:
        cluster.label = MARKUP[cluster.members[0]]
        cluster.terms = MARKUP
    show(found)
    for text in MARKUP:
        topic(page, text).click()
        expect(page.locator(".list h2")).to_have_text(text)
        page.locator(".list .open").click()
        expect(page.locator(".reader .text")).to_have_text(text)
    for tab in page.get_by_role("tab").all():
        tab.click()
    assert page.locator("img, b, i").count() == 0
    assert page.title() == "<i>.csv · docsort"


def test_right_to_left_text_in_a_narrow_window(page, show):
    page.set_viewport_size({"width": 360, "height": 700})
    show(docsort.cluster(["تأخر وصول الطرد", "وصل الطرد تالفا", "החשבונית שגויה", "x" * 300]))
    assert page.get_by_text("تأخر وصول الطرد").last.evaluate("text => text.matches(':dir(rtl)')")
    for tab in page.get_by_role("tab").all():
        tab.click()
        assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_a_notebook_shows_overlapping_groups(page, tickets):
    found = docsort.cluster_results(tickets.texts[:60])
    page.set_content(found._repr_html_())
    frame = page.frame_locator("iframe")
    for cluster in found.clusters:
        topic(frame, cluster.label).click()
        expect(frame.locator(".list .card")).to_have_count(cluster.size)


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
