"""Shows the progress and the warnings of a native call."""

from __future__ import annotations

import importlib
import io
import sys
import time
import warnings
from typing import TYPE_CHECKING, NoReturn

if TYPE_CHECKING:
    from tqdm import tqdm
    from typing_extensions import Self

_BAR_DELAY_SECONDS = 0.5


class BoardsweepWarning(UserWarning):
    """A warning that the command would print."""


class Observer:
    """A context manager for one call. The public function must make the native call itself."""

    def __init__(self) -> None:
        self._started = time.monotonic()
        self._bar: tqdm[NoReturn] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._close_bar()

    def warning(self, message: str) -> None:
        self._close_bar()
        warnings.warn(message, BoardsweepWarning, stacklevel=3)

    def progress(self, step: str, fraction_done: float, seconds_left: float | None) -> None:
        is_notebook, is_terminal = "ipykernel" in sys.modules, sys.stderr is not None and sys.stderr.isatty()
        if time.monotonic() - self._started < _BAR_DELAY_SECONDS or not (is_notebook or is_terminal):
            return
        from tqdm import tqdm

        if self._bar is None:
            self._bar = tqdm(total=1.0, leave=False, bar_format="{desc}", file=_NotebookLine() if is_notebook else None)
        left = "" if seconds_left is None else f", {tqdm.format_interval(seconds_left)} left"
        meter = "{percentage:3.0f}%|{bar:30}| " if fraction_done > 0 else ""
        self._bar.bar_format = "{desc}" + meter + "{elapsed}" + left
        self._bar.n = fraction_done
        self._bar.set_description(step)

    def _close_bar(self) -> None:
        if self._bar is not None:
            self._bar.close()
            self._bar = None


class _NotebookLine(io.StringIO):
    """A stream that replaces one output of a cell. A saved notebook would keep every line of standard error."""

    def __init__(self) -> None:
        super().__init__()
        self._output = importlib.import_module("IPython.display").display({"text/plain": ""}, raw=True, display_id=True)

    def write(self, text: str) -> int:
        if self._output is not None and text:
            self._output.update({"text/plain": text.strip()}, raw=True)
        return len(text)
