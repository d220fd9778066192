"""A game that is given as text."""

from __future__ import annotations

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Game:
    """The text of a game file, which is checked when the game is run."""

    text: str = field(repr=False)
    name: str = "game"

    @classmethod
    def from_toml(cls, text: str, name: str = "game") -> Game:
        """A sweep keeps the text as `games/NAME.toml` in its results."""
        return cls(text, name)
