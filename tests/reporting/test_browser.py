"""The pages in Chromium."""

import csv
import io
import itertools
import re
import subprocess
from contextlib import contextmanager

import numpy as np
import pandas as pd
import pytest
from matplotlib import colors, image
from playwright.sync_api import expect, sync_playwright

from command_line import command
from project import CHECKOUT, read_csv
from reporting.fabricated import HOSTILE, Outdir, summarise
from reporting.reader import SETTLED_VIEW
from termkernel import TermKernelClassifier, evaluate
from termkernel.methods.sweeps import Sweep
from termkernel.reporting import wording
from termkernel.reporting.templating import TEMPLATES

pytestmark = pytest.mark.slow

PATIENCE = 30_000  # milliseconds, for a loaded machine
LONG_NAMES = tuple(f"recommendation_of_a_long_name_{number}" for number in range(64))
SIZES = ("20", "30", "40", "50", "60", "70", "all")


@pytest.fixture(scope="module")
def browser(program):
    path = program("chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    skills = {"AUTO": 3} | {f"A-LONG-METHOD-NAME-{number}": 1 + number / 9 for number in range(9)}
    return Outdir(tmp_path_factory.mktemp("large"), skills, SIZES, LONG_NAMES, repeats=3).report()


@contextmanager
def opened(browser, report, width=1200, **options):
    """Whatever is done on the page, it must stay silent, offline and within the window."""
    page = browser.new_page(viewport={"width": width, "height": 800}, **options)
    page.set_default_timeout(PATIENCE)
    trouble, requests = [], []
    for event in ("console", "pageerror"):
        page.on(event, lambda message: trouble.append(str(message)))
    page.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))
    page.on("request", lambda request: requests.append(request.url))
    page.goto(report.as_uri())
    yield page
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert trouble == []
    assert [url for url in requests if not url.startswith(("file:", "data:"))] == []
    page.close()


def column(page, table, number):
    return page.locator(f"{table} > :nth-child({number}):visible").all_inner_texts()


def drawn(page, chart):
    groups = page.locator(f"{chart} [data-method]")
    return set(groups.evaluate_all("groups => groups.map(group => group.dataset.method)"))


def test_switching_metric_and_method(browser, outdir):
    summary = csv.DictReader((outdir.path / "summary.csv").read_text().splitlines())
    ew = next(row for row in summary if (row["method"], row["size"]) == ("EW", "20"))
    with opened(browser, outdir.report()) as page:
        for name in ("micro_f1", "macro_precision", "macro_recall", "macro_break_even", "macro_f1"):
            label = name.replace("_", " ", 1).replace("_", "-").capitalize().replace("f1", "F")
            page.select_option("#measure", label=label)
            page.hover("#curve-chart svg.chart", position={"x": 80, "y": 150})
            tooltip = page.inner_text("#tooltip")
            assert f"{label} with 20 labels" in tooltip
            assert f"EW\t{float(ew[f'{name}_mean']):.3f}" in tooltip

        assert drawn(page, "#curve-chart") == {"T", "EW", "TS", "LSI†"}
        page.click("#methods button:has-text('EW')")
        for chart in ("#curve-chart", "#category-chart", "#precision-chart"):
            assert drawn(page, chart) == {"T", "TS", "LSI†"}
        assert drawn(page, "#differences") == {"TS", "LSI†"}
        assert page.locator("#differences [data-method=TS]").first.inner_text().endswith("< 0.001")


def test_every_table_follows_the_switches_or_says_that_it_does_not(browser, outdir):
    summary = csv.DictReader((outdir.path / "summary.csv").read_text().splitlines())
    best = max(float(row["micro_f1_mean"]) for row in summary if row["size"] == "20")
    with opened(browser, outdir.report()) as page:
        assert column(page, "#leads tbody tr", 2) == ["EW"] * 3
        assert column(page, "#leads tbody tr", 5) == ["Yes, over every other"] * 3
        page.select_option("#measure", label="Micro F")
        page.click("#methods button:has-text('EW')")
        assert column(page, "#leads tbody tr", 3)[0].startswith(f"{best:.3f}")
        page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
        for table in page.locator("table:visible:not(#leads table)").all():
            assert "EW" not in table.inner_text()
        assert column(page, "#seconds tbody tr", 1) == ["T", "TS", "LSI†"]
        for fixed in ("#findings", "#leads", "figure:has(#needs)", "#automation", "#classes"):
            assert "whatever the" in page.inner_text(fixed)
        assert "All about EW." in page.inner_text("#about")


