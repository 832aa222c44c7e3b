"""A walk through each page in Firefox, by Selenium: Playwright needs a Firefox of its own."""

import shutil
from contextlib import closing

import pytest
from selenium.common.exceptions import NoSuchElementException, StaleElementReferenceException
from selenium.webdriver import ActionChains, Firefox, FirefoxOptions, FirefoxService, Keys
from selenium.webdriver.support.wait import WebDriverWait

import docsort
from docsort.report.write import write_report
from docsort.server.access import Access
from docsort.server.explorer import explorer_app
from docsort.tasks.explorer import Explorer


class Window:
    def __init__(self, driver):
        self.driver = driver
        changing = [NoSuchElementException, StaleElementReferenceException]
        self._wait = WebDriverWait(driver, 30, 0.1, changing)

    def find(self, selector, text=""):
        """Wait for an element that shows `text`."""

        def first(driver):
            elements = driver.find_elements("css selector", selector)
            return next((one for one in elements if one.is_displayed() and text in one.text), None)

        return self._wait.until(first, f"No {selector} shows {text!r}.")

    def type(self, *keys):
        ActionChains(self.driver).send_keys(*keys).perform()

    def show(self, result, folder):
        write_report(result, folder / "report.html")
        self.driver.get((folder / "report.html").as_uri())


@pytest.fixture(scope="module")
def window():
    firefox = shutil.which("firefox-esr") or shutil.which("firefox")
    if not firefox or not (geckodriver := shutil.which("geckodriver")):
        pytest.skip("needs Firefox and geckodriver on PATH")
    options = FirefoxOptions()
    options.binary_location = firefox
    options.add_argument("-headless")
    options.set_preference("ui.prefersReducedMotion", 1)
    with Firefox(options, FirefoxService(geckodriver)) as driver:
        driver.set_window_size(1300, 850)
        yield Window(driver)


def test_a_report(window, found, tickets, tmp_path):
    window.show(found, tmp_path)
    window.find(".list h2", "All documents")
    window.type("/", "PÁRCELS")
    count = sum("parcel" in text.lower() for text in tickets)
    window.find(".list .about", f"{count} matching documents")
    window.find(".list .open").click()
    window.find(".reader mark", "arcel")
    window.driver.refresh()
    window.find(".reader mark", "arcel")
    window.driver.back()
    window.driver.back()
    window.find(".list h2", "All documents")
    assert window.find(".search input").get_property("value") == ""

    canvas = window.find("canvas")
    right, down = (canvas.size[side] // 2 - 4 for side in ("width", "height"))
    drag = ActionChains(window.driver).move_to_element_with_offset(canvas, -right, -down)
    drag.key_down(Keys.SHIFT).click_and_hold().move_by_offset(2 * right, 2 * down)
    drag.release().key_up(Keys.SHIFT).perform()
    window.find(".list .about", "Selected on the map\n150 documents")
    window.find("[role=tab]", "Dendrogram").click()
    window.find(".axis .tick")


def test_the_explorer(window, found, serving, tmp_path):
    explorer = Explorer(found, tmp_path / "tickets.edits")
    with closing(explorer.curation) as curation:
        token = "sixteen+characters"
        address = serving(explorer_app(explorer, Access(token=token)))
        window.driver.get(f"{address}?token={token}#topic=1")
        window.find(".list h2", found.clusters[1].label)
        window.find(".card input").click()
        window.find("button", "Move 1…").click()
        window.type("Odd one out", Keys.ENTER)
        window.find(".tree .row", "Odd one out")
        window.find("button", "Merge…").click()
        window.type(Keys.ENTER, "odd ONE out", Keys.ENTER)
        window.find(".list h2", "Odd one out")
        window.find("button", "Undo").click()
        window.find(".toast", "Undone: Merged")
        window.find("button", "Redo").click()
        window.find(".toast", "Saved: Merged")
        assert curation.labelling().labels.count("Odd one out") == found.clusters[1].size


def test_an_evaluation(window, classifier, tmp_path):
    texts = ["Where is my Parcel", "refund the charge"]
    window.show(docsort.evaluate(classifier, texts, ["billing", "billing"]), tmp_path)
    window.find(".ranking button", "billing taken for shipping").click()
    assert window.find(".mistake mark", "Parcel").text.endswith("Parcel")
