"""Loading and the controls in Firefox, which Playwright cannot drive as Debian builds it."""

import pytest
from marionette_driver import By, Keys, Wait
from marionette_driver.marionette import Marionette

from command_line import command
from project import CHECKOUT
from reporting.reader import SETTLED_VIEW


@pytest.fixture(scope="module")
def firefox(program, tmp_path_factory):
    folder = tmp_path_factory.mktemp("firefox")
    client = Marionette(
        bin=program("firefox-esr", "firefox"),
        headless=True,
        port=0,
        workspace=str(folder),
        gecko_log=str(folder / "log"),
    )
    client.start_session()
    yield client
    client.cleanup()


def view(firefox):
    return firefox.execute_script(f"return {SETTLED_VIEW}", sandbox=None)


@pytest.mark.slow
def test_the_pages_load_and_their_controls_work(firefox, outdir, tmp_path):
    def find(selector):
        return Wait(firefox).until(lambda _: firefox.find_elements(By.CSS_SELECTOR, selector))

    def click(selector, text):
        (element,) = (each for each in find(selector) if each.text == text)
        element.click()

    def seen():
        return [each.get_property("value") for each in find("select")], find("main")[0].text

    firefox.navigate(outdir.report().as_uri())
    assert len(find("#curve-chart [data-method]")) == 4
    click("#measure option", "Micro F")
    click("#methods button", "EW")
    click("#inspected option", "TS")
    click("#class-table thead button", "Class")
    click("tr.class button", "__proto__")
    assert len(find("#curve-chart [data-method]")) == 3
    assert "by micro F" in find("#leads")[0].text
    assert "EW" not in find("#differences")[0].text
    find("tr.class button")[0].send_keys(Keys.DOWN, Keys.ENTER)
    assert find("#class h3")[0].text == f"{find('tr.class button')[1].text} with TS"
    chosen = seen()

    tickets, model = CHECKOUT / "examples/tickets.csv", tmp_path / "model"
    lines = tickets.read_text(encoding="utf-8").splitlines(keepends=True)
    (tmp_path / "first.csv").write_text("".join(lines[:61]), encoding="utf-8")
    command("fit --method T -o", model, tmp_path / "first.csv")
    command("evaluate -o", tmp_path / "page.html", model, tickets)
    firefox.navigate((tmp_path / "page.html").as_uri())
    click("tr.class button", "faults")
    assert find("#class h3")[0].text == "faults"

    for step in (firefox.go_back, firefox.refresh):
        step()
        view(firefox)
        assert seen() == chosen


@pytest.mark.slow
def test_back_and_forward_return_to_the_place_and_the_choices(firefox, outdir, tmp_path):
    def click(selector):
        firefox.find_element(By.CSS_SELECTOR, selector).click()

    (other := tmp_path / "other.html").write_text("<!doctype html><meta charset=utf-8>")
    firefox.navigate(other.as_uri())
    firefox.navigate(outdir.report().as_uri())
    firefox.execute_script("scrollTo(0, 20)")
    top = view(firefox)
    click("nav [href='#curves']")
    for control in ("#measure option:nth-child(2)", "#methods button", "#curves summary"):
        click(control)
    firefox.execute_script("scrollBy(0, 700)")
    curves = view(firefox)
    assert curves != top

    firefox.navigate(other.as_uri())
    steps = [firefox.go_back, firefox.go_back, firefox.go_forward, firefox.refresh, firefox.go_back]
    for step, expected in zip(steps, [curves, top, curves, curves, top], strict=True):
        step()
        assert view(firefox) == expected
