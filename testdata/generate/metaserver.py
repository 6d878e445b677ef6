"""Has Hudi write tables whose timelines lie in a metaserver, and records them with the server's state.

    python metaserver.py h015
    python metaserver.py h10

Needs what make.py needs. Hudi 0.15.0 drops the plan of every table service and rollback, and then fails to run it.
Hudi 1.2.0 cannot use a metaserver at all: it looks for a constructor that its client lacks.
"""

from __future__ import annotations

import argparse
import base64
import contextlib
import json
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import lab
import pyspark
from lab import COW, MOR, NO_MDT
from ledger import Ledger
from make import HERE, bundle
from py4j.protocol import Py4JJavaError
from pyspark.sql import SparkSession

DATABASE = "sales"
FIRST = [(1, "ann", 10.0, 1, "sf"), (2, "bob", 20.0, 1, "sf"), (3, "cy", 30.0, 1, "la"), (4, "di", 40.0, 1, "la")]
CDC = {"hoodie.table.cdc.enabled": "true"}
COMPACT = {"hoodie.compact.inline": "true", "hoodie.compact.inline.max.delta.commits": "1"}
CLEAN = {"hoodie.cleaner.commits.retained": "1"}


class Table(lab.Table):
    """A table that is written and read through a metaserver."""

    def __init__(self, spark: SparkSession, name: str, release: str, work: Path, port: int) -> None:
        super().__init__(spark, name, release, work)
        jvm: Any = spark.sparkContext._jvm
        self.thrift = jvm.org.apache.hudi.metaserver.thrift
        socket = jvm.org.apache.thrift.transport.TSocket("127.0.0.1", port)
        socket.open()
        self.server = getattr(self.thrift, "ThriftHoodieMetaserver$Client")(jvm.org.apache.thrift.protocol.TBinaryProtocol(socket))
        self.nothing, self.bytes_of = jvm.java.nio.ByteBuffer.allocate(0), jvm.org.apache.thrift.TBaseHelper.byteBufferToByteArray
        self.connection = NO_MDT | {"hoodie.metaserver.enabled": "true", "hoodie.metaserver.uris": f"thrift://127.0.0.1:{port}",
                                    "hoodie.database.name": DATABASE, "hoodie.table.name": name, "hoodie.base.path": str(self.path)}
        for key, value in self.connection.items():  # For reads.
            spark.conf.set(key, value)

    def create(self, kind: str, about: str) -> Ledger:
        self.define(kind, self.connection, {"hoodie.table.type": kind}, CDC)
        self.about = about
        return Ledger(self) if kind == COW and self.old else CopyLedger(self)

    def listed(self) -> list[Any]:
        return list(self.server.listInstants(DATABASE, self.name, 0))

    def instants(self) -> list[str]:
        return [i.getTimestamp() for i in self.listed() if i.getState().name() == "COMPLETED" and i.getAction().name().endswith("COMMIT")]

    def metadata(self, instant: Any) -> bytes:
        return bytes(self.bytes_of(self.server.getInstantMetadata(DATABASE, self.name, instant)))

    def in_state(self, instant: Any, state: str) -> Any:
        return instant.deepCopy().setState(self.thrift.TState.valueOf(state))

    def crash_last_write(self) -> None:
        last = self.listed()[-1]
        requested = self.in_state(last, "REQUESTED")
        self.server.deleteInstant(DATABASE, self.name, last)
        self.server.createNewInstantWithTime(DATABASE, self.name, requested, self.nothing)
        self.server.transitionInstantState(DATABASE, self.name, requested, self.in_state(last, "INFLIGHT"), self.nothing)

    def save(self, cases: Path) -> None:
        """Also records each instant with its metadata, under the numbers that Thrift gives them."""
        super().save(cases)
        lines = [json.dumps({"time": i.getTimestamp(), "action": i.getAction().getValue(), "state": i.getState().getValue(),
                             "metadata": base64.b64encode(self.metadata(i)).decode()}) for i in self.listed()]
        (cases / self.name / "instants.json").write_text("[\n" + ",\n".join(lines) + "\n]\n")


