"""The reports that the browsers open. The command line gives BINARY and RESULTS."""

import csv
import io
import json
import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path

BINARY, DEFAULT = (Path(argument).resolve() for argument in sys.argv[1:3])
SCRATCH = tempfile.TemporaryDirectory()

NAMES = ["</script><script>document.title = 'run'</script>", "=1+1", '<img src="x">, "quoted" & more']
ACCENTED = ["Größe\u00a0A", "Größe\u00a0AB", "café"]


def cases(names):
    return "".join(f"[[case]]\nname = {json.dumps(name)}\nplayers = {count}\n" for count, name in enumerate(names, 1))


EXPERIMENTS = {
    "wide": """
        board = "classic"
        games = 0
        over = [10, 20, 30, 40, 50, 60, 70, 80, 90, 100]
        players = "1..8"
        die = "4..20"
    """,
    "many-keys": """
        size = [5, 6]
        games = 0
        overshoot = ["stay", "bounce"]
        extra_roll = [false, true]
        players = [1, 2]
        snakes = [1, 2]
        ladders = [1, 2]
    """,
    "text": "title = '<b>A & B</b>'\ngames = 0\nsize = '4..6'\n" + cases(NAMES),
    "accents": "games = 0\nsize = '4..6'\n" + cases(ACCENTED) + "[[plot]]\nx = 'size'\nwidth = '180mm'\nformat = 'svg'",
    # Three players who bump have too many states for an exact answer.
    "stand-ins": """
        size = 6
        players = [1, 3]
        bump = true
        max_states = 100
        games = 200
        seed = "1..5"
        [[plot]]
        x = "size"
        color = "players"
        [[plot]]
        kind = "survival"
        color = "players"
    """,
    "snakes": "size = [4, 5]\nplayers = [1, 2]\nseed = '1..5'\ngames = 0",
    "king": "game = 'king'\nsize = [4, 5]\nmay_stay = [true, false]\ngames = 0",
}


def boardsweep(*arguments):
    done = subprocess.run([BINARY, *arguments], check=False, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


@cache
def swept(name):
    folder = Path(SCRATCH.name)
    (folder / f"{name}.toml").write_text(EXPERIMENTS[name])
    boardsweep("sweep", folder / f"{name}.toml", "--out", folder, "--quiet")
    return folder / name


def shown_rows(*arguments, results=DEFAULT):
    return json.loads(boardsweep("show", results, "--json", *arguments))


def records(content):
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))
