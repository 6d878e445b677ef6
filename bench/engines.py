"""flightd and its peers, behind one interface. Each imports its own libraries, so that only those that run need be installed."""

from __future__ import annotations

import contextlib
import dataclasses
import os
import re
import subprocess
from collections.abc import Callable, Iterable, Iterator, Sequence
from importlib.metadata import version
from pathlib import Path

import duckdb
import pyarrow as pa
import trino_server
from answers import quiet_duckdb
from pyarrow import dataset
from workloads import AGAINST_READERS, AGAINST_WAREHOUSE, NAMES, TABLES, Workload, base_files, tables_of

Batches = Iterable[pa.RecordBatch]
Ask = Callable[[Workload, str], Batches]

TIGHT_MEMORY = "512MiB"  # Leaves no room for hot columns.
OURS = ("flightd", "flightd-tight")
TITLES = {"flightd": "flightd", "flightd-tight": f"flightd in {TIGHT_MEMORY}", "loaded": "Loaded DuckDB", "trino": "Trino",
          "spark": "Spark", "hudi-rs": "hudi-rs", "parquet": "Plain Parquet"}
WORKLOADS = {"flightd": {*NAMES}, "flightd-tight": {*NAMES}, "loaded": {*AGAINST_WAREHOUSE}, "trino": {"tpch"},
             "spark": {*AGAINST_READERS}, "hudi-rs": {*AGAINST_READERS} - {"cdc"}, "parquet": {*AGAINST_READERS} - {"incremental", "cdc"}}


@dataclasses.dataclass
class Engine:
    version: str
    pid: int  # Of the process that does the work.
    ask: Ask
    discard: Ask | None = None  # A cheaper way to run a bulk workload whose rows are not looked at.


def as_batches(rows: Sequence[Sequence[object]], names: list[str]) -> Batches:
    return [pa.record_batch([pa.array(column) for column in zip(*rows, strict=True)], names)] if rows else []


@contextlib.contextmanager
def flightd(folder: Path, binary: Path, *flags: str) -> Iterator[Engine]:
    import adbc_driver_flightsql.dbapi as flightsql

    from testdata.run import serving

    with serving(str(binary), folder / "lake", *flags) as (uri, server), flightsql.connect(uri, autocommit=True) as connection:

        def ask(workload: Workload, sql: str) -> Batches:
            with connection.cursor() as cursor:
                cursor.execute(sql)
                yield from cursor.fetch_record_batch()

        yield Engine(subprocess.check_output([binary, "--version"], text=True).strip(), server.pid, ask)


@contextlib.contextmanager
def loaded(tables: dict[str, Path]) -> Iterator[Engine]:
    """DuckDB, after copying the rows into its own memory: from the generator's files if there are any, else from the base files."""
    db = quiet_duckdb()
    for name, table in tables.items():
        source = table.parent.parent / f"source/{name}.parquet"
        db.read_parquet([str(source)] if source.exists() else base_files(table), hive_partitioning=False).create(name)
    yield Engine(f"DuckDB {version('duckdb')}", os.getpid(), lambda workload, sql: db.sql(sql).to_arrow_table().to_batches())


@contextlib.contextmanager
def trino(folder: Path, tables: dict[str, Path]) -> Iterator[Engine]:
    from trino.dbapi import connect

    with trino_server.serving(list(tables.values()), folder / "trino") as (port, pid):
        cursor = connect(host="127.0.0.1", port=port, user="bench", catalog="hudi", schema=trino_server.SCHEMA).cursor()

        def ask(workload: Workload, sql: str) -> Batches:
            sql = re.sub(r"GROUP BY\s+supplier_no", "GROUP BY l_suppkey", sql)  # Trino cannot group by an alias.
            return as_batches(cursor.execute(sql).fetchall(), [column.name for column in cursor.description])

        yield Engine(f"Trino {cursor.execute('SELECT version()').fetchall()[0][0]}", pid, ask)


