import json

import numpy as np
import pytest

import boardsweep as bs


def test_a_design_finds_the_board_of_the_command(command):
    best = bs.design(
        size=6,
        jumps=np.int64(4),
        target={"mean": 12.5},
        players=range(1, 3),
        no_snakes=[34, 35],
        tries=200,
        require=["sd > 1", "min(q90, 50) < 40"],
        extra_roll=True,
        seed=None,
    )
    flags = "--size 6 --jumps 4 --target mean=12.5 --players 1,2 --no-snakes 34,35 --tries 200 --extra-roll --json"
    printed = json.loads(
        command("design", *flags.split(), "--require", "sd > 1", "--require", "min(q90, 50) < 40").stdout
    )
    assert best.board.jumps == {jump["source"]: jump["target"] for jump in printed["jumps"]}
    assert best.unmet == []


def test_a_designed_board_can_be_run_and_changed():
    best = bs.design(size=6, jumps=4, target={"mean": 12}, tries=300)
    assert bs.run(board=best.board, games=0).mean == pytest.approx(12, abs=0.01)
    changed = bs.design(board=best.board, change=1, minimize="mean", tries=100)
    assert len(best.board.jumps.items() & changed.board.jumps.items()) >= 3 and changed.score < 12


def test_an_unmet_requirement_warns():
    with pytest.warns(bs.BoardsweepWarning, match="mean < 1") as caught:
        assert bs.design(size=5, require="mean < 1", tries=20, any_layout=True).unmet == ["mean < 1"]
    assert caught[0].filename == __file__


@pytest.mark.parametrize("options", [{"jumps": [2, 3]}, {"jumsp": 2}, {"target": {"mean": 9, "sd": 4}}, {"size": []}])
def test_a_bad_option_is_refused(options):
    with pytest.raises(bs.InputError):
        bs.design(**{"minimize": None if "target" in options else "mean", "tries": 5} | options)
