"""What a notebook shows for results, problems, maps and traces."""

import base64
from contextlib import suppress
from html import escape
from typing import Any

from estrella.core.errors import InputError
from estrella.core.result import Result, abridged
from estrella.core.trace import Trace
from estrella.explain import page

_SIDE = 720


def html(thing: Any) -> str:
    """Describe a result, a problem or a map, below its picture if it has one."""
    if isinstance(thing, Trace):
        return _frame(thing)
    from estrella.explain import pictures  # It imports NumPy.

    png, text = None, str(thing) if isinstance(thing, Result) else repr(thing)
    with suppress(InputError):  # There is nothing to draw, or no Pillow to draw it.
        if isinstance(thing, Result):
            png = pictures.solutions([thing], side=_SIDE)
        else:
            png = pictures.portrait(thing, _SIDE)
    if png is None:
        text = f"{abridged(thing.path)}\n{text}" if getattr(thing, "path", 0) else thing
    words = f'<pre style="white-space: pre-wrap">{escape(str(text))}</pre>'
    if png is None:
        return words
    source = f"data:image/png;base64,{base64.b64encode(png).decode()}"
    return f'<img src="{source}" alt="{escape(text)}">{words}'


def _frame(trace: Trace) -> str:
    """Put a trace's page in a frame that can reach nothing of the notebook's."""
    return (
        '<iframe sandbox="allow-scripts" title="The search, step by step" width="100%" '
        f'height="720" frameborder="0" srcdoc="{escape(page.render(trace))}"></iframe>'
    )
