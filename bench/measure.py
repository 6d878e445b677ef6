"""Times workloads on an engine."""

from __future__ import annotations

import re
import statistics
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import answers
import engines
import results
from engines import Engine
from results import Digest, Timing
from workloads import Workload, scale_of

# hudi-rs has neither a JIT nor a cache of data, so repeating a run this long tells nothing new.
HUDI_RS_PATIENCE = 20.0

# Short runs are noisy, so a workload repeats until its warm runs have taken this many seconds, or there are this many runs.
ENOUGH_SECONDS, MOST_RUNS = 1.0, 50


def peak_bytes(pid: int) -> int:
    return int(re.findall(r"VmHWM:\s*(\d+) kB", Path(f"/proc/{pid}/status").read_text())[0]) * 1024


def runs_of(workload: Workload, times: list[float]) -> Iterator[list[str]]:
    """The statements of each run. The caller adds each run's time to `times`."""
    yield from workload.runs
    while not workload.varied and sum(times[1:]) < ENOUGH_SECONDS and 1 < len(times) < MOST_RUNS:
        yield workload.runs[0]


def time_workload(engine: Engine, workload: Workload, patience: float, check_bulk: bool) -> Timing:
    """Small results are checked as they were timed. A bulk result is dropped as it arrives, and read once more for its check."""
    ask = workload.bulk and engine.discard or engine.ask
    times: list[float] = []
    first_batches: list[float] = []
    digests: list[Digest] = []
    for statements in runs_of(workload, times):
        first_batch, kept = None, []
        began = time.perf_counter()
        for sql in statements:
            batches = []
            for batch in ask(workload, sql):
                first_batch = first_batch or time.perf_counter() - began
                if not workload.bulk:
                    batches.append(batch)
            kept.append(batches)
        times.append(time.perf_counter() - began)
        first_batches.append(first_batch or times[-1])
        digests += map(answers.digest, kept)
        if times[-1] > patience:
            break
    peak = peak_bytes(engine.pid)
    if workload.bulk:
        digests = [answers.digest(engine.ask(workload, sql)) for sql in workload.runs[0] if check_bulk]
    return Timing(times[0], statistics.median(times[1:] or times), max(first_batches), peak, digests)


def measure(name: str, folder: Path, binary: Path, workloads: list[Workload]) -> None:
    """Starts an engine, and saves the timing or the error of each workload."""
    patience = HUDI_RS_PATIENCE if name == "hudi-rs" else float("inf")
    check_bulk = name != "spark" or scale_of(folder) != 1  # The recorded answers are Spark's own, and take it minutes to repeat.
    with engines.start(name, binary, workloads) as engine:
        for workload in workloads:
            with results.editing(folder, name) as saved:
                saved.version = engine.version
                saved.forget(workload.name)
                try:
                    timing = time_workload(engine, workload, patience, check_bulk)
                    saved.timings[workload.name] = timing
                    print(f"{name} {workload.name}: cold {timing.cold:.4f} s, warm {timing.warm:.4f} s", file=sys.stderr)
                except Exception as error:
                    saved.errors[workload.name] = str(error)[:300]
