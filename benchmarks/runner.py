"""Run amlcourse beside its peers: python -m benchmarks [WORD ...] [--long] [--without PEER]

Every contender gets a process of its own, so that its peak memory is its own and no other's
threads are still spinning. The exit status is 1 if any answers disagree.
"""

import argparse
import statistics
import sys
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from multiprocessing import get_context
from typing import Any

import psutil

from benchmarks.case import OURS, all_cases

REPEAT_FOR_SECONDS = 0.5
ONCE_FROM_SECONDS = 2.0


@dataclass(frozen=True)
class Measurement:
    seconds: dict[str, float]
    peak_bytes: int
    answer: Any


@contextmanager
def compilations() -> Iterator[list[Any]]:
    """What numba compiles meanwhile. A peer that does not use it must not pay for its memory."""
    if "numba" not in sys.modules:
        yield []
        return
    from numba.core.event import install_recorder

    with install_recorder("numba:compile") as recorder:
        yield recorder.buffer


def time_step(step: Callable[[], Any]) -> tuple[float, Any]:
    """The median time after a warm-up call, or that call's if it was long and compiled nothing."""
    times: list[float] = []
    while len(times) < 4 or sum(times[1:]) < REPEAT_FOR_SECONDS:
        with compilations() as compiled:
            start = time.perf_counter()
            answer = step()
            times.append(time.perf_counter() - start)
        if times[-1] > ONCE_FROM_SECONDS and not compiled:
            return times[-1], answer
    return statistics.median(times[1:]), answer


def measure(case_name: str, contender: str) -> Measurement:
    """Time each step, while sampling the whole process's resident memory."""
    case = all_cases(case_name.split(":")[0])[case_name]
    steps = case.contenders[contender](case.load())
    process, finished = psutil.Process(), threading.Event()
    resident = [process.memory_info().rss]

    def sample() -> None:
        while not finished.wait(0.02):
            resident.append(process.memory_info().rss)

    threading.Thread(target=sample, daemon=True).start()
    seconds, answer = {}, None
    for name, step in steps.items():
        seconds[name], answer = time_step(step)
    finished.set()
    return Measurement(seconds, max(resident), answer)


def run_contenders(case_name: str, names: list[str]) -> dict[str, Measurement]:
    results = {}
    for name in names:
        with ProcessPoolExecutor(1, get_context("spawn")) as child:
            try:
                results[name] = child.submit(measure, case_name, name).result()
            except ModuleNotFoundError as error:
                print(f"{name} left out: {error}. Install the 'peers' extra.", file=sys.stderr)
    return results


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*", help="run the cases whose name holds any of these")
    parser.add_argument("--long", action="store_true", help="also run cases that take minutes")
    parser.add_argument("--without", action="append", default=[], metavar="PEER")
    options = parser.parse_args()

    print(
        "| Case | Step | Ours, s | Fastest peer | Its s | Ratio | Peak MB, ours / its | Answers |"
    )
    print("|---|---|---|---|---|---|---|---|")
    ratios, all_agree = defaultdict(list), True
    for name, case in all_cases().items():
        if case.long > options.long or not any(word in name for word in options.words or [""]):
            continue
        peers = run_contenders(name, [c for c in case.contenders if c not in options.without])
        ours = peers.pop(OURS)
        verdicts = {peer: case.compare(ours.answer, peers[peer].answer) for peer in peers}
        differing = [
            f"DIFFER from {peer}: {note}" for peer, (ok, note) in verdicts.items() if not ok
        ]
        all_agree &= not differing
        for step, seconds in ours.seconds.items():
            cells = ["none", "", "", f"{ours.peak_bytes / 1e6:.0f}", ""]
            if peers:
                peer = min(peers, key=lambda peer: peers[peer].seconds[step])
                its = peers[peer]
                ratios[name.split(":")[0], step].append(ratio := its.seconds[step] / seconds)
                memory = f"{ours.peak_bytes / 1e6:.0f} / {its.peak_bytes / 1e6:.0f}"
                answers = "; ".join(differing) or verdicts[peer][1]
                cells = [peer, f"{its.seconds[step]:.3g}", f"{ratio:.1f}", memory, answers]
            print("|", " | ".join([name, step, f"{seconds:.3g}", *cells]), "|", flush=True)
    print()
    for (group, step), values in ratios.items():
        mean = statistics.geometric_mean(values)
        print(f"{group}, {step}: geometric mean {mean:.1f}, least {min(values):.1f}")
    return int(not all_agree)