def test_hiding_methods_changes_no_verdict_bold_mark_or_p_value(browser, tmp_path):
    run = Outdir(tmp_path, {"T": 1, "EW": 2, "CW": 2, "TS": 0.3}, ("20", "100"))
    marks = """() => [
        ...[...document.querySelectorAll("#differences tr[data-method]")].map(row =>
            [row.dataset.method, row.innerHTML.includes("strong"), row.textContent].join()),
        ...[...document.querySelectorAll("#by-method td")].map(cell => [
            cell.closest("table").rows[0].cells[cell.cellIndex].textContent,
            cell.parentNode.cells[0].textContent,
            cell.className,
        ].join()),
    ]"""
    with opened(browser, run.report()) as page:
        leads, all_marks = page.inner_text("#leads"), set(page.evaluate(marks))
        assert re.search("Not proven over [CE]W", leads)
        # A Gray code: one switch at a time, through every set of methods.
        for step in range(1, 16):
            page.locator("#methods button").nth((step & -step).bit_length() - 1).click()
            assert page.inner_text("#leads") == leads
            assert set(page.evaluate(marks)) < all_marks


def test_methods_that_start_hidden_count_in_the_verdict(browser, tmp_path):
    run = Outdir(tmp_path, {f"M{number}": 30 for number in range(9)}, ("20",), repeats=3)
    with opened(browser, run.report()) as page:
        assert len(drawn(page, "#curve-chart")) == 7
        assert column(page, "#leads tbody tr", 5) == ["Not proven over M1, M2, M3 and 5 more"]


def view(page):
    return page.evaluate(SETTLED_VIEW)


def view_after(page, step):
    """Playwright takes the page's saving of its entry for the arrival, and so may return early."""
    page.evaluate("""() => {
        document.body.dataset.leaving = "";
        addEventListener("popstate", () => delete document.body.dataset.leaving, {once: true});
    }""")
    step()
    page.wait_for_selector("body:not([data-leaving])")
    return view(page)


def middle(page, selector):
    """For the mouse or a finger. Playwright's own `click` may scroll, and so hide a jump."""
    box = page.locator(selector).bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


@pytest.mark.parametrize("width", [1200, 390])
def test_using_the_sticky_bar_leaves_the_page_in_place(browser, outdir, width):
    def top():
        view(page)
        return page.locator("#classes").bounding_box()["y"]

    with opened(browser, outdir.report(), width) as page:
        page.click("nav >> text=What goes wrong?")
        # If a part above changes its height, the browser makes up for it in whole pixels.
        place = pytest.approx(top(), abs=2)
        assert page.locator("#switches").bounding_box()["y"] == 0
        page.mouse.click(*middle(page, "#measure"))
        assert top() == place
        page.keyboard.press("Escape")
        page.wait_for_selector("#measure:not(:open)")
        for key, focused in [
            ("ArrowDown", "#measure:has(:checked:nth-child(2))"),
            ("Tab", "#methods :nth-child(1)"),
            ("End", "#methods :nth-child(4)"),
            ("ArrowLeft", "#methods :nth-child(3)"),
            ("Enter", "#methods [aria-pressed=false]"),
            ("Shift+Tab", "#measure"),
        ]:
            page.keyboard.press(key)
            page.wait_for_selector(f"{focused}:focus")
            assert top() == place, key
        page.mouse.click(*middle(page, "#methods [aria-pressed=false]"))
        assert view(page)["hidden"] == []
        assert top() == place


def test_nothing_is_scrolled_to_under_the_sticky_bar(browser, outdir):
    def is_clear(selector):
        view(page)
        bar = page.locator("#switches").bounding_box()
        return page.locator(selector).bounding_box()["y"] >= bar["y"] + bar["height"]

    with opened(browser, outdir.report()) as page:
        page.click("nav >> text=Automation")
        assert is_clear("#automation h2")
        page.focus("#category")
        page.evaluate("y => scrollBy(0, y - 20)", middle(page, "#inspected")[1])
        assert not is_clear("#inspected")
        page.keyboard.press("Shift+Tab")
        assert is_clear("#inspected:focus")


