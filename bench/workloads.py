"""What the benchmark asks."""

from __future__ import annotations

import dataclasses
import datetime as dt
import hashlib
import json
import random
import re
from collections.abc import Callable, Iterable
from pathlib import Path

import tpcds
from pyarrow import parquet

TABLES = ["lineitem", "orders", "customer", "part", "partsupp", "supplier", "nation", "region", "lineitem_mor", "wide", "events"]

# The workloads that ask the same statements in every run, and set flightd beside the other readers of Hudi.
REPEATED = ["scan_cow", "scan_mor", "aggregate_mor", "partial_update", "tpch",
            "by_partition", "by_stats", "by_key", "by_secondary", "incremental", "cdc"]


def key_of(row: int) -> str:
    """The record key of a row of `events`, as an SQL constant."""
    return f"'{hashlib.md5(b'%d' % row).hexdigest()}'"


# Each look-up, given the number of a row of `events`, and the number that it asks for unless varied.
LOOKUPS: dict[str, tuple[Callable[[int], str], int]] = {
    "by_partition": (lambda n: f"SELECT sum(amount) FROM events WHERE day = '{dt.date(2020, 1, 1) + dt.timedelta(n // 500)}'", 31500),
    "by_stats": (lambda n: f"SELECT sum(amount) FROM events WHERE ts BETWEEN {n} AND {n + 999}", 40000),
    "by_key": (lambda n: f"SELECT amount FROM events WHERE id = {key_of(n)}", 77777),
    "by_secondary": (lambda n: f"SELECT amount FROM events WHERE email = '{hashlib.sha1(b'%d' % n).hexdigest()[:12]}@example.com'", 77777),
}
VARIED, VARIED_RUNS = "_varied", 10

TEN_KEYS = [key_of(row) for row in range(777, 1_000_000, 100_000)]
DASHBOARDS = {
    "count": "SELECT count(*) FROM events",
    "min_max": "SELECT min(ts), max(ts) FROM events",
    "count_by_partition": "SELECT day, count(*) FROM events GROUP BY day ORDER BY day",
    "partition_values": "SELECT DISTINCT day FROM events ORDER BY day",
    "newest_rows": "SELECT id, ts, amount FROM events ORDER BY ts DESC LIMIT 10",
    "newest_partition": "SELECT sum(amount) FROM events WHERE day = (SELECT max(day) FROM events)",
    "keys_by_any": f"SELECT id, amount FROM events WHERE id = ANY([{', '.join(TEN_KEYS)}]) ORDER BY id",
    "keys_by_join": f"SELECT id, amount FROM events JOIN (VALUES ({'), ('.join(TEN_KEYS)})) v(id) USING (id) ORDER BY id",
    "one_customer": "SELECT count(*), sum(l_quantity) FROM orders JOIN lineitem ON l_orderkey = o_orderkey WHERE o_custkey = 370",
    "group_by": "SELECT l_returnflag, l_linestatus, sum(l_extendedprice * (1 - l_discount)) FROM lineitem GROUP BY ALL ORDER BY ALL",
}

AGAINST_READERS = [*REPEATED, *(name + VARIED for name in LOOKUPS)]
AGAINST_WAREHOUSE = ["tpch", "tpcds", "select_one", *DASHBOARDS]
NAMES = list(dict.fromkeys(AGAINST_READERS + AGAINST_WAREHOUSE))


@dataclasses.dataclass(frozen=True)
class Workload:
    name: str
    folder: Path  # Its tables are in folder/lake, and the rows that they were written from in folder/source.
    runs: list[list[str]]  # The statements of each run.

    @property
    def varied(self) -> bool:
        """Whether each run asks for another value."""
        return self.name.endswith(VARIED)

    @property
    def bulk(self) -> bool:
        """Whether the result is too large to keep."""
        return self.name in ("scan_cow", "scan_mor", "incremental", "cdc")


def tables_of(workloads: Iterable[Workload]) -> dict[str, Path]:
    """The tables that the statements name."""
    return {word: path for workload in workloads for word in set(re.findall(r"\w+", " ".join(workload.runs[0])))
            if (path := workload.folder / "lake" / word).exists()}


def scale_of(folder: Path) -> float:
    return float(parquet.read_metadata(folder / "source/supplier.parquet").num_rows / 10_000)


def base_files(table: Path) -> list[str]:
    return [str(p) for p in table.rglob("*.parquet") if ".hoodie" not in p.parts]


def load(folder: Path, name: str, runs: int) -> Workload:
    if name.endswith(VARIED):
        ask, _ = LOOKUPS[name.removesuffix(VARIED)]
        rows = random.Random(name).sample(range(int(1_000_000 * scale_of(folder))), VARIED_RUNS)
        return Workload(name, folder, [[ask(row)] for row in rows])
    if name == "tpcds":
        return Workload(name, folder / tpcds.FOLDER, [list(tpcds.queries().values())] * runs)
    if name == "tpch":
        return Workload(name, folder, [json.loads((folder / "tpch.json").read_text())] * runs)
    completed = sorted(p.stem.split("_")[1] for p in (folder / "lake/lineitem_mor/.hoodie/timeline").glob("*_*.deltacommit"))
    changes = f"SELECT * FROM hudi_table_changes('lineitem_mor', '{{}}', '{completed[2]}', '{completed[3]}')"  # One commit of updates.
    statements = {
        "scan_cow": "SELECT * FROM lineitem",
        "scan_mor": "SELECT * FROM lineitem_mor",
        "aggregate_mor": "SELECT sum(l_extendedprice * (1 - l_discount)), l_returnflag, l_linestatus FROM lineitem_mor GROUP BY 2, 3",
        "partial_update": "SELECT sum(c1 + c3 + c5), max(c2) FROM wide",
        **{lookup: ask(row) for lookup, (ask, row) in LOOKUPS.items()},
        "incremental": changes.format("latest_state"),
        "cdc": changes.format("cdc"),
        "select_one": "SELECT 1",
        **DASHBOARDS,
    }
    return Workload(name, folder, [[statements[name]]] * runs)
