"""A board of Snakes & Ladders."""

from . import _native


class Board:
    """The board of an answer or a design. It is a valid value of the parameter `board`."""

    def __init__(self, native: _native.Board) -> None:
        self._native = native

    @property
    def squares(self) -> int:
        return self._native.squares()

    @property
    def jumps(self) -> dict[int, int]:
        """The square that each snake and ladder leads to, by the square that it leads from."""
        return dict(self._native.jumps())

    def to_toml(self) -> str:
        """The text of a board file."""
        return self._native.to_toml()

    def to_svg(self) -> str:
        """A picture of the board."""
        return self._native.to_svg()

    def __repr__(self) -> str:
        return f"Board(squares={self.squares}, jumps={self.jumps})"

    def _repr_svg_(self) -> str:
        return self.to_svg()
