"""The commits that Apache XTable makes over a Delta Lake or an Iceberg table, made by the same calls of Hudi's client."""

from __future__ import annotations

import json
import shutil
import uuid
from typing import Any
from urllib.parse import quote_plus

from lab import Table, Values, recipe
from pyspark.sql import DataFrame, functions

WRITE = {
    "hoodie.write.table.version": "6", "hoodie.write.auto.upgrade": "false", "hoodie.index.type": "INMEMORY",
    "hoodie.populate.meta.fields": "false", "hoodie.embed.timeline.server": "false", "hoodie.write.markers.type": "DIRECT",
    "hoodie.metadata.enable": "true", "hoodie.metadata.auto.initialize": "false", "hoodie.metadata.compact.max.delta.commits": "2",
    "hoodie.clean.automatic": "false", "hoodie.clean.commits.retained": "1",
    "hoodie.archive.automatic": "false", "hoodie.keep.min.commits": "2", "hoodie.keep.max.commits": "3",
}
READ = {"hoodie.metadata.enable": "true", "hoodie.datasource.read.extract.partition.values.from.path": "true"}
FROM_FILES = "the files that the source table has at that time hold these rows"


class Sync:
    """Registers Parquet files that Hudi did not write."""

    def __init__(self, t: Table, source_format: str, partition: str = "") -> None:
        t.group = "formats"
        self.t, self.source_format, self.partition = t, source_format, partition
        context: Any = t.spark.sparkContext
        self.jvm, self.hudi, self.context = context._jvm, context._jvm.org.apache.hudi, context._jsc
        self.frames: dict[str, DataFrame] = {}
        self.instants: list[str] = []
        self.added: dict[str, str] = {}
        table = self.hudi.common.table
        (table.HoodieTableMetaClient.newTableBuilder().setCommitTimezone(self.hudi.common.model.HoodieTimelineTimeZone.UTC)
         .setHiveStylePartitioningEnable(bool(partition)).setTableType("COPY_ON_WRITE").setTableVersion(6).setTableName(t.name)
         .setPayloadClassName("org.apache.hudi.common.model.HoodieAvroPayload").setRecordKeyFields("").setPopulateMetaFields(False)
         .setKeyGeneratorClassProp(f"org.apache.hudi.keygen.{'Simple' if partition else 'Nonpartitioned'}KeyGenerator").setPartitionFields(partition)
         .initTable(self.hudi.hadoop.fs.HadoopFSUtils.getStorageConf(self.context.hadoopConfiguration()), str(t.path)))

    def file(self, path: str, rows: DataFrame) -> str:
        """Writes one file, whose path may have {} for a UUID, and returns that path."""
        path, scratch = path.format(uuid.uuid4()), self.t.path.with_name(self.t.name + "_scratch")
        rows.coalesce(1).write.mode("overwrite").parquet(str(scratch))
        (self.t.path / path).parent.mkdir(parents=True, exist_ok=True)
        shutil.move(next(scratch.glob("*.parquet")), self.t.path / path)
        self.frames[path] = rows
        return path

    def client(self, schema: str) -> Any:
        settings = WRITE | {"hoodie.table.name": self.t.name, "hoodie.avro.schema": self.avro(schema),
                            "hoodie.metadata.index.column.stats.enable": str(not self.partition).lower()}
        properties = self.jvm.java.util.Properties()
        for key, value in settings.items():
            properties.setProperty(key, value)
        config = self.hudi.config.HoodieWriteConfig.newBuilder().withProperties(properties).withPath(str(self.t.path)).build()
        return self.hudi.client.SparkRDDWriteClient(self.hudi.client.common.HoodieSparkEngineContext(self.context), config)

    def avro(self, schema: str) -> str:
        def spell(kind: Any, name: str) -> Any:
            if isinstance(kind, dict):
                return {"type": "record", "name": name,
                        "fields": [{"name": f["name"], "type": ["null", spell(f["type"], f["name"])], "default": None} for f in kind["fields"]]}
            return {"integer": "int", "timestamp": {"type": "long", "logicalType": "timestamp-micros"}}.get(kind, kind)

        return json.dumps(spell(self.t.frame([], schema).schema.jsonValue(), "row"))

    def status(self, path: str, instant: str) -> Any:
        partition, _, name = path.rpartition("/")
        rows, size = self.frames[path], (self.t.path / path).stat().st_size
        stat, status = self.hudi.common.model.HoodieDeltaWriteStat(), self.hudi.client.WriteStatus()
        stat.setPath(self.hudi.common.util.ExternalFilePathUtil.appendCommitTimeAndExternalFileMarker(path, instant))
        stat.setNumWrites(count := rows.count())
        stat.setNumInserts(count)
        stat.setTotalWriteBytes(size)
        stat.setFileSizeInBytes(size)
        ranges, untyped = self.jvm.java.util.HashMap(), getattr(self.jvm, "org.apache.hudi.stats.ValueMetadata$V1EmptyMetadata").get()
        for column, kind in rows.dtypes:
            values = [row[0] for row in rows.select(column).collect() if row[0] is not None]
            if values and kind in ("int", "string"):
                # Delta keeps only a prefix of long text.
                low, high = (min(values), max(values)) if kind == "int" else (min(values)[:4], max(values)[:4])
                ranges[column] = self.hudi.stats.HoodieColumnRangeMetadata.create(
                    name, column, low, high, count - len(values), count, size, -1, untyped)
        stat.putRecordsStats(ranges)
        for each in (stat, status):
            each.setFileId(name)
            each.setPartitionPath(partition)
        status.setStat(stat)
        return status

    def by_partition(self, paths: list[str], name: str = "{name}") -> Any:
        groups = self.jvm.java.util.HashMap()
        for path in paths:
            partition, _, base = path.rpartition("/")
            groups.putIfAbsent(partition, self.jvm.java.util.ArrayList())
            groups[partition].add(name.format(name=base, instant=self.added[path]))
        return groups

    def commit(self, schema: str, added: list[str], removed: list[str] | None = None) -> str:
        instant, client, option = self.t.mark(), self.client(schema), self.hudi.common.util.Option
        timeline = client.createMetaClient(True).getActiveTimeline()
        requested = timeline.createRequestedCommitWithReplaceMetadata(instant, "replacecommit")
        timeline.transitionReplaceRequestedToInflight(requested, option.empty())
        statuses, extra = self.jvm.java.util.ArrayList(), self.jvm.java.util.HashMap()
        for path in added:
            statuses.add(self.status(path, instant))
        extra["XTABLE_METADATA"] = json.dumps({"version": 0, "sourceTableFormat": self.source_format})
        client.setOperationType(self.hudi.common.model.WriteOperationType.UNKNOWN)
        client.commit(instant, self.context.parallelize(statuses, 1), option.of(extra), "replacecommit", self.by_partition(removed or []))
        client.close()
        self.added |= dict.fromkeys(added, instant)
        self.instants.append(instant)
        return self.t.mark()

    def forget(self, schema: str, removed: list[str]) -> None:
        """Takes removed files out of the metadata table, though not out of storage, and archives all but the last commits."""
        client, option, util = self.client(schema), self.hudi.common.util.Option, self.jvm.java.util
        table, instant = self.hudi.table.HoodieSparkTable.create(client.getConfig(), client.getEngineContext()), self.t.mark()
        timeline, stats, nothing = table.getActiveTimeline(), util.ArrayList(), util.HashMap()
        policy, (retained, last) = self.hudi.common.model.HoodieCleaningPolicy.KEEP_LATEST_COMMITS, self.instants[-2:]
        for partition, names in self.by_partition(removed, "{name}_{instant}_hudiext").items():
            stats.add(self.hudi.common.HoodieCleanStat(policy, partition, names, names, util.ArrayList(), retained, last))
        model, states = self.hudi.avro.model, getattr(self.jvm, "org.apache.hudi.common.table.timeline.HoodieInstant$State")
        plan = model.HoodieCleanerPlan(model.HoodieActionInstant(retained, "replacecommit", "COMPLETED"), last, "KEEP_LATEST_BY_HOURS",
                                       nothing, 2, nothing, util.ArrayList(), nothing)
        requested = table.getInstantGenerator().createNewInstant(states.REQUESTED, "clean", instant)
        timeline.saveToCleanRequested(requested, option.of(plan))
        inflight = timeline.transitionCleanRequestedToInflight(requested)
        cleaned = self.hudi.common.util.CleanerUtils.convertCleanMetadata(instant, option.empty(), stats, nothing)
        writer = table.getMetadataWriter(instant).get()
        writer.performTableServices(option.empty())
        writer.update(cleaned, instant)
        writer.close()
        timeline.transitionCleanInflightToComplete(False, inflight, option.of(cleaned))
        client.archive()
        client.close()
        assert len(self.t.instants()) < len(self.instants), "nothing was archived"