class CopyLedger(Ledger):
    """Asks Spark about a copy of the table that has the timeline in its directory. Through a metaserver, Hudi 0.15.0
    passes over every log block, and 1.0.2 fails."""

    t: Table

    def spark_view(self, options: dict[str, str]) -> str:
        with tempfile.TemporaryDirectory() as folder:
            copy = Path(shutil.copytree(self.t.path, Path(folder, self.t.name)))
            for instant in self.t.listed():
                time, action, state = instant.getTimestamp(), instant.getAction().name().lower(), instant.getState().name().lower()
                if state == "completed":
                    name = f"{time}.{action}" if self.t.old else f"timeline/{time}_{time}.{action}"
                    (copy / ".hoodie" / name).write_bytes(self.t.metadata(instant))
            by_path = {"hoodie.metaserver.enabled": "false", "hoodie.base.path": str(copy)}
            lab.load(self.t.spark, copy, options | by_path).localCheckpoint().createOrReplaceTempView("copied")
        return "copied"


def life(t: Table, kind: str) -> None:
    writes = t.create(kind, "Updates, a delete and an overwrite, and last a crashed write.")
    inserted = writes.write("insert", FIRST)
    updated = writes.write("upsert", [(1, "ann", 11.0, 2, "sf"), (5, "ed", 50.0, 2, "ny")])
    deleted = writes.write("delete", [FIRST[1]])
    overwrite = [(6, "flo", 60.0, 4, "ny")]
    writes.after(t.write("insert_overwrite", overwrite), overwrite, gone=[(5,)])
    writes.write("upsert", [(4, "di", 44.0, 5, "la")])
    for label, mark in {"the insert": inserted, "the update": updated, "the delete": deleted}.items():
        writes.as_of(label, mark)
    writes.incremental("after the update", updated)
    writes.changes("from the start", "earliest", "id fare")
    t.write("upsert", [(1, "lost", 0.0, 9, "sf")])
    t.crash_last_write()
    writes.snapshot()
    writes.where("fare > 35")


def stuck(t: Table, kind: str, service: dict[str, str]) -> None:
    writes = t.create(kind, "The last write is committed, and has scheduled a table service that cannot run.")
    inserted = writes.write("insert", FIRST[:2])
    writes.write("upsert", [(1, "ann", 11.0, 2, "sf")])
    last = [(2, "bob", 22.0, 3, "sf")]
    with contextlib.suppress(Py4JJavaError):
        t.write("upsert", last, service)
    assert [i.getState().name() for i in t.listed()] == 3 * ["COMPLETED"] + ["REQUESTED"]
    writes.after(t.mark(), last)
    writes.snapshot()
    writes.as_of("the insert", inserted)
    writes.incremental("after the insert", inserted)


def first_commit(t: Table) -> None:
    writes = t.create(COW, "Hudi 1.0.2 can commit once. It then looks for that commit in the table's directory, and fails.")
    writes.write("insert", FIRST)
    writes.snapshot()
    writes.changes("from the start", "earliest", "id fare")


RECIPES: dict[str, dict[str, Callable[[Table], None]]] = {
    "h015": {"life_cow": lambda t: life(t, COW), "life_mor": lambda t: life(t, MOR),
             "stuck_clean": lambda t: stuck(t, COW, CLEAN), "stuck_compaction": lambda t: stuck(t, MOR, COMPACT)},
    "h10": {"first_commit": first_commit},
}


@contextlib.contextmanager
def metaserver(jar: Path) -> Iterator[int]:
    """Runs the server, and gives its port."""
    classes = f"{jar}:{Path(pyspark.__file__).parent}/jars/*"
    with subprocess.Popen(["java", "-cp", classes, HERE / "Metaserver.java"], stdout=subprocess.PIPE) as server:
        assert server.stdout
        try:
            yield int(server.stdout.readline())
        finally:
            server.terminate()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("release", choices=RECIPES)
    parser.add_argument("--work", type=Path, default=Path(tempfile.gettempdir(), "hudi-lab"), help="folder for Hudi's jars and the unpacked tables")
    args = parser.parse_args()
    args.work.mkdir(parents=True, exist_ok=True)
    jar = bundle(args.release, args.work)
    with metaserver(jar) as port:
        spark = lab.start_spark(jar, args.work, memory="1g")
        for name, recipe in RECIPES[args.release].items():
            table = Table(spark, f"{name}_{args.release}", args.release, args.work, port)
            recipe(table)
            table.save(HERE.parent / "metaserver")
            print(f"ok   {table.name}: {len(table.checks)} checks", flush=True)


if __name__ == "__main__":
    main()
