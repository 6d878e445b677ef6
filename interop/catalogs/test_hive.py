"""Spark with Hudi fills a Hive metastore, and flightd must give Spark's answers. The last test stops the metastore."""

import os
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

import pyspark
import pytest
from pyspark.sql import SparkSession

from interop.catalogs.commands import eventually
from interop.hdfs.cluster import REALM, Kdc, kerberos
from interop.stores.servers import HOST, free_ports, listening, running

SMALL_JVM = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:ReservedCodeCacheSize=256m"]
WAYS = ["tls", "auth", "auth-int", "auth-conf", "plain"]
NAMES = ["cabs", "default.cabs", "sales.trips", "sales.trips_rt", "sales.trips_ro"]


class Metastore:
    """One metastore, with a port for each way to reach it."""

    def __init__(self, home: Path, kdc: Kdc) -> None:
        self.home, self.kdc, self.running = home, kdc, ExitStack()
        self.ports = dict(zip(WAYS, free_ports(len(WAYS)), strict=True))
        kdc.admin("addprinc", "-randkey", "hive/localhost")
        kdc.admin("addprinc", "-randkey", "flightd")
        self.keytab, self.readers_keytab = kdc.export("hive/localhost", "hive.keytab"), kdc.export("flightd", "flightd.keytab")
        for command in ("req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem -subj /CN=hive -addext subjectAltName=DNS:localhost",
                        "pkcs12 -export -inkey key.pem -in cert.pem -out keys.p12 -passout pass:password"):
            subprocess.run(["openssl", *command.split()], cwd=home, check=True, capture_output=True)

    def url(self, way: str = "plain") -> str:
        return f"thrift://localhost:{self.ports[way]}"

    def start(self) -> None:
        command = ["java", "-Xmx512m", *SMALL_JVM, "--add-opens=java.security.jgss/sun.security.krb5=ALL-UNNAMED",
                   f"-Djava.security.krb5.conf={self.kdc.config}", "-Djavax.jdo.option.ConnectionURL=jdbc:derby:db;create=true",
                   "-Dderby.system.durability=test", "-Ddatanucleus.schema.autoCreateAll=true", "-Dhive.metastore.schema.verification=false",
                   f"-Dhive.metastore.warehouse.dir=file://{self.home}/warehouse", "-cp", str(Path(pyspark.__file__).with_name("jars") / "*"),
                   str(Path(__file__).with_name("Metastore.java")), str(self.keytab), f"hive/localhost@{REALM}", "keys.p12",
                   *map(str, self.ports.values())]
        self.running.enter_context(running(command, self.home / "metastore.log", lambda: listening(self.ports["plain"])))

    def stop(self) -> None:
        self.running.close()


@pytest.fixture(scope="module")
def metastore(pytestconfig: pytest.Config, tmp_path_factory: pytest.TempPathFactory) -> Iterator[Metastore]:
    with kerberos(Path(pytestconfig.getoption("tools")), tmp_path_factory.mktemp("kdc")) as kdc:
        metastore = Metastore(tmp_path_factory.mktemp("hive"), kdc)
        metastore.start()
        yield metastore
        metastore.stop()