def test_hiding_and_showing_methods_returns_to_the_one_examined(browser, tmp_path):
    def examined():
        (name,) = set(page.locator(".inspected :checked").all_text_contents())
        assert page.inner_text("#class h3").endswith(f" with {name}")
        assert f"if {name} answers" in page.inner_text("#automation")
        return name

    run = Outdir(tmp_path, {"T": 1, "EW": 3, "CW": 2, "TS": 0.3, "LSI": 1}, ("20",), repeats=3)
    with opened(browser, run.report()) as page:
        for chosen, stand_in in [("EW", "CW"), ("TS", "EW")]:
            assert examined() == "EW"
            page.select_option("#inspected", label=chosen)
            page.click(f"#methods button:text-is('{chosen}')")
            assert examined() == stand_in
            page.click(f"#methods button:text-is('{chosen}')")
            assert examined() == chosen
        page.click("text=Hide all")
        page.click("#methods button:text-is('T')")
        assert examined() == "T"
        view_after(page, page.reload)
        page.click("text=Show all")
        assert examined() == "TS"

        page.click("#methods button:text-is('CW')")
        page.select_option("#inspected", label="CW")
        assert examined() == "CW"
        assert "CW" in drawn(page, "#category-chart")


def test_hovering_over_a_method_fades_only_its_rivals(browser, swept):
    with opened(browser, swept.report()) as page:
        for method, rival in [(BEST, "T"), ("T", BEST)]:
            page.hover(f"#methods button:text-is('{method}')")
            faded = page.locator(".faded").evaluate_all(
                "each => each.map(e => [e.closest('[id]').id, e.dataset.method])"
            )
            charts = ("curve-chart", "category-chart", "precision-chart")
            assert faded == [[chart, rival] for chart in charts]
        page.mouse.move(0, 0)
        assert page.locator(".faded").count() == 0


@pytest.mark.parametrize("pointer", ["mouse", "touchscreen"])
def test_a_tooltip_goes_when_its_chart_moves_changes_or_is_left(browser, outdir, pointer):
    ways = {
        "scrolling": lambda: page.evaluate("scrollBy(0, 10)"),
        "Escape": lambda: page.keyboard.press("Escape"),
        "another metric": lambda: page.select_option("#measure", label="Micro F"),
        # Playwright turns off the cache that would keep the page as it was left.
        "leaving": lambda: page.evaluate("dispatchEvent(new Event('pagehide'))"),
        "Back": lambda: view_after(page, page.go_back),
    }
    with opened(browser, outdir.report(), has_touch=True) as page:
        view(page)
        page.click("nav >> text=More labels?")
        point = page.mouse.move if pointer == "mouse" else page.touchscreen.tap
        for step, (name, way) in enumerate(ways.items()):
            view(page)
            x, y = middle(page, "#curve-chart svg.chart")
            point(x + step, y)
            page.wait_for_selector("#tooltip")
            way()
            expect(page.locator("#tooltip"), name).to_be_hidden(timeout=PATIENCE)


@pytest.mark.parametrize("width", [1200, 390])
def test_back_and_forward_return_to_the_place_and_the_choices(browser, large, width):
    (other := large.with_name("other.html")).write_text("<!doctype html><meta charset=utf-8>")
    with opened(browser, large, width) as page:
        page.evaluate("scrollTo(0, 20)")
        top = view(page)
        page.dispatch_event("nav >> text=More labels?", "click")  # `click` would scroll first
        page.select_option("#measure", label="Micro F")
        page.click("text=Show all")
        page.click("#curves summary")
        page.evaluate("document.querySelector('#score-table .scroll').scrollTo(60, 0)")
        page.select_option("#category", label=LONG_NAMES[40])
        page.locator("text=Go to it").focus()
        pickers = view(page)
        page.keyboard.press("Enter")
        page.click("#class-table thead button:text-is('Class')")
        page.evaluate("scrollBy(0, 700)")
        classes = view(page)
        assert top != pickers != classes

        page.goto(other.as_uri())
        steps = [page.go_back] * 3 + [page.go_forward, page.reload, page.go_forward]
        views = [classes, pickers, top, pickers, pickers, classes]
        for step, expected in zip(steps, views, strict=True):
            assert view_after(page, step) == expected


