"""The `estrella` command: it parses, calls the library, and prints."""

import gc
import os
import sys
from collections.abc import Sequence

from estrella.cli.console import ExitStatus, complain, plain_notices
from estrella.core.halt import halted


def main(args: Sequence[str] | None = None) -> int:
    """Run the command line, and return its exit status."""
    try:
        with plain_notices():
            from estrella.cli.app import run  # Here, so that Ctrl-C is quiet at once.

            return run(sys.argv[1:] if args is None else args)
    except KeyboardInterrupt:
        print("Interrupted.", file=sys.stderr)
        if args is None and halted:  # Python would wait for a thread that is compiling.
            os._exit(ExitStatus.INTERRUPTED)
        return ExitStatus.INTERRUPTED
    except BrokenPipeError:
        # Python flushes standard output as it exits, and would complain again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return ExitStatus.PIPE_CLOSED
    except Exception as error:
        complain(error)
        return ExitStatus.BAD_INPUT
    finally:
        if args is None:
            gc.freeze()  # The process is ending; collecting Numba's objects is slow.
