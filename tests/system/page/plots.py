"""The plots: their values, their series, and what is saved of them."""

import math
import re
import struct
import xml.etree.ElementTree as xml

from playwright.sync_api import expect

from .chromium import LAPTOP, PHONE, centre, report, saved, tip
from .reports import ACCENTED, DEFAULT, records, shown_rows, swept


def assert_tip_is_cell(plot, size, players):
    [cell] = shown_rows("--cells", "--where", f"size == {size} and players == {players}")
    values = tip(plot)
    assert (values["Board size (squares a side)"], values["players"]) == (str(size), str(players)), values
    median = float(values["Expected length (rounds), median across seeds"])
    assert math.isclose(median, cell["job_median"], rel_tol=1e-4), values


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


def tips_have_the_units_and_the_words_of_the_axis():
    with report(DEFAULT) as page:
        for kind, column, label in [
            ("distribution", "exact", "Mean probability per length, exact"),
            ("seats", "p_win", "Win probability, exact"),
            ("effects", "share", "Share of the variance"),
        ]:
            plot = page.locator(f'.plot[data-stem$="{kind}"]')
            fraction = float(records(saved(page, plot, "CSV"))[0][column])
            plot.locator(".marker").focus()
            values = tip(plot)
            assert values[label].endswith("%") and not any("_" in name for name in values), values
            assert math.isclose(float(values[label][:-1]), 100 * fraction, rel_tol=1e-4), values


def saved_text(page, plot):
    return " ".join(" ".join(xml.fromstring(saved(page, plot, "SVG")).itertext()).split())


def a_caption_describes_the_series_that_are_shown():
    with report(DEFAULT) as page:
        plot = page.locator("#plot-1")
        for series in [0, 1]:
            plot.locator(f'.large [data-legend="{series}"]').click()
        seeds = [int(row["seeds"]) for row in records(saved(page, plot, "CSV"))]
        assert f"from {min(seeds):,} to {max(seeds):,} seeds" in saved_text(page, plot)
    results = swept("stand-ins")
    longest = {
        players: shown_rows("--where", f"players == {players}", "--sort", "-sim_max", results=results)[0]["sim_max"]
        for players in [1, 3]
    }
    assert longest[1] != longest[3], "one caption would do for both, so this would prove nothing"
    with report(results) as page:
        plot = page.locator("#plot-2")
        for hidden, players in [(0, 3), (1, 1)]:
            entry = plot.locator(f'.large [data-legend="{hidden}"]')
            entry.click()
            text = saved_text(page, plot)
            assert re.findall(r"took (\d+) rounds", text) == [str(longest[players])], text
            assert ("simulated only" in text) == (players == 3), text
            entry.click()


def a_longer_caption_fits_and_moves_no_mark():
    with report(DEFAULT, **PHONE) as page:
        plot = page.locator("#plot-1")
        svg, caption = plot.locator(".small svg"), plot.locator(".small .caption")
        before = svg.bounding_box()["height"]
        plot.locator('.small [data-legend="1"]').tap()
        expect(caption).to_contain_text("For 4 players")
        outer, inner = svg.bounding_box(), caption.bounding_box()
        assert outer["height"] > before
        assert all(inner[at] + inner[side] < outer[at] + outer[side] for at, side in [("x", "width"), ("y", "height")])
        dot = plot.locator('.small [data-series="0"] circle').first
        page.touchscreen.tap(*centre(dot))
        assert math.dist(centre(plot.locator(".marker")), centre(dot)) < 2


def the_focus_stays_in_view():
    with report(DEFAULT, **LAPTOP) as page:
        for plot in page.locator(".plot").all()[:3]:
            plot.locator(".large [data-legend]").last.focus()
            # The legend is at the window's lower edge, and the marks are below it.
            plot.locator(".large [data-legend]").last.evaluate("entry => entry.scrollIntoView(false)")
            for key in ["Tab", "End", "Home"]:
                page.keyboard.press(key)
                expect(plot.locator(".marker")).to_be_focused()
                for part in [".marker", ".tip"]:
                    expect(plot.locator(part)).to_be_in_viewport(ratio=0.99)


def accents_and_non_breaking_spaces_are_saved():
    with report(swept("accents")) as page:
        plot = page.locator("#plot-1")
        assert ACCENTED[0] in xml.fromstring(saved(page, plot, "SVG")).itertext()
        # 180 mm at 300 pixels to the inch.
        assert struct.unpack(">I", saved(page, plot, "PNG")[16:20]) == (2126,)
        content = saved(page, plot, "CSV")
        assert content.startswith(b"\xef\xbb\xbf") and {row["case"] for row in records(content)} == set(ACCENTED)


TESTS = [
    marks_give_their_values,
    a_plot_is_saved_as_it_is_shown,
    a_fixed_value_can_be_changed,
    tips_have_the_units_and_the_words_of_the_axis,
    a_caption_describes_the_series_that_are_shown,
    a_longer_caption_fits_and_moves_no_mark,
    the_focus_stays_in_view,
    accents_and_non_breaking_spaces_are_saved,
]
