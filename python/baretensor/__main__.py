"""The `baretensor` command."""

import signal
import sys
from pathlib import Path

from ._native import execute


def main() -> int:
    # Python would hold Ctrl-C back until the command had ended.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    return execute(["baretensor", *sys.argv[1:]], Path(__file__).with_name("prebuilt"))


if __name__ == "__main__":
    sys.exit(main())
