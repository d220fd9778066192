"""The gallery of boards."""

import json
import math
import shlex

from playwright.sync_api import expect

from .chromium import LAPTOP, PHONE, report
from .reports import DEFAULT, boardsweep, shown_rows, swept


def commands(figure):
    """The arguments that give a board's mean, and those that play a game on it."""
    return [shlex.split(text)[1:] for text in figure.locator(".command").all_inner_texts()]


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
            run, play = commands(dialog)
            assert play[0] == "play" and run == ["run", *play[1:], "--games", "0"]
            [row] = shown_rows("--where", condition, "--sort", "-mean", "--top", "1")
            replayed = json.loads(boardsweep(*run, "--json"))
            assert math.isclose(replayed["mean"], row["mean"], rel_tol=1e-12)
            page.keyboard.press("Escape")
            expect(dialog).to_be_hidden()


def a_simulated_mean_has_its_command_too():
    results = swept("stand-ins")
    with report(results) as page:
        page.locator("#gallery select").select_option("3 players")
        expect(page.locator(".among")).to_contain_text("3 players")
        run, _ = commands(page.locator("#gallery figure").last)
    [row] = shown_rows("--where", "players == 3", "--sort", "-sim_mean", "--top", "1", results=results)
    assert json.loads(boardsweep(*run, "--json"))["sim_mean"] == row["sim_mean"]


def an_enlarged_boards_commands_are_in_view():
    for screen in [LAPTOP, PHONE, {"viewport": {"width": 900, "height": 600}}]:
        with report(DEFAULT, **screen) as page:
            page.get_by_role("button", name="Enlarge: Slowest").click()
            for place in [0, 1]:
                expect(page.locator("dialog .command").nth(place)).to_be_in_viewport(ratio=0.99)


def a_comparison_shows_one_games_boards_at_a_time():
    king, snakes = swept("king"), swept("snakes")
    boardsweep("report", king, snakes)
    with report(king.parent / "king-vs-snakes") as page:
        gallery = page.locator("#gallery")
        expect(gallery.locator(".among")).to_have_text("Of 5 boards for game = snakes, size 5 and 1 player.")
        gallery.locator(".board").first.click()
        expect(page.locator("dialog svg")).to_be_visible()
        page.keyboard.press("Escape")
        for choice in gallery.locator("option").all_inner_texts():
            gallery.locator("select").select_option(choice)
            expect(gallery.locator(".among")).to_contain_text(choice)
            expect(gallery.locator("svg")).to_have_count(3)
            assert "king" not in gallery.inner_text() and "may_stay" not in choice


TESTS = [
    any_cells_boards_can_be_seen_and_replayed,
    a_simulated_mean_has_its_command_too,
    an_enlarged_boards_commands_are_in_view,
    a_comparison_shows_one_games_boards_at_a_time,
]
