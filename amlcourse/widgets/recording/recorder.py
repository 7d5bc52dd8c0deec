"""Put an explorer through the settings of its plan, and keep each picture and caption.

A frame stores what the controls read *after* it was drawn, and a page sets its controls from the
frame. So they agree even where an explorer moves or limits a control by itself.
"""

import base64
import copy
import hashlib
import io
import json
import time
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
from PIL.Image import Image

from amlcourse.plots.figure import STILL_PIXEL_RATIO
from amlcourse.widgets.explorer import SHOWN, Explorer
from amlcourse.widgets.recording.knobs import Button, Drag, Knob, Stepper
from amlcourse.widgets.recording.plan import Grid, Plan

PIXEL_RATIO = 1.5  # of all frames but the first, which is as sharp as a still
WEBP = {"quality": 60, "method": 2}
MOST_WAITING = 8  # pictures that are not yet encoded, of a few MB each
MOST_SECONDS = 120  # of processor time for one explorer

Setting = dict[Knob, Any]


def save(model_id: str, file: str) -> None:
    """Write the recording of the widget with that id, if it is an explorer."""
    if explorer := SHOWN.get(model_id):
        try:
            recording = record(explorer)
        except Exception as error:  # The lecture itself has run, and the explorer has its still.
            cause = f"{type(error).__name__}: {error}"
            recording = {"faults": [f"{type(explorer).__name__} stays a still. {cause}"]}
        Path(file).write_text(json.dumps(recording), encoding="utf-8")


def record(explorer: Explorer) -> dict[str, Any]:
    """The recording, as JSON data. The explorer is no longer live afterwards."""
    recorder = Recorder(explorer)
    try:
        recorder.record_all()
    except OutOfTime:
        recorder.faults.add(
            f"recording stopped after {MOST_SECONDS} s, at {len(recorder.frames)} frames. "
            "Name fewer settings in the explorer's `to_record`"
        )
    return recorder.result()


class OutOfTime(Exception):
    pass