@pytest.fixture(scope="module")
def spark(pytestconfig: pytest.Config, metastore: Metastore) -> Iterator[SparkSession]:
    os.environ["SPARK_LOCAL_IP"] = HOST
    session = SparkSession.builder.master("local[1]").enableHiveSupport().config(map={
        "spark.driver.extraClassPath": pytestconfig.getoption("hudi"),
        "spark.driver.extraJavaOptions": " ".join(SMALL_JVM),
        "spark.serializer": "org.apache.spark.serializer.KryoSerializer",
        "spark.sql.extensions": "org.apache.spark.sql.hudi.HoodieSparkSessionExtension",
        "spark.sql.catalog.spark_catalog": "org.apache.spark.sql.hudi.catalog.HoodieCatalog",
        "spark.hadoop.hive.metastore.uris": metastore.url(),
        "spark.sql.warehouse.dir": str(metastore.home / "warehouse"),
        "spark.sql.shuffle.partitions": 1, "spark.ui.enabled": False, "spark.ui.showConsoleProgress": False,
    }).getOrCreate()
    session.sparkContext.setLogLevel("ERROR")
    for statement in [
        "SET hoodie.metadata.enable = false",
        "SET hoodie.embed.timeline.server = false",
        "CREATE TABLE cabs (id int, fare int) USING hudi TBLPROPERTIES (primaryKey = 'id')",
        "INSERT INTO cabs VALUES (1, 5)",
        "CREATE DATABASE sales",
        "USE sales",
        """CREATE TABLE trips (id int, Fare int COMMENT 'in cents', city string COMMENT 'where') USING hudi PARTITIONED BY (city)
           COMMENT 'all rides' TBLPROPERTIES (type = 'mor', primaryKey = 'id', preCombineField = 'Fare')""",
        "INSERT INTO trips VALUES (1, 10, 'oslo'), (2, 20, 'oslo')",
        "UPDATE trips SET Fare = 25 WHERE id = 2",
        """CREATE VIEW by_city (City COMMENT 'a town', total) AS SELECT `city`, sum(fare) AS s FROM trips WHERE city <> "lima" GROUP BY city""",
        "CREATE TABLE plain (id int) USING parquet",
        "USE default",
    ]:
        session.sql(statement)
    yield session
    session.stop()


@pytest.fixture(scope="module")
def server(flightd, metastore, spark):
    with flightd.serve(metastore.url()) as server:
        yield server


def fares(name: str) -> str:
    return f"SELECT id, fare AS cents FROM {name} ORDER BY id"


def test_every_name_gives_sparks_rows(flightd, server, spark):
    for sql in [*map(fares, NAMES), "SELECT * FROM sales.by_city"]:
        assert flightd.rows(server.address, sql) == [row.asDict() for row in spark.sql(sql).collect()], sql
    assert flightd.rows(server.address, fares("sales.trips_ro")) != flightd.rows(server.address, fares("sales.trips_rt"))


def test_listings_have_views_and_comments_but_no_other_formats(flightd, server):
    tables = flightd.rows(server.address, "SELECT table_name, table_type, table_comment FROM information_schema.tables ORDER BY 1")
    assert [tuple(row.values()) for row in tables] == [
        ("by_city", "VIEW", None), ("cabs", "BASE TABLE", None), *((f"trips{end}", "BASE TABLE", "all rides") for end in ("", "_ro", "_rt"))]
    for name, comments in {"sales.trips_rt": {"Fare": "in cents", "city": "where"}, "sales.by_city": {"City": "a town"}}.items():
        assert {row["column_name"]: row["extra"] for row in flightd.rows(server.address, f"DESCRIBE {name}") if row["extra"]} == comments
    assert "it is a plain Parquet table" in flightd.failure("sql", server.address, "FROM sales.plain")


def test_commands_need_no_server(flightd, metastore, spark):
    [unused] = free_ports(1)
    hosts = f"thrift://{HOST}:{unused},{metastore.url()}"
    assert [row["name"] for row in flightd.rows(hosts, "SHOW TABLES", "--databases", "def*")] == ["cabs"]
    report = flightd.run("doctor", metastore.url()).stdout
    assert "sales.trips_ro" in report and "error" not in report
    assert "connection refused" in flightd.failure("serve", f"thrift://{HOST}:{unused}", "--listen", f"{HOST}:0")


