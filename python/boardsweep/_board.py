"""A board of Snakes & Ladders."""

from functools import cached_property

from . import _native


class Board:
    """The board of an answer or a design. It is a valid value of the parameter `board`."""

    def __init__(self, native: _native.Board) -> None:
        self._native = native
        self._squares = native.squares()
        self._jumps = tuple(sorted(native.jumps()))
        self._toml = native.to_toml()

    @property
    def squares(self) -> int:
        return self._squares

    @property
    def jumps(self) -> dict[int, int]:
        """The square that each snake and ladder leads to, by the square that it leads from."""
        return dict(self._jumps)

    def to_toml(self) -> str:
        """The text of a board file."""
        return self._toml

    def to_svg(self) -> str:
        """A picture of the board."""
        return self._svg

    @cached_property
    def _svg(self) -> str:
        return self._native.to_svg()

    def __getstate__(self) -> dict[str, object]:
        # The native board cannot be pickled, and is needed only for the picture.
        return {name: getattr(self, name) for name in ("_squares", "_jumps", "_toml", "_svg")}

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Board) and (self._squares, self._jumps) == (other._squares, other._jumps)

    def __hash__(self) -> int:
        return hash((self._squares, self._jumps))

    def __repr__(self) -> str:
        return f"Board(squares={self.squares}, jumps={self.jumps})"

    def _repr_svg_(self) -> str:
        return self.to_svg()