class Recorder:
    """A line is the frames of a grid that differ in one knob alone. A slider moves along one."""

    def __init__(self, explorer: Explorer) -> None:
        self.explorer, self.plan = explorer, Plan(explorer)
        explorer.canvas.close()
        self.knobs = self.plan.knobs
        self.frames: list[dict[str, Any]] = []
        self._pictures: list[Future[bytes]] = []  # of each frame
        self._encoder = ThreadPoolExecutor(1)  # works while the next frame is drawn
        self.lines: dict[Knob, list[list[int]]] = {knob: [] for knob in self.knobs}
        self.named: dict[str, int] = {}
        self.faults: set[str] = set()
        self._settings: list[Setting] = []  # that gave each frame
        self._numbers: dict[tuple, int] = {}  # of the frames, by their readings
        with explorer.batch():  # as when they are put back, or each change would redraw
            self._first = [(part, _copied(vars(part))) for part in (explorer, *explorer.tools)]
        self._has_acted = False
        self._deadline = time.process_time() + MOST_SECONDS

    def record_all(self) -> None:
        self._frame({})
        for grid in self.plan.grids:
            self._record_grid(grid)
        # A control that starts disabled comes last, when another may have been found to enable it.
        for knob in sorted(self.knobs, key=lambda knob: self._enabling(knob) is None):
            if (values := self.plan.alone(knob)) and (setting := self._enabling(knob)) is not None:
                self._record_grid(Grid({k: [x] for k, x in setting.items()} | {knob: values}))

    def _enabling(self, knob: Knob) -> Setting | None:
        """The first setting at which the knob can be used, as a degree can with a polynomial."""
        for setting, frame in zip(self._settings, self.frames, strict=True):
            if self.knobs.index(knob) not in frame["off"]:
                return setting
        return None

    def _record_grid(self, grid: Grid) -> None:
        knobs = list(grid.values)
        lines: dict[tuple, list[int]] = {}  # by their knob, and the places of the others
        for places in product(*(range(len(values)) for values in grid.values.values())):
            setting = {knob: grid.values[knob][n] for knob, n in zip(knobs, places, strict=True)}
            number = self._frame(setting)
            if number is None:
                continue
            if grid.name:
                self.named.setdefault(grid.name, number)
            # What a button such as Minimise has done ends when anything else moves.
            once = [k for k in knobs if k.kind == "button" and max(grid.values[k]) == 1]
            pressed = {knob for knob in once if setting[knob]}
            for axis, knob in enumerate(knobs):
                if len(grid.values[knob]) > 1 and pressed <= {knob}:
                    others = (axis, places[:axis], places[axis + 1 :])
                    if others not in lines:
                        lines[others] = []
                        self.lines[knob].append(lines[others])
                    if number not in lines[others]:
                        lines[others].append(number)

    def _frame(self, setting: Setting) -> int | None:
        """The number of the setting's frame, or None if it would press a disabled button."""
        if self.frames and time.process_time() > self._deadline:
            raise OutOfTime
        try:
            if not self._apply(setting):
                return None
        except Exception as error:
            if error is not self.explorer.problem:
                raise
            # As in the live explorer, the picture has the message.
            self.faults.add(f"some frames show {type(error).__name__}: {error}")
        readings = tuple(knob.read() for knob in self.knobs)
        if readings not in self._numbers:
            self._numbers[readings] = len(self.frames)
            self._settings.append(setting)
            self._take_picture()
            self.frames.append(
                {
                    "readings": readings,
                    "off": [n for n, knob in enumerate(self.knobs) if knob.disabled],
                    "caption": self.explorer.caption,
                    "spots": [_spot(knob) for knob in self.knobs],
                }
            )
        return self._numbers[readings]

    def _apply(self, setting: Setting) -> bool:
        wanted = {knob: setting.get(knob, knob.start) for knob in self.knobs}
        buttons = [knob for knob in self.knobs if isinstance(knob, Button) and wanted[knob]]
        drags = [knob for knob in self.knobs if isinstance(knob, Drag) and wanted[knob]]
        with self.explorer.batch():
            if self._has_acted:
                self._restore()
            self._has_acted = bool(buttons or drags)
            for knob in [*(knob for knob in self.knobs if not knob.acts), *drags]:
                knob.set(wanted[knob])
        for button in buttons:  # after a redraw, since an action may use the fit
            if button.disabled:
                return False
            with self.explorer.batch():
                button.set(wanted[button])
        # Only drawing tells how many steps the run has.
        for knob in self.knobs:
            if isinstance(knob, Stepper) and knob in setting:
                knob.set(wanted[knob])
        return True

    def _restore(self) -> None:
        """Undo drags and presses. The controls go first, since a menu may load other points."""
        for knob in self.knobs:
            knob.set(knob.start)
        for part, attributes in self._first:
            vars(part).clear()
            vars(part).update(_copied(attributes))

    def _take_picture(self) -> None:
        if len(self._pictures) >= MOST_WAITING:
            self._pictures[-MOST_WAITING].result()
        picture = self.explorer.rendered(PIXEL_RATIO if self.frames else STILL_PIXEL_RATIO)
        self._pictures.append(self._encoder.submit(_as_webp, picture))

    def result(self) -> dict[str, Any]:
        canvas, pictures = self.explorer.canvas, {}
        for frame, encoded in zip(self.frames, self._pictures, strict=True):
            frame["picture"] = f"{hashlib.sha256(encoded.result()).hexdigest()[:16]}.webp"
            pictures[frame["picture"]] = base64.b64encode(encoded.result()).decode()
        self._encoder.shutdown()
        return {
            "alt": canvas.alt,
            "size": canvas.size,
            "knobs": [self._described(knob) for knob in self.knobs],
            "frames": self.frames,
            "named": list(self.named.items()),
            "live": self._left_out(),
            "faults": sorted(self.faults),
            "pictures": pictures,
        }

    def _described(self, knob: Knob) -> dict[str, Any]:
        lines = [line for line in self.lines[knob] if len(line) > 1]
        described = {"kind": knob.kind, "label": knob.label, "lines": lines}
        if isinstance(knob, Stepper):
            described["interval"] = knob.interval_ms
        if knob.tool and not isinstance(knob, Drag):  # dragged anywhere in its axes
            described["area"] = np.round(knob.tool.ax.get_position().bounds, 4).tolist()
        return described

    def _left_out(self) -> list[str]:
        """What only the live explorer can do, beside taking other values."""
        by_hand = [tool.live_only for tool in self.explorer.tools if tool.live_only]
        unpressed = [k.label for k in self.knobs if isinstance(k, Button) and not self.lines[k]]
        typing = ["typing"] if any(knob.kind == "text" for knob in self.knobs) else []
        return list(dict.fromkeys([*by_hand, *typing, *(f"“{label}”" for label in unpressed)]))


def _as_webp(picture: Image) -> bytes:
    file = io.BytesIO()
    picture.save(file, "webp", **WEBP)
    return file.getvalue()


def _spot(knob: Knob) -> list[float] | None:
    """As fractions of the picture, from its bottom left."""
    if knob.tool is None or (spot := knob.spot()) is None:
        return None
    ax = knob.tool.ax
    return np.round(ax.transData.transform(spot) / ax.figure.bbox.size, 4).tolist()


def _copied(value: Any) -> Any:
    """Plain data are copied. Widgets, axes and fitted models stay the same objects."""
    if type(value) is dict:
        return {key: _copied(each) for key, each in value.items()}
    if type(value) is list:
        return [_copied(each) for each in value]
    if isinstance(value, np.ndarray | set):
        return value.copy()  # but not what it holds, which may be the axes
    if isinstance(value, np.random.Generator | np.random.RandomState):
        return copy.deepcopy(value)
    return value
