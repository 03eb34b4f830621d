"""Uses the pages that page.bats made, as a person would. $SCREENSHOTS may name a folder."""

import json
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


def cells(browser, table):
    return browser.value(f"[...document.querySelectorAll('#{table} tr')]"
                         ".map((row) => [...row.cells].map((cell) => cell.textContent))")


def is_in_view(browser, selector, frame):
    return browser.value(f"""{{
        const [inner, outer] = [{selector!r}, {frame!r}]
            .map((each) => document.querySelector(each).getBoundingClientRect());
        inner.top >= outer.top && inner.bottom <= outer.bottom }}""")


def test_back_forward_and_reload_keep_the_view(browser):
    def view():
        return (browser.value("document.getElementById('thread').selectedOptions[0].text"),
                browser.value("document.getElementById('search').value"),
                browser.texts(".box, #chosen, #total"), names(browser))

    browser.open("threads.html")
    views = [view()]
    browser.choose("#thread", 2)
    views.append(view())
    browser.click(".box", "some")
    views.append(view())
    browser.click("#search")
    browser.press(*"som")
    views.append(view())
    assert len({repr(each) for each in views}) == 4
    browser.reload()
    assert view() == views[3]
    for step, expected in (-1, 2), (-1, 1), (-1, 0), (1, 1), (1, 2):
        browser.go(step)
        assert view() == views[expected]
    browser.open("shares.html")
    browser.go(-1)
    assert view() == views[2]


def test_figures_follow_the_zoom(browser):
    browser.open("shapes.html")
    browser.click(".box", "second")
    assert cells(browser, "functions")[1][:5] == ["100.0%", "800", "100.0%", "800", "walk"]
    assert browser.texts("#total")[0].startswith("Shown: 800,") and "first" not in names(browser)
    browser.click("#search")
    browser.press(*"visit")
    assert browser.texts("#matched") == ["75.0% matches"]


def test_callers_add_up_and_show_recursion(browser):
    browser.open("shapes.html")
    browser.click("#functions td button", "walk")
    assert cells(browser, "callers") == [
        ["Share", "faults:u", "In recursion", "Function", "Binary"],
        ["66.7%", "800", "", "second", "shapes"], ["33.3%", "400", "", "first", "shapes"],
        ["", "", "900", "visit(int)", "shapes"]]
    assert set(browser.texts(".box.chosen")) <= {"walk", "w…", ""}
    assert len(browser.texts(".box.chosen")) == 8
    if os.path.exists("exact.html"):
        browser.open("exact.html")
        browser.click("#search")
        browser.press(*"walk")
        browser.click("#functions td button", "walk")
        assert [row[3:5] for row in cells(browser, "callers")] == [
            ["Calls", "Function"], ["2", "second"], ["1", "first"], ["9", "visit(int)"]]


def test_totals_and_calls_are_whole_where_stacks_are_folded(browser):
    """The figures are those of callgraph/sites.bats."""
    if not os.path.exists("folded.html"):
        return
    browser.open("folded.html")
    assert "[folded]" not in names(browser)
    browser.click("#search")
    browser.press(*"left_2")
    assert cells(browser, "functions")[1][3:6] == ["788,736", "131,456", "left_2"]
    assert sorted(row[:4] for row in cells(browser, "callers")[1:]) == [
        ["50.0%", "394,368", "65,728", f"{side}_3"] for side in ("left", "right")]
    assert cells(browser, "lines")[1][1:3] == ["100.0%", "262,912"]


def test_an_exact_profile_has_its_threads(browser):
    if os.path.exists("exact-threads.html"):
        browser.open("threads.html")
        sampled = [text for text in browser.texts("#thread option") if "(tid" in text]
        browser.open("exact-threads.html")
        exact = [text for text in browser.texts("#thread option") if "(tid" in text]
        assert len(exact) == len(sampled) > 2


