"""The baseline of the exact engine: SciPy's sparse solver, for the means alone.

Takes a results folder, and prints the seconds that its boards take. Only the calls of spsolve are
timed, not the building of the matrices.
"""

import sys
import time
from collections import defaultdict
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
from scipy.sparse import csc_matrix, identity
from scipy.sparse.linalg import spsolve


def system(squares: int, jumps: dict[int, int]) -> csc_matrix:
    moves = [
        (square, jumps.get(square + roll, square + roll) if square + roll <= squares else square)
        for square in range(squares)
        for roll in range(1, 7)
    ]
    rows, columns = zip(*(move for move in moves if move[1] < squares))
    chances = csc_matrix((np.full(len(rows), 1 / 6), (rows, columns)), shape=(squares, squares))
    return identity(squares, format="csc") - chances


def main(folder: Path) -> None:
    jumps: dict[str, dict[int, int]] = defaultdict(dict)
    for jump in pq.read_table(folder / "jumps.parquet").to_pylist():
        jumps[jump["job"]][jump["source"]] = jump["target"]
    rows = pq.read_table(folder / "summary.parquet").to_pylist()
    systems = [(system(row["squares"], jumps[row["job"]]), np.ones(row["squares"])) for row in rows]
    started = time.perf_counter()
    means = [spsolve(matrix, ones)[0] for matrix, ones in systems]
    seconds = time.perf_counter() - started
    np.testing.assert_allclose(means, [row["mean"] for row in rows], rtol=1e-9)
    print(seconds)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
