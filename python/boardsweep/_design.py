"""Searching for a board."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from . import _native
from ._board import Board
from ._observer import Observer
from ._values import Encoder


@dataclass(frozen=True)
class DesignedBoard:
    """The best board that a search found."""

    board: Board
    score: float | None
    """The value of the formula that was optimised, for the number of players where it is worst."""
    unmet: list[str]
    """The requirements that the board does not meet."""

    def _repr_svg_(self) -> str:
        return self.board.to_svg()


def design(**options: object) -> DesignedBoard:
    """Searches for a board of Snakes & Ladders. The keywords are the flags of `boardsweep design`.

    If no board meets the requirements, it warns and returns the nearest one.
    """
    encoder = Encoder()
    board = encoder.arguments({"board": options.pop("board", None)})
    values = [
        (name, text)
        for name, value in options.items()
        if value is not None
        for text in _flag_values(name, encoder.plain(value, expand_ranges=True))
    ]
    with Observer() as observer:
        native, score, unmet = _native.design(board + values, encoder.files, observer)
        if unmet:
            observer.warning(f"the best board that was found does not meet: {'; '.join(unmet)}")
    return DesignedBoard(Board(native), score, unmet)


def _flag_values(name: str, value: object) -> Iterator[str]:
    """The texts that follow a flag on the command line. Only conditions need the flag repeated."""
    if isinstance(value, Mapping):
        value = [f"{column}={number}" for column, number in value.items()]
    items = list(_flatten(value))
    if name == "require":
        yield from items
    elif items or name not in {"no_snakes", "no_ladders"}:
        yield ",".join(items)


def _flatten(value: object) -> Iterator[str]:
    if isinstance(value, list):
        for item in value:
            yield from _flatten(item)
    else:
        yield str(value)
