"""What Spark's data source cannot write, through the write client that Flink and Hudi Streamer share with it.

A merge-on-read table ends with a compaction, which shows what Hudi makes permanent.
"""

from __future__ import annotations

import json
from typing import Any

from lab import COW, MOR, NO_MDT, Table, answer, recipe
from recipes_merge import MODEL

Field = dict[str, Any]
Record = dict[str, Any]
KEYED: list[Field] = [{"name": "id", "type": "int"}, {"name": "ts", "type": "long"}]


def struct(name: str, *fields: Field) -> dict[str, Any]:
    return {"type": "record", "name": name, "fields": list(fields)}


class Client:
    """Writes an unpartitioned table from Avro records, given in Avro's JSON."""

    def __init__(self, t: Table, payload: str, *options: dict[str, str], kind: str = MOR) -> None:
        t.define(kind, NO_MDT, *options, group="formats", partition="")
        self.t, self.payload = t, MODEL + payload
        self.jvm: Any = t.spark.sparkContext._jvm
        self.hudi, self.context = self.jvm.org.apache.hudi, t.spark.sparkContext._jsc
        t.options |= {
            "hoodie.table.type": kind, "hoodie.table.recordkey.fields": "id", "hoodie.table.precombine.field": "ts",
            "hoodie.table.keygenerator.class": "org.apache.hudi.keygen.NonpartitionedKeyGenerator",
            "hoodie.compaction.payload.class": self.payload, "hoodie.payload.ordering.field": "ts",
            "hoodie.compact.inline.max.delta.commits": "1", "hoodie.combine.before.upsert": "false",
            "hoodie.index.type": "BUCKET", "hoodie.bucket.index.num.buckets": "1", "hoodie.bucket.index.hash.field": "id",
        }
        tables = self.hudi.common.table.HoodieTableMetaClient
        builder = tables.withPropertyBuilder() if t.old else tables.newTableBuilder()
        storage = self.hudi.hadoop.fs.HadoopFSUtils.getStorageConf(self.context.hadoopConfiguration())
        builder.fromProperties(self.properties()).initTable(storage, str(t.path))

    def properties(self) -> Any:
        properties = self.jvm.java.util.Properties()
        for key, value in self.t.options.items():
            properties.setProperty(key, value)
        return properties

    def open(self) -> Any:
        config = self.hudi.config.HoodieWriteConfig.newBuilder().withProperties(self.properties()).withPath(str(self.t.path)).build()
        return self.hudi.client.SparkRDDWriteClient(self.hudi.client.common.HoodieSparkEngineContext(self.context), config)

    def record(self, values: Record) -> Any:
        avro, model = self.jvm.org.apache.avro, self.hudi.common.model
        schema = avro.Schema.Parser().parse(self.t.options["hoodie.avro.schema"])
        text = json.dumps({name: value for name, value in values.items() if name != "operation"})
        data = avro.generic.GenericDatumReader(schema).read(None, avro.io.DecoderFactory.get().jsonDecoder(schema, text))
        key, operation = model.HoodieKey(str(values["id"]), ""), model.HoodieOperation.fromName(values.get("operation", "I"))
        if not self.t.old:
            return model.HoodieAvroIndexedRecord(key, data, operation)
        return model.HoodieAvroRecord(key, getattr(self.jvm, self.payload)(data, values["ts"]), operation)

    def upsert(self, fields: list[Field], *records: Record) -> str:
        self.t.options["hoodie.avro.schema"] = json.dumps(struct("row", *fields))
        client, batch = self.open(), self.jvm.java.util.ArrayList()
        for values in records:
            batch.add(self.record(values))
        instant = client.startCommit()
        statuses = client.upsert(self.context.parallelize(batch, 1), instant)
        if not self.t.old:  # Hudi 0.15 commits by itself.
            client.commit(instant, statuses)
        client.close()
        return self.t.mark()

    def compact(self) -> None:
        client, nothing = self.open(), self.hudi.common.util.Option.empty()
        instant = client.scheduleCompaction(nothing).get()
        written = client.compact(instant)
        if not self.t.old:
            client.commitCompaction(instant, written, nothing)
        client.close()

    def record_compaction(self, before: str, spark_reads: bool = False) -> None:
        """Records the rows that compaction writes. They stand for the state before it too, unless Spark can read that."""
        sources = {"snapshot": "{t}", "before compaction": f"{{t}} AT (VERSION => '{before}')"}
        if spark_reads:
            self.t.as_of("the last write", before)
            del sources["before compaction"]
        self.compact()
        newest = max(self.t.path.glob("*.parquet"), key=lambda file: file.stem.rpartition("_")[2])
        rows = self.t.spark.read.parquet(str(newest))
        columns = [name for name in rows.columns if not name.startswith("_hoodie_")]
        for name, source in sources.items():
            self.t.checks.append({"name": name, "group": self.t.group, "sql": f"SELECT {', '.join(columns)} FROM {source}",
                                  "derived": "compaction wrote these rows", **answer(rows.select(*columns))})


