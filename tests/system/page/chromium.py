"""A report in headless Chromium, which may log no error and make no request."""

import io
import math
import shutil
import sys
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from playwright.sync_api import sync_playwright
from pypdf import PdfReader

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
PHONE = {"viewport": {"width": 390, "height": 800}, "has_touch": True}
LAPTOP = {"viewport": {"width": 1366, "height": 680}}


@cache
def browser():
    chromium = shutil.which("chromium") or sys.exit("chromium is not on the PATH")
    return sync_playwright().start().chromium.launch(executable_path=chromium, args=QUIET)


@contextmanager
def report(results, **options):
    address = (results / "report.html").as_uri()
    page = browser().new_page(**{"viewport": {"width": 1280, "height": 900}, "offline": True, **options})
    faults = []
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on("pageerror", faults.append)
    page.on("request", lambda it: it.url == address or it.url.startswith("blob:") or faults.append(it.url))
    page.goto(address)
    if options.get("java_script_enabled", True):
        page.wait_for_selector("body[data-ready]")
    yield page
    page.close()
    assert not faults, faults


def download(page, button):
    with page.expect_download() as waiting:
        button.click()
    return Path(waiting.value.path()).read_bytes()


def saved(page, plot, kind):
    return download(page, plot.get_by_role("button", name=kind, exact=True))


def tip(plot):
    texts = plot.locator(".tip > *").all_text_contents()
    return dict(zip(texts[::2], texts[1::2]))


def centre(mark):
    mark.scroll_into_view_if_needed()
    box = mark.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def printed(page):
    """For each sheet, its text and the size of its smallest letters in points."""
    for sheet in PdfReader(io.BytesIO(page.pdf(format="A4"))).pages:
        sizes = []

        def measure(text, outer, inner, font, size, sizes=sizes):
            if text.strip():
                sizes.append(size * math.hypot(*outer[:2]) * math.hypot(*inner[:2]))

        yield sheet.extract_text(visitor_text=measure), min(sizes)
