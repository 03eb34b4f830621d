"""Uses the page of a heap profile, as a person would. $SCREENSHOTS may name a folder."""

import os

from browser import Browser


def heaviest(browser):
    return browser.texts("#functions tbody .name")[0]


def until_loaded(browser, action):
    browser.until_loaded(action)
    assert not browser.seen("Runtime.exceptionThrown")


def test(browser):
    browser.open("heap.html")
    assert heaviest(browser) == "churn"
    assert "1,010,000 bytes" in browser.texts("#heap-status")[0]
    assert browser.value("document.querySelector('#heap-chart path').getBBox().height") == 100
    browser.drag("#heap-chart", 0.5, 0.9)
    assert "20,100 bytes" in browser.texts("#heap-status")[0]
    if "SCREENSHOTS" in os.environ:
        browser.screenshot(f"{os.environ['SCREENSHOTS']}/heap.png")

    until_loaded(browser, lambda: browser.choose("#event", 3))
    assert heaviest(browser) == "leak" and "churn" not in browser.texts(".box")
    assert "sim-leaked-bytes" in browser.texts("#title")[0]
    assert "20,000 bytes in all" in browser.texts("#remarks li")[0]
    browser.reload()
    assert heaviest(browser) == "leak"
    until_loaded(browser, lambda: browser.value("history.back()"))
    assert heaviest(browser) == "churn"
    assert browser.value("document.getElementById('event').value") == "sim-allocations"


def main():
    browser = Browser()
    try:
        test(browser)
    finally:
        browser.close()


if __name__ == "__main__":
    main()