@recipe("h015", "h12", event=("EventTimeAvroPayload",), commit=("OverwriteWithLatestAvroPayload",))
def changelog(t: Table, payload: str) -> None:
    """Records carry _hoodie_operation, as in Flink's changelog mode. Each row's story says what the logs hold for it,
    as operations and ordering values; the base file has rows 1 to 12 with the value 100."""
    client = Client(t, payload, {"hoodie.allow.operation.metadata.field": "true"})
    stories = ["D 50", "D 100", "D 150", "D 0", "-U 50", "-U 150", "-U 100, U 150", "U 150, D 120", "D 150, U 120", "D 150, I 160",
               "U 150, -U 120", "marked 50", "-U 150", "I 150, D 150"]
    fields = [*KEYED, {"name": "story", "type": "string"}, {"name": "_hoodie_is_deleted", "type": "boolean"}]

    def change(row: int, step: str) -> Record:
        operation, ts = step.split()
        return {"id": row, "ts": int(ts), "story": stories[row - 1], "_hoodie_is_deleted": operation == "marked",
                "operation": operation.replace("marked", "U")}

    written = client.upsert(fields, *(change(row, "I 100") for row in range(1, 13)))
    for turn in range(2):
        steps = {row: story.split(", ") for row, story in enumerate(stories, 1)}
        written = client.upsert(fields, *(change(row, own[turn]) for row, own in steps.items() if turn < len(own)))
    client.record_compaction(written)


@recipe("h015", "h12", nullable=(True,))
@recipe("h015", required=(False,))  # Hudi 1.2 fails to compact it.
def defaults(t: Table, nullable: bool) -> None:
    """Fields with Avro defaults are added, nested ones too. Row 1 was written before that to the base file, and row 2 to a log."""
    client = Client(t, "OverwriteWithLatestAvroPayload")

    def fields(added: list[Field], nested: list[Field]) -> list[Field]:
        point = [{"name": "x", "type": "int"}, *nested]
        return [*KEYED, {"name": "home", "type": struct("home", *point)},
                {"name": "stops", "type": {"type": "array", "items": struct("stop", *point)}},
                {"name": "named", "type": {"type": "map", "values": struct("place", *point)}}, *added]

    def row(key: int, point: Record) -> Record:
        return {"id": key, "ts": 1, "home": point, "stops": [point], "named": {"a": point}}

    client.upsert(fields([], []), row(1, {"x": 1}), row(2, {"x": 1}))
    client.upsert(fields([], []), row(2, {"x": 2}))
    def field(name: str, kind: Any, default: Any) -> Field:
        return {"name": name, "type": [kind, "null"] if nullable else kind, "default": default}

    added = [field("status", "string", "active"), field("seats", "long", 7), field("share", "double", 0.5), field("paid", "boolean", True),
             field("since", {"type": "int", "logicalType": "date"}, 3), field("tags", {"type": "array", "items": "string"}, ["new"])]
    values: Record = {"status": "closed", "seats": 1, "share": 1.5, "paid": False, "since": 9, "tags": []}
    newest = row(3, {"x": 3, "unit": None}) | dict.fromkeys(values) if nullable else row(3, {"x": 3, "unit": "mi"}) | values
    written = client.upsert(fields(added, [field("unit", "string", "km")]), newest)
    client.record_compaction(written, spark_reads=nullable and t.old)


@recipe("h015")
def defaults_copied(t: Table) -> None:
    """Copy-on-write gives row 1 the default of a new column as it copies the row, and leaves its commit time."""
    client = Client(t, "OverwriteWithLatestAvroPayload", kind=COW)
    first = client.upsert(KEYED, {"id": 1, "ts": 1})
    client.upsert([*KEYED, {"name": "status", "type": ["string", "null"], "default": "active"}], {"id": 2, "ts": 1, "status": None})
    t.snapshot()
    t.states("changes", f"SELECT op, after.id, after.status FROM hudi_changes('{{t}}', '{first}')", "op string, id int, status string",
             [("u", 1, "active"), ("i", 2, None)], "they lead from the first snapshot to the second")
