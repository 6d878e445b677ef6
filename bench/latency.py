#!/usr/bin/env python3
"""Runs workloads from S3 behind a proxy that adds 30 ms to each request, and from the local disk.

    interop/stores/install.sh TOOLS
    latency.py DIR --flightd ./flightd --tools TOOLS [WORKLOAD...]

DIR holds the tables that run.py built. Exits with 1 if an answer differs from the local one, or a target is missed.
"""

from __future__ import annotations

import argparse
import collections
import dataclasses
import statistics
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import adbc_driver_flightsql.dbapi as flightsql
import answers
import pyarrow as pa
import workloads
from trials import ROOT

sys.path.append(str(ROOT))

from interop.stores import servers  # noqa: E402
from interop.stores.proxy import Exchange, Proxy, proxy, round_trips  # noqa: E402

NAMES = [name for name in workloads.NAMES if name != "tpcds"]  # That has a lake of its own.
DELAY = 0.030
RUNS = 6
MOST_ROUND_TRIPS = {"by_key": 1, "by_key_varied": 3}
MOST_COLD_ROUND_TRIPS = {"by_key": 10, "by_key_varied": 10}
MOST_SLOWDOWN = {"scan_cow": 1.5}


@dataclasses.dataclass
class Run:
    seconds: float
    exchanges: list[Exchange]


def ask(connection: flightsql.Connection, sql: str) -> Iterator[pa.RecordBatch]:
    with connection.cursor() as cursor:
        cursor.execute(sql)
        yield from cursor.fetch_record_batch()


def time_run(connection: flightsql.Connection, statements: list[str], distant: Proxy) -> Run:
    distant.taken()
    began = time.perf_counter()
    for sql in statements:
        collections.deque(ask(connection, sql), maxlen=0)
    return Run(time.perf_counter() - began, distant.taken())


def compare(workload: workloads.Workload, local: flightsql.Connection, remote: flightsql.Connection, distant: Proxy) -> list[str]:
    """Prints a row of the table, and returns what was missed. Local and remote runs alternate, to share the machine's noise."""
    pairs = [(time_run(local, statements, distant), time_run(remote, statements, distant)) for statements in workload.runs]
    cold, warm = pairs[0][1], [run for _, run in pairs[1:]]
    near, far = statistics.median(run.seconds for run, _ in pairs[1:]), statistics.median(run.seconds for run in warm)
    cold_trips = round_trips(cold.exchanges)
    trips, last = max(round_trips(run.exchanges) for run in warm), warm[-1].exchanges
    print(f"| `{workload.name}` | {near:.3f} | {far:.3f} | {trips} | {len(last)} | {sum(e.size for e in last) / 1e6:.1f} "
          f"| {cold.seconds:.2f} | {cold_trips} |", flush=True)

    want, got = ([answers.digest(ask(connection, sql)) for sql in workload.runs[-1]] for connection in (local, remote))
    missed = {"the answers differ": bool(answers.wrong_statements(workload.name, got, want)),
              f"{trips} round trips": trips > MOST_ROUND_TRIPS.get(workload.name, trips),
              f"{cold_trips} cold round trips": cold_trips > MOST_COLD_ROUND_TRIPS.get(workload.name, cold_trips),
              f"{far / near:.2f} times the local time": far / near > MOST_SLOWDOWN.get(workload.name, float("inf"))}
    return [f"{workload.name}: {what}" for what, so in missed.items() if so]


def measure(args: argparse.Namespace, scratch: Path) -> list[str]:
    chosen, lake = [workloads.load(args.dir, name, RUNS) for name in args.workloads], args.dir / "lake"
    missed = []
    with servers.seaweedfs(args.tools, scratch) as store, proxy(store.port, delay=DELAY) as distant:
        for name, table in workloads.tables_of(chosen).items():
            store.upload(table, f"{name}/")
        print("| Workload | Local, s | Warm, s | Round trips | Requests | MB | Cold, s | Cold round trips |\n|" + "---|" * 8)
        for workload in chosen:
            with (servers.flightd(args.flightd, str(lake), {}, scratch) as near,
                  servers.flightd(args.flightd, store.location, store.variables(distant.server_port), scratch) as far,
                  flightsql.connect(near, autocommit=True) as local, flightsql.connect(far, autocommit=True) as remote):
                missed += compare(workload, local, remote, distant)
    return missed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("dir", type=lambda p: Path(p).resolve())
    parser.add_argument("workloads", nargs="*", default=["by_key", "by_key_varied", "scan_cow"], help=", ".join(NAMES))
    parser.add_argument("--flightd", type=lambda p: Path(p).resolve(), required=True)
    parser.add_argument("--tools", type=lambda p: Path(p).resolve(), required=True, help="what install.sh filled")
    args = parser.parse_intermixed_args()
    if unknown := set(args.workloads) - set(NAMES):
        parser.error(f"no workload is named {', '.join(sorted(unknown))}")
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit("\n".join(measure(args, Path(scratch))) or 0)


if __name__ == "__main__":
    main()
