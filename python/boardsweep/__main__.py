"""The `boardsweep` command."""

import signal
import sys

from . import _native


def main() -> int:
    # The command installs its own handler, which would otherwise call Python's as well.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _native.command_line([sys.executable, "-m", "boardsweep"], sys.argv[1:])


if __name__ == "__main__":
    sys.exit(main())
