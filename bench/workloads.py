"""What the benchmark asks."""

from __future__ import annotations

import dataclasses
import datetime as dt
import hashlib
import json
import random
from collections.abc import Callable
from pathlib import Path

from pyarrow import parquet

TABLES = ["lineitem", "orders", "customer", "part", "partsupp", "supplier", "nation", "region", "lineitem_mor", "wide", "events"]

# The workloads that ask the same statements in every run.
REPEATED = ["scan_cow", "scan_mor", "aggregate_mor", "partial_update", "tpch",
            "by_partition", "by_stats", "by_key", "by_secondary", "incremental", "cdc"]

# Each look-up, given the number of a row of `events`, and the number that it asks for unless varied.
LOOKUPS: dict[str, tuple[Callable[[int], str], int]] = {
    "by_partition": (lambda n: f"SELECT sum(amount) FROM events WHERE day = '{dt.date(2020, 1, 1) + dt.timedelta(n // 500)}'", 31500),
    "by_stats": (lambda n: f"SELECT sum(amount) FROM events WHERE ts BETWEEN {n} AND {n + 999}", 40000),
    "by_key": (lambda n: f"SELECT amount FROM events WHERE id = '{hashlib.md5(b'%d' % n).hexdigest()}'", 77777),
    "by_secondary": (lambda n: f"SELECT amount FROM events WHERE email = '{hashlib.sha1(b'%d' % n).hexdigest()[:12]}@example.com'", 77777),
}
VARIED, VARIED_RUNS = "_varied", 10
NAMES = [*REPEATED, *(name + VARIED for name in LOOKUPS)]


@dataclasses.dataclass(frozen=True)
class Workload:
    name: str
    runs: list[list[str]]  # The statements of each run.

    @property
    def varied(self) -> bool:
        """Whether each run asks for another value."""
        return self.name.endswith(VARIED)

    @property
    def bulk(self) -> bool:
        """Whether the result is too large to keep."""
        return self.runs[0][0].startswith("SELECT * ")


def scale_of(folder: Path) -> float:
    return float(parquet.read_metadata(folder / "source/supplier.parquet").num_rows / 10_000)


def base_files(folder: Path, table: str) -> list[str]:
    return [str(p) for p in (folder / "lake" / table).rglob("*.parquet") if ".hoodie" not in p.parts]


def load(folder: Path, runs: int) -> dict[str, Workload]:
    completed = sorted(p.stem.split("_")[1] for p in (folder / "lake/lineitem_mor/.hoodie/timeline").glob("*_*.deltacommit"))
    changes = f"SELECT * FROM hudi_table_changes('lineitem_mor', '{{}}', '{completed[2]}', '{completed[3]}')"  # One commit of updates.
    repeated = {
        "scan_cow": ["SELECT * FROM lineitem"],
        "scan_mor": ["SELECT * FROM lineitem_mor"],
        "aggregate_mor": ["SELECT sum(l_extendedprice * (1 - l_discount)), l_returnflag, l_linestatus FROM lineitem_mor GROUP BY 2, 3"],
        "partial_update": ["SELECT sum(c1 + c3 + c5), max(c2) FROM wide"],
        "tpch": json.loads((folder / "tpch.json").read_text()),
        **{name: [ask(row)] for name, (ask, row) in LOOKUPS.items()},
        "incremental": [changes.format("latest_state")],
        "cdc": [changes.format("cdc")],
    }
    workloads = [Workload(name, [statements] * runs) for name, statements in repeated.items()]
    events = range(int(1_000_000 * scale_of(folder)))
    for name, (ask, _) in LOOKUPS.items():
        workloads.append(Workload(name + VARIED, [[ask(row)] for row in random.Random(name).sample(events, VARIED_RUNS)]))
    return {workload.name: workload for workload in workloads}
