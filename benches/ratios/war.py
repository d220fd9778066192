"""The baseline for interpreted rules: war.toml, as a user would write it in Python.

Prints the seconds that a battle takes, and the mean number of battles in a game.
"""

import random
import time

GAMES = 1000


def battles() -> int:
    aces = [14] * 4
    rest = [rank for rank in range(2, 14) for _ in range(4)]
    random.shuffle(rest)
    count = 0
    while aces and rest:
        count += 1
        n = 1
        while aces[n - 1] == rest[n - 1]:
            n += 2
            if len(aces) < n or len(rest) < n:
                return count
        won = aces[:n] + rest[:n]
        aces_win = aces[n - 1] > rest[n - 1]
        aces, rest = aces[n:], rest[n:]
        random.shuffle(won)
        if aces_win:
            aces += won
        else:
            rest += won
    return count


if __name__ == "__main__":
    random.seed(1)
    started = time.perf_counter()
    total = sum(battles() for _ in range(GAMES))
    print((time.perf_counter() - started) / total, total / GAMES)
