"""The exact distribution of a game's length."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from . import _native
from ._observer import Observer

if TYPE_CHECKING:
    from collections.abc import Callable

    import numpy as np
    from numpy.typing import ArrayLike, NDArray


class Distribution:
    """The length T in rounds, with the methods of a discrete distribution in `scipy.stats`.

    T is infinite if the game never ends. Each method takes a number or an array, and returns the same shape.
    """

    def __init__(self, native: _native.Distribution, columns: Mapping[str, Any]) -> None:
        self._native = native
        self._columns = columns

    def pmf(self, k: ArrayLike) -> NDArray[np.float64]:
        """P(T = k)."""
        return _apply(self._native.pmf, k)[()]

    def cdf(self, k: ArrayLike) -> NDArray[np.float64]:
        """P(T ≤ k)."""
        return _apply(self._native.cdf, k)[()]

    def sf(self, k: ArrayLike) -> NDArray[np.float64]:
        """P(T > k). Unlike `1 - cdf(k)`, it keeps its relative accuracy when it is small."""
        return _apply(self._native.sf, k)[()]

    def ppf(self, q: ArrayLike) -> NDArray[np.float64]:
        """The smallest k with `cdf(k) >= q`, or infinity if there is none.

        It is NaN if q is outside 0 to 1, or if rounding error hides which k reaches it.
        """
        import numpy as np

        levels = np.asarray(q, dtype=np.float64)
        is_valid = (levels > 0) & (levels <= 1)
        rounds = np.full(levels.shape, np.nan)
        rounds[is_valid] = _apply(self._native.quantile, levels[is_valid])
        if (shortest := self._columns["min"]) is not None:
            rounds[levels == 0] = shortest - 1
        return rounds[()]


def _apply(function: Callable[[list[float], Observer], list[float]], values: ArrayLike) -> NDArray[np.float64]:
    # NumPy and polars are imported on first use, so that the command starts quickly.
    import numpy as np

    array = np.asarray(values, dtype=np.float64)
    with Observer() as observer:
        return np.array(function(array.ravel().tolist(), observer), dtype=np.float64).reshape(array.shape)
