"""Sweeps, and the folder that they share with the command."""

import json
import shutil
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import boardsweep as bs

PROJECT = Path(__file__).resolve().parents[2]
GRID = {"size": range(3, 7), "players": np.array([1, 2]), "seed": "1..5", "games": np.float64(100)}
FILE = "size = '3..6'\nplayers = [1, 2]\nseed = '1..5'\ngames = 100"


def job_files(results):
    return sorted((results.path / "jobs").glob("*"))


def test_the_command_reuses_the_jobs_of_a_dict(command):
    results = bs.sweep(GRID, name="mine")
    summary, findings = results.summary, results.findings
    Path("mine.toml").write_text(FILE)
    for experiment in ["results/mine/experiment.toml", "mine.toml"]:
        counts = json.loads(command("sweep", experiment, "--json").stdout)
        assert (counts["rows"], counts["computed"]) == (40, 0)
        assert_frame_equal(bs.load("mine").summary, summary)
        assert counts["findings"] == findings


def test_a_dict_reuses_the_jobs_of_the_command(command):
    Path("mine.toml").write_text(FILE)
    assert command("sweep", "mine.toml").returncode == 0
    stored = job_files(bs.load("mine"))
    assert job_files(bs.sweep(GRID, name="mine")) == job_files(bs.sweep(Path("mine.toml"), size=[3, 4])) == stored
    assert bs.load("results/mine").summary.height == 20


def test_another_experiments_folder_needs_replace():
    bs.sweep("king", size=3, name="mine", report=False)
    with pytest.raises(bs.InputError, match="another experiment"):
        bs.sweep(GRID, name="mine")
    assert bs.sweep(GRID, name="mine", replace=True).summary.height == 40


def test_a_frozen_dict_runs_elsewhere_with_its_games_and_boards(command):
    games = [bs.Game.from_toml(f"rules.turn = 'if roll({faces}) == 1: win'") for faces in [4, 6]]
    experiment = {
        "title": 'A "quoted" \\ title\n',
        "vars": {"share": np.linspace(0.25, 0.5, 2)},
        "over": range(10, 30, 10),
        "games": 0,
        "case": [{"game": games}, {"board": bs.run(size=5, games=0).get_board(), "forfeit_after": None}],
        "plot": [{"x": "share", "y": "mean"}],
    }
    results = bs.sweep(experiment, out=Path("a [folder]"))
    assert results.summary["mean"][:4].to_list() == pytest.approx([4, 6, 4, 6])
    assert results.summary["p_over_20"][0] == pytest.approx(0.75**20)
    shutil.copytree(results.path, "copy", ignore=shutil.ignore_patterns("jobs", "*.parquet", "*.json"))
    assert command("sweep", "copy/experiment.toml", "--out", "again").returncode == 0
    assert_frame_equal(bs.load(Path("again", results.path.name)).summary, results.summary)


def test_results_have_tables_findings_and_a_view(monkeypatch):
    results = bs.sweep({"game": "king", "size": range(3, 26), "games": 0})
    monkeypatch.chdir("results")
    assert results.summary.filter(pl.col("size") == 9)["mean"].item() == pytest.approx(22.2779506858)
    assert results.cells.height == 23 and results.laws["best"].sum() == 1
    assert results.findings and "data:image/png" in results._repr_html_()
    with pytest.raises(bs.InputError, match="summary"):
        results.table("sumary")


def test_a_damaged_table_is_an_error():
    results = bs.sweep(GRID, report=False)
    table = results.path / "lengths.parquet"
    table.write_bytes(table.read_bytes()[:20] + b"\xff" * 9 + table.read_bytes()[29:])
    with pytest.raises(bs.Error, match="damaged"):
        results.table("lengths")


def test_an_error_quotes_the_entry_of_the_dict():
    with pytest.raises(bs.InputError, match="sise = 3") as raised:
        bs.sweep({"players": 2, "sise": 3})
    assert "`size`" in str(raised.value) and not Path("results").exists()


@pytest.mark.parametrize("stored", ["format-1", "format-2"])
def test_results_of_earlier_releases_open(stored):
    results = bs.load(shutil.copytree(PROJECT / "tests/stored" / stored, stored))
    assert_frame_equal(results.summary, pl.read_parquet(PROJECT / "tests/stored" / stored / "summary.parquet"))


def test_results_never_show_another_sweep():
    unnamed = [bs.sweep({"size": size, "games": 0}, report=False) for size in (3, 4)]
    assert [it.summary["size"].to_list() for it in unnamed] == [[3], [4]]

    first, second, same = (bs.sweep("king", size=size, games=0, report=False) for size in (3, 4, 4))
    assert second.summary.equals(same.summary)
    for read in (lambda: first.summary, lambda: first.findings):
        with pytest.raises(bs.Error, match="a later sweep has replaced"):
            read()


def test_a_data_frame_is_refused():
    jumps = pl.DataFrame({"source": [2, 20], "target": [15, 3]})
    with pytest.raises(bs.InputError, match="data frame"):
        bs.run(board={"squares": 36, "jumps": jumps})
