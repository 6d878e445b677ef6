"""Runs Trino on loopback with only its Hudi plugin, and with a metastore of plain files.

TRINO_HOME names an unpacked trino-server, and TRINO_JAVA the `java` for it (Trino 476 needs Java 24 or later).
"""

from __future__ import annotations

import contextlib
import json
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import commits
import pyarrow as pa
from pyarrow import parquet
from workloads import base_files

HIVE_TYPES = {"int32": "int", "int64": "bigint", "string": "string", "date32[day]": "date"}
HUDI_FORMAT = {"serde": "org.apache.hadoop.hive.ql.io.parquet.serde.ParquetHiveSerDe",
               "inputFormat": "org.apache.hudi.hadoop.HoodieParquetInputFormat",
               "outputFormat": "org.apache.hadoop.hive.ql.io.parquet.MapredParquetOutputFormat"}
JAVA_OPTIONS = ["-Xmx8g", "-XX:+UseG1GC", "-XX:+ExitOnOutOfMemoryError", "-Djdk.attach.allowAttachSelf=true", "-XX:+EnableDynamicAgentLoading",
                "--add-modules=jdk.incubator.vector", "--enable-native-access=ALL-UNNAMED"]
SCHEMA = "lake"


def installed() -> bool:
    return "TRINO_HOME" in os.environ


def write(file: Path, text: str) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text)


def hive_type(t: pa.DataType) -> str:
    return f"decimal({t.precision},{t.scale})" if pa.types.is_decimal(t) else HIVE_TYPES[str(t)]


def register(table: Path, state: Path) -> None:
    """Puts a copy of an unpartitioned table in the metastore. Trino refuses the original, for its empty history."""
    copy = commits.linked_copy(table, state / "tables" / table.name)
    write(copy / ".hoodie/timeline/history/placeholder", "")
    columns = [{"name": field.name, "type": hive_type(field.type), "properties": {}} for field in parquet.read_schema(base_files(table)[0])]
    entry = {"tableType": "EXTERNAL_TABLE", "externalLocation": copy.as_uri(), "originalStorageFormat": HUDI_FORMAT, "dataColumns": columns,
             "partitionColumns": [], "parameters": {}, "serdeParameters": {}, "columnStatistics": {}}
    write(state / "metastore" / SCHEMA / table.name / ".trinoSchema", json.dumps(entry))


def configure(home: Path, state: Path, port: int) -> None:
    files: dict[str, dict[str, object]] = {
        "config": {"coordinator": "true", "node.environment": "bench", "node.bind-ip": "127.0.0.1", "node.internal-address": "127.0.0.1",
                   "http-server.http.port": port, "discovery.uri": f"http://127.0.0.1:{port}", "plugin.dir": state / "plugin"},
        "catalog/hudi": {"connector.name": "hudi", "fs.hadoop.enabled": "true", "hive.metastore": "file",
                         "hive.metastore.catalog.dir": (state / "metastore").as_uri(),
                         "hive.metastore.version-compatibility": "UNSAFE_ASSUME_COMPATIBILITY"},
    }
    for name, settings in files.items():
        write(state / f"etc/{name}.properties", "".join(f"{key}={value}\n" for key, value in settings.items()))
    write(state / f"metastore/.{SCHEMA}.trinoSchema", json.dumps({"parameters": {}}))
    (state / "plugin").mkdir()
    (state / "plugin/hudi").symlink_to(home / "plugin/hudi")


@contextlib.contextmanager
def serving(tables: list[Path], state: Path) -> Iterator[tuple[int, int]]:
    """Yields the server's port and process ID."""
    from interop.stores.servers import free_ports

    home, [port], log = Path(os.environ["TRINO_HOME"]).resolve(), free_ports(1), state / "server.log"
    shutil.rmtree(state, ignore_errors=True)
    configure(home, state, port)
    for table in tables:
        register(table, state)
    command = [os.environ.get("TRINO_JAVA", "java"), *JAVA_OPTIONS, "-Dconfig=etc/config.properties", "-cp", f"{home}/lib/*",
               "io.trino.server.TrinoServer"]
    with log.open("wb") as output:
        server = subprocess.Popen(command, cwd=state, stdout=output, stderr=output)
    try:
        while "SERVER STARTED" not in log.read_text():
            if server.poll() is not None:
                sys.exit(f"Trino did not start:\n{log.read_text()[-2000:]}")
            time.sleep(0.5)
        yield port, server.pid
    finally:
        server.kill()
        server.wait()
