"""A report in headless Chromium: no console error, no request, no sideways scrolling at desktop
and phone widths, and a table that sorts.

Usage: browser.py REPORT...
"""

import shutil
import sys
from pathlib import Path

from playwright.sync_api import sync_playwright

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


def check(browser, report, width):
    page = browser.new_page(viewport={"width": width, "height": 800}, offline=True)
    faults = []
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on("pageerror", faults.append)
    page.on("request", lambda request: request.url == report.as_uri() or faults.append(request.url))
    page.goto(report.as_uri())

    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert page.locator("figure[role=img] svg:visible").count() == page.locator("figure[role=img]").count() > 0

    table = page.locator("table").first
    column = table.locator("th").all_inner_texts().index("mean")
    cells = table.locator(f"td:nth-child({column + 1})")

    def shown():
        return [float(text.replace(",", "")) for text in cells.all_inner_texts()]

    before = shown()
    assert before != sorted(before), "the table is sorted already, so this would prove nothing"
    for descending in [False, True]:
        table.locator("th button").nth(column).click()
        assert shown() == sorted(before, reverse=descending)
    assert not faults, faults


with sync_playwright() as playwright:
    chromium = shutil.which("chromium") or sys.exit("chromium is not on the PATH")
    browser = playwright.chromium.launch(executable_path=chromium, args=QUIET)
    for name in sys.argv[1:]:
        for width in [1280, 375]:
            check(browser, Path(name).resolve(), width)
            print(f"{name} at {width} px: ok")
