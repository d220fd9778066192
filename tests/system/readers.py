"""pyarrow, pandas, polars and DuckDB read the tables with the right types, the docs' Python
snippets run, and the shipped experiments obey the schema.

Usage: readers.py BINARY
"""

import json
import math
import os
import re
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

import duckdb
import jsonschema
import pandas as pd
import polars as pl
import pyarrow.parquet as pq

PROJECT = Path(__file__).resolve().parents[2]
BINARY = Path(sys.argv[1]).resolve()

MIXED = """
games = 100
over = [100]
vars = { share = 0.5 }
case = [{ board = "classic", players = 2 }, { board = "classic", die = "2d6" }, { enter = 7 }, { game = "king" }]
"""
# Each column's type in pyarrow, polars and DuckDB.
TEXT, WHOLE, REAL = ("string", "String", "VARCHAR"), ("int64", "Int64", "BIGINT"), ("double", "Float64", "DOUBLE")
TYPES = {
    "summary": {
        "job": TEXT, "case_name": TEXT, "die": TEXT, "size": WHOLE, "max_jump": WHOLE, "min": WHOLE,
        "sim_median": WHOLE, "median": REAL, "var_share": REAL, "p_over_100": REAL,
        "chain": ("bool", "Boolean", "BOOLEAN"), "p_win": ("list", "List(Float64)", "DOUBLE[]"),
    },
    "lengths": {"job": TEXT, "rounds": WHOLE, "count": WHOLE, "p": REAL},
    "jumps": {"job": TEXT, "source": WHOLE, "target": WHOLE},
}


def boardsweep(*arguments):
    return subprocess.run([BINARY, *arguments], check=True, stdout=subprocess.PIPE, text=True).stdout


def check_types():
    Path("mixed.toml").write_text(MIXED)
    boardsweep("sweep", "mixed.toml", "--quiet", "--no-report")
    for table, types in TYPES.items():
        path = f"results/mixed/{table}.parquet"
        arrow, polars, duck = pq.read_table(path), pl.read_parquet(path), duckdb.read_parquet(path)
        for column, (in_arrow, in_polars, in_duck) in types.items():
            assert str(arrow.schema.field(column).type).split("<")[0] == in_arrow, column
            assert str(polars.schema[column]) == in_polars, column
            assert str(duck[column].types[0]) == in_duck, column
        assert len(pd.read_parquet(path)) == len(polars) == len(duck.fetchall()) == arrow.num_rows > 0
        assert pq.read_metadata(path).metadata[b"boardsweep.format"] == b"2"
    # Filtering and joining on text is what a reader that lacks a column's type fails at.
    summary = pq.read_table("results/mixed/summary.parquet", filters=[("status", "==", "ok")])
    assert summary.select(["job"]).join(pq.read_table("results/mixed/jumps.parquet"), "job", join_type="inner").num_rows == 19
    frame = pd.read_parquet("results/mixed/summary.parquet").set_index("status")
    assert list(frame.index) == ["ok", "endless", "infeasible", "ok"]
    assert math.isclose(frame["p_win"].iloc[0][0], 0.5079115939, rel_tol=1e-9)
    assert frame.loc["endless", "mean"] == math.inf and math.isnan(frame.loc["infeasible", "mean"])
    assert str(frame["players"].dtype) == "int64"


def check_snippets():
    boardsweep("sweep", "--quiet")
    # The Python package's own tests run the examples on its page.
    pages = [page.read_text() for page in (PROJECT / "docs").glob("*.md") if page.name != "python.md"]
    snippets = [snippet for page in pages for snippet in re.findall(r"```python\n(.*?)```", page, re.DOTALL)]
    assert len(snippets) >= 3
    for snippet in snippets:
        assert subprocess.run([sys.executable, "-c", snippet], check=True, stdout=subprocess.PIPE).stdout


def check_schema():
    schema = json.loads(boardsweep("schema"))
    jsonschema.Draft7Validator.check_schema(schema)
    validator = jsonschema.Draft7Validator(schema)
    boardsweep("new", "fresh.toml")
    for path in [*(PROJECT / "experiments").glob("*.toml"), Path("fresh.toml"), Path("mixed.toml")]:
        validator.validate(tomllib.loads(path.read_text()))
    for wrong in ["[grid]\nsise = 3", "players = 65", "overshoot = 'bonce'", "size = { from = 3 }"]:
        assert not validator.is_valid(tomllib.loads(wrong)), wrong


with tempfile.TemporaryDirectory() as folder:
    os.chdir(folder)
    for check in [check_types, check_snippets, check_schema]:
        check()
        print(f"{check.__name__}: ok")
