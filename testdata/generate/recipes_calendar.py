"""Times that depend on the writer's calendar or zone, and columns that depend on letter case."""

from collections.abc import Iterator
from contextlib import contextmanager

from lab import COW, MOR, NO_MDT, Table, Values, recipe
from ledger import Ledger
from recipes_formats import base_format
from recipes_indexes import NEW_GROUPS, STATS


@contextmanager
def settings(t: Table, values: dict[str, str]) -> Iterator[None]:
    before = {key: t.spark.conf.get(key) for key in values}
    for key, value in values.items():
        t.spark.conf.set(key, value)
    try:
        yield
    finally:
        for key, old in before.items():
            t.spark.conf.set(key, str(old))


@recipe("h015", "h12")
def legacy_calendar_stats(t: Table) -> None:
    """Dates and times before 1900 under column statistics: in files that the row writer rebased in three zones, and in one that it did not."""
    t.define(COW, STATS, NEW_GROUPS, group="index",
             schema="id int, day date, moment timestamp, nested struct<days:array<date>,moments:map<string,timestamp>>, ts bigint, city string")
    days = ["0001-01-03", "1000-12-30", "1582-10-03", "1850-06-15", "2024-02-29"]
    log = Ledger(t)
    for i, (mode, zone) in enumerate([("LEGACY", "UTC"), ("LEGACY", "America/Los_Angeles"), ("LEGACY", "Asia/Kolkata"), ("CORRECTED", "UTC")]):
        rows: list[Values] = [(10 * i + j, day, f"{day}T23:00:00.000001Z", {"days": [day, None], "moments": {"k": f"{day}T01:00:00Z"}}, 1, f"p{j}")
                              for j, day in enumerate(days)]
        frame = t.frame(rows).localCheckpoint()
        with settings(t, {"spark.sql.parquet.datetimeRebaseModeInWrite": mode, "spark.sql.session.timeZone": zone}):
            log.after(t.write("bulk_insert", frame), rows)
    if not t.old:
        t.sql("CREATE INDEX by_year ON {t} USING column_stats(day) OPTIONS(expr = 'year')")
        t.sql("CREATE INDEX by_month ON {t} USING column_stats(day) OPTIONS(expr = 'month')")
        t.sql("CREATE INDEX by_hour ON {t} USING column_stats(moment) OPTIONS(expr = 'hour')")
    log.snapshot()
    for day in days:
        log.where(f"day = DATE '{day}'", f"moment = TIMESTAMP '{day} 23:00:00.000001'")
    log.where("day < DATE '1001-01-01'", "moment > TIMESTAMP '1850-06-15 23:00:00'", "year(day) = 1000", "month(day) = 12", "hour(moment) = 23")
    t.prunes("day > DATE '2000-01-01'")


@recipe("h12")
def orc_writer_zone(t: Table) -> None:
    """ORC base files from a JVM in Los Angeles, with times in summer, in winter and before 1582."""
    t.define(COW, NO_MDT, base_format("ORC"), {"hoodie.table.timeline.timezone": "UTC"}, group="formats",
             schema="id int, moment timestamp, ts bigint, city string")
    moments = ["2025-01-01T12:00:00Z", "2025-07-01T12:00:00Z", "1969-12-31T23:59:58Z", "1000-06-15T12:00:00Z"]
    rows: list[Values] = [(i, moment, 1, "lima") for i, moment in enumerate(moments)]
    log = Ledger(t)
    assert t.spark._jvm
    zones = t.spark._jvm.java.util.TimeZone
    zones.setDefault(zones.getTimeZone("America/Los_Angeles"))
    try:
        log.write("insert", rows)
    finally:
        zones.setDefault(zones.getTimeZone("UTC"))
    log.snapshot()
    log.where("moment = TIMESTAMP '2025-07-01 12:00:00'")


@recipe("h12")
def added_column_differs_in_case(t: Table) -> None:
    """A column and a nested field are added whose names differ from older ones only in letter case."""
    t.define(MOR, NO_MDT, NEW_GROUPS, group="formats", schema="id int, name string, box struct<x:int>, ts bigint, city string")
    with settings(t, {"spark.sql.caseSensitive": "true"}):
        t.write("insert", [(1, "old", {"x": 1}, 1, "lima")])
        t.write("insert", [(2, "lower", {"x": 2, "X": 3}, 1, "lima", "UPPER")],
                schema="id int, name string, box struct<x:int,X:int>, ts bigint, city string, NAME string")
    why, columns = "the writes; SQL numbers names that differ only in case", "id int, a string, b string, c int, d int"
    rows: list[Values] = [(1, "old", None, 1, None), (2, "lower", "UPPER", 2, 3)]
    t.states("snapshot", "SELECT id, name_1 a, NAME_2 b, box.x_1 c, box.X_2 d FROM {t}", columns, rows, why)
    t.states("where", "SELECT id, NAME_2 FROM {t} WHERE NAME_2 IS NULL", "id int, NAME_2 string", [(1, None)], why)
    t.states("changes", "SELECT after.id, after.name_1 a, after.NAME_2 b, after.box.x_1 c, after.box.X_2 d FROM hudi_changes('{t}', 'earliest')",
             columns, rows, why)
