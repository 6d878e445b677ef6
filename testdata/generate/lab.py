"""Writes small tables with Apache Hudi itself and records Spark's answers as conformance cases."""

from __future__ import annotations

import datetime as dt
import decimal
import json
import math
import os
import re
import shutil
import tarfile
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from pyspark.sql import DataFrame, Row, SparkSession
from pyspark.sql.types import StructType

COW, MOR = "COPY_ON_WRITE", "MERGE_ON_READ"
RELEASES = {"h015": "0.15.0", "h10": "1.0.2", "h11": "1.1.1", "h12": "1.2.0"}
GROUPS = ["core", "index", "history", "formats"]
TRIPS = "id int, rider string, fare double, ts bigint, city string"
META = "_hoodie_commit_time, _hoodie_record_key, _hoodie_partition_path"
NO_MDT = {"hoodie.metadata.enable": "false"}
LOCK = {"hoodie.write.lock.provider": "org.apache.hudi.client.transaction.lock.InProcessLockProvider"}
DATA_FILE = re.compile(r"^[^.].*\.(parquet|orc|hfile)$|^\.[^.].*\.log\.\d+_[\d-]+$")

Values = tuple[Any, ...]
Recipe = Callable[..., None]

RECIPES: list[tuple[str, str, Callable[[Table], None]]] = []


def recipe(*releases: str, **variants: Values) -> Callable[[Recipe], Recipe]:
    """Registers a function as one case per release and variant; its docstring describes the case."""

    def register(build: Recipe) -> Recipe:
        for release in releases:
            for suffix, args in (variants or {"": ()}).items():
                name = "_".join(filter(None, [build.__name__, suffix, release]))

                def run(table: Table, args: Values = args) -> None:
                    table.about = " ".join((build.__doc__ or "").split())
                    build(table, *args)

                RECIPES.append((name, release, run))
        return build

    return register


def start_spark(jar: Path, work: Path, cores: int = 1, memory: str = "3g") -> SparkSession:
    os.environ["TZ"] = "UTC"
    time.tzset()
    settings = {
        "spark.driver.extraClassPath": str(jar),
        "spark.driver.memory": memory,
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.serializer": "org.apache.spark.serializer.KryoSerializer",
        "spark.kryo.registrator": "org.apache.spark.HoodieSparkKryoRegistrar",
        "spark.sql.extensions": "org.apache.spark.sql.hudi.HoodieSparkSessionExtension",
        "spark.sql.catalog.spark_catalog": "org.apache.spark.sql.hudi.catalog.HoodieCatalog",
        "spark.sql.warehouse.dir": str(work / "warehouse"),
        "spark.sql.session.timeZone": "UTC",
        "spark.sql.orc.enableVectorizedReader": "false",
        "spark.sql.shuffle.partitions": str(cores),
        "spark.default.parallelism": str(cores),
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
    }
    if cores == 1:  # Tiny jobs: start-up and compilation cost more than the work.
        settings["spark.driver.extraJavaOptions"] = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:ReservedCodeCacheSize=400m"
    builder = SparkSession.builder.master(f"local[{cores}]")
    for key, value in settings.items():
        builder = builder.config(key, value)
    spark = builder.getOrCreate()
    spark.sparkContext.setLogLevel("OFF")
    return spark


def plain(value: Any) -> Any:
    """Spells a Spark value the way case.json does."""
    if isinstance(value, Row):
        return {k: plain(v) for k, v in value.asDict().items()}
    if isinstance(value, dict):
        return sorted(([plain(k), plain(v)] for k, v in value.items()), key=json.dumps)
    if isinstance(value, list):
        return [plain(v) for v in value]
    if isinstance(value, dt.datetime):
        return value.isoformat(timespec="microseconds")
    if isinstance(value, dt.date):
        return value.isoformat()
    if isinstance(value, decimal.Decimal):
        return format(value, "f")
    if isinstance(value, (bytes, bytearray)):
        return value.hex()
    if isinstance(value, float) and not math.isfinite(value):
        return str(value)
    return value


def load(spark: SparkSession, path: Path, options: dict[str, str]) -> DataFrame:
    # Spark's own data skipping has returned wrong rows, so answers never rely on it.
    evolved = any((path / ".hoodie/.schema").glob("*.schemacommit"))
    defaults = {"hoodie.enable.data.skipping": "false", "hoodie.schema.on.read.enable": str(evolved).lower()}
    return spark.read.format("hudi").options(**defaults | options).load(str(path))


