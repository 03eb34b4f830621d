"""Uses the pages that page.bats made, as a person would. $SCREENSHOTS may name a folder."""

import os

from browser import Browser

NAME = "</script><img src=x onerror=document.title='run'>&amp;"


def names(browser, table="functions"):
    return browser.texts(f"#{table} tbody .name")


def test_table_and_details(browser):
    browser.open("shares.html")
    assert "each one sampled" in browser.texts("#remarks li")[0]
    assert names(browser)[:3] == ["many", "some", "few"]
    lines = browser.texts("#lines tr")
    assert any("TOUCH(memory, 9000)" in line and "100.0%" in line for line in lines)
    browser.click("#functions th button", "Function")
    assert names(browser) == sorted(names(browser))
    browser.click("#functions td button", "all_three")
    assert names(browser, "callers") == ["main"]
    assert names(browser, "callees") == ["many", "some", "few"]
    assert "9,000" in browser.texts("#callees tbody tr")[0]


def test_zoom_and_search(browser):
    browser.click(".box", "some")
    assert "many" not in browser.texts(".box") and "all_three" in browser.texts(".box.ancestor")
    assert browser.texts("#chosen") == ["some"] and "2,000" in browser.texts("#status")[0]
    browser.click("#reset")
    browser.click("#search")
    browser.press(*"MANY")
    assert browser.texts(".box.match") == ["many"] and names(browser) == ["many"]
    assert browser.texts("#matched")[0].startswith("74.")


def test_keyboard(browser):
    browser.open("shares.html")
    browser.press(*["Tab"] * 5)
    assert browser.value("document.activeElement.textContent") == "all"
    browser.press(*["ArrowDown"] * 6, "ArrowRight", "Enter")
    assert browser.texts("#chosen") == ["some"] and "many" not in browser.texts(".box")
    browser.press("Escape", "/", *"few")
    assert "many" in browser.texts(".box") and names(browser) == ["few"]


def test_threads_and_inlined_functions(browser):
    browser.open("threads.html")
    browser.press("Tab", "Tab", "ArrowDown", "ArrowDown")
    assert names(browser)[0] == "some" and "many" not in browser.texts(".box")
    browser.open("inlined.html")
    assert names(browser)[:2] == ["leaf (inlined)", "middle (inlined)"]
    browser.click("#inlined")
    assert names(browser)[0] == "outer" and "leaf" not in browser.texts(".box")


def test_source_from_a_folder(browser):
    browser.open("inlined.html")
    assert "inlined.c:" in browser.texts("#lines tbody tr")[0]
    assert not any(browser.texts("#lines .code"))
    browser.pick("#folder", "checkout")
    browser.wait_for("document.getElementById('found').textContent")
    assert any("memory[i << 16] = 1;" in line and "100.0%" in line
               for line in browser.texts("#lines tr"))


def test_markup_stays_text(browser):
    browser.open("markup.html")
    assert names(browser)[0] == NAME and NAME in browser.texts(".box")
    assert not browser.texts("img") and browser.value("document.title") != "run"
    assert len(browser.seen("Network.requestWillBeSent")) == 1


def test_many_stacks_draw_few_boxes(browser):
    browser.open("large.html")
    assert "100,000 in all" in browser.texts("#remarks li")[0]
    assert browser.texts("#remarks .warning") == ["warning: a test"]
    browser.click(".box", "f3")
    assert "10,000" in browser.texts("#status")[0] and len(browser.texts(".box")) < 5000


def test_light_and_dark(browser):
    colours = []
    browser.open("shares.html")
    for scheme in "light", "dark":
        browser.call("Emulation.setEmulatedMedia",
                     features=[{"name": "prefers-color-scheme", "value": scheme}])
        colour = browser.value("getComputedStyle(document.body).backgroundColor")
        colours.append(colour.removeprefix("rgb(").split(",")[0])
        if "SCREENSHOTS" in os.environ:
            browser.screenshot(f"{os.environ['SCREENSHOTS']}/{scheme}.png")
    assert int(colours[0]) > 200 and int(colours[1]) < 50


def main():
    browser = Browser()
    try:
        for name, test in list(globals().items()):
            if name.startswith("test_"):
                print(name, flush=True)
                test(browser)
                assert not browser.seen("Runtime.exceptionThrown")
    finally:
        browser.close()


if __name__ == "__main__":
    main()
