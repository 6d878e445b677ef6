"""Reduces a result to a few numbers, and knows what they should be."""

from __future__ import annotations

import itertools
import json
import math
from collections.abc import Iterable
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.compute as pc
import results
import tpcds
import workloads
from results import Digest

RECORDED = Path(__file__).with_name("answers.json")  # Spark's digests at scale 1.


def json_number(images: pa.Array, key: str) -> pa.Array:
    return pc.struct_field(pc.extract_regex(images, rf'"{key}": ?(?P<value>\d+)'), "value").cast(pa.float64())


def as_numbers(name: str, column: pa.Array) -> pa.Array:
    if name in ("before", "after"):
        return pc.add(json_number(column, "l_orderkey"), json_number(column, "ts"))
    if pa.types.is_string(column.type):
        column = pc.utf8_length(column)
    elif pa.types.is_date32(column.type):
        column = column.cast(pa.int32())
    return column.cast(pa.float64(), safe=False)


def digest(batches: Iterable[pa.RecordBatch]) -> Digest:
    """The row count, then the sum of each column but Hudi's own. A string counts its length, a CDC image its l_orderkey + ts."""
    totals: Digest = []
    for batch in filter(len, batches):
        sums = [pc.sum(as_numbers(name, column), min_count=0).as_py()
                for name, column in zip(batch.schema.names, batch.columns, strict=True) if not name.startswith("_hoodie_")]
        totals = [a + b for a, b in itertools.zip_longest(totals, [batch.num_rows, *sums], fillvalue=0)]
    return totals


def quiet_duckdb() -> duckdb.DuckDBPyConnection:
    return duckdb.connect().execute("SET enable_progress_bar = false")


def plain_duckdb(folder: Path) -> duckdb.DuckDBPyConnection:
    """DuckDB on the base files of the tables that look-ups and dashboards read, each of which has one commit and no logs."""
    db = quiet_duckdb()
    db.read_parquet(workloads.base_files(folder / "lake/events"), hive_partitioning=False).create("events")
    for table in ("orders", "lineitem"):
        db.read_parquet(workloads.base_files(folder / "lake" / table)).create_view(table)
    return db


def expected(folder: Path, names: list[str]) -> dict[str, list[Digest]]:
    """Plain DuckDB's answers for look-ups and dashboards. The rest are the recorded ones at scale 1, else Spark's in this folder, if any."""
    known: dict[str, list[Digest]] = json.loads(RECORDED.read_text())
    if workloads.scale_of(folder) != 1:
        known = {name: timing.digests[:len(known[name])] for name, timing in results.load(folder, "spark").timings.items() if name in known}
    known["tpcds"] = list(tpcds.answers().values())
    db = plain_duckdb(folder)
    for name in names:
        if name.removesuffix(workloads.VARIED) in (*workloads.LOOKUPS, *workloads.DASHBOARDS, "select_one"):
            known[name] = [digest(db.sql(sql).to_arrow_reader()) for run in workloads.load(folder, name, runs=1).runs for sql in run]
    return known


def equal(workload: str, got: Digest, want: Digest) -> bool:
    # Spark rounds quotients of decimals to six places.
    relative, absolute = {"tpch": (1e-4, 0.0), "tpcds": (1e-4, 1e-2)}.get(workload, (1e-9, 0.0))
    return len(got) == len(want) and all(math.isclose(a, b, rel_tol=relative, abs_tol=absolute) for a, b in zip(got, want, strict=True))


def wrong_statements(workload: str, got: list[Digest], want: list[Digest]) -> list[str]:
    """Names the statements whose answers are wrong or missing. `got` may hold several runs of those that `want` answers."""
    names = list(tpcds.answers()) if workload == "tpcds" else [f"q{n + 1}" for n in range(len(want))]
    return [name for n, name in enumerate(names) if n >= len(got) or not all(equal(workload, g, want[n]) for g in got[n::len(want)])]
