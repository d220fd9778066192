"""Threads, signals, panics and the command."""

import doctest
import io
import json
import multiprocessing
import os
import shlex
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest

import boardsweep as bs
from boardsweep import _native, _observer

PROJECT = Path(__file__).resolve().parents[2]
ENDLESS_SWEEP = {"game": "king", "games": 1e7, "seed": "1..100000"}


@pytest.fixture
def interrupt_when(monkeypatch):
    """Sends SIGINT from another Python thread, which can run only if the call has released the GIL."""
    previous, done = signal.signal(signal.SIGINT, signal.default_int_handler), threading.Event()

    def watch(condition):
        while not done.wait(0.2):
            if condition():
                return os.kill(os.getpid(), signal.SIGINT)

    yield lambda condition: threading.Thread(target=watch, args=[condition]).start()
    done.set()
    signal.signal(signal.SIGINT, previous)


@pytest.mark.parametrize("call", [lambda: bs.run(games=1e12), lambda: bs.design(minimize="q99", seconds=1e5)])
def test_ctrl_c_stops_a_call(interrupt_when, call):
    interrupt_when(lambda: True)
    with pytest.raises(KeyboardInterrupt):
        call()
    assert bs.run("king", size=1).mean == pytest.approx(9 / 8)


def test_an_interrupted_sweep_keeps_its_jobs(interrupt_when, command):
    interrupt_when(lambda: any(Path("results/sweep/jobs").glob("*.jobs")))
    with pytest.raises(KeyboardInterrupt):
        bs.sweep(ENDLESS_SWEEP, name="sweep")
    assert json.loads(command("show", "sweep", "--json").stdout)


def test_a_distribution_survives_an_interruption(interrupt_when):
    length = bs.run(board="classic", games=0).distribution
    interrupt_when(lambda: True)
    with pytest.raises(KeyboardInterrupt):
        while True:
            length.sf(range(100_000))
    assert length.sf(100) == pytest.approx(0.0309633264)


def test_a_long_call_shows_its_progress_in_a_terminal(interrupt_when, monkeypatch):
    terminal = io.StringIO()
    terminal.isatty = lambda: True
    monkeypatch.setattr(sys, "stderr", terminal)
    interrupt_when(lambda: "%|" in terminal.getvalue())
    with pytest.raises(KeyboardInterrupt):
        bs.run(games=1e11)
    assert "simulating" in terminal.getvalue()


def test_a_panic_becomes_an_exception():
    with pytest.raises(bs.Error, match="bug in boardsweep: a test"):
        _native.panic(_observer.Observer())
    assert bs.run("king", size=1).mean == pytest.approx(9 / 8)


def king_mean(size):
    return bs.run("king", size=size).mean


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_process_gets_its_own_workers():
    assert king_mean(1) == pytest.approx(9 / 8)
    with multiprocessing.get_context("fork").Pool(2) as pool:
        assert pool.map_async(king_mean, [2, 3]).get(timeout=60) == pytest.approx([9 / 5, 261 / 70])


def test_the_installed_command_has_the_exit_status_of_the_binary():
    program = Path(sys.executable).with_name("boardsweep")
    assert subprocess.check_output([program, "--version"], text=True) == f"boardsweep {bs.__version__}\n"
    assert subprocess.run([program, "run", "--size", "0"], capture_output=True, check=False).returncode == 2


def test_a_slurm_script_starts_the_package(command):
    scripts = command("sweep", "king", "--slurm", "2", "--dry-run").stdout
    assert f"exec {shlex.quote(sys.executable)} -m boardsweep sweep " in scripts


def test_the_examples_in_the_manual():
    for failed, attempted in [
        doctest.testfile(str(PROJECT / "docs/python.md"), module_relative=False),
        doctest.testmod(bs),
    ]:
        assert failed == 0 < attempted