def test_a_table_is_added_moved_and_dropped(flightd, server, spark, metastore):
    first, second = metastore.home / "first", metastore.home / "second"
    spark.sql("SELECT 7 AS id, 70 AS fare").write.format("hudi").options(**{
        "hoodie.table.name": "synced", "hoodie.datasource.write.recordkey.field": "id", "hoodie.metadata.enable": "false",
        "hoodie.datasource.hive_sync.enable": "true", "hoodie.datasource.hive_sync.mode": "hms",
        "hoodie.datasource.hive_sync.metastore.uris": metastore.url(), "hoodie.datasource.hive_sync.database": "late",
    }).save(str(first))
    assert flightd.rows(server.address, fares("late.synced")) == [{"id": 7, "cents": 70}]

    shutil.copytree(first, second)
    spark.sql(f"ALTER TABLE late.synced SET LOCATION '{second}'")
    shutil.rmtree(first)
    eventually(lambda: flightd.run("sql", server.address, "FROM late.synced").returncode == 0)
    assert flightd.rows(server.address, fares("late.synced")) == [{"id": 7, "cents": 70}]

    spark.sql("DROP TABLE late.synced")
    eventually(lambda: "there is no table late.synced" in flightd.run("sql", server.address, "FROM late.synced").stderr)


def test_tls(flightd, metastore, spark):
    assert flightd.rows(metastore.url("tls"), fares("cabs"), "--hive-ca", metastore.home / "cert.pem") == [{"id": 1, "cents": 5}]
    assert "hive.ca" in flightd.failure("sql", metastore.url("tls"), "SELECT 1", "--hive-tls")
    assert "hive.tls" in flightd.failure("sql", metastore.url("tls"), "SELECT 1")


def signed_in(metastore: Metastore, keytab: Path, principal: str = f"hive/_HOST@{REALM}") -> list[object]:
    return ["--kerberos-config", metastore.kdc.config, "--kerberos-keytab", keytab, "--hive-principal", principal]


@pytest.mark.parametrize("protection", ["auth", "auth-int", "auth-conf"])
def test_kerberos(flightd, metastore, spark, protection):
    sql = "SELECT fare, (SELECT count(*) FROM information_schema.tables WHERE table_schema = 'sales') AS tables FROM cabs"
    assert flightd.rows(metastore.url(protection), sql, *signed_in(metastore, metastore.readers_keytab)) == [{"fare": 5, "tables": 4}]


def test_mistakes_with_kerberos_are_named(flightd, metastore):
    metastore.kdc.admin("addprinc", "-randkey", "former")
    outdated, good = metastore.kdc.export("former", "outdated.keytab"), metastore.readers_keytab
    metastore.kdc.export("former", "newer.keytab")
    for way, flags, message in [
        ("auth", [], "set hive.principal"),
        ("auth", signed_in(metastore, outdated), "export the keytab again"),
        ("auth", signed_in(metastore, metastore.home / "cert.pem"), "is not a keytab"),
        ("auth", signed_in(metastore, good, "typo/_HOST"), "does not know the service typo/localhost"),
        ("auth", signed_in(metastore, good, "hdfs/_HOST"), "check that this principal is its own"),
        ("plain", signed_in(metastore, good), "check that it asks for Kerberos"),
    ]:
        assert message in flightd.failure("sql", metastore.url(way), "SELECT 1", "--hive-timeout", "5s", *flags)


def test_the_metastore_stops_and_returns(flightd, metastore, server):
    def is_up(value: int) -> bool:
        return f'flightd_catalog_up{{catalog="{metastore.url()}"}} {value}' in server.metrics()

    before = {sql: flightd.rows(server.address, sql) for sql in [*map(fares, NAMES), "SHOW TABLES"]}
    assert is_up(1)
    metastore.stop()
    eventually(lambda: is_up(0))
    assert {sql: flightd.rows(server.address, sql) for sql in before} == before
    assert "connection refused" in flightd.failure("sql", server.address, "FROM sales.perhaps")
    assert "the catalog is down" in server.log.read_text()

    metastore.start()
    eventually(lambda: is_up(1))
    assert "there is no table sales.perhaps" in flightd.failure("sql", server.address, "FROM sales.perhaps")
    assert flightd.rows(server.address, "SHOW TABLES") == before["SHOW TABLES"]
    assert "the catalog answers again" in server.log.read_text()
