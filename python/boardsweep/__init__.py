"""Parameter sweeps for games of pure chance: exact answers beside fast simulation.

>>> import boardsweep as bs
>>> bs.run(board="classic", games=0).median
32.0
"""

from ._answer import Answer, run
from ._board import Board
from ._design import DesignedBoard, design
from ._distribution import Distribution
from ._game import Game
from ._native import VERSION as __version__
from ._native import Error, InputError
from ._observer import BoardsweepWarning
from ._results import Results, load, sweep

__all__ = [
    "Answer",
    "Board",
    "BoardsweepWarning",
    "DesignedBoard",
    "Distribution",
    "Error",
    "Game",
    "InputError",
    "Results",
    "__version__",
    "design",
    "load",
    "run",
    "sweep",
]
