"""One game. The expected figures are published or have closed forms."""

import enum
import json
import math
import pickle
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

import boardsweep as bs

HEADS = """
parameters = { goal = 3 }
player = { heads = 0 }
rules.turn = "if roll(2) == 1: heads += 1\\nif heads == goal: win"
"""
TRAP = {"squares": 20, "jumps": {1: 19} | dict.fromkeys(range(8, 14), 7)}


def test_an_answer_is_the_row_that_the_command_prints(command):
    answer = bs.run(board="classic", players=2)
    assert dict(answer) == json.loads(command("run", "--board", "classic", "--players", "2", "--json").stdout)
    assert answer.mean == pytest.approx(26.33095664)
    assert answer["p_win"] == pytest.approx([0.5079115939, 0.4920884061])
    assert answer.simulated_lengths["count"].sum() == answer.games > 0


def test_a_null_is_none_and_an_unknown_column_is_an_error():
    answer = bs.run("king", size=3, games=0)
    assert answer.mean == pytest.approx(261 / 70)
    assert answer.sim_mean is None and answer.get_board() is None
    assert answer.simulated_lengths.shape == (0, 2)
    with pytest.raises(AttributeError, match="meen"):
        _ = answer.meen
    with pytest.raises(KeyError):
        answer["meen"]


@pytest.mark.parametrize(
    "jumps",
    [{2: 15, 15: 36}, {np.int64(2): np.uint8(15), 15: 36.0}, [(2, 15), (15, 36)], np.array([[2, 15], [15, 36]])],
)
def test_a_board_can_be_python_data(jumps):
    answer = bs.run(board={"squares": 36, "jumps": jumps}, start=np.int32(1), chain=np.True_, games=0)
    assert answer.mean == pytest.approx(9.7991572527)


def test_a_board_goes_back_into_run():
    random = bs.run(size=7, seed=3, games=0)
    board = random.get_board()
    Path("[it's] a board.toml").write_text(board.to_toml())
    for given in [board, Path("[it's] a board.toml")]:
        assert bs.run(board=given, seed=3, games=0).job == random.job
    assert (board.squares, len(board.jumps)) == (49, 12)


def test_a_parameter_can_be_a_fraction_or_none():
    assert bs.run("tennis", p=Fraction(1, 2), games=0).p_end_server == pytest.approx(0.5)
    assert bs.run(size=None, games=0).job == bs.run(games=0).job


def test_the_distribution_follows_scipy():
    ours, theirs = bs.run(bs.Game.from_toml(HEADS), goal=12, games=0).distribution, stats.nbinom(12, 0.5, loc=12)
    rounds = np.array([[-1, 0, 11.5, 12, 12.5], [24, 100, 600, -np.inf, np.nan]])
    for method in ["pmf", "cdf", "sf"]:
        np.testing.assert_allclose(getattr(ours, method)(rounds), getattr(theirs, method)(rounds), rtol=1e-6)
    levels = [-0.1, 0, 0.1, 0.6, 0.999, 1, 1.1, np.nan]
    np.testing.assert_array_equal(ours.ppf(levels), theirs.ppf(levels))
    assert isinstance(ours.pmf(24), float) and ours.cdf(np.inf) == 1 and ours.sf([]).shape == (0,)


def test_a_game_that_never_ends_has_an_infinite_length():
    answer = bs.run(board=TRAP, games=0)
    assert answer.mean == answer.distribution.ppf(0.5) == math.inf
    assert answer.distribution.sf(10_000) == pytest.approx(5 / 6)


def test_lengths_can_exceed_64_bits():
    walls = {10 + 7 * wall + square: 1 for wall in range(13) for square in range(5)}
    length = bs.run(board={"squares": 100, "jumps": walls}, games=0).distribution
    assert length.ppf(0.5) == pytest.approx(2.27642262590e20)
    assert length.cdf(2.27642262590e20) == pytest.approx(0.5)


def test_a_game_without_an_exact_answer_has_no_distribution():
    answer = bs.run(bump=True, players=3, max_states=100, games=10)
    with pytest.raises(bs.Error, match="no exact answer"):
        answer.distribution.pmf(3)


@pytest.mark.parametrize(("name", "value"), [("players", 65), ("die", "2x6"), ("board", "missing.csv")])
def test_bad_input_has_the_message_of_the_command(command, name, value):
    with pytest.raises(bs.InputError) as raised:
        bs.run(**{name: value})
    assert isinstance(raised.value, ValueError)
    assert (
        f"error: {str(raised.value).splitlines()[0]}" == command("run", f"--{name}", str(value)).stderr.splitlines()[0]
    )


@pytest.mark.parametrize("value", [[3, 4], range(3, 5), range(0), math.nan, math.inf, 2**70, 3.5, b"3", object(), {}])
def test_a_value_that_is_not_one_size_is_refused(value):
    with pytest.raises(bs.InputError):
        bs.run(size=value)


def test_a_warning_points_at_the_caller():
    with pytest.warns(bs.BoardsweepWarning, match="overrides `size`") as caught:
        bs.run(board="classic", size=5, games=0)
    assert [warning.filename for warning in caught] == [__file__]


def test_the_views_show_the_table_and_escape_the_users_text():
    answer = bs.run(bs.Game.from_toml("title = '<b>Heads</b>'" + HEADS), games=0)
    assert "&lt;b&gt;Heads" in answer._repr_html_() and "<td>6</td>" in answer._repr_html_().replace(".00000", "")
    assert "<b>Heads</b>: goal 3" in repr(answer)
    assert bs.run(games=0).get_board()._repr_svg_().lstrip().startswith("<svg")


def test_quantiles_near_one():
    levels = [1 - 1e-7, 1 - 1e-10, 1 - 1e-13, 1]
    die = bs.run(bs.Game.from_toml("rules.turn = 'if roll(6) == 6: win'"), games=0)
    expected = [math.ceil(math.log(1 - level) / math.log(5 / 6)) for level in levels[:-1]]
    assert die.distribution.ppf(levels).tolist() == [*expected, math.inf]
    # The longest game is sixty ones.
    assert bs.run(board={"squares": 60, "jumps": {}}, die=2, overshoot="win", games=0).distribution.ppf(1) == 60


def test_a_board_survives_pickling():
    board = bs.run(board="classic", games=0).get_board()
    copy = pickle.loads(pickle.dumps(board))
    assert (copy, copy.to_svg()) == (board, board.to_svg())
    assert bs.run(board=copy, games=0).mean == pytest.approx(39.2251223082)


def test_unusual_values():
    game = enum.Enum("Games", {"KING": "king"}, type=str).KING
    assert bs.run(game, size=np.longdouble(3), games=0).mean == bs.run("king", size=3, games=0).mean


def test_scores():
    text = "player.total = 0\nrules.turn = 'total += roll(6); if total > 12: win'\nrules.score = 'total'"
    answer = bs.run(bs.Game.from_toml(text), games=100)
    assert answer.scores["score"].to_list() == list(range(13, 19))
    assert answer.scores["p"][0] == pytest.approx(3647371105 / 13060694016)
    assert answer.scores["count"].sum() == 100
    assert bs.run("craps", games=0).mean_given_win == pytest.approx(9858 / 3355)
