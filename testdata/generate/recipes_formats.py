"""Schema evolution, other base file formats, table versions 3 to 5 and upgraded tables."""

import json
import struct

from lab import COW, LOCK, MOR, NO_MDT, Table, Values, recipe
from recipes_core import FIRST
from recipes_indexes import NEW_GROUPS, NO_STATS, RECORDS
from recipes_merge import BUCKETS, ordering, payload, rows

ON_READ = {"hoodie.schema.on.read.enable": "true", "hoodie.datasource.write.schema.allow.auto.evolution.column.drop": "true"}


@recipe("h015", "h12")
def evolve_on_write(t: Table) -> None:
    """Columns are added, at top level and inside a struct, and widened, while old base files and logs stay as they were."""
    t.define(MOR, NO_MDT, group="formats", schema="id int, n int, f float, s struct<a:int>, ts bigint, city string")
    t.write("insert", [(i, i, 0.5, {"a": i}, 1, city) for i, city in enumerate(["lima", "lima", "oslo", "oslo"])])
    old = t.write("upsert", [(0, 10, 1.5, {"a": 10}, 2, "lima")])
    t.write("upsert", [(2, 2**40, 2.25, {"a": 20, "b": "x"}, 3, "oslo", "new")],
            schema="id int, n bigint, f double, s struct<a:int,b:string>, ts bigint, city string, note string")
    t.snapshot()
    t.where("note IS NULL")
    t.where("n > 5")
    t.as_of("the old schema", old)


@recipe("h015", "h12", cow=(COW,), mor=(MOR,))
def evolve_on_read(t: Table, kind: str) -> None:
    """Schema-on-read: a column is renamed, another dropped and added again under its old name, a third retyped."""
    t.define(kind, ON_READ, group="formats", schema="id int, rider string, fare double, n int, ts bigint, city string")
    t.write("insert", [(i, f"r{i}", 1.5, i, 1, city) for i, city in enumerate(["lima", "lima", "oslo", "oslo"])])
    t.write("upsert", [(0, "logged", 2.5, 7, 2, "lima")])
    for change in ("RENAME COLUMN rider TO guest", "DROP COLUMN fare", "ADD COLUMNS (fare double)", "ALTER COLUMN n TYPE string"):
        t.sql("ALTER TABLE {t} " + change, ON_READ)
    t.schema = "id int, guest string, n string, ts bigint, city string, fare double"
    t.write("upsert", [(9, "new", "nine", 3, "pune", 9.5)])
    t.snapshot(expect=[(0, "logged", "7", 2, "lima", None), (1, "r1", "1", 1, "lima", None), (2, "r2", "2", 1, "oslo", None),
                       (3, "r3", "3", 1, "oslo", None), (9, "new", "nine", 3, "pune", 9.5)])
    t.where("guest = 'r2'")
    t.where("fare IS NULL")


def base_format(name: str) -> dict[str, str]:
    return {"hoodie.table.base.file.format": name, "hoodie.base.file.format": name}


@recipe("h10", "h12", orc=("ORC",), hfile=("HFILE",))
def base(t: Table, name: str) -> None:
    """Base files in the named format, with logs."""
    index = {"hoodie.index.type": "BUCKET", "hoodie.bucket.index.num.buckets": "1"}  # The others cannot look keys up in an HFile.
    t.define(MOR, NO_MDT, base_format(name), index, group="formats")
    t.write("upsert", FIRST[:6])
    t.write("upsert", [(1, "b", None, 200, "oslo")])
    assert list(t.path.rglob("*." + name.lower()))
    t.states("snapshot", "SELECT id, rider, fare, ts, city FROM {t}", t.schema, [(1, "b", None, 200, "oslo"), *FIRST[1:6]],
             "the rows that were written")


