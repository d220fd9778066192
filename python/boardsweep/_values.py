"""Converts Python values to those of an experiment file. The library alone decides which are valid."""

import enum
import itertools
import numbers
import os
from collections.abc import Iterable, Mapping
from collections.abc import Set as AbstractSet
from typing import Any

from . import _native
from ._board import Board
from ._game import Game

# These keys take a list of numbers, and do not understand a range.
_LIST_KEYS = {"board", "check", "over"}


class Encoder:
    """Collects the games and boards among the values as files, to which the values then refer."""

    def __init__(self) -> None:
        self._names_by_text: dict[str, str] = {}

    @property
    def files(self) -> list[tuple[str, str]]:
        return [(name, text) for text, name in self._names_by_text.items()]

    def arguments(self, values: Mapping[str, object]) -> list[tuple[str, str]]:
        """Each name with its value as TOML."""
        return [(name, _native.toml_value(value)) for name, value in self.entries(values).items()]

    def entries(self, values: Mapping[str, object]) -> dict[str, Any]:
        """Leaves out the entries that are `None`, so that they get their defaults."""
        return self._table({key: value for key, value in values.items() if value is not None}, False)

    def plain(self, value: object, expand_ranges: bool = False) -> object:
        """A bool, a number, a string, or a list or a dict of these."""
        match value:
            case None:
                return "none"
            case enum.Enum():
                return self.plain(value.value, expand_ranges)
            case bool() | int() | float() | str():
                return value
            case Game():
                return self._file(value.name, value.text)
            case Board():
                return self._file("board", value.to_toml())
            case os.PathLike():
                return os.fsdecode(value)
            case range(step=step) if value and step > 0 and not expand_ranges:
                return {"from": value[0], "to": value[-1]} | ({"step": step} if step > 1 else {})
            case Mapping():
                return self._table(value, expand_ranges)
            case _ if hasattr(value, "columns"):
                # Iterating over a data frame yields its columns or their labels, which would be misread.
                raise _native.InputError("a value cannot be a data frame: pass a column, a dict or a list of dicts")
            case _ if hasattr(value, "tolist") and not isinstance(converted := value.tolist(), type(value)):
                return self.plain(converted, expand_ranges)
            case numbers.Number():
                return str(value)
            case AbstractSet():
                items = [self.plain(item, expand_ranges) for item in value]
                return sorted(items, key=lambda it: (0, it) if isinstance(it, int | float) else (1, str(it)))
            case Iterable() if not isinstance(value, bytes):
                return [self.plain(item, expand_ranges) for item in value]
        raise _native.InputError(f"a value cannot be of type {type(value).__name__}")

    def _table(self, entries: Mapping[Any, object], expand_ranges: bool) -> dict[str, Any]:
        table: dict[str, Any] = {}
        for key, value in entries.items():
            if str(key) in table:
                raise _native.InputError(f"`{key}` is given twice")
            table[str(key)] = self.plain(value, expand_ranges or key in _LIST_KEYS)
        return table

    def _file(self, stem: str, text: str) -> str:
        if text not in self._names_by_text:
            # The folder keeps the name apart from that of any file on disk.
            names = (f"<python>/{stem}{f'-{n}' if n > 1 else ''}.toml" for n in itertools.count(1))
            self._names_by_text[text] = next(it for it in names if it not in self._names_by_text.values())
        return self._names_by_text[text]
