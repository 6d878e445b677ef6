"""Derives cases of table version 10 from those that Hudi 1.2 wrote, since no release writes that version yet.

    python version10.py

Logs become native Parquet logs, or meta columns are emptied, as Hudi's source says. The answers stay Spark's for the
original. Needs `pip install pyarrow fastavro 'pyspark==3.5.*'`, and no Java.
"""

from __future__ import annotations

import io
import json
import re
import shutil
import struct
import tarfile
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import fastavro
import pyarrow as pa
import pyarrow.parquet as pq
from lab import Table, dump_case

CASES = Path(__file__).resolve().parent.parent / "cases"
HEADER_NAMES = {0: "INSTANT_TIME", 2: "SCHEMA", 4: "COMPACTED_BLOCK_TIMES", 7: "IS_PARTIAL"}
DELETE_BLOCK, AVRO_BLOCK = 1, 3
TYPES = {"int": pa.int32(), "long": pa.int64(), "double": pa.float64(), "string": pa.string(), "boolean": pa.bool_()}
META_COLUMNS = ["_hoodie_commit_time", "_hoodie_commit_seqno", "_hoodie_record_key", "_hoodie_partition_path", "_hoodie_file_name"]

Stat = dict[str, Any]


def record(name: str, **fields: Any) -> dict[str, Any]:
    return {"type": "record", "name": name, "fields": [{"name": field, "type": kind} for field, kind in fields.items()]}


def delete_list_schema() -> Any:
    """HoodieDeleteRecordList, with a placeholder for each kind of ordering value that the cases lack."""
    kinds = ["boolean", "int", "long", "float", "double", "bytes", "string", "null", "null", "null", "null"]
    wrappers = [record(f"wrapper{i}", value=kind) for i, kind in enumerate(kinds)]
    several = record("several", value=["null", {"type": "array", "items": ["null", *(wrapper["name"] for wrapper in wrappers)]}])
    delete = record("delete", key=["null", "string"], partition=["null", "string"], ordering=["null", *wrappers, several])
    return fastavro.parse_schema(record("list", deletes={"type": "array", "items": delete}))


def integer(data: io.BytesIO, width: int = 4) -> int:
    return int(struct.unpack(">i" if width == 4 else ">q", data.read(width))[0])


def blocks(log: Path) -> Iterator[tuple[int, dict[str, str], io.BytesIO]]:
    """Yields each block's kind, header and content."""
    data = io.BytesIO(log.read_bytes())
    while data.read(len("#HUDI#")):
        block = io.BytesIO(data.read(integer(data, 8)))
        _, kind = integer(block), integer(block)
        header = {integer(block): block.read(integer(block)).decode() for _ in range(integer(block))}
        yield kind, {name: header[key] for key, name in HEADER_NAMES.items() if key in header}, io.BytesIO(block.read(integer(block, 8)))


def arrow_schema(avro: dict[str, Any]) -> Any:
    kinds = {field["name"]: field["type"] if isinstance(field["type"], list) else [field["type"]] for field in avro["fields"]}
    return pa.schema({name: TYPES[next(kind for kind in union if kind != "null")] for name, union in kinds.items()})


def records(content: io.BytesIO, avro: dict[str, Any]) -> Any:
    _, count = integer(content), integer(content)
    rows = [fastavro.schemaless_reader(io.BytesIO(content.read(integer(content))), avro) for _ in range(count)]
    return pa.Table.from_pylist(rows, arrow_schema(avro))


def deletes(content: io.BytesIO, avro: dict[str, Any], ordering: list[str]) -> Any:
    content.read(8)
    rows = []
    listed: Any = fastavro.schemaless_reader(content, delete_list_schema())
    for delete in listed["deletes"]:
        value = (delete["ordering"] or {}).get("value")
        values = [each["value"] for each in value] if isinstance(value, list) else [value or None]  # Zero stands for no value.
        rows.append(dict(zip(["_hoodie_record_key", *ordering], [delete["key"], *values], strict=False)))
    whole = arrow_schema(avro)
    return pa.Table.from_pylist(rows, pa.schema(whole.field(name) for name in ["_hoodie_record_key", *ordering]))


def make_native(table: Path, stat: Stat, ordering: list[str]) -> None:
    """Replaces a write's log with one of records, one of deletes, or both. The write then names the first."""
    log = table / stat["path"]
    if not (name := re.fullmatch(r"\.([^_]+)_(\d+)\.log\.(\d+)_([\d-]+)", log.name)):
        return
    written = []
    for kind, header, content in blocks(log):
        avro = json.loads(header["SCHEMA"])
        rows, word = (deletes(content, avro, ordering), "deletes") if kind == DELETE_BLOCK else (records(content, avro), "log")
        file = log.with_name(f"{name[1]}_{name[4]}_{name[2]}_{name[3]}.{word}.parquet")
        assert kind in (DELETE_BLOCK, AVRO_BLOCK) and not file.exists()
        pq.write_table(rows.replace_schema_metadata({"hudi.log.format.metadata": json.dumps({"VERSION": "2"} | header)}), file)
        written.append(file)
    Table.remove(log)
    size = written[0].stat().st_size
    stat.update(path=str(written[0].relative_to(table)), totalWriteBytes=size, fileSizeInBytes=size, logFiles=[file.name for file in written])