@recipe("h10", "h12")
def base_mixed(t: Table) -> None:
    """Parquet and ORC base files in one table."""
    t.define(COW, NO_MDT, {"hoodie.table.multiple.base.file.formats.enable": "true"}, group="formats")
    t.write("insert", [r for r in FIRST if r[4] == "lima"])
    t.write("insert", [r for r in FIRST if r[4] != "lima"], {"hoodie.base.file.format": "ORC"})
    assert list(t.path.rglob("*.orc")) and list(t.path.rglob("*.parquet"))
    t.states("snapshot", "SELECT id, rider, fare, ts, city FROM {t}", t.schema, FIRST, "the rows that were written")


@recipe("h12")
def orc_encodings(t: Table) -> None:
    """ORC with runs, steps, noise, outliers, nulls and dictionaries, over several stripes."""
    t.define(COW, NO_MDT, base_format("ORC"), {"hoodie.orc.stripe.size": "20000"}, group="formats")
    t.write("insert", t.spark.sql("""
        SELECT int(id), 1L ts, 'p' city, id div 7 runs, -3 * id steps, bigint(hash(id) % 100) noise,
          IF(id % 97 = 0, id * 1000003, pmod(hash(id), 16)) outliers, IF(id % 3 = 0, NULL, concat('w', id % 5)) word, id % 11 = 0 flag
        FROM range(12000)"""))
    sums = ", ".join(f"CAST(sum({c} * (id % 13 + 1)) AS bigint) AS {c}" for c in ("runs", "steps", "noise", "outliers"))
    t.check("totals", f"SELECT word, flag, count(*) AS n, {sums} FROM {{from}} GROUP BY word, flag")
    t.where("id IN (0, 97, 5000, 11999)")


@recipe("h015")
def payload_event_time(t: Table) -> None:
    """Flink's habits, written by Spark: EventTimeAvroPayload and a bucket index. Row 2's update is late."""
    t.define(MOR, NO_MDT, payload("EventTimeAvroPayload"), BUCKETS, group="formats")
    t.write("upsert", rows([1, 2, 3], "a", 100))
    t.write("upsert", rows([1], "b", 200) + rows([2], "late", 50))
    t.snapshot(meta=False, expect=rows([1], "b", 200) + rows([2, 3], "a", 100))


@recipe("h015")
def timestamp_millis(t: Table) -> None:
    """A timestamp-millis ordering field, in the base file and in logs. Row 2's update is late."""
    fields = [("id", "int"), ("rider", "string"), ("ts", {"type": "long", "logicalType": "timestamp-millis"}), ("city", "string")]
    schema = {"type": "record", "name": "trip", "fields": [{"name": n, "type": ["null", k], "default": None} for n, k in fields]}
    t.define(MOR, NO_MDT, ordering(t, True), {"hoodie.write.schema": json.dumps(schema)}, group="formats",
             schema="id int, rider string, ts bigint, city string")
    noon = 1735732800123
    t.write("insert", [(i, "a", noon, "lima") for i in (1, 2, 3)])
    t.write("upsert", [(1, "b", noon + 1, "lima"), (2, "late", noon - 1, "lima")])
    assert b"timestamp-millis" in t.completed()[-1].read_bytes()
    t.states("snapshot", "SELECT id, rider, ts FROM {t}", "id int, rider string, ts timestamp",
             [(1, "b", "2025-01-01T12:00:00.124000"), *((i, "a", "2025-01-01T12:00:00.123000") for i in (2, 3))], "the writes")


@recipe("h015")
def bootstrapped(t: Table) -> None:
    """A metadata-only bootstrap: the table's files hold meta columns alone, and the rows lie outside it."""
    source = str(t.path.with_name("bootstrap_source"))
    t.frame(FIRST).write.partitionBy("city").mode("overwrite").parquet(source)
    t.define(COW, NO_MDT, {"hoodie.bootstrap.base.path": source, "hoodie.datasource.write.hive_style_partitioning": "true"}, group="formats")
    t.write("bootstrap", t.frame([]))
    assert any(p.name.endswith("_00000000000001.parquet") for p in t.data_files())
    t.refuses("snapshot", "SELECT * FROM {t}", "bootstrap")