def test_a_link_to_a_section_opens_there_and_a_quick_reload_stays(browser, large):
    with opened(browser, large) as page:
        page.goto("about:blank")
        page.goto(f"{large.as_uri()}#automation")
        view(page)
        assert 0 <= page.locator("#automation").bounding_box()["y"] < 150
        place = page.evaluate("scrollBy(0, 900), scrollY")
        page.reload()
        assert view(page)["top"] == place


@pytest.mark.parametrize("leave", ["for another page", "by reloading"])
def test_menus_and_content_agree_after_leaving(browser, outdir, leave):
    def seen():
        menus = [page.input_value(menu) for menu in ("#measure", "#inspected", "#category")]
        return menus, page.inner_text("main")

    with opened(browser, outdir.report()) as page:
        first = seen()
        page.select_option("#measure", label="Micro F")
        page.select_option("#inspected", label="TS")
        page.select_option("#category", label="__proto__")
        page.click("#methods button:has-text('LSI')")
        page.click("nav >> text=This run")
        chosen = seen()
        assert page.inner_text("#class h3") == "__proto__ with TS"
        if leave == "by reloading":
            view_after(page, page.reload)
        else:
            (other := outdir.path / "other.html").write_text("<!doctype html><meta charset=utf-8>")
            page.goto(other.as_uri())
            view_after(page, page.go_back)
        assert seen() == chosen != first


def test_classes_come_weakest_first_sort_and_show_examples(browser, outdir):
    with opened(browser, outdir.report()) as page:
        assert HOSTILE in page.inner_text("h1")
        scores = column(page, "tr.class", 2)
        assert scores == sorted(scores)
        assert page.inner_text("#class h3") == f"{column(page, 'tr.class', 1)[0]} with EW"
        page.click("#class-table thead button:text-is('F')")
        assert column(page, "tr.class", 2) == scores[::-1]

        page.select_option("#category", label=HOSTILE)
        assert page.locator("#terms .term span").first.inner_text() == HOSTILE
        page.click("tr.class button:has-text('__proto__')")
        assert page.locator("#terms .term span").first.inner_text() == "harvest"
        page.select_option("#inspected", label="TS")
        assert "keeps 2 of 3 terms" in page.inner_text("#terms")
        alarms = page.locator("#false-alarms .mistake").all_inner_texts()
        margins = [float(text.split("score ")[1]) for text in alarms]
        assert len(margins) == 4
        assert margins == sorted(margins, reverse=True)
        assert all(HOSTILE in text and "labelled __proto__" not in text for text in alarms)
        assert re.search(r"Taken for 7\s\d+\n[^·]*· labelled __proto__", page.inner_text("#misses"))
        cells = page.locator("#confusion-matrix td").all_inner_texts()
        assert (len(cells), sum(int(cell or 0) for cell in cells)) == (9, 300)


def test_learned_shares_calibration_and_automation(browser, large):
    with opened(browser, large) as page:
        assert page.locator(".mix .term").all_inner_texts() == ["topics\n70%", "words\n30%"]
        assert re.search(r"AUTO was right on \d+\.\d% of the test", page.inner_text("#findings"))
        assert "Are the probabilities of AUTO right?" in page.inner_text("#automation")
        page.select_option("#automation select", index=1)
        assert "are measured for A-LONG-METHOD-NAME-0" in page.inner_text("#automation")
        assert "NAME-0" in page.inner_text("#class-title")


def test_nothing_is_cut_off_on_a_phone(browser, large):
    outside = """each => each.filter(e => {
        const box = e.getBoundingClientRect();
        return box.left < 0 || box.right > innerWidth || e.scrollWidth > e.clientWidth + 1;
    }).map(e => e.textContent)"""
    with opened(browser, large, width=390, has_touch=True) as page:
        page.tap("#curve-chart svg.chart")
        assert page.is_visible("#tooltip")
        assert len(drawn(page, "#curve-chart")) == 7
        page.tap("text=Show all")
        assert not page.is_visible("#tooltip")
        assert sorted(column(page, "tr.class", 1)) == sorted(LONG_NAMES)
        names = "#methods button, .legend span, tr.class > *, #leads td, .panels :is(th, td)"
        assert page.locator(names).evaluate_all(outside) == []
        page.click("text=Hide all")
        assert "Switch on" in page.inner_text("#curve-chart")


