"""What a notebook shows for results, problems, maps and traces."""

import base64
from html import escape
from typing import Any

from estrella.core.errors import InputError
from estrella.core.result import Result, abridged
from estrella.core.trace import Trace
from estrella.explain import page

_SIDE = 720
_WORDS = '<pre style="white-space: pre-wrap">{}</pre>'


def html(thing: Any) -> str:
    """Describe a result, a problem or a map, below its picture if it has one."""
    if isinstance(thing, Trace):
        return _frame(thing)
    is_result = isinstance(thing, Result)
    if png := _picture(thing):
        text = escape(str(thing) if is_result else repr(thing))
        source = f"data:image/png;base64,{base64.b64encode(png).decode()}"
        return f'<img src="{source}" alt="{text}">{_WORDS.format(text)}'
    path = f"{abridged(thing.path)}\n" if is_result and thing else ""
    return _WORDS.format(escape(f"{path}{thing}"))


def _picture(thing: Any) -> bytes | None:
    from estrella.explain import pictures  # It imports NumPy.

    try:
        if isinstance(thing, Result):
            return pictures.solutions([thing], side=_SIDE)
        return pictures.portrait(thing, _SIDE)
    except InputError:  # There is nothing to draw, or no Pillow to draw it.
        return None


def _frame(trace: Trace) -> str:
    """Put a trace's page in a frame that can reach nothing of the notebook's."""
    # In single quotes, since the page's data has a great many double ones.
    source = escape(page.render(trace), quote=False).replace("'", "&#39;")
    return (
        '<iframe sandbox="allow-scripts" title="The search, step by step" width="100%" '
        f"""height="720" frameborder="0" srcdoc='{source}'></iframe>"""
    )
