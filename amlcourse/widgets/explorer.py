"""The base of every explorer: it wires controls and pointer tools to one `draw` method.

Serves every lecture.
"""

import textwrap
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any
from weakref import WeakValueDictionary

import ipywidgets
from IPython.display import display
from matplotlib.axes import Axes
from PIL.Image import Image

from amlcourse._engine.parallel import own_cores
from amlcourse.plots.figure import SIZE, STILL_PIXEL_RATIO, new_figure, still_bundle
from amlcourse.plots.style import ORANGE, course_style
from amlcourse.widgets.canvas import Canvas, Event
from amlcourse.widgets.renderer import FrameRenderer
from amlcourse.widgets.saved import saved_picture
from amlcourse.widgets.tools import Tool

MAX_PIXEL_RATIO = 3
WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"
# By the id of their widget, which is all that a notebook's output has of them.
SHOWN: "WeakValueDictionary[str, Explorer]" = WeakValueDictionary()


class Impossible(ValueError):
    """Raised by `draw` when there is nothing to fit. The picture shows the message."""


class ActionButton(ipywidgets.Button):
    """Remembers its action, by which `to_record` can name it."""

    action: Callable[[], object]


class Explorer:
    """A live picture. A subclass makes its controls, then calls `super().__init__` last.

    It writes `setup`, which draws what never changes, and `draw`, which draws the rest.
    `alt` describes the picture to a reader who cannot see it; `size` is in CSS pixels.
    """

    marker_scale = 1.0  # of all that `draw` draws; less for a crowd of points

    def __init__(
        self, alt: str, controls: Sequence[ipywidgets.Widget] = (), size: tuple[int, int] = SIZE
    ) -> None:
        self.problem: Exception | None = None  # why the last `draw` stopped, if it did
        self._held = False
        self._given_controls = tuple(controls)
        self._first_values: dict[ipywidgets.Widget, Any] = {}
        self.canvas = Canvas(size=size, alt=alt)
        self.canvas.observe(self._on_events, "events")
        self.canvas.observe(self._on_pixel_ratio, "pixel_ratio")
        self._bar = ipywidgets.Box(layout={"max_width": f"{max(size[0], SIZE[0])}px"})
        self.widget = ipywidgets.VBox([self._bar.add_class("aml-controls"), self.canvas])
        self.widget.add_class("aml-explorer")
        self.rebuild()

    def rebuild(self) -> None:
        """Start a new figure, with new tools. `setup` may add to `self.controls`, or remove."""
        self.tools: list[Tool] = []
        self.controls = list(self._given_controls)
        self._active: Tool | None = None
        with self._hold(), course_style():
            self.figure = new_figure(self.canvas.size)
            self.setup()
            self.annotate()
            self._renderer = FrameRenderer(self.figure)

        self.controls += [control for tool in self.tools for control in tool.controls]
        if any(tool.resettable for tool in self.tools):
            self.controls.append(self.button("Reset", self.reset))
        for control in self.controls:
            if control.has_trait("value") and control not in self._first_values:
                self._first_values[control] = control.value
                control.observe(lambda _: self.redraw(), "value")
        self._bar.children = self.controls
        instructions = " ".join(dict.fromkeys(tool.help for tool in self.tools))
        keys = {key for tool in self.tools for key in tool.keys}
        if len(self.tools) > 1:
            keys |= self._numbered_tools().keys()
            instructions += f" Keys 1 to {len(self.tools)} choose what the keyboard moves."
        self.canvas.help, self.canvas.used_keys = instructions, sorted(keys)
        self.redraw()

    def setup(self) -> None:
        """Add axes to `self.figure`, fix their limits and labels, and fill `self.tools`."""
        raise NotImplementedError

    def annotate(self) -> None:
        """Add to the background what a whole family of explorers says, after `setup`."""

    def draw(self) -> str:
        """Fit, draw on the axes and return the caption. The last frame's artists are gone."""
        raise NotImplementedError

    def to_record(self) -> list[dict]:
        """The grids of settings that an export records, each as {control: its values}.

        With none, a rule chooses them. docs/site.md has the rule, and all that a grid may hold.
        """
        return []

    @property
    def caption(self) -> str:
        """The text under the picture."""
        return self.canvas.caption

    def reset(self) -> None:
        """Put controls, points, handles and strokes back as they began."""
        with self.batch():
            for control in self.controls:
                if control in self._first_values:
                    control.value = self._first_values[control]
            for tool in self.tools:
                tool.reset()

    def button(self, label: str, action: Callable[[], object]) -> ipywidgets.Button:
        """A control that calls `action`, then redraws."""

        def on_click(_: object) -> None:
            with self.batch():
                action()

        button = ActionButton(description=label, layout={"width": "auto"})
        button.action = action
        button.on_click(on_click)
        return button

    @contextmanager
    def batch(self) -> Iterator[None]:
        """Change several things in a `with` block, and redraw once at its end."""
        with self._hold():
            yield
        self.redraw()

    def handle(self, *events: Event) -> None:
        """Give pointer and key events to the tools, then redraw once."""
        with self.batch():
            for event in events:
                if event.kind == "press":
                    self._active = next((tool for tool in self.tools if tool.wants(event)), None)
                elif event.kind == "key" and self.tools:
                    self._choose_tool_by_key(event)
                if self._active:
                    self._active.handle(event)

    def redraw(self) -> None:
        """Draw the present state and send it to the browser."""
        if self._held:
            return
        # numpy's and scipy's BLAS threads would spin against each other, and against the browser.
        with self._hold(), course_style(), own_cores(), self.canvas.hold_sync():
            self._renderer.clear()
            self.problem = None
            try:
                self.canvas.caption = self.draw()
            except Exception as error:  # raised in a callback, nobody would see it
                self.problem = error
                self.canvas.caption = str(error)
                cause = str(error).partition("\n")[0]
                _explain(self.tools[0].ax if self.tools else self.figure.axes[0], cause)
            if self.marker_scale != 1:
                self._renderer.scale_markers(self.marker_scale)
            if self._active:
                self._active.draw_selection()
            self._send_frame()
        if self.problem and not isinstance(self.problem, ValueError):
            raise self.problem

    def rendered(self, pixel_ratio: float) -> Image:
        """The present picture, with `pixel_ratio` pixels to each CSS pixel."""
        with course_style():
            return self._renderer.render(pixel_ratio).convert("RGB")

    @contextmanager
    def _hold(self) -> Iterator[None]:
        before, self._held = self._held, True
        try:
            yield
        finally:
            self._held = before

    def _choose_tool_by_key(self, event: Event) -> None:
        """Keys go to the tool that was used last, or to the one that a digit names."""
        self._active = self._numbered_tools().get(event.key) or self._active or self.tools[0]

    def _numbered_tools(self) -> dict[str, Tool]:
        return {str(n): tool for n, tool in enumerate(self.tools, start=1)}

    def _on_events(self, _: object) -> None:
        with self.canvas.hold_sync():
            self.handle(*self.canvas.take_events())

    def _send_frame(self) -> None:
        if self.canvas.comm is None:  # closed, so nobody would see it
            return
        ratio = min(max(self.canvas.pixel_ratio, 1), MAX_PIXEL_RATIO)
        self.canvas.frame = self._renderer.jpeg(ratio)

    def _on_pixel_ratio(self, _: object) -> None:
        with course_style():
            self._send_frame()

    def _ipython_display_(self) -> None:
        data, metadata = self._repr_mimebundle_()
        display(saved_picture(self.canvas.frame, self.canvas.size[0], self.canvas.alt), raw=True)
        display(data, metadata=metadata, raw=True)

    def _repr_mimebundle_(self, **_: Any) -> tuple[dict, dict]:
        """The live widget, and a still for where there is no kernel."""
        SHOWN[self.widget.model_id] = self
        with course_style():
            png = self._renderer.png(STILL_PIXEL_RATIO)
        data, metadata = still_bundle(png, self.canvas.size[0], self.canvas.alt, self.caption)
        # Colab has ipywidgets 7, in which a box gives no bundle. The canvas's also has the
        # metadata that makes Colab load a custom widget.
        live, for_colab = self.canvas._repr_mimebundle_() or ({}, {})
        view = live[WIDGET_VIEW] | {"model_id": self.widget.model_id}
        return {WIDGET_VIEW: view, **data}, for_colab | metadata


def _explain(ax: Axes, message: str) -> None:
    """Write a message across the top of the axes, where it hides few points."""
    letters = max(24, int(ax.bbox.width / ax.figure.dpi * 10.5))
    ax.text(
        0.5,
        0.96,
        textwrap.fill(message, letters, max_lines=8),
        transform=ax.transAxes,
        ha="center",
        va="top",
        size=11,
        parse_math=False,
        zorder=10,
        bbox={"boxstyle": "round,pad=0.4", "fc": "white", "ec": ORANGE, "lw": 1.5, "alpha": 0.9},
    )
