"""Glue in moto, with entries in the form that Hudi's sync gives them. moto never pages or throttles; the Go tests do."""

import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

import boto3
import pytest

from interop.catalogs.commands import AWS, eventually
from interop.stores.servers import HOST, free_ports, listening, running

CASES = Path(__file__).resolve().parents[2] / "testdata/cases"
REGION = "eu-west-1"


@pytest.fixture
def glue(tmp_path):
    [port] = free_ports(1)
    with running([sys.executable, "-m", "moto.server", "-H", HOST, "-p", str(port)], tmp_path / "moto.log", lambda: listening(port), AWS):
        yield boto3.client("glue", region_name=REGION, endpoint_url=f"http://{HOST}:{port}", aws_access_key_id="test", aws_secret_access_key="test")


def entry(name: str, location: Path, read_optimized: bool = False) -> dict[str, object]:
    input_format = "HoodieParquetInputFormat" if read_optimized else "realtime.HoodieParquetRealtimeInputFormat"
    return {"Name": name, "TableType": "EXTERNAL_TABLE", "Description": "all rides", "StorageDescriptor": {
        "Location": f"file:{location}", "InputFormat": f"org.apache.hudi.hadoop.{input_format}",
        "Columns": [{"Name": "rider", "Type": "string", "Comment": "who rode"}],
        "SerdeInfo": {"Parameters": {"hoodie.query.as.ro.table": str(read_optimized).lower()}},
    }}


def test_glue(flightd, glue, tmp_path):
    def count(where: str, name: str, *flags: str) -> int:
        return flightd.rows(where, f"SELECT count(*) AS n FROM {name}", *flags)[0]["n"]

    for case in ("life_mor_h12", "keyless_h12"):
        with tarfile.open(CASES / case / "table.tar.gz") as archive:
            archive.extractall(tmp_path / case, filter="data")
    trips, other = tmp_path / "life_mor_h12", tmp_path / "keyless_h12"
    glue.create_database(DatabaseInput={"Name": "sales"})
    for table in (entry("trips_rt", trips), entry("trips_ro", trips, True), {"Name": "ice", "Parameters": {"table_type": "ICEBERG"}}):
        glue.create_table(DatabaseName="sales", TableInput=table)

    flags = ["--glue-region", REGION, "--glue-endpoint", glue.meta.endpoint_url]
    assert count("glue://123456789012", "sales.trips_rt", *flags) == 8
    with flightd.serve("glue://", *flags) as server:
        assert [row["name"] for row in flightd.rows(server.address, "SHOW TABLES")] == ["sales.trips_ro", "sales.trips_rt"]
        assert (count(server.address, "sales.trips_rt"), count(server.address, "Sales.Trips_RO")) == (8, 9)
        assert [row["extra"] for row in flightd.rows(server.address, "DESCRIBE sales.trips_ro") if row["extra"]] == ["who rode"]
        assert "it is an Iceberg table" in flightd.failure("sql", server.address, "FROM sales.ice")

        glue.create_database(DatabaseInput={"Name": "default"})
        glue.create_table(DatabaseName="default", TableInput=entry("late", trips))
        assert count(server.address, "late") == 8
        with subprocess.Popen([flightd.binary, "tail", server.address, "late"], stderr=subprocess.PIPE, text=True) as tail:
            try:
                assert "Following" in tail.stderr.readline()
                glue.update_table(DatabaseName="default", TableInput=entry("late", other))
                assert "it has been dropped or moved" in tail.communicate(timeout=60)[1]
            finally:
                tail.kill()
        moved = flightd.rows(str(other), "FROM keyless_h12 ORDER BY ALL")
        eventually(lambda: flightd.rows(server.address, "FROM default.late ORDER BY ALL") == moved)
        shutil.rmtree(other)
        assert f"the catalog has it at {other}, but .hoodie/hoodie.properties is missing" in flightd.failure("sql", server.address, "FROM late")
        glue.delete_table(DatabaseName="default", Name="late")
        eventually(lambda: "there is no table late" in flightd.run("sql", server.address, "FROM late").stderr)


def test_an_unreachable_glue_is_named(flightd):
    [port] = free_ports(1)
    message = flightd.failure("sql", "glue://", "SELECT 1", "--glue-region", REGION, "--glue-endpoint", f"http://{HOST}:{port}")
    assert f"{HOST}:{port}" in message and "connection refused" in message
