"""Solving and simulating one game."""

from __future__ import annotations

import html
from collections.abc import Iterator, Mapping
from functools import cached_property
from os import PathLike
from typing import TYPE_CHECKING, Any

from . import _native
from ._board import Board
from ._distribution import Distribution
from ._game import Game
from ._observer import Observer
from ._values import Encoder

if TYPE_CHECKING:
    import polars as pl


def run(game: str | PathLike[str] | Game | None = None, **parameters: object) -> Answer:
    """Solves a game exactly and simulates it, as `boardsweep run` does. With `games=0`, it only solves.

    `game` is a built-in game, the path of a game file, or a `Game`. The default is Snakes & Ladders.
    """
    encoder = Encoder()
    values = encoder.arguments({"game": game, **parameters})
    with Observer() as observer:
        return Answer(_native.run(values, encoder.files, observer))


class Answer(Mapping[str, Any]):
    """One row of a sweep's summary. Each column is an item and an attribute, and is `None` where it is null."""

    def __init__(self, native: _native.Answer) -> None:
        self._native = native
        self._columns = native.columns()

    def __getitem__(self, column: str) -> Any:
        return self._columns[column]

    def __iter__(self) -> Iterator[str]:
        return iter(self._columns)

    def __len__(self) -> int:
        return len(self._columns)

    def __getattr__(self, column: str) -> Any:
        if column.startswith("_") or column not in self._columns:
            raise AttributeError(f"an answer has no column {column!r}", name=column, obj=self)
        return self._columns[column]

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self._columns]

    @cached_property
    def distribution(self) -> Distribution:
        """The exact distribution of the length. Its methods raise `Error` if the game has no exact answer."""
        return Distribution(self._native.distribution(), self._columns)

    @property
    def simulated_lengths(self) -> pl.DataFrame:
        """The histogram of the simulated games, with the columns `rounds` and `count`."""
        import polars as pl

        return pl.DataFrame(self._native.lengths(), schema={"rounds": pl.Int64, "count": pl.Int64}, orient="row")

    @property
    def scores(self) -> pl.DataFrame:
        """The distribution of the score given that the game ends, with the columns `score`, `p` and `count`."""
        import polars as pl

        schema = {"score": pl.Float64, "p": pl.Float64, "count": pl.Int64}
        return pl.DataFrame(self._native.scores(), schema=schema, orient="row")

    def get_board(self) -> Board | None:
        """The board of Snakes & Ladders, or `None` in another game. The column `board` has only its name."""
        board = self._native.board()
        return None if board is None else Board(board)

    def __repr__(self) -> str:
        table = self._native.table()
        first, *widths = (max(map(len, column)) for column in zip(*table, strict=True))
        rows = ["  ".join([name.ljust(first), *map(str.rjust, cells, widths)]).rstrip() for name, *cells in table]
        return "\n".join([self._native.title(), *rows, *self._notes()])

    def _repr_html_(self) -> str:
        def row(tag: str, cells: list[str]) -> str:
            return "<tr>" + "".join(f"<{tag}>{html.escape(cell)}</{tag}>" for cell in cells) + "</tr>"

        header, *body = self._native.table()
        table = (
            f"<table><thead>{row('th', header)}</thead><tbody>{''.join(row('td', it) for it in body)}</tbody></table>"
        )
        notes = "".join(f"<p>{html.escape(note)}</p>" for note in self._notes())
        # The class keeps Jupyter from typesetting the text between two dollar signs.
        return f'<div class="tex2jax_ignore"><p><b>{html.escape(self._native.title())}</b></p>{table}{notes}</div>'

    def _notes(self) -> list[str]:
        return [] if self["note"] is None else [f"Note: {self['note']}."]
