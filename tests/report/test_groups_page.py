"""The report of a clustering as a user meets it, in a browser."""

import re

from playwright.sync_api import expect

import docsort
from docsort.files.documents import Documents
from tests.report.pages import MARKUP, drag_on_map, press, topic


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

    topic(page, "All documents").click()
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
    topic(page, found.clusters[0].label).click()
    canvas.press("0")
    page.keyboard.down("Shift")
    drag_on_map(page, (0.01, 0.01), (0.99, 0.01), (0.99, 0.99), (0.01, 0.99))
    expect(page.locator(".list .about")).to_contain_text("Selected on the map150 documents")


def test_the_dendrogram_folds_and_the_figures_are_the_librarys(page, show, found):
    show(found)
    page.get_by_role("tab", name="Dendrogram").click()
    expect(page.locator(".branch .name")).to_have_count(5)
    ticks = [float(text) for text in page.locator(".axis .tick").all_text_contents()]
    assert len(ticks) > 1 and max(ticks) <= found.linkage[-1, 2] * 1.01
    page.locator(".branch").first.press("ArrowLeft")
    expect(page.locator(".branch .count")).to_have_text(["150"])
    page.get_by_role("tab", name="Dendrogram").press("ArrowRight")
    expect(page.get_by_role("tabpanel")).to_contain_text(f"AMI{found.scores()['ami']:.3f}")


def test_markup_stays_text_everywhere(page, show):
    documents = Documents(MARKUP, ids=MARKUP, labels=MARKUP, source="<i>.csv")
    found = docsort.cluster(documents, 3, keep_boilerplate=True)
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


def test_a_straight_drag_selects_a_box_that_survives_a_reload(page, show, found):
    show(found)
    press(page, "Select an area")
    drag_on_map(page, (0.01, 0.01), (0.5, 0.5), (0.99, 0.99))
    expect(page.locator(".list .about")).to_contain_text("Selected on the map150 documents")
    page.reload()
    expect(page.locator(".list .about")).to_contain_text("Selected on the map150 documents")


def test_the_address_keeps_the_place(page, show, found, tickets):
    show(found)
    row = next(row for row, text in enumerate(tickets) if "parcel" in text)
    name = found.labels[row]
    topic(page, name).click()
    page.get_by_role("searchbox").press_sequentially("parcel", delay=200)
    expect(page).to_have_url(re.compile("search=parcel"))
    page.get_by_label("Order").select_option("File order")
    page.get_by_role("tab", name="Groups").click()
    page.locator(".list .open").first.click()
    page.reload()
    expect(page.locator(".reader .text")).to_have_text(tickets[row])
    expect(page.locator(".list h2")).to_have_text(name)
    expect(page.get_by_role("searchbox")).to_have_value("parcel")
    expect(page.get_by_label("Order")).to_have_value("file")
    expect(page.locator(".tiles")).to_be_visible()
    for _ in range(4):
        page.go_back()
    expect(page.get_by_role("searchbox")).to_have_value("")
    expect(page.locator(".list h2")).to_have_text(name)
    page.go_forward()
    expect(page.get_by_role("searchbox")).to_have_value("parcel")


def test_an_address_that_names_nothing_shows_everything(page, show, found):
    show(found)
    page.goto(page.url + "#topic=99&document=999&view=constructor&order=x&theme=y")
    page.reload()
    expect(page.locator(".list .about")).to_contain_text("All documents150 documents")
    expect(page.locator("canvas")).to_be_visible()


def test_a_filter_keeps_the_typical_order_and_resizes_the_tiles(page, show, found, tickets):
    show(found)
    holders = [row for row, text in enumerate(tickets) if re.search(r"(?i)\bmy\b", text)]
    group = found.clusters[0]
    expected = [tickets.ids[row] for row in group.members if row in holders]
    page.goto(page.url + f"#topic={group.id}&search=my&view=Groups")
    expect(page.locator(".list .id")).to_have_text(expected)
    tile = page.locator(".tile[aria-pressed=true] .count")
    expect(tile).to_have_text(f"{len(expected)} of {group.size}")


def test_the_card_and_the_reader_open_at_the_form_that_matched(page, show):
    late = "Be careful.\n" * 300 + "Two CARS collided. " + "So it goes.\n" * 300
    show(docsort.cluster([late, "The car is red", "A scarf and a cart"], language="en"))
    page.get_by_role("searchbox").fill("car")
    expect(page.locator(".list mark")).to_have_count(2)
    page.locator(".list mark", has_text="CARS").click()
    expect(page.locator(".reader mark")).to_have_text(["CARS"])
    expect(page.locator(".reader mark")).to_be_in_viewport()


def test_the_tabs_are_a_few_presses_away(page, show, found):
    show(found)
    topic(page, found.clusters[0].label).click()
    expect(page.locator(".list h2")).to_have_text(found.clusters[0].label)
    for _ in ["breadcrumb", "terms", "order", "documents", "tabs"]:
        page.keyboard.press("Tab")
    expect(page.get_by_role("tab", name="Map")).to_be_focused()


def test_on_a_phone_a_chosen_topic_comes_into_view(page, show, found):
    page.set_viewport_size({"width": 360, "height": 640})
    show(found)
    topic(page, found.clusters[1].label).click()
    expect(page.locator(".list .card").first).to_be_in_viewport(ratio=1)


def test_direction_follows_the_main_script(page, show):
    texts = {"@support iPhone وصل الجهاز تالفا": "rtl", "שלום is how they greet you": "ltr"}
    show(docsort.cluster(list(texts)))
    for text, direction in texts.items():
        expect(page.locator(".excerpt", has_text=text)).to_have_css("direction", direction)
