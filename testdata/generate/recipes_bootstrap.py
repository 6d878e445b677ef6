"""Tables that Hudi bootstrapped from plain Parquet files."""

import shutil
from pathlib import Path

from lab import COW, LOCK, MOR, NO_MDT, Table, Values, load, recipe
from pyspark.sql import DataFrame
from recipes_core import FIRST, HIVE

SELECTORS = "org.apache.hudi.client.bootstrap.selector."
FULL = {"hoodie.bootstrap.mode.selector": SELECTORS + "FullRecordBootstrapModeSelector"}
FULL_IN_OSLO = {"hoodie.bootstrap.mode.selector": SELECTORS + "BootstrapRegexModeSelector",
                "hoodie.bootstrap.mode.selector.regex": ".*oslo", "hoodie.bootstrap.mode.selector.regex.mode": "FULL_RECORD"}
# Hudi refuses to bootstrap with these indexes, but builds them at the next write.
NO_INDEXES = {"hoodie.metadata.index.column.stats.enable": "false", "hoodie.metadata.index.bloom.filter.enable": "false"}
INDEXES = {"hoodie.metadata.index.column.stats.enable": "true", "hoodie.metadata.index.bloom.filter.enable": "true",
           "hoodie.metadata.index.column.stats.file.group.count": "1", "hoodie.metadata.index.bloom.filter.file.group.count": "1"}


def bootstrap(t: Table, rows: DataFrame, *options: dict[str, str], parquet: dict[str, str] | None = None, infer: bool = False) -> Path:
    """Writes rows as Spark does, without their partition columns, and bootstraps the table from those files.
    With `infer`, Hudi is given no schema and takes it from them."""
    source = t.path.with_name(t.name + "_source")
    shutil.rmtree(source, ignore_errors=True)
    columns = [name for name in t.options["hoodie.datasource.write.partitionpath.field"].split(",") if name]
    t.spark.conf.set("spark.sql.parquet.outputTimestampType", "TIMESTAMP_MICROS")  # Hudi refuses to bootstrap from INT96.
    rows.write.options(**parquet or {}).partitionBy(*columns).parquet(str(source))
    t.spark.conf.unset("spark.sql.parquet.outputTimestampType")
    t.write("bootstrap", rows.limit(0).select() if infer else t.frame([]),
            {"hoodie.bootstrap.base.path": str(source), "hoodie.bootstrap.parallelism": "1"}, NO_INDEXES, *options)
    return source


def live(t: Table) -> None:
    """Updates, deletes and compacts the rows of FIRST, but none in Pune, and records each state and the changes between them."""
    changes: list[Values] = []
    last: dict[int, Values] = {}

    def note_changes() -> str:
        nonlocal last
        now = {row.id: (row.id, row.fare, row.city) for row in load(t.spark, t.path, {}).collect()}
        for key in last | now:
            if last.get(key) != now.get(key):
                op = "i" if key not in last else "u" if key in now else "d"
                changes.append((op, *last.get(key, (None,) * 3), *now.get(key, (None,) * 3)))
        last = now
        return t.mark()

    began = note_changes()
    t.write("upsert", [(1, "r1b", 10.0, 200, "oslo"), (3, "r3b", 30.0, 200, "lima"), (13, "r13", 5.0, 200, "rome")])
    updated = note_changes()
    t.write("delete", [(4, None, None, 300, "oslo")])
    deleted = note_changes()
    if t.options["hoodie.datasource.write.table.type"] == MOR:
        t.compact()
    t.write("upsert", [(6, "r6b", 60.0, 400, "lima")])
    note_changes()
    t.snapshot()
    for condition in ("fare > 7", "fare IS NULL", "rider = 'r5'", "id = 8", "city = 'pune'", "_hoodie_record_key = '5'", "_hoodie_commit_time < '1'"):
        t.where(condition)
    t.check("extremes", "SELECT min(id) AS a, max(ts) AS b, count(rider) AS c, min(city) AS d, min(_hoodie_record_key) AS e FROM {from}")
    t.check("top", "SELECT id, city FROM {from} ORDER BY fare DESC LIMIT 5")
    for label, mark in {"the bootstrap": began, "the update": updated, "the delete": deleted}.items():
        t.as_of(label, mark)
    t.incremental("since the bootstrap", began)
    images = [(side, name, kind) for side in ("before", "after") for name, kind in (("id", "int"), ("fare", "double"), ("city", "string"))]
    t.states("changes", f"SELECT op, {', '.join(f'{s}.{n} AS {s}_{n}' for s, n, _ in images)} FROM hudi_changes('{{t}}', 'earliest')",
             "op string, " + ", ".join(f"{s}_{n} {kind}" for s, n, kind in images), changes, "they lead from each of Spark's snapshots to the next")