@pytest.mark.parametrize("width", [320, 390, 660])
def test_a_phone_has_every_figure_of_a_class_under_its_heading(browser, outdir, width):
    with opened(browser, outdir.report()) as page:
        rows = [column(page, "tr.class", number) for number in range(1, 7)]
    with opened(browser, outdir.report(), width, has_touch=True) as page:
        assert [column(page, "tr.class", number) for number in range(1, 7)] == rows
        page.tap("#class-table thead button:text-is('Recall')")
        assert column(page, "tr.class", 4) == sorted(rows[3])
        for number in range(2, 6):
            cells = page.locator(f":is(tr.class, #class-table thead tr) > :nth-child({number})")
            assert len({cell.bounding_box()["x"] for cell in cells.all()}) == 1
            assert cells.evaluate_all("each => each.every(e => e.scrollWidth <= e.clientWidth)")


def test_the_keyboard_crosses_the_page_in_a_few_keys_and_stays_in_view(browser, large):
    in_view = """() => {
        const focus = document.activeElement, box = focus.getClientRects()[0];
        const top = document.elementFromPoint(box.left + box.width / 2, box.top + 2);
        return focus.contains(top) && getComputedStyle(focus).outlineStyle !== "none";
    }"""
    with opened(browser, large) as page:
        for presses in itertools.count():
            page.keyboard.press("Tab")
            assert page.evaluate(in_view), page.evaluate("document.activeElement.outerHTML")
            if page.evaluate("document.activeElement.closest('#run') !== null"):
                break
            assert presses < 25
        page.locator("tr.class button").first.focus()
        for key in ["End", *["ArrowUp"] * 40]:
            page.keyboard.press(key)
            assert page.evaluate(in_view)
        page.keyboard.press("Enter")
        name = column(page, "tr.class", 1)[-41]
        assert page.inner_text("#class h3") == f"{name} with AUTO"
        assert page.evaluate("document.activeElement.textContent") == name
        assert page.evaluate(in_view)


def test_print_loses_nothing(browser, large, program, tmp_path):
    with opened(browser, large, width=1600) as page:
        page.click("text=Show all")
        page.pdf(path=tmp_path / "report.pdf", format="A4")
        assert page.locator("details[open]").count() == 0
        page.emulate_media(media="print")
        page.evaluate("dispatchEvent(new Event('beforeprint'))")
        left = page.locator("body").bounding_box()["x"]
        edges = f"each => each.map(e => e.getBoundingClientRect().right - {left})"
        assert (
            max(page.locator("table:visible, svg:visible").evaluate_all(edges))
            < 182 / 25.4 * 96 + 2
        )
        headings = set(page.locator(":is(h2, h3, h4, summary):visible").all_inner_texts())
    text = subprocess.check_output(
        [program("pdftotext"), "-layout", tmp_path / "report.pdf", "-"], text=True
    )
    assert "all (300)" in text
    for number in range(64):  # in the list of classes, and in both parts of the table by method
        assert len(re.findall(rf"(?<![\d.-]){number}\s+\d\.\d{{3}}|name_{number}\b", text)) >= 3
    for sheet in text.split("\f")[:-1]:
        assert sheet.strip().splitlines()[-1].strip() not in headings


def test_the_page_rounds_as_python_does(browser):
    values = [-0.0004, 0.0004, 0.0625, 0.1875, -0.3125, 0.8155, 0.04999, 0.05, 0.0009, 1]
    script = (TEMPLATES / "elements.js").read_text(encoding="utf-8")
    page = browser.new_page()
    found = page.evaluate(
        f"values => {{{script}; return values.map(x => [signed(x), pValue(x)])}}", values
    )
    assert found == [[wording.signed(x), wording.p_value(x)] for x in values]


def test_one_method_size_and_repeat_and_a_class_without_test_documents(browser, tmp_path):
    run = Outdir(
        tmp_path, {"EW": 1}, ("20",), LONG_NAMES[:30], single_label=False, repeats=1, documents=59
    )
    with opened(browser, run.report(texts=False)) as page:
        assert drawn(page, "#curve-chart") == {"EW"}
        assert not re.search("null|undefined|NaN", page.inner_text("main"))
        assert column(page, "tr.class", 2)[-1] == "–"
        page.select_option("#category", label=LONG_NAMES[29])
        assert "No test document" in page.inner_text("#precision-chart")


