"""Ctrl-C for the threads of a batch, since Python gives it only to the main one."""

from threading import get_ident

halted: set[int] = set()
"""The threads that should stop."""


def heed() -> None:
    """Stop this thread if it should. Call it wherever a long job can end cleanly."""
    if halted and get_ident() in halted:
        raise KeyboardInterrupt
