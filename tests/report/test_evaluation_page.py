"""The evaluation page as a user meets it, in a browser."""

import polars as pl
import pytest
from playwright.sync_api import expect

import docsort

MARKUP = [
    "</script><script>document.title = 'ran'</script>",
    "<img src=missing.png onerror=\"document.title = 'ran'\">",
    "<!-- <script> &amp; {data} ${1} <b>bold</b>",
]


def press(page, name):
    page.get_by_role("button", name=name, exact=True).first.click()


def tab(page, name):
    page.get_by_role("tab", name=name).click()


@pytest.fixture
def confused(classifier):
    texts = ["Where is my Parcel", "refund my invoice", "refund the invoice", "refund the charge"]
    table = {"id": ["A1", "A2", "A3", "A4"], "text": texts}
    labels = ["billing", "shipping", "shipping", "billing"]
    return docsort.evaluate(classifier, pl.DataFrame(table), labels)


def test_the_commonest_confusion_leads_and_opens_its_mistakes(page, show, confused):
    show(confused)
    expect(page.locator(".ranking li")).to_have_text(
        ["shipping taken for billing 2", "billing taken for shipping 1"]
    )
    press(page, "billing taken for shipping 1")
    expect(page.locator(".mistake .id")).to_have_text(["A1"])
    expect(page.locator(".mistake mark.wrong").last).to_contain_text("Parcel")


def test_the_choice_survives_a_reload_and_follows_back(page, show, confused):
    show(confused)
    tab(page, "Classes")
    press(page, "billing missed: 1")
    page.reload()
    expect(page.locator(".about h2")).to_have_text("billing missed")
    expect(page.locator(".scores")).to_be_visible()
    page.go_back()
    expect(page.locator(".mistake")).to_have_count(3)
    page.goto(page.url.partition("#")[0] + "#view=none&missed=99&added=x")
    expect(page.locator(".about h2")).to_have_text("All mistakes")
    expect(page.locator(".ranking")).to_be_visible()


def test_a_long_text_opens_from_the_keyboard_and_runs_in_its_own_direction(page, show, classifier):
    text = "refund " + "أين طلبي " * 100 + "النهاية"
    show(docsort.evaluate(classifier, [text], ["shipping"]))
    expect(page.locator(".mistake .text")).to_have_css("direction", "rtl")
    page.locator(".mistake").press("Enter")
    expect(page.locator(".mistake .text")).to_have_text(text)


def test_a_cell_opens_its_mistakes(page, show, confused):
    show(confused)
    expect(page.locator(".mistake")).to_have_count(3)
    tab(page, "Confusion matrix")
    press(page, "1 billing taken for shipping")
    expect(page.locator(".mistake .text")).to_have_text(["Where is my Parcel"])


def test_a_list_is_one_tab_stop_and_a_phone_scrolls_to_the_choice(page, show, confused):
    page.set_viewport_size({"width": 380, "height": 420})
    show(confused)
    page.get_by_role("tab", name="Overview").focus()
    for key in ["Tab", "ArrowDown", "Enter"]:
        page.keyboard.press(key)
    expect(page.locator(".about h2")).to_have_text("billing taken for shipping")
    expect(page.locator(".mistake")).to_be_in_viewport()
    press(page, "All mistakes")
    expect(page.locator('.mistake[tabindex="0"]')).to_have_count(1)


def test_a_label_lists_only_the_documents_that_miss_or_add_it(page, show):
    texts = ["wheat harvest", "corn harvest", "wheat and corn", "oil price"]
    model = docsort.train(texts, [["wheat"], ["corn"], ["wheat", "corn"], ["oil"]], "naive-bayes")
    tested = {"wheat wheat": ["wheat", "oil"], "oil price": ["oil", "wheat"], "zzz": ["corn"]}
    show(docsort.evaluate(model, list(tested), list(tested.values())))
    press(page, "corn left unsorted 1")
    expect(page.locator(".mistake .meta")).to_contain_text(["left unsorted"])
    tab(page, "Classes")
    press(page, "wheat")
    expect(page.locator(".mistake .text")).to_have_text(["oil price"])
    expect(page.locator(".verdict.right")).to_have_text("wheat")
    expect(page.locator(".mistake .chips").last).to_contain_text("Against wheat")


def test_a_perfect_score_says_so(page, show, classifier):
    show(docsort.evaluate(classifier, ["refund the charge"], ["billing"]))
    expect(page.locator(".empty")).to_contain_text("correctly")


def test_markup_stays_text(page, show):
    show(docsort.evaluate(docsort.train(MARKUP, MARKUP), MARKUP, [*MARKUP[1:], MARKUP[0]]))
    assert sorted(page.locator(".mistake .text").all_text_contents()) == sorted(MARKUP)
    assert page.locator("img, b, i").count() == 0
