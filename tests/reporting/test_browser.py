import csv
from contextlib import contextmanager

import pytest
from playwright.sync_api import sync_playwright

from reporting.fabricated import HOSTILE, Outdir


@pytest.fixture(scope="module")
def browser(program):
    path = program("chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@contextmanager
def opened(browser, report, width=1200):
    """Whatever is done on the page, it must stay silent, offline and within the window."""
    page = browser.new_page(viewport={"width": width, "height": 800}, offline=True, has_touch=True)
    page.set_default_timeout(10_000)
    trouble, requests = [], []
    for event in ("console", "pageerror"):
        page.on(event, lambda message: trouble.append(str(message)))
    page.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))
    page.on("request", lambda request: requests.append(request.url))
    page.goto(report.as_uri())
    yield page
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert trouble == []
    assert requests == [report.as_uri()]
    page.close()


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
            page.hover("#curve-chart svg", position={"x": 80, "y": 150})
            tooltip = page.inner_text("#tooltip")
            assert f"{label} with 20 labels" in tooltip
            assert f"EW\t{float(ew[f'{name}_mean']):.3f}" in tooltip

        assert drawn(page, "#curve-chart") == {"T", "EW", "TS", "LSI†"}
        page.click("#methods button:has-text('EW')")
        for chart in ("#curve-chart", "#category-chart", "#precision-chart"):
            assert drawn(page, chart) == {"T", "TS", "LSI†"}
        assert drawn(page, "#differences") == {"TS", "LSI†"}
        page.locator("#differences [data-method=TS]").first.hover()
        assert "Holm-corrected\t< 0.001" in page.inner_text("#tooltip")


def test_categories_terms_and_mistakes(browser, outdir):
    with opened(browser, outdir.report()) as page:
        assert HOSTILE in page.inner_text("h1")
        assert page.locator(".term span").first.inner_text() == HOSTILE
        page.click("#category-table button:has-text('__proto__')")
        assert page.locator(".term span").first.inner_text() == "harvest"

        notes = {"T": "the same weight", "LSI†": "no terms", "TS": "keeps 2 of 3 terms"}
        for method, note in notes.items():
            page.select_option("#inspected", label=method)
            assert note in page.inner_text("#terms")
        alarms = page.locator("#false-alarms .mistake").all_inner_texts()
        scores = [float(text.split("score ")[1].split()[0]) for text in alarms]
        assert len(scores) == 4
        assert scores == sorted(scores, reverse=True)
        assert all("predicted __proto__" in text and text.endswith(HOSTILE) for text in alarms)
        assert "labelled __proto__" in page.inner_text("#misses")
        cells = page.locator("#confusion-matrix td").all_inner_texts()
        assert (len(cells), sum(int(cell or 0) for cell in cells)) == (9, 300)


def test_many_methods_and_categories_on_a_phone(browser, tmp_path):
    skills = {f"METHOD-{number}": 1 + number / 9 for number in range(15)}
    categories = tuple(f"a category with the long name {number}" for number in range(90))
    run = Outdir(tmp_path, skills, ("20", "all"), categories, documents=179, repeats=3)
    with opened(browser, run.report(), width=360) as page:
        assert drawn(page, "#curve-chart") == {f"METHOD-{n}" for n in (0, *range(9, 15))}
        page.tap("#curve-chart svg")
        assert page.is_visible("#tooltip")
        page.tap("text=Show all")
        assert not page.is_visible("#tooltip")
        assert drawn(page, "#curve-chart") == set(skills)
        page.select_option("#category", index=89)  # its one document is a training document
        assert "No test document" in page.inner_text("#precision-chart")
        page.click("text=Hide all")
        assert "Switch on" in page.inner_text("#curve-chart")


def test_one_method_size_and_repeat(browser, tmp_path):
    run = Outdir(tmp_path, {"EW": 1}, ("20",), single_label=False, repeats=1)
    with opened(browser, run.report(texts=False)) as page:
        assert drawn(page, "#curve-chart") == {"EW"}
        assert page.locator("#confusions").count() == 0
        assert "null" not in page.inner_text("#misses")