def ask(spark: SparkSession, path: Path, question: dict[str, Any]) -> dict[str, Any]:
    """Reads the whole table, then runs the question's SQL on those rows, so no filter reaches Hudi."""
    load(spark, path, question["options"]).localCheckpoint().createOrReplaceTempView("t")
    return answer(spark.sql(question["sql"]))


def answer(frame: DataFrame) -> dict[str, Any]:
    # A tiny decimal reaches Python with more zeros than its scale has.
    scales = [getattr(field.dataType, "scale", None) for field in frame.schema]
    rows = [[plain(v) if v is None or scale is None else format(v, f".{scale}f") for v, scale in zip(row, scales, strict=True)]
            for row in frame.collect()]
    return {"columns": [list(c) for c in frame.dtypes], "rows": sorted(rows, key=json.dumps)}


def brief(error: Exception) -> str:
    cause = getattr(error, "java_exception", None)
    while cause is not None and cause.getCause() is not None:
        cause = cause.getCause()
    lines = [line for line in str(cause.toString() if cause else error).splitlines() if not line.startswith("\t")]
    return f"{type(error).__name__}: " + " | ".join(lines[:2] + lines[2:][-1:])[:900]


def dump_case(case: dict[str, Any], folder: Path) -> None:
    """Writes case.json with one row a line."""
    inline: dict[str, Any] = {}
    shell = json.loads(json.dumps(case))
    for check in shell["checks"]:
        for field in ("columns", "spark", "needs"):
            if field in check:
                inline[token := f"@{len(inline)}@"] = check[field]
                check[field] = token
        for i, row in enumerate(check.get("rows", [])):
            inline[token := f"@{len(inline)}@"] = row
            check["rows"][i] = token
    text = json.dumps(shell, indent=1, ensure_ascii=False)
    text = re.sub(r'"(@\d+@)"', lambda m: json.dumps(inline[m[1]], ensure_ascii=False), text)
    (folder / "case.json").write_text(text + "\n", encoding="utf-8")


