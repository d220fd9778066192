"""The installed Python package: `run` on random boards beside NumPy's dense solver, and on two threads."""

import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import numpy as np

import boardsweep as bs

SEEDS = range(1, 2001)
TRIES = 5


def best(*works: Callable[[], object]) -> list[float]:
    """The least time of each. The tries take turns, so that a busy spell slows them all alike."""

    def seconds(work: Callable[[], object]) -> float:
        started = time.perf_counter()
        work()
        return time.perf_counter() - started

    return list(np.min([[seconds(work) for work in works] for _ in range(TRIES)], axis=0))


def system(jumps: dict[int, int]) -> np.ndarray:
    matrix = np.identity(101)
    for square in range(100):
        for landing in range(square + 1, square + 7):
            matrix[square, jumps.get(landing, landing) if landing <= 100 else square] -= 1 / 6
    return matrix[:100, :100]


def on_threads(threads: int) -> None:
    with ThreadPoolExecutor(threads) as pool:
        list(pool.map(lambda seed: bs.run(size=100, seed=seed, games=0), range(1, 61)))


answers = [bs.run(seed=seed, games=0) for seed in SEEDS]
systems, ones = [system(answer.get_board().jumps) for answer in answers], np.ones(100)
np.testing.assert_allclose([np.linalg.solve(it, ones)[0] for it in systems], [it.mean for it in answers], rtol=1e-9)
ours, theirs = best(
    lambda: [bs.run(seed=seed, games=0).mean for seed in SEEDS],
    lambda: [np.linalg.solve(matrix, ones)[0] for matrix in systems],
)
print(f"bs.run, every column: {len(SEEDS) / ours:,.0f} random boards of 100 squares a second, best of {TRIES}")
print(
    f"linalg.solve, the mean of a built matrix: {len(SEEDS) / theirs:,.0f} a second, {ours / theirs:.2f} times as fast"
)
one, two = best(lambda: on_threads(1), lambda: on_threads(2))
print(f"60 boards of size 100 on two Python threads: {two:.2f} s, {one / two:.2f} times as fast as on one")
