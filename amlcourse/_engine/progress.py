"""A progress bar that appears only once a fit has proved to be long."""

import os
import threading
import time
from concurrent.futures import CancelledError
from typing import Self

from tqdm.auto import tqdm

# Whether a bar appears depends on the machine, so whatever compares outputs sets this to inf.
SILENT_SECONDS = float(os.environ.get("AMLCOURSE_PROGRESS_AFTER", 2))


class Progress:
    """The progress of a fit made of parts, which may run on several threads."""

    def __init__(self, label: str, n_parts: int = 1) -> None:
        self._label = label
        self._done = [0.0] * n_parts
        self._show_at = time.monotonic() + SILENT_SECONDS
        self._bar: tqdm | None = None
        self._closed = False
        self._lock = threading.Lock()

    def report(self, fraction: float, part: int = 0) -> None:
        """Record how much of a part is done. After Ctrl-C this stops the calling thread."""
        with self._lock:
            if self._closed:
                raise CancelledError
            self._done[part] = max(self._done[part], min(fraction, 1.0))
            if time.monotonic() < self._show_at:
                return
            if self._bar is None:
                layout = "{desc} {percentage:3.0f}%|{bar}|"
                self._bar = tqdm(desc=self._label, total=1.0, bar_format=layout, leave=False)
            self._bar.update(sum(self._done) / len(self._done) - self._bar.n)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        with self._lock:
            self._closed = True
            if self._bar is not None:
                self._bar.n = 1.0  # a notebook keeps an unfinished bar, in red
                self._bar.close()
