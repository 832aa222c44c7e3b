"""What the tests of the pages share."""

MARKUP = [
    "</script><script>document.title = 'ran'</script>",
    "<img src=missing.png onerror=\"document.title = 'ran'\">",
    "<!-- <script> &amp; {data} ${1} <b>bold</b>",
]


def topic(page, name):
    return page.locator(".tree").get_by_title(name, exact=True)


def press(page, name):
    page.get_by_role("button", name=name, exact=True).first.click()


def drag_on_map(page, *corners):
    """Drag through points given as shares of the map's width and height."""
    box = page.locator("canvas").bounding_box()
    for at, (x, y) in enumerate(corners):
        page.mouse.move(box["x"] + x * box["width"], box["y"] + y * box["height"])
        if not at:
            page.mouse.down()
    page.mouse.up()
