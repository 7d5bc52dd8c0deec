"""ipywidgets controls, sized so that three fit in a row. Read each one's `.value`.

Serves every lecture.
"""

import math
from collections.abc import Iterable
from typing import Any

import ipywidgets
import traitlets

LOG_STEP = 0.05  # of a power of ten


def _look(label: str, width: str = "264px") -> dict[str, Any]:
    style = {"description_width": "initial"}
    return {"description": label, "style": style, "layout": {"width": width}}


def slider(
    label: str, value: float, low: float, high: float, step: float = 0.01
) -> ipywidgets.FloatSlider:
    """A real number."""
    return ipywidgets.FloatSlider(value=value, min=low, max=high, step=step, **_look(label))


def log_slider(label: str, value: float, low: float, high: float) -> ipywidgets.FloatLogSlider:
    """A positive number on a logarithmic scale. `low` and `high` are values, not exponents."""
    ends = {"min": math.log10(low), "max": math.log10(high)}
    # The browser snaps to whole steps from the low end, so `value` must be one of those.
    way = math.log10(value / low)
    step = way / max(1, round(way / LOG_STEP)) if way > 0 else LOG_STEP
    return ipywidgets.FloatLogSlider(
        value=value, step=step, readout_format=".2r", **ends, **_look(label)
    )


def int_slider(label: str, value: int, low: int, high: int) -> ipywidgets.IntSlider:
    """A whole number."""
    return ipywidgets.IntSlider(value=value, min=low, max=high, **_look(label))


def choice(label: str, options: Iterable[Any], value: Any = None) -> ipywidgets.Dropdown:
    """One of a list of values or of (name, value) pairs; the first unless `value` is given."""
    chosen = {} if value is None else {"value": value}
    return ipywidgets.Dropdown(options=list(options), **chosen, **_look(label, "auto"))


def checkbox(label: str, value: bool = False) -> ipywidgets.Checkbox:
    """On or off."""
    return ipywidgets.Checkbox(value=value, indent=False, **_look(label, "auto"))


def text_box(label: str, value: str = "") -> ipywidgets.Text:
    """A line of text. Draw it with `parse_math=False`, so that it stays text."""
    return ipywidgets.Text(value=value, **_look(label))


class Steps(ipywidgets.HBox):
    """A slider over the steps 0 to `last` of a recorded run, with a button that plays them."""

    value = traitlets.Int()
    last = traitlets.Int()

    def __init__(self, label: str, last: int, value: int = 0, interval_ms: int = 150) -> None:
        position = int_slider(label, value, 0, last)
        play = ipywidgets.Play(value=value, max=last, interval=interval_ms, show_repeat=False)
        super().__init__([play, position], value=value, last=last)
        # Linked in the browser, so a slow kernel skips steps rather than falling behind.
        ipywidgets.jslink((play, "value"), (position, "value"))
        traitlets.link((position, "value"), (self, "value"))
        traitlets.dlink((self, "last"), (position, "max"))
        traitlets.dlink((self, "last"), (play, "max"))
