"""The machines of one fit share the cores, the memory for Gram rows and a progress bar."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from functools import partial
from typing import Any, TypeAlias

from amlcourse._engine.parallel import map_pieces, n_workers
from amlcourse._engine.progress import Progress

CACHE_BYTES = 800 * 10**6
WHOLE_UP_TO = 512  # so small a problem is one working set, and not worth a core of its own

Job: TypeAlias = tuple[Callable[[float], None], int]  # where to report, and bytes of cache
_job: ContextVar[Job] = ContextVar("job")


@contextmanager
def current_job() -> Iterator[Job]:
    """What `train_each` gave to this machine. Outside it, a machine has everything."""
    if job := _job.get(None):
        yield job
    else:
        with Progress("SMO") as progress:
            yield progress.report, CACHE_BYTES


def train_each(train: Callable[..., Any], pairs: Sequence[Any], solver: str, classes: Any) -> list:
    """[train(*pair) for pair in pairs], where `classes` numbers each point's class."""
    size = 2 * len(classes) / (classes.max() + 1)  # of a pair, on average
    side_by_side = len(pairs) > 1 and solver == "smo" and size > WHOLE_UP_TO
    cache_bytes = CACHE_BYTES // (min(len(pairs), n_workers()) if side_by_side else 1)

    def train_one(part: int) -> Any:
        _job.set((partial(progress.report, part=part), cache_bytes))
        solution = train(*pairs[part])
        progress.report(1.0, part)
        return solution

    with Progress("SVC", len(pairs)) as progress:
        parts, isolated = range(len(pairs)), lambda part: copy_context().run(train_one, part)
        return map_pieces(isolated, parts) if side_by_side else [isolated(part) for part in parts]
