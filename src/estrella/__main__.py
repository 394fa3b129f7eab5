"""`python -m estrella`, which is the `estrella` command."""

import sys

from estrella.cli import main

if __name__ == "__main__":
    sys.exit(main())