def test_the_page_of_evaluate(browser, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    lines = (CHECKOUT / "examples/tickets.csv").read_text().splitlines(keepends=True)
    (tmp_path / "old.csv").write_text("".join(lines[:31]))
    (tmp_path / "new.csv").write_text("".join(lines[:1] + lines[31:]))
    command("fit old.csv -o model")
    command("evaluate model new.csv -o page.html --texts")
    with opened(browser, tmp_path / "page.html") as page:
        assert column(page, "tr.class", 2) == sorted(column(page, "tr.class", 2))
        page.locator("tr.class button").last.click()
        assert page.inner_text("#class h3") == column(page, "tr.class", 1)[-1]
        quoted = page.locator(".mistake p").first.inner_text()
    assert quoted in "".join(lines[31:])

    command("evaluate model new.csv -o", "page #2.html")
    with opened(browser, tmp_path / "page #2.html", width=360) as page:
        assert column(page, "#class-table thead tr", 3) == ["Precision"]
        named = re.match(r"Document (\d+) · ", page.locator("div.mistake").first.inner_text())
        address = page.locator("#privacy a").evaluate("link => link.href")
    listing = tmp_path / "page #2-mistakes.csv"
    assert address == listing.as_uri()
    assert named[1] in [row["id"] for row in read_csv(listing)]


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("width", [1200, 360])
def test_the_page_for_the_person_who_decides(browser, tmp_path, width):
    rows = pd.read_csv(CHECKOUT / "examples/tickets.csv")
    texts, labels = rows.body, rows.queue
    labels = labels.replace({"billing": HOSTILE, "faults": "_".join(LONG_NAMES[:2])})
    old = TermKernelClassifier("LINEAR").fit(texts[:12], labels[:12])
    new = TermKernelClassifier("LINEAR", accuracy=0.6).fit(texts[:70], labels[:70])
    found = evaluate(new, texts[70:], labels[70:], against=old, report=tmp_path / "page.html")
    assert 0 < found["answered"]["value"] < 1
    with opened(browser, tmp_path / "page.html", width) as page:
        assert page.locator(".headline").bounding_box()["y"] < 200
        page.click("text=Class by class")
        assert HOSTILE in column(page, ".rates tr", 1)
        assert not re.search("null|undefined|NaN|None|LINEAR", page.inner_text("body"))
        assert page.locator("td.few").count() == labels.nunique()

        chart = page.locator("svg:has(.today)")
        axis, mark = (chart.locator(x).first.bounding_box() for x in (".grid", ".today path"))
        share = (mark["x"] + mark["width"] / 2 - axis["x"]) / axis["width"]
        assert share == pytest.approx(found["answered"]["value"], abs=0.01)


def test_one_repeat_of_useless_methods_promises_no_intervals_and_no_negative_f(browser, tmp_path):
    run = Outdir(tmp_path, {"T": -30, "EW": -30}, ("2-shot", "5-shot"), repeats=1)
    with opened(browser, run.report()) as page:
        assert "interval" not in page.inner_text("#best") + page.inner_text("#curves")
        assert "−" not in "".join(page.locator("#curve-chart text").all_text_contents())
        assert "2-shot is 2 of each class" in page.inner_text("header")
        assert not re.search("(?i)balanced|proportional", page.inner_text("#run"))


def test_the_pages_follow_the_measure(browser, tmp_path):
    sweep = Sweep.of("S", {"select.keep": [100, "all"]})
    skills = {"T": 1} | dict(zip(sweep.points, (2, 3), strict=True))
    run = Outdir(tmp_path / "a", skills, ("20", "all"), sweeps=(sweep,), measure="micro_recall")
    with opened(browser, run.report()) as page:
        assert page.locator("#measure :checked").text_content() == "Micro recall"
        assert "Is the lead real?" in page.inner_text("#leads")
        for part in ("#findings", "#leads", "#why", "#curves", "#sweeps"):
            text = page.text_content(part).casefold()
            assert "micro recall" in text
            assert "macro f" not in text
        page.select_option("#measure", label="Macro F")
        assert "Is the lead real?" not in page.inner_text("#leads")
    summarise(tmp_path, {"a": run, "b": run})
    with opened(browser, tmp_path / "report.html") as page:
        for part in ("header", "#ranks", "#sweeps"):
            assert "micro recall" in page.text_content(part).casefold()


def test_the_page_across_corpora_leads_to_each_report(browser, tmp_path):
    names = [f"corpus é {number}" for number in range(5)]
    runs = [
        Outdir(tmp_path / name, {"T": 1, "EW": 3, "TS": 0.1}, ("20",), name=name, documents=90 + n)
        for n, name in enumerate(names)
    ]
    summarise(tmp_path, dict(zip(names, runs, strict=True)))
    runs[3].report()
    with opened(browser, tmp_path / "report.html", width=500) as page:
        assert (
            "EW has the best mean rank over 5 corpora (1.00), significantly ahead of TS."
            in page.inner_text("#findings")
        )
        assert page.evaluate("document.querySelector('img').naturalWidth") > 0
        page.click("#scores summary")
        link = page.locator(f"#corpora >> text={names[3]}")
        link.scroll_into_view_if_needed()
        left = view(page)
        link.click()
        page.wait_for_selector("#class")
        assert names[3] in page.inner_text("h1")
        assert view_after(page, page.go_back) == left


def test_the_parts_of_each_gain_follow_the_switches_and_are_marked(browser, outdir):
    parts = csv.DictReader((outdir.path / "gain_parts.csv").read_text().splitlines())
    ew = {
        r["part"]: float(r["difference"]) for r in parts if (r["method"], r["size"]) == ("EW", "20")
    }
    with opened(browser, outdir.report()) as page:
        assert "This is a diagnosis" in page.inner_text("#why .caution")
        assert drawn(page, "#parts-1") == {"Whole gain", "Ranking", "Threshold"}
        page.hover("#parts-1 svg.chart", position={"x": 70, "y": 100})
        for part in ("ranking", "threshold"):
            assert f"{part.title()}\t{wording.signed(ew[part])}" in page.inner_text("#tooltip")
        page.click("#methods button:has-text('EW')")
        assert page.locator("#why h3:visible").all_inner_texts() == ["TS less T", "LSI† less T"]


GRID = Sweep.of("GRID", {"C": [100, 1, 10], "kernel": ["rbf", HOSTILE], "keep": [0.25, 0.5]})
BEST = "GRID+C=10+keep=0.25+kernel=rbf"


@pytest.fixture(scope="module")
def swept(tmp_path_factory):
    skills = {"T": 1} | dict.fromkeys(GRID.points, 1.2) | {BEST: 3}
    return Outdir(tmp_path_factory.mktemp("swept"), skills, ("20", "100"), sweeps=(GRID,))


def test_a_sweep_is_drawn_against_its_keys_and_not_as_curves(browser, swept):
    scores = swept.read().table().loc["20"]
    with opened(browser, swept.report()) as page:
        assert drawn(page, "#curve-chart") == {"T", BEST}
        assert page.locator("#methods button").all_inner_texts() == ["T", BEST]
        assert "All 13 methods count here" in page.inner_text("#leads")
        assert "test set: GRID with C = 10, kernel = rbf and keep = 0.25" in page.inner_text(
            "#findings"
        )
        assert "keep = 0.25. It was picked on the test set" in page.inner_text("#sweeps")

        assert drawn(page, "#sweep-0-0") == {"kernel = rbf", f"kernel = {HOSTILE}", "T"}
        assert "Held as in the best point: keep = 0.25" in page.inner_text("#sweep-0-key")
        page.hover("#sweep-0-0 svg.chart", position={"x": 70, "y": 100})
        tooltip = page.inner_text("#tooltip")
        assert "Macro F with C = 1\n" in tooltip
        assert f"kernel = rbf\t{scores['GRID+C=1+keep=0.25+kernel=rbf']:.3f}" in tooltip

        page.select_option("#sweep-0 select", label="kernel")
        assert column(page, "#sweep-0-0 tbody tr", 1) == ["rbf", HOSTILE]
        assert column(page, "#sweep-0-0 tbody tr", 3)[0] == wording.signed(
            scores[BEST] - scores["T"]
        )
        page.reload()
        assert drawn(page, "#sweep-0-1") == {"rbf", HOSTILE}


def unseen(page, chart):
    """The lines whose colour is on no pixel of the chart's second quarter, where no marker is."""
    picture = image.imread(io.BytesIO(page.locator(f"{chart} svg.chart").screenshot()))
    quarter = picture.shape[1] // 4
    pixels = picture[:-45, quarter : 2 * quarter, :3]  # without the axis's labels
    lines = page.locator(f"{chart} [data-method] polyline").evaluate_all(
        "each => each.map(e => [e.parentNode.dataset.method, e.getAttribute('stroke')])"
    )
    assert len(lines) > 1
    return {
        name
        for name, colour in lines
        if not np.isclose(pixels, colors.to_rgb(colour), atol=0.04).all(axis=2).any()
    }


def test_a_tie_is_stated_and_hides_no_line_or_marker(browser, tmp_path):
    sweep = Sweep.of("S", {"C": [1, 10], "kernel": ["rbf", "linear", "poly"]})
    skills = {"T": 1, "EW": 30} | dict.fromkeys(sweep.points, 30)
    run = Outdir(tmp_path, skills, ("20", "100"), repeats=3, sweeps=(sweep,))
    with opened(browser, run.report(), width=360) as page:
        for chart in ("#sweep-0-0", "#curve-chart", "#category-chart"):
            assert unseen(page, chart) == set()
            assert "coincide" in page.inner_text(chart)
        places = [each.bounding_box()["x"] for each in page.locator("#sweep-0-0 g path").all()]
        assert len(places) == 6
        assert np.diff(sorted(places)).min() > 5
        assert "All 6 points tie" in page.inner_text("#sweeps")
        assert "tied with 5 other points" in page.inner_text("#findings")
        assert re.fullmatch(r"EW\s+tied with 6 others", column(page, "#leads tbody tr", 2)[0])
        page.click("#methods button:text-is('EW')")
        assert "coincide" not in page.inner_text("#curve-chart")


@pytest.mark.parametrize("width", [360, 1200])
def test_the_charts_of_parts_and_sweeps_fit_a_phone_and_paper(browser, swept, width):
    charts = "#why svg.chart, #sweeps svg.chart"
    right_edges = "charts => charts.map(chart => chart.getBoundingClientRect().right)"
    with opened(browser, swept.report(), width) as page:
        edges = page.locator(charts).evaluate_all(right_edges)
        assert len(edges) == 3
        assert 300 < min(edges) <= max(edges) <= width
        page.evaluate("dispatchEvent(new Event('beforeprint'))")
        paper = page.evaluate("document.body.getBoundingClientRect().right")
        assert max(page.locator(charts).evaluate_all(right_edges)) <= paper + 1
        assert page.locator("#sweep-0-table tbody tr:visible").count() == 12
        page.evaluate("dispatchEvent(new Event('afterprint'))")


@pytest.mark.filterwarnings("ignore:Glyph")
def test_a_sweep_across_corpora_is_drawn_by_its_means(browser, swept, tmp_path):
    summarise(tmp_path, {"one": swept, "two": swept})
    with opened(browser, tmp_path / "report.html") as page:
        assert "picked on the test set" in page.inner_text("#findings")
        page.hover("#sweep-0-0 svg.chart", position={"x": 200, "y": 100})
        assert f"kernel = rbf\t{swept.read().table()[BEST]['20']:.3f}" in page.inner_text(
            "#tooltip"
        )


@pytest.mark.parametrize("skills", [{"T": 1, "AUTO": 3}, {"AUTO": 3, "T": 1, "AUTO-MAX": 4}])
def test_a_method_that_lacks_size_0_has_an_empty_cell(browser, tmp_path, skills):
    run = Outdir(tmp_path, skills, ("0", "20", "all"), repeats=3)
    assert run.tables()["csv"].splitlines()[1].split(",")[1 + list(skills).index("T")] == ""
    assert sum(path.stat().st_size > 0 for path in run.plot()) == 4
    with opened(browser, run.report()) as page:
        page.evaluate("dispatchEvent(new Event('beforeprint'))")
        at_0 = column(page, "#score-table tbody tr", 2)
        assert [bool(cell) for cell in at_0] == [name != "T" for name in skills]
        assert "NaN" not in page.content().partition("<script")[0]
        assert page.locator("#curve-chart [data-method=T] path").count() == 2
