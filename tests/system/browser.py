"""Reports in headless Chromium: the controls, the downloads, print, narrow screens, and users' text.

No page may log an error or make a request.

Usage: browser.py BINARY RESULTS, where RESULTS is the folder of the default sweep.
"""

import xml.etree.ElementTree as xml
from pathlib import Path

from page import boards, plots, tables
from page.chromium import browser, download, report, saved, tip
from page.reports import DEFAULT, NAMES, SCRATCH, records, swept
from playwright.sync_api import expect


def contents_and_themes_work():
    lightness = "getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0] / 255"
    with report(DEFAULT, color_scheme="dark") as page:
        assert page.evaluate(lightness) < 0.2
        page.get_by_role("button", name="Light theme").click()
        assert page.evaluate(lightness) > 0.9
        links = page.locator("nav a").all()
        assert len(links) > page.locator(".plot").count()
        for link in links:
            link.click()
            expect(page.locator(link.get_attribute("href"))).to_be_in_viewport()
    assert (DEFAULT / "report.html").stat().st_size < 3e6


def colours_need_no_recent_css():
    # An older browser treats this function as it does any other that it does not know.
    text = (DEFAULT / "report.html").read_text().replace("light-dark(", "unknown(")
    (Path(SCRATCH.name) / "report.html").write_text(text)
    for scheme, paper in [("light", "rgb(255, 255, 255)"), ("dark", "rgb(26, 26, 26)")]:
        with report(Path(SCRATCH.name), color_scheme=scheme) as page:
            page.locator("#plot-1 .marker").focus()
            expect(page.locator("#plot-1 .tip")).to_have_css("background-color", paper)


def the_page_reads_without_its_script():
    with report(DEFAULT, java_script_enabled=False) as page:
        expect(page.locator("#answer")).to_be_in_viewport()
        assert page.locator(".plot svg:visible").count() == page.locator(".plot").count() > 0
        assert page.locator("#gallery svg:visible").count() == 3
        assert page.locator("#cells tbody tr").count() == 69
        assert page.locator("button, select, input").count() == 0


def users_text_stays_text():
    with report(swept("text")) as page:
        assert page.title() == page.locator("h1").inner_text() == "<b>A & B</b>"
        assert page.locator("img, main script").count() == 0
        plot = page.locator("#plot-1")
        plot.locator(".marker").focus()
        assert tip(plot)["case"] == NAMES[0]
        harmless = {name.replace("=1", "'=1") for name in NAMES}
        assert {row["case"] for row in records(saved(page, plot, "CSV"))} == harmless
        table = download(page, page.get_by_role("button", name="Save as CSV"))
        assert {row["case"] for row in records(table)} == harmless
        text = " ".join(xml.fromstring(saved(page, plot, "SVG")).itertext())
        assert all(name in text for name in NAMES), text
        page.locator('.plot[data-stem$="seats"] select').select_option(index=0)
        assert page.locator("img, main script").count() == 0


TESTS = [contents_and_themes_work, colours_need_no_recent_css, the_page_reads_without_its_script, users_text_stays_text]

if __name__ == "__main__":
    for test in plots.TESTS + tables.TESTS + boards.TESTS + TESTS:
        test()
        print(f"{test.__name__}: ok")
    browser().close()