def test_search_and_details_use_names_as_shown(browser):
    browser.open("shapes.html")
    shown, = [name for name in names(browser) if "fill" in name]
    browser.click("#search")
    browser.press(*"allocator")
    assert not any("fill" in name for name in names(browser))
    browser.press("Escape", *shown)
    assert names(browser) == [shown] and browser.texts("#chosen") == [shown]
    assert "allocator" not in browser.value("document.getElementById('details').innerText")
    assert "allocator" in browser.texts("#full-name")[0]


def test_small_screen(browser):
    browser.resize(400, 200)
    browser.open("shapes.html")
    assert browser.value("document.querySelector('#functions .name').offsetWidth") >= 200
    assert browser.value("document.documentElement.scrollWidth") <= 400
    browser.click("#functions td button", "main")
    assert is_in_view(browser, "#lines .heaviest", "#details .scroll")
    assert "second();" in browser.texts("#lines .heaviest")[0]
    browser.click(".box", "visit")
    browser.value("document.getElementById('flame').scrollTop = 99")
    browser.click("#reset")
    assert is_in_view(browser, ".box.root", "#flame")
    browser.resize(1300, 1100)


def test_the_table_is_one_stop_for_the_keyboard(browser):
    browser.open("shares.html")
    browser.click("#functions td button", "many")
    browser.press("ArrowDown", "Enter")
    assert browser.texts("#chosen") == ["some"]
    browser.press("Tab")
    assert browser.value("document.getElementById('details').contains(document.activeElement)")


def test_a_program_is_chosen_with_all_its_runs(browser):
    browser.open("runs.html")
    labels = [text.split(":")[0] for text in browser.texts("#thread option")]
    browser.choose("#thread", labels.index("inlined (all 3 runs)"))
    assert cells(browser, "functions")[1][1::3] == ["900", "leaf (inlined)"]
    assert len(browser.texts("#strips canvas")) == 3


def test_a_stretch_is_dragged_out(browser):
    browser.open("spike.html")
    seconds = browser.value("document.getElementById('to').valueAsNumber")
    with open("spike.json", encoding="utf-8") as file:
        after = next(row for row in json.load(file)["rows"] if row["name"] == "after")
    browser.drag("#strips", 0.01, (after["from_ns"] / 1e9 - 0.15) / seconds)
    assert cells(browser, "functions")[1][1::3] == ["2,000", "spike"]
    assert "after" not in names(browser)
    browser.reload()
    assert "after" not in names(browser)
    assert browser.value("!document.getElementById('stretch').hidden")
    browser.click("#strips")
    assert "after" in names(browser)


def test_idle_threads_are_left_out_at_first(browser):
    browser.open("pool.html")
    assert "idle" not in names(browser)
    assert [row[4] for row in cells(browser, "functions") if row[6] == "lengthy"] == ["1"]
    browser.choose("#thread", 1)
    assert "idle" in names(browser)


def test_waits_for_a_cpu_are_in_the_menu(browser):
    assert browser.texts("#event option")[:2] == ["off-cpu", "preempted"]
    browser.until_loaded(lambda: browser.choose("#event", 1))
    assert "preempted in ./phases" in browser.texts("#title")[0]


def test_the_picture_has_a_size_and_is_zoomed_and_searched(browser):
    def width_of(name):
        return browser.value(f"document.querySelector('[data-name={name}] rect')"
                             ".getBoundingClientRect().width")

    browser.resize(500, 1100)
    browser.open("shapes.svg")
    assert browser.value("document.documentElement.getBoundingClientRect().width") == 1000
    browser.resize(1300, 1100)
    browser.click("[data-name=second] rect")
    assert round(width_of("second")) == round(width_of("main")) == 980
    assert width_of("first") == 0
    browser.value("window.prompt = () => 'VISIT'")
    browser.click("#search")
    assert browser.texts("#search") == ["75.0% matches"]
    browser.click("#reset")
    assert round(width_of("second") / width_of("first"), 2) == 2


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