def empty_meta_columns(table: Path, stat: Stat, empty: list[str]) -> None:
    file = table / stat["path"]
    rows = pq.ParquetFile(file).read()
    for name in empty:
        rows = rows.set_column(rows.schema.get_field_index(name), name, pa.nulls(len(rows), pa.string()))
    Table.remove(file)
    pq.write_table(rows.replace_schema_metadata(None), file)
    stat.update(totalWriteBytes=file.stat().st_size, fileSizeInBytes=file.stat().st_size)


def rewrite_commits(table: Path, change: Callable[[Stat], None], skip: int) -> None:
    for file in sorted((table / ".hoodie/timeline").glob("*_*.*commit"))[skip:]:
        reader = fastavro.reader(io.BytesIO(file.read_bytes()))
        commit: Any = next(reader)
        for stats in commit["partitionToWriteStats"].values():
            for stat in stats:
                change(stat)
        Table.remove(file)
        with file.open("wb") as out:
            fastavro.writer(out, reader.writer_schema, [commit])


def without(check: dict[str, Any], columns: list[str]) -> dict[str, Any]:
    """Takes some columns out of a check's query and answer."""
    kept = [i for i, (name, _) in enumerate(check["columns"]) if name not in columns]
    return {"name": check["name"], "group": "formats", "derived": "Spark's answer for the table of version 9",
            "sql": re.sub("|".join(f"{name}, " for name in columns), "", check["sql"]),
            "columns": [check["columns"][i] for i in kept], "rows": [[row[i] for i in kept] for row in check["rows"]]}


def derive(name: str, source: str, about: str, mode: str = "ALL", upgraded_after: int = 0, stale_index: bool = False) -> None:
    filled = {"ALL": META_COLUMNS, "COMMIT_TIME_ONLY": META_COLUMNS[:1], "FILE_NAME_ONLY": META_COLUMNS[-1:]}[mode]
    empty, folder = [column for column in META_COLUMNS if column not in filled], CASES / f"version10_{name}_made"
    folder.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as work:
        table = Path(work)
        with tarfile.open(CASES / source / "table.tar.gz") as archive:
            archive.extractall(table, filter="data")
        properties = table / ".hoodie/hoodie.properties"
        text = properties.read_text().replace("hoodie.table.version=9", "hoodie.table.version=10") + f"hoodie.meta.fields.mode={mode}\n"
        if not stale_index:
            shutil.rmtree(table / ".hoodie/metadata", ignore_errors=True)
            text = re.sub(r"hoodie\.table\.metadata\.partitions=.*\n", "", text)
        Table.remove(properties)
        properties.write_text(text)
        ordering = ",".join(re.findall(r"hoodie\.table\.ordering\.fields=(.+)", text)).replace(",", " ").split()
        rewrite_commits(table, lambda stat: empty_meta_columns(table, stat, empty) if empty else make_native(table, stat, ordering), upgraded_after)
        with tarfile.open(folder / "table.tar.gz", "w:gz") as archive:
            archive.add(table, ".")
    checks = [without(check, empty) for check in json.loads((CASES / source / "case.json").read_text())["checks"]]
    dump_case({"about": f"Derived from {source}. {about}", "writer": "Hudi 1.2.0, then version10.py", "table_version": 10, "checks": checks}, folder)


def main() -> None:
    derive("life", "life_mor_h12", "Native logs. The metadata table is left as it was, and names files that are gone.", stale_index=True)
    derive("changes", "cdc_mor_both_h12", "Changes over native logs.")
    derive("upgraded", "order_event_h12", "A slice has an older log and then native ones, with deletes without ordering values.", upgraded_after=2)
    derive("ordered_deletes", "two_ordering_fields_h12", "Native deletes with two ordering values.")
    derive("partial", "partial_merge_into_h12", "Native logs that hold only the changed columns.")
    derive("log_compaction", "log_compaction_h12", "One flush of records and deletes stands for earlier logs.")
    derive("commit_times", "life_cow_h12", "Of the meta columns, only the commit time is filled.", mode="COMMIT_TIME_ONLY")
    derive("file_names", "cdc_cow_both_h12", "Of the meta columns, only the file name is filled.", mode="FILE_NAME_ONLY")


if __name__ == "__main__":
    main()