@recipe("h12")
def xtable_delta(t: Table) -> None:
    """Delta's files lack their partition column. Two have names that look like Hudi's.
    Removed files stay in storage, and the first commits are archived, so only the metadata table tells which files are live."""
    schema, sync = "id int, seen timestamp, city string", Sync(t, "DELTA", "city")

    def file(directory: str, *ids: int, name: str = "part-00000-{}.c000.snappy.parquet") -> str:
        return sync.file(f"city={directory}/{name}", t.frame([(i, f"2024-01-0{i}T12:00:00Z") for i in ids], "id int, seen timestamp"))

    dead = [file("oslo", 1, 2), file("lima", 3, name="part_0_1.parquet")]
    sync.commit(schema, [*dead, file("a%3Ab c+d", 4), file("__HIVE_DEFAULT_PARTITION__", 5), file("lima", 6)])
    sync.commit(schema, [kept := file("oslo", 1)], dead)
    sync.commit(schema, [file("lima", 7)])
    before = sync.commit(schema, [file("lima", 8, name="part_0_2.parquet")])
    sync.commit(schema, [file("oslo", 9)], [kept])
    sync.forget(schema, dead)
    t.check("snapshot", "SELECT id, seen, city FROM {from}", options=READ)
    t.check("count", "SELECT count(*) AS n, min(city) AS city, max(id) AS id FROM {from}", options=READ)
    for condition in ("city = 'a:b c+d'", "city IS NULL", "city = 'lima'", "id > 6"):
        t.check(f"where {condition}", f"SELECT id, city FROM {{from}} WHERE {condition}", options=READ)
    t.check("as of the last but one", "SELECT id, city FROM {from}", f"{{t}} AT (VERSION => '{before}')", READ | {"as.of.instant": before})
    t.states("changes", f"SELECT op, before.id AS was, after.id AS id, after.city AS city FROM hudi_changes('{{t}}', '{before}')",
             "op string, was int, id int, city string", [("d", 1, None, None), ("i", None, 9, "oslo")], "one file is removed and one added")