@contextlib.contextmanager
def spark(folder: Path) -> Iterator[Engine]:
    import lab
    import make

    session = lab.start_spark(make.bundle("h12", folder), folder, cores=2, memory="12g")
    for table in TABLES:
        session.sql(f"CREATE TABLE {table} USING hudi LOCATION '{folder / 'lake' / table}'")

    def ask(workload: Workload, sql: str) -> Batches:
        frame = session.sql(sql)
        if workload.bulk:
            frame.write.mode("overwrite").parquet(str(folder / "answer"))
            yield from dataset.dataset(folder / "answer").to_batches()
        else:
            yield from as_batches(frame.collect(), frame.columns)

    def discard(workload: Workload, sql: str) -> Batches:
        session.sql(sql).write.format("noop").mode("overwrite").save()
        return []

    assert session._jvm
    yield Engine(f"Spark {session.version} with Hudi {lab.RELEASES['h12']}", session._jvm.ProcessHandle.current().pid(), ask, discard)


@contextlib.contextmanager
def hudi_rs(folder: Path) -> Iterator[Engine]:
    """hudi-rs reads the columns that the query names, with its simple filters; DuckDB does the rest."""
    import hudi

    tables = {name: hudi.HudiTable(str(folder / "lake" / name)) for name in TABLES}

    def ask(workload: Workload, sql: str) -> Batches:
        options = hudi.HudiReadOptions()
        if workload.name == "incremental":
            start, end = re.findall(r"\d{17}", sql)
            options = options.with_query_type(hudi.HudiQueryType.Incremental).with_start_timestamp(start).with_end_timestamp(end)
            return list(tables["lineitem_mor"].read(options))
        if workload.bulk:
            # Spark SQL, which gave the recorded answers, puts the partition column last.
            return [batch.select(sorted(batch.schema.names, key=lambda name: name == "year")) for batch in tables[sql.split()[-1]].read(options)]
        if workload.name.startswith("by_"):
            between = re.search(r"(\w+) BETWEEN (\d+) AND (\d+)", sql)
            options = options.with_filters([(between[1], ">=", between[2]), (between[1], "<=", between[3])] if between
                                           else re.findall(r"(\w+) (=) '(.*)'", sql))
        db, words = duckdb.connect(), set(re.findall(r"\w+", sql))
        for table in words & tables.keys():
            if columns := [c for c in tables[table].get_schema().names if c in words]:
                db.register(table, pa.Table.from_batches(tables[table].read(options.with_projection(columns))))
        return list(db.sql(sql).to_arrow_reader())

    yield Engine(f"hudi-rs {version('hudi')}", os.getpid(), ask)


@contextlib.contextmanager
def parquet(folder: Path) -> Iterator[Engine]:
    """The bare base files, with no Hudi logic: pyarrow for scans, DuckDB for the rest."""
    db, files = duckdb.connect(), {table: base_files(folder / "lake" / table) for table in TABLES}
    for table, paths in files.items():
        db.read_parquet(paths).create_view(table)

    def ask(workload: Workload, sql: str) -> Batches:
        yield from dataset.dataset(files[sql.split()[-1]]).to_batches() if workload.bulk else db.sql(sql).to_arrow_reader(65536)

    yield Engine(f"pyarrow {version('pyarrow')} and DuckDB {version('duckdb')}", os.getpid(), ask)


def start(name: str, binary: Path, workloads: list[Workload]) -> contextlib.AbstractContextManager[Engine]:
    """Starts an engine for workloads that share a folder."""
    folder = workloads[0].folder
    match name:
        case "flightd":
            return flightd(folder, binary)
        case "flightd-tight":
            return flightd(folder, binary, "--memory", TIGHT_MEMORY)
        case "loaded":
            return loaded(tables_of(workloads))
        case "trino":
            return trino(folder, tables_of(workloads))
    return {"spark": spark, "hudi-rs": hudi_rs, "parquet": parquet}[name](folder)
