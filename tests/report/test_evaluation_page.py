"""The evaluation page as a user meets it, in a browser."""

from playwright.sync_api import expect

import docsort

MARKUP = [
    "</script><script>document.title = 'ran'</script>",
    "<img src=missing.png onerror=\"document.title = 'ran'\">",
    "<!-- <script> &amp; {data} ${1} <b>bold</b>",
]


def press(page, name):
    page.get_by_role("button", name=name, exact=True).first.click()


def test_a_cell_opens_its_mistakes_with_the_deciding_words_marked(page, show, classifier):
    texts = ["Where is my Parcel", "refund my invoice", "refund the charge"]
    show(docsort.evaluate(classifier, texts, ["billing", "shipping", "billing"]))
    expect(page.locator(".mistake")).to_have_count(2)
    press(page, "1 billing taken for shipping")
    expect(page.locator(".mistake .text")).to_have_text([texts[0]])
    expect(page.locator(".mistake mark").last).to_contain_text("Parcel")


def test_multi_label_mistakes_are_listed_by_class(page, show):
    texts = ["wheat harvest", "corn harvest", "wheat and corn", "oil price"]
    model = docsort.train(texts, [["wheat"], ["corn"], ["wheat", "corn"], ["oil"]], "naive-bayes")
    show(docsort.evaluate(model, ["oil price"], [["corn", "wheat"]]))
    press(page, "wheat")
    expect(page.locator(".verdict.right")).to_have_text("corn, wheat")


def test_markup_stays_text(page, show):
    show(docsort.evaluate(docsort.train(MARKUP, MARKUP), MARKUP, [*MARKUP[1:], MARKUP[0]]))
    assert sorted(page.locator(".mistake .text").all_text_contents()) == sorted(MARKUP)
    assert page.locator("img, b, i").count() == 0