@recipe("h015", "h12", cow=(COW, {}), mor=(MOR, {}))
@recipe("h12", mixed=(COW, FULL_IN_OSLO))
def skeleton(t: Table, kind: str, mode: dict[str, str]) -> None:
    """A metadata-only bootstrap, then updates, a delete and a compaction, which index the skeletons too. The mixed case copies Oslo in full."""
    t.define(kind, HIVE, LOCK, INDEXES, group="formats")
    t.source = bootstrap(t, t.frame(FIRST), mode)
    live(t)


@recipe("h015", cow=(COW,))
@recipe("h12", mor=(MOR,))
def bootstrapped_in_full(t: Table, kind: str) -> None:
    """A full bootstrap, which copies the rows and so needs its source no more, then updates, a delete and a compaction."""
    t.define(kind, HIVE, LOCK, group="formats")
    bootstrap(t, t.frame(FIRST), FULL)
    live(t)


@recipe("h015", "h12", mor=(MOR,))
@recipe("h12", cow=(COW,))
def skeleton_unpartitioned(t: Table, kind: str) -> None:
    """Two source files with Spark's own types, whose row groups end at other rows than those of their skeletons. One is then changed."""
    t.define(kind, NO_MDT, group="formats", partition="")
    rows = t.spark.range(0, 1000, 1, 2).selectExpr(
        "int(id) id", "100L ts", "if(id % 7 = 0, null, 'r' || id) rider", "cast(id / 4 AS decimal(9, 2)) fare", "timestamp_seconds(id * 3600) seen",
        "named_struct('x', int(id % 5)) home", "array(int(id % 3)) stops")
    small_groups = {"hoodie.parquet.block.size": "8192", "hoodie.parquet.page.size": "1024"}
    t.source = bootstrap(t, rows, small_groups, parquet={"parquet.block.size": "4096", "parquet.page.size": "512"}, infer=True)
    began = t.mark()
    t.write("upsert", rows.where("id IN (3, 250, 499)").selectExpr("id", "200L ts", "'new' rider", "fare", "seen", "home", "stops"))
    t.write("delete", rows.where("id IN (0, 251)").selectExpr("id", "300L ts", "rider", "fare", "seen", "home", "stops"))
    totals = ("SELECT count(*) AS n, count(rider) AS riders, max(fare) AS top, "
              "count(CASE WHEN _hoodie_record_key = CAST(id AS string) THEN 1 END) AS aligned FROM {from}")
    t.check("totals", totals)
    t.check("totals as of the bootstrap", totals, f"{{t}} AT (VERSION => '{began}')", {"as.of.instant": began}, "history")
    t.check("keys", "SELECT _hoodie_record_key, id, rider FROM {from} WHERE id % 125 = 0")
    for condition in ("id IN (2, 3, 250, 251, 499, 500, 777, 999)", "_hoodie_record_key = '888'", "rider = 'new'"):
        t.where(condition)
    t.check("top", "SELECT _hoodie_record_key, id FROM {from} ORDER BY fare DESC LIMIT 3")
    t.check("top keys", "SELECT _hoodie_record_key, id FROM {from} ORDER BY _hoodie_record_key DESC LIMIT 3")
    t.incremental("since the bootstrap", began)


@recipe("h015", "h12")
def skeleton_paths(t: Table) -> None:
    """Nothing follows the bootstrap. The source's directories hold a number, a date, and text that is null or that Spark escapes.
    Hudi 1.2 is left to infer their types, and takes them all for text."""
    t.define(COW, HIVE, group="formats", partition="n,day,place", schema="id int, ts bigint, n int, day date, place string")
    rows = [(1, 1, 7, "2024-01-31", "new york"), (2, 1, 7, "2024-02-01", "a:b"), (3, 1, 10, "2024-02-01", None)]
    t.source = bootstrap(t, t.frame(rows), infer=not t.old)
    for condition, wanted in {"true": rows, "place = 'a:b'": rows[1:2]}.items():
        if t.old:
            t.states(f"where {condition}", f"SELECT {t.columns()} FROM {{t}} WHERE {condition}", t.schema, wanted,
                     "Hudi 0.15 reads the source's a:b as a%3Ab")
        else:
            t.where(condition)
    for condition in ("place IS NULL", "n = 10", "month(day) = 1"):
        t.where(condition)