def kryo_deletes(t: Table, deleted: list[Values]) -> None:
    """Rewrites the one delete block as content version 2, the Kryo DeleteRecord[] that Hudi 0.12 and 0.13 wrote."""
    jvm, gateway = t.spark._jvm, t.spark.sparkContext._gateway
    assert jvm and gateway
    model = jvm.org.apache.hudi.common.model
    records = gateway.new_array(model.DeleteRecord, len(deleted))
    for i, row in enumerate(deleted):
        records[i] = model.DeleteRecord.create(str(row[0]), row[4], row[3])
    payload = bytes(jvm.org.apache.hudi.common.util.SerializationUtils.serialize(records))
    log = next(p for p in t.data_files() if ".log." in p.name and p.read_bytes()[18:22] == struct.pack(">i", 1))
    old, end = log.read_bytes(), 26
    for _ in range(struct.unpack_from(">i", old, 22)[0]):
        end += 8 + struct.unpack_from(">i", old, end + 4)[0]
    content = struct.pack(">ii", 2, len(payload)) + payload
    body = old[14:end] + struct.pack(">q", len(content)) + content + struct.pack(">i", 0)
    t.overwrite(log, b"#HUDI#" + struct.pack(">q", len(body) + 8) + body + struct.pack(">q", len(body) + 14))


@recipe("h015", cow=(COW,), mor=(MOR,))
def version5(t: Table, kind: str) -> None:
    """Table version 5, reached by Hudi's own downgrade. The delete block is re-encoded with Hudi's Kryo serializer, as 0.13 wrote it."""
    downgraded(t, kind, "FIVE")


@recipe("h015")
def version4_mor(t: Table) -> None:
    """Table version 4, reached by Hudi's own downgrade. The delete block is re-encoded with Hudi's Kryo serializer, as 0.11 wrote it."""
    downgraded(t, MOR, "FOUR")


def downgraded(t: Table, kind: str, version: str) -> None:
    big = 2**40  # Travels to the JVM as a Long.
    t.define(kind, NO_MDT, ordering(t, True), group="formats")
    t.write("insert", rows([1, 2, 3, 4], "a", big))
    updated = t.write("upsert", rows([1], "b", big + 1))
    emptier = t.write("delete", deleted := rows([2, 3], "c", big + 2))
    t.sql(f"CALL downgrade_table(table => '{{t}}', to_version => '{version}')")
    if kind == MOR:
        assert any(".log." in p.name for p in t.data_files())
        kryo_deletes(t, deleted)
    t.snapshot(expect=rows([1], "b", big + 1) + rows([4], "a", big))
    t.as_of("the update", updated)
    t.as_of("the delete, before the downgrade compacted it", emptier)


@recipe("h015")
def version3_cow(t: Table) -> None:
    """Table version 3, reached by Hudi's own downgrade."""
    t.define(COW, group="formats")
    inserted = t.write("insert", FIRST)
    t.write("upsert", [(1, "r1b", 10.0, 200, "oslo")])
    t.write("delete", [(3, None, None, 300, "lima")])
    t.sql("CALL downgrade_table(table => '{t}', to_version => 'THREE')")
    t.snapshot()
    t.as_of("the insert", inserted)
    t.incremental("since the insert", inserted)


@recipe("h11")
def upgraded_from_6(t: Table) -> None:
    """life_mor_h015, upgraded to version 9 by a write."""
    t.define(MOR, LOCK, group="formats")
    t.continue_from("life_mor_h015")
    upgraded = t.write("upsert", [(9, "new", 9.0, 900, "lima")])
    t.write("upsert", [(10, "new", 9.0, 900, "oslo")])
    t.snapshot()
    t.incremental("since the upgrade", upgraded)


@recipe("h11")
def upgraded_from_8(t: Table) -> None:
    """secondary_index_h10, upgraded to version 9 by a write; its indexes keep their first layout."""
    t.define(MOR, LOCK, NO_STATS, NEW_GROUPS, RECORDS, group="formats")
    t.continue_from("secondary_index_h10")
    t.write("upsert", [(9, "new", 9.0, 900, "lima")])
    t.snapshot()
    t.prunes("rider = 'new'")
    t.prunes("rider = 'r3'")