class Table:
    """One table under construction, and the checks recorded against it."""

    def __init__(self, spark: SparkSession, name: str, release: str, work: Path) -> None:
        self.spark, self.name, self.release = spark, name, release
        self.path = work / "tables" / name
        shutil.rmtree(self.path, ignore_errors=True)
        self.about, self.group, self.schema = "", "core", TRIPS
        self.options: dict[str, str] = {}
        self.checks: list[dict[str, Any]] = []
        self.registered = False
        self.source: Path | None = None  # The files that a metadata-only bootstrap refers to.

    @property
    def old(self) -> bool:
        return self.release == "h015"

    # Writing.

    def define(self, kind: str, *options: dict[str, str], group: str = "core", schema: str = TRIPS,
               key: str = "id", ordering: str = "ts", partition: str = "city") -> None:
        self.group, self.schema = group, schema
        self.options = {
            "hoodie.table.name": self.name,
            "hoodie.datasource.write.table.type": kind,
            "hoodie.datasource.write.partitionpath.field": partition,
            "hoodie.embed.timeline.server": "false",
            "hoodie.write.markers.type": "DIRECT",
            "hoodie.index.bloom.num_entries": "200",
            "hoodie.compact.inline": "false",
            "hoodie.datasource.compaction.async.enable": "false",
            "hoodie.compact.inline.max.delta.commits": "1000",
        }
        if key:
            self.options["hoodie.datasource.write.recordkey.field"] = key
        if ordering:
            self.options["hoodie.datasource.write.precombine.field"] = ordering
        for more in options:
            self.options |= more

    def continue_from(self, case: str) -> None:
        """Starts from a table that an earlier release wrote."""
        with tarfile.open(Path(__file__).resolve().parent.parent / "cases" / case / "table.tar.gz") as archive:
            archive.extractall(self.path, filter="data")
        self.options["hoodie.table.name"] = case

    def frame(self, rows: Iterable[Values], schema: str | None = None) -> DataFrame:
        struct = self.spark.sql(f"SELECT from_json('{{}}', '{schema or self.schema}') s").schema[0].dataType
        assert isinstance(struct, StructType)
        text = json.dumps([dict(zip(struct.names, row, strict=True)) for row in rows])
        return self.spark.sql(f"SELECT inline(from_json(:rows, 'array<{struct.simpleString()}>'))", args={"rows": text})

    def write(self, operation: str, rows: Iterable[Values] | DataFrame, *options: dict[str, str],
              schema: str | None = None) -> str:
        """Commits once and returns a mark: a time after this commit and before the next."""
        frame = rows if isinstance(rows, DataFrame) else self.frame(rows, schema)
        merged = self.options | {"hoodie.datasource.write.operation": operation}
        for more in options:
            merged |= more
        frame.write.format("hudi").options(**merged).mode("append").save(str(self.path))
        return self.mark()

    def sql(self, statement: str, *options: dict[str, str]) -> str:
        """Runs Spark SQL in which {t} names this table."""
        if not self.registered:
            self.spark.sql(f"CREATE TABLE {self.name} USING hudi LOCATION '{self.path}'")
            self.registered = True
        own = ("hoodie.table.", "hoodie.datasource.write.")
        settings = {k: v for k, v in self.options.items() if not k.startswith(own)} | LOCK
        for more in options:
            settings |= more
        for key, value in settings.items():
            self.spark.conf.set(key, value)
        try:
            self.spark.sql(f"REFRESH TABLE {self.name}")
            self.spark.sql(statement.replace("{t}", self.name)).collect()
        finally:
            for key in settings:
                self.spark.conf.unset(key)
        return self.mark()

    def forget_schema(self) -> None:
        """Makes Spark SQL see the columns that writes have added, which its catalog does not learn of."""
        self.spark.sql(f"DROP TABLE {self.name}")
        self.registered = False

    def compaction(self, op: str) -> str:
        return self.sql(f"CALL run_compaction(op => '{op}', table => '{{t}}')",
                        {"hoodie.compact.inline.max.delta.commits": "1", "hoodie.write.concurrency.mode": "SINGLE_WRITER"})

    def compact(self) -> str:
        self.compaction("schedule")
        return self.compaction("run")

    def cluster(self, op: str = "scheduleandexecute") -> str:
        return self.sql(f"CALL run_clustering(table => '{{t}}', op => '{op}')")

    @staticmethod
    def mark() -> str:
        time.sleep(0.02)
        now = dt.datetime.now(dt.UTC).strftime("%Y%m%d%H%M%S%f")[:17]
        time.sleep(0.02)
        return now

    # Looking at and damaging the files.

    def completed(self) -> list[Path]:
        folder = self.path / ".hoodie/timeline"
        if not folder.exists():  # Before table version 8.
            folder = folder.parent
        return sorted(p for p in folder.iterdir() if re.fullmatch(r"[\d_]+\.(delta|replace)?commit", p.name))

    def instants(self) -> list[str]:
        return [re.split(r"[_.]", p.name)[0] for p in self.completed()]

    def data_files(self) -> list[Path]:
        return sorted(p for p in self.path.rglob("*") if ".hoodie" not in p.parts and DATA_FILE.match(p.name))

    @staticmethod
    def remove(file: Path) -> None:
        file.unlink()
        file.with_name(f".{file.name}.crc").unlink(missing_ok=True)

    def overwrite(self, file: Path, content: bytes) -> None:
        self.remove(file)
        file.write_bytes(content)

    def crash_last_write(self) -> None:
        """Leaves the newest write as a writer killed just before its commit would."""
        self.remove(self.completed()[-1])

    # Recording checks.

    def group_of(self, wanted: str | None) -> str:
        """A check belongs to the last group whose features it needs."""
        return max(self.group, wanted or self.group, key=GROUPS.index)

    def columns(self, options: dict[str, str] | None = None) -> str:
        return ", ".join(c for c in load(self.spark, self.path, options or {}).columns if not c.startswith("_hoodie_"))

    def check(self, name: str, select: str, source: str = "{t}", options: dict[str, str] | None = None,
              group: str | None = None, spark_select: str | None = None, **extra: Any) -> dict[str, Any]:
        """Records `select`, whose {from} is `source` for flightd and a read with `options` for Spark."""
        question = {"options": options or {}, "sql": (spark_select or select).replace("{from}", "t")}
        check = {"name": name, "group": self.group_of(group), "sql": select.replace("{from}", source),
                 "spark": question, **extra, **ask(self.spark, self.path, question)}
        self.checks.append(check)
        return check

    def snapshot(self, meta: bool = True, expect: Iterable[Values] | None = None) -> None:
        """Records the latest rows. `expect` holds rows worked out from the writes, which Spark must match."""
        columns = f"{META}, {self.columns()}" if meta else self.columns()
        check = self.check("snapshot", f"SELECT {columns} FROM {{from}}")
        self.check("count", "SELECT count(*) AS n FROM {from}")
        if expect is not None:
            names = [c[0] for c in check["columns"]]
            order = [names.index(c) for c in self.frame([]).columns]
            got = sorted(([row[i] for i in order] for row in check["rows"]), key=json.dumps)
            wanted = sorted((list(row) for row in expect), key=json.dumps)
            assert got == wanted, f"Spark read {got}, the writes imply {wanted}"

    def where(self, condition: str, spark: str | None = None, **extra: Any) -> dict[str, Any]:
        select = f"SELECT {self.columns()} FROM {{from}} WHERE "
        return self.check(f"where {condition}", select + condition, spark_select=select + (spark or condition), **extra)

    def prunes(self, condition: str, spark: str | None = None, keep: str | None = None, group: str = "index") -> None:
        """Records a filter that must be answered from only the file groups holding rows that match `keep`."""
        check = self.where(condition, spark, group=group)
        names = self.spark.sql(f"SELECT DISTINCT _hoodie_file_name FROM t WHERE {keep or spark or condition}").collect()
        check["name"] = f"prunes {condition}"
        check["needs"] = sorted({row[0].lstrip(".").split("_")[0] for row in names})
        assert len(check["needs"]) < len({p.name.lstrip(".").split("_")[0] for p in self.data_files()}), condition

    def read_optimized(self) -> None:
        self.check("read optimized", f"SELECT {self.columns()} FROM {{from}}", "hudi_query('{t}', 'read_optimized')",
                   {"hoodie.datasource.query.type": "read_optimized"})

    def as_of(self, label: str, instant: str) -> None:
        options = {"as.of.instant": instant}
        self.check(f"as of {label}", f"SELECT {self.columns(options)} FROM {{from}}",
                   f"{{t}} AT (VERSION => '{instant}')", options, "history")

    @staticmethod
    def span(start: str, end: str | None) -> tuple[str, dict[str, str]]:
        options = {"hoodie.datasource.query.type": "incremental",
                   "hoodie.datasource.read.begin.instanttime": "000" if start == "earliest" else start}
        if end:
            options["hoodie.datasource.read.end.instanttime"] = end
        return ", ".join(f"'{t}'" for t in (start, end) if t), options

    def incremental(self, label: str, start: str, end: str | None = None) -> None:
        bounds, options = self.span(start, end)
        self.check(f"incremental {label}", f"SELECT _hoodie_commit_time, {self.columns()} FROM {{from}}",
                   f"hudi_table_changes('{{t}}', 'latest_state', {bounds})", options, "history")

    def cdc(self, label: str, start: str, end: str | None = None, fields: str = "id rider fare") -> dict[str, Any]:
        bounds, options = self.span(start, end)
        images = [(side, field) for side in ("before", "after") for field in fields.split()]

        def select(extract: str) -> str:
            return "SELECT op, ts_ms, " + ", ".join(f"{extract}({s}, '$.{f}') AS {s}_{f}" for s, f in images) + " FROM {from}"

        return self.check(f"cdc {label}", select("json_extract_string"), f"hudi_table_changes('{{t}}', 'cdc', {bounds})",
                          options | {"hoodie.datasource.query.incremental.format": "cdc"}, "history", select("get_json_object"))

    def refuses(self, name: str, sql: str, mentions: str, group: str | None = None) -> None:
        self.checks.append({"name": name, "group": self.group_of(group), "sql": sql, "error": mentions})

    def states(self, name: str, sql: str, columns: str, rows: Iterable[Iterable[Any]], why: str, group: str | None = None) -> None:
        """Records rows worked out from the writes, where Spark has no answer or a wrong one."""
        self.checks.append({"name": name, "group": self.group_of(group), "sql": sql, "derived": why,
                            "columns": [c.split() for c in columns.split(", ")],
                            "rows": sorted((list(row) for row in rows), key=json.dumps)})

    def save(self, cases: Path) -> None:
        folder = (cases.with_name("skeletons") if self.source else cases) / self.name
        folder.mkdir(parents=True, exist_ok=True)
        if self.source:
            with tarfile.open(folder / "source.tar.gz", "w:gz") as archive:
                archive.add(self.source, ".")
        with tarfile.open(folder / "table.tar.gz", "w:gz") as archive:
            archive.add(self.path, ".")
        version = re.search(r"hoodie.table.version=(\d+)", (self.path / ".hoodie/hoodie.properties").read_text())
        assert version
        dump_case({"about": self.about, "writer": f"Hudi {RELEASES[self.release]}",
                   "table_version": int(version[1]), "checks": self.checks}, folder)
