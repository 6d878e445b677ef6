"""Writes the benchmark's tables with Hudi 1.1 (about 1.3 GB at scale 1, and 0.6 GB for TPC-DS)."""

from __future__ import annotations

import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

import commits
import lab
import make
import tpcds
from lab import COW, MOR, Table
from pyspark.sql import SparkSession
from recipes_indexes import NEW_GROUPS

RELEASE = "h11"
TPCH_KEYS = {"lineitem": "l_orderkey,l_linenumber", "orders": "o_orderkey", "customer": "c_custkey", "part": "p_partkey",
             "partsupp": "ps_partkey,ps_suppkey", "supplier": "s_suppkey", "nation": "n_nationkey", "region": "r_regionkey"}
DEFAULTS = {"hoodie.index.bloom.num_entries": "60000", "hoodie.datasource.write.hive_style_partitioning": "true"}
BY_PARTITION = {"hoodie.bulkinsert.sort.mode": "PARTITION_PATH_REPARTITION_AND_SORT", "hoodie.bulkinsert.shuffle.parallelism": "4"}
EVENTS_OPTIONS = DEFAULTS | {"hoodie.metadata.record.index.enable": "true", "hoodie.index.bloom.num_entries": "500"}
EVENTS_ROWS = """SELECT md5(string(id)) AS id, concat(substr(sha1(string(id)), 1, 12), '@example.com') AS email, id AS ts,
                   pmod(hash(id), 10000) / 100 + {raised} AS amount, string(date'2020-01-01' + int({day})) AS day FROM range({first}, {end})"""


def tpch(t: Table, source: Path, scale: float) -> None:
    """One TPC-H table, copy-on-write."""
    t.define(COW, DEFAULTS, key=TPCH_KEYS[t.name], ordering="", partition="")
    rows = t.spark.read.parquet(str(source / f"{t.name}.parquet"))
    t.write("bulk_insert", rows.repartitionByRange(8 if t.name == "lineitem" else 2, TPCH_KEYS[t.name].split(",")[0]))


def lineitem_mor(t: Table, source: Path, scale: float) -> None:
    """lineitem by ship year, CDC on. Four commits each update 2.5% of the rows, a fifth deletes 1%; nothing is compacted."""
    t.define(MOR, DEFAULTS, NEW_GROUPS, {"hoodie.table.cdc.enabled": "true"}, key=TPCH_KEYS["lineitem"], partition="year")
    t.spark.read.parquet(str(source / "lineitem.parquet")).createOrReplaceTempView("source")
    select = "SELECT *, year(l_shipdate) AS year, {}L AS ts FROM source WHERE {}"
    t.write("bulk_insert", t.spark.sql(select.format(0, "true")), BY_PARTITION)
    for n in range(1, 5):
        rows = t.spark.sql(select.format(n, f"pmod(hash(l_orderkey, l_linenumber), 40) = {n}"))
        t.write("upsert", rows.withColumn("l_discount", rows.l_tax))
    t.write("delete", t.spark.sql(select.format(5, "pmod(hash(l_orderkey, l_linenumber, 1), 100) = 0")))


def wide(t: Table, source: Path, scale: float) -> None:
    """100 columns; MERGE INTO changes three of them in 80% of the rows, as in the Hudi 1.0 announcement."""
    t.define(MOR, DEFAULTS, NEW_GROUPS, partition="part")
    columns = ", ".join(f"pmod(xxhash64(id, {c}), 100000) AS c{c}" if c % 2 else f"string(pmod(hash(id, {c}), 5000)) AS c{c}" for c in range(97))
    count = int(500_000 * scale)
    t.write("bulk_insert", t.spark.sql(f"SELECT id, 0L AS ts, int(id % 8) AS part, {columns} FROM range({count})"), BY_PARTITION)
    t.sql(f"""MERGE INTO {{t}} t USING (SELECT id, 1L AS ts, int(id % 8) AS part, id AS c1, -id AS c3 FROM range({count}) WHERE id % 5 > 0) s
              ON t.id = s.id WHEN MATCHED THEN UPDATE SET c1 = s.c1, c3 = s.c3, ts = s.ts""")


def events(t: Table, source: Path, scale: float) -> None:
    """2,000 daily partitions of 500 rows, with statistics, a record index and a secondary index on email."""
    t.define(COW, EVENTS_OPTIONS, partition="day")
    t.write("bulk_insert", t.spark.sql(EVENTS_ROWS.format(first=0, end=int(2000 * scale) * 500, day="id div 500", raised=0)), BY_PARTITION)
    t.sql("CREATE INDEX by_email ON {t} (email)")


def tpcds_table(t: Table, source: Path, scale: float) -> None:
    """One TPC-DS table, copy-on-write. The three tables of sales are partitioned by day."""
    partition = tpcds.PARTITIONS.get(t.name, "")
    t.define(COW, {"hoodie.datasource.write.hive_style_partitioning": "true"}, key="", ordering="", partition=partition)
    t.write("bulk_insert", t.spark.read.parquet(str(source / f"{t.name}.parquet")), BY_PARTITION if partition else {})


Builder = Callable[[Table, Path, float], None]


def start_spark(folder: Path) -> SparkSession:
    return lab.start_spark(make.bundle(RELEASE, folder), folder, cores=2, memory="12g")


def write_lake(folder: Path, scale: float, generator: list[str], builders: dict[str, Builder]) -> None:
    """Writes the tables that folder/lake lacks. Each appears there only once it is whole."""
    source, lake = folder / "source", folder / "lake"
    lake.mkdir(parents=True, exist_ok=True)
    if not source.exists():
        subprocess.run([Path(sys.executable).with_name(generator[0]), *generator[1:], "--output-dir", source], check=True)
    spark = start_spark(folder)
    for name, write in builders.items():
        if not (lake / name).exists():
            began, table = time.monotonic(), Table(spark, name, RELEASE, folder)
            write(table, source, scale)
            table.path.rename(lake / name)
            print(f"wrote {name} in {time.monotonic() - began:.0f} s", file=sys.stderr)


def build(folder: Path, scale: float) -> None:
    builders: dict[str, Builder] = {**dict.fromkeys(TPCH_KEYS, tpch), "lineitem_mor": lineitem_mor, "wide": wide, "events": events}
    write_lake(folder, scale, ["tpchgen-cli", "parquet", "-s", str(scale)], builders)


def build_tpcds(folder: Path) -> None:
    write_lake(folder / tpcds.FOLDER, 1, ["tpcgen-cli", "tpcds", "parquet", "-q"], dict.fromkeys(tpcds.TABLES, tpcds_table))


def build_commits(folder: Path, scale: float) -> None:
    """Records upserts to the newest partition of `events`. Each changes 50 rows and adds 50; nothing is cleaned or compacted."""
    t, days, recorded = Table(start_spark(folder), "events", RELEASE, folder), int(2000 * scale), folder / "tables" / commits.FOLDER
    shutil.rmtree(recorded, ignore_errors=True)
    commits.linked_copy(folder / "lake/events", t.path)
    t.define(COW, EVENTS_OPTIONS, {"hoodie.clean.automatic": "false", "hoodie.metadata.compact.max.delta.commits": "1000"}, partition="day")
    for n in range(commits.COUNT):
        first, before = days * 500 + 50 * (n - 1), commits.modified_times(t.path)
        t.write("upsert", t.spark.sql(EVENTS_ROWS.format(first=first, end=first + 100, day=days - 1, raised=n + 1)))
        commits.record(t.path, before, recorded / f"{n:03}")
    recorded.rename(folder / commits.FOLDER)
    shutil.rmtree(t.path)