@recipe("h12")
def xtable_delta_statistics(t: Table) -> None:
    """An unpartitioned table has column statistics, whose bounds of text are cut short. A removed file is added again, as by RESTORE,
    and has no extension, as Trino's."""
    schema, sync = "id int, rider string", Sync(t, "DELTA")
    rows: list[list[Values]] = [[(1, "annabel"), (2, None)], [(10, "bob"), (11, "bernadette")], [(20, "zachary")]]
    names = ["20240101_120000_00001_abcde_{}", "part-00000-{}-c000.snappy.parquet", "part-00001-{}-c000.snappy.parquet"]
    files = [sync.file(name, t.frame(each, schema)) for name, each in zip(names, rows, strict=True)]
    sync.commit(schema, files)
    removed = sync.commit(schema, [], files[:1])
    t.check("as of the removal", "SELECT id, rider FROM {from}", f"{{t}} AT (VERSION => '{removed}')", READ | {"as.of.instant": removed})
    sync.commit(schema, files[:1])
    why = "Hudi loses the rows of a file that was once removed, or that has no extension"
    t.states("snapshot", "SELECT id, rider FROM {t}", schema, [row for each in rows for row in each], why)
    t.states("where rider = 'zachary'", "SELECT id, rider FROM {t} WHERE rider = 'zachary'", schema, rows[2], FROM_FILES)
    t.states("prunes id = 10", "SELECT id, rider FROM {t} WHERE id = 10", schema, rows[1][:1], FROM_FILES)
    t.checks[-1]["needs"] = files[1:2]
    t.states("changes", f"SELECT op, after.id AS id FROM hudi_changes('{{t}}', '{removed}')", "op string, id int", [("i", 1), ("i", 2)], why)


@recipe("h12")
def xtable_iceberg(t: Table) -> None:
    """Iceberg's files hold their partition column, and its directories spell a space as + and null as null. Between two commits,
    rider is renamed to name and home.x to home.east, and note is dropped and added again: only the files' field IDs show that."""
    sync = Sync(t, "ICEBERG", "city")

    def file(row: Values, schema: str, note_id: int) -> str:
        rows = t.frame([row], schema)
        key, rider, note, home, city = rows.columns
        inner = rows.select(f"{home}.*").columns[0]

        def numbered(column: Any, name: str, number: int) -> Any:
            return column.alias(name, metadata={"parquet.field.id": number})

        return sync.file(f"city={quote_plus(row[-1] or 'null')}/00000-0-{{}}-00001.parquet", rows.select(
            numbered(rows[key], key, 1), numbered(rows[rider], rider, 2), numbered(rows[note], note, note_id),
            numbered(functions.struct(numbered(rows[home][inner], inner, 6)), home, 4), numbered(rows[city], city, 5)))

    old = "id int, rider string, note string, home struct<x:int>, city string"
    new = "id int, name string, note string, home struct<east:int>, city string"
    first = sync.commit(old, [file((i, f"r{i}", "old", {"x": i}, city), old, 3) for i, city in enumerate(["new york", None, "null", "a+b"])])
    sync.commit(new, [file((4, "r4", "new", {"east": 4}, "new york"), new, 7)])
    rows = [(i, f"r{i}", "new" if i == 4 else None, i, city) for i, city in enumerate(["new york", None, "null", "a+b", "new york"])]
    for condition, ids in {"true": range(5), "city = 'new york'": (0, 4), "city IS NULL": (1,), "city = 'null'": (2,), "city = 'a+b'": (3,),
                           "name = 'r1'": (1,), "note IS NULL": range(4)}.items():
        t.states(f"where {condition}", f"SELECT id, name, note, home.east AS east, city FROM {{t}} WHERE {condition}",
                 "id int, name string, note string, east int, city string", [rows[i] for i in ids],
                 "Iceberg finds columns by ID; Hudi, by name, loses the renamed ones")
    t.states("as of the old names", f"SELECT rider, note FROM {{t}} AT (VERSION => '{first}') WHERE id = 1",
             "rider string, note string", [("r1", "old")], FROM_FILES)
