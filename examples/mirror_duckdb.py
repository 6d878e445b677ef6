"""Keeps a copy of a table in a DuckDB file, a whole commit at a time. Start `flightd demo --serve`, then:

    pip install pyarrow duckdb
    python mirror_duckdb.py [HOST:PORT [TABLE [FILE]]]

It uses pyarrow.flight, because ADBC hides the marks that tell where a commit ends. Run again, it resumes where it stopped.
The table needs Hudi's meta columns, and keys that are unique within a partition.
"""

import argparse
import json

import duckdb
import pyarrow as pa
from pyarrow import flight


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def query(server: flight.FlightClient, sql: str) -> flight.FlightStreamReader:
    info = server.get_flight_info(flight.FlightDescriptor.for_command(sql))
    return server.do_get(info.endpoints[0].ticket)


def load(server: flight.FlightClient, table: str, local: duckdb.DuckDBPyConnection) -> None:
    """Copies the rows at the table's last checkpoint."""
    checkpoint = query(server, f"""
        SELECT max(coalesce(completed, requested)) FROM hudi_timeline({literal(table)})
        WHERE state = 'completed' AND action IN ('commit', 'deltacommit', 'replacecommit')""").read_all()[0][0].as_py()
    local.register("snapshot", query(server, f"FROM hudi_query({literal(table)}, 'snapshot', {literal(checkpoint)})").to_reader())
    local.begin()
    local.execute("CREATE TABLE mirror AS FROM snapshot")
    local.execute("CREATE TABLE progress AS SELECT ? AS position", [checkpoint])
    local.commit()


def apply(changes: pa.Table, position: str, local: duckdb.DuckDBPyConnection) -> None:
    """Applies one commit and saves the position after it, both or neither."""
    local.register("changes", changes)
    local.begin()
    local.execute("""
        DELETE FROM mirror USING changes
        WHERE _hoodie_record_key = before._hoodie_record_key AND _hoodie_partition_path = before._hoodie_partition_path""")
    local.execute("INSERT INTO mirror BY NAME SELECT after.* FROM changes WHERE op <> 'd'")
    local.execute("UPDATE progress SET position = ?", [position])
    local.commit()


def follow(server: flight.FlightClient, table: str, local: duckdb.DuckDBPyConnection) -> None:
    [(start,)] = local.sql("FROM progress").fetchall()
    feed = query(server, f"FROM hudi_changes({literal(table)}, {literal(start)}, follow => true)")
    batches = []
    for chunk in feed:
        batches.append(chunk.data)
        mark = chunk.app_metadata.to_pybytes().decode() if chunk.app_metadata else "{}"
        if checkpoint := json.loads(mark).get("checkpoint"):  # Other marks tell that a write is holding the feed up.
            apply(pa.Table.from_batches(batches, feed.schema), mark, local)
            batches = []
            [(rows,)] = local.sql("SELECT count(*) FROM mirror").fetchall()
            print(f"{rows} rows as of {checkpoint}", flush=True)


parser = argparse.ArgumentParser()
parser.add_argument("address", nargs="?", default="127.0.0.1:31337")
parser.add_argument("table", nargs="?", default="trips")
parser.add_argument("file", nargs="?", default="copy.duckdb")
arguments = parser.parse_args()
with flight.connect(f"grpc://{arguments.address}") as client, duckdb.connect(arguments.file) as database:
    if ("progress",) not in database.sql("SHOW TABLES").fetchall():
        load(client, arguments.table, database)
    follow(client, arguments.table, database)
