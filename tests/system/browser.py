"""Reports in headless Chromium: the controls, the downloads, print, narrow screens, and users' text.

No page may log an error or make a request.

Usage: browser.py BINARY RESULTS, where RESULTS is the folder of the default sweep.
"""

import csv
import io
import json
import math
import re
import shlex
import shutil
import struct
import subprocess
import sys
import tempfile
import xml.etree.ElementTree as xml
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import expect, sync_playwright
from pypdf import PdfReader

BINARY, DEFAULT = (Path(argument).resolve() for argument in sys.argv[1:3])
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
PHONE = {"viewport": {"width": 390, "height": 800}, "has_touch": True}

WIDE = """
board = "classic"
games = 0
over = [10, 20, 30, 40, 50, 60, 70, 80, 90, 100]
players = "1..8"
die = "4..20"
"""

NAMES = ["</script><script>document.title = 'run'</script>", "=1+1", '<img src="x">, "quoted" & more']
USERS_TEXT = "title = '<b>A & B</b>'\ngames = 0\nsize = '4..6'\n" + "".join(
    f"[[case]]\nname = {json.dumps(name)}\nplayers = {players}\n" for players, name in enumerate(NAMES, 1)
)


def boardsweep(*arguments):
    done = subprocess.run([BINARY, *arguments], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def sweep(folder, name, experiment):
    (folder / f"{name}.toml").write_text(experiment)
    boardsweep("sweep", folder / f"{name}.toml", "--out", folder, "--quiet")
    return folder / name


def shown_rows(*arguments):
    return json.loads(boardsweep("show", DEFAULT, "--json", *arguments))


@contextmanager
def report(results, **options):
    address = (results / "report.html").as_uri()
    page = browser.new_page(**{"viewport": {"width": 1280, "height": 900}, "offline": True, **options})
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


def records(content):
    return list(csv.DictReader(io.StringIO(content.decode())))


def tip(plot):
    texts = plot.locator(".tip > *").all_text_contents()
    return dict(zip(texts[::2], texts[1::2]))


def centre(mark):
    mark.scroll_into_view_if_needed()
    box = mark.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def assert_tip_is_cell(plot, size, players):
    [cell] = shown_rows("--cells", "--where", f"size == {size} and players == {players}")
    values = tip(plot)
    assert (values["size"], values["players"]) == (str(size), str(players)), values
    assert math.isclose(float(values["mean (median across seeds)"]), cell["job_median"], rel_tol=1e-4), values


def marks_give_their_values():
    with report(DEFAULT) as page:
        plot = page.locator("#plot-1")
        page.mouse.move(*centre(plot.locator('.large [data-series="1"] circle').last))
        assert_tip_is_cell(plot, 25, 2)
        page.mouse.move(0, 0)
        assert tip(plot) == {}

        plot.locator(".large [data-legend]").last.focus()
        page.keyboard.press("Tab")
        assert_tip_is_cell(plot, 3, 1)
        page.keyboard.press("ArrowRight")
        assert_tip_is_cell(plot, 4, 1)
    with report(DEFAULT, **PHONE) as page:
        plot = page.locator("#plot-1")
        page.touchscreen.tap(*centre(plot.locator('.small [data-series="0"] circle').last))
        assert_tip_is_cell(plot, 25, 1)


def a_plot_is_saved_as_it_is_shown():
    with report(DEFAULT) as page:
        plot = page.locator("#plot-1")
        beside = records((DEFAULT / "plots/01-mean-by-size.csv").read_bytes())
        numbers = lambda rows: [[float(field or "inf") for field in row.values()] for row in rows]
        assert numbers(records(saved(page, plot, "CSV"))) == numbers(beside)
        whole = saved(page, plot, "PNG")

        entry = plot.locator('.large [data-legend="1"]')
        entry.click()
        expect(plot.locator('.large [data-series="1"]:visible')).to_have_count(0)
        assert {row["players"] for row in records(saved(page, plot, "CSV"))} == {"1", "4"}
        picture = xml.fromstring(saved(page, plot, "SVG"))
        assert {group.get("data-series") for group in picture.iterfind(".//*[@data-series]")} == {"0", "2"}
        png = saved(page, plot, "PNG")
        assert png.startswith(b"\x89PNG") and struct.unpack(">I", png[16:20]) == (1600,) and png != whole

        entry.press("Enter")
        assert saved(page, plot, "PNG") == whole


def a_fixed_value_can_be_changed():
    with report(DEFAULT) as page:
        plot = page.locator('.plot[data-stem$="distribution"]')
        expect(plot.locator(".large")).to_contain_text("For size 10")
        longest = lambda: max(float(row["to"]) for row in records(saved(page, plot, "CSV")))
        usual = longest()
        plot.locator("select").select_option("size 25")
        expect(plot.locator(".large")).to_contain_text("For size 25")
        assert longest() > 3 * usual


def the_table_is_sorted_filtered_and_saved():
    with report(DEFAULT) as page:
        table = page.locator("#cells")
        column = table.locator("th").all_inner_texts().index("median")
        shown = lambda: [float(text) for text in table.locator(f"tr:visible td:nth-child({column + 1})").all_inner_texts()]
        before = shown()
        assert before != sorted(before), "the table is sorted already, so this would prove nothing"
        for descending in [False, True]:
            table.locator("th").nth(column).click()
            assert shown() == sorted(before, reverse=descending)

        page.get_by_label("Filter").fill("players=2 size >= 20")
        assert len(shown()) == 6
        rows = records(download(page, page.get_by_role("button", name="Save as CSV")))
        cells = shown_rows("--cells", "--where", "players == 2 and size >= 20", "--sort", "-job_median")
        assert [float(row["median"]) for row in rows] == [cell["job_median"] for cell in cells]


def any_cells_boards_can_be_seen_and_replayed():
    with report(DEFAULT) as page:
        gallery = page.locator("#gallery")
        for choice, condition in [("the whole sweep", "true"), ("size 25, 4 players", "size == 25 and players == 4")]:
            gallery.locator("select").select_option(choice)
            expect(gallery.locator(".among")).to_contain_text(choice)
            expect(gallery.locator("svg")).to_have_count(3)
            slowest = gallery.get_by_role("button", name="Enlarge: Slowest")
            slowest.click()
            dialog = page.locator("dialog")
            assert dialog.locator("svg").bounding_box()["width"] > 2.5 * slowest.bounding_box()["width"]
            flags = shlex.split(dialog.locator(".command").inner_text())[2:]
            [row] = shown_rows("--where", condition, "--sort", "-mean", "--top", "1")
            replayed = json.loads(boardsweep("run", *flags, "--games", "0", "--json"))
            assert math.isclose(replayed["mean"], row["mean"], rel_tol=1e-12)
            page.keyboard.press("Escape")
            expect(dialog).to_be_hidden()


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


def the_page_reads_without_its_script():
    with report(DEFAULT, java_script_enabled=False) as page:
        expect(page.locator("#answer")).to_be_in_viewport()
        assert page.locator(".plot svg:visible").count() == page.locator(".plot").count() > 0
        assert page.locator("#gallery svg:visible").count() == 3
        assert page.locator("#cells tbody tr").count() == 69
        assert page.locator("button, select, input").count() == 0


def a_phone_keeps_each_rows_name_in_view():
    for results in [DEFAULT, wide]:
        with report(results, **PHONE) as page:
            assert page.evaluate("document.documentElement.scrollWidth") <= 390
            table = page.locator("#cells")
            table.scroll_into_view_if_needed()
            assert table.evaluate("frame => (frame.scrollLeft = 10000, frame.scrollLeft)") > 0
            is_on_top = """cell => {
                const box = cell.getBoundingClientRect();
                return document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2) === cell;
            }"""
            cells = table.locator("tbody tr").first.locator("td").all()
            assert all(cell.evaluate(is_on_top) for cell in [cells[0], cells[1], cells[-1]])


def printed(page):
    """For each sheet, its text and the size of its smallest letters in points."""
    for sheet in PdfReader(io.BytesIO(page.pdf(format="A4"))).pages:
        sizes = []

        def measure(text, outer, inner, font, size):
            if text.strip():
                sizes.append(size * math.hypot(*outer[:2]) * math.hypot(*inner[:2]))

        yield sheet.extract_text(visitor_text=measure), min(sizes)


def print_loses_no_heading_and_no_column():
    with report(wide) as page:
        headings = page.locator("#cells th").all_inner_texts()
        sheets = [text for text, _ in printed(page)]
    with_rows = [text for text in sheets if re.search(r"(^\d+ \d+( [\d.,e-]+){2,}\n){5}", text, re.M)]
    assert len(with_rows) > 3
    assert all(re.search(r"^players die \w+", text, re.M) for text in with_rows)
    assert set(headings) <= set(" ".join(with_rows).split())
    with report(DEFAULT, color_scheme="dark") as page:
        least = min(size for _, size in printed(page))
    assert least >= 6, least


def users_text_stays_text():
    with report(users_text) as page:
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


with sync_playwright() as playwright, tempfile.TemporaryDirectory() as scratch:
    chromium = shutil.which("chromium") or sys.exit("chromium is not on the PATH")
    browser = playwright.chromium.launch(executable_path=chromium, args=QUIET)
    wide, users_text = sweep(Path(scratch), "wide", WIDE), sweep(Path(scratch), "text", USERS_TEXT)
    for test in [
        marks_give_their_values,
        a_plot_is_saved_as_it_is_shown,
        a_fixed_value_can_be_changed,
        the_table_is_sorted_filtered_and_saved,
        any_cells_boards_can_be_seen_and_replayed,
        contents_and_themes_work,
        the_page_reads_without_its_script,
        a_phone_keeps_each_rows_name_in_view,
        print_loses_no_heading_and_no_column,
        users_text_stays_text,
    ]:
        test()
        print(f"{test.__name__}: ok")
