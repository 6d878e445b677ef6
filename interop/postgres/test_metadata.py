"""The catalog calls of PostgreSQL's JDBC and ODBC drivers, on which desktop BI tools are built."""

import subprocess
from collections import defaultdict
from contextlib import closing
from pathlib import Path
from urllib.parse import urlsplit

import pyodbc


def jdbc(pytestconfig, url, table):
    """Returns the rows of each call."""
    at = urlsplit(url)
    address = f"jdbc:postgresql://{at.hostname}:{at.port}/hudi?user={at.username}&password={at.password}"
    program = Path(__file__).with_name("Metadata.java")
    command = ["java", "-XX:TieredStopAtLevel=1", "-cp", pytestconfig.getoption("jdbc"), program, address, "main", table]
    calls = defaultdict(list)
    for line in subprocess.check_output(command, text=True, timeout=300).splitlines():
        call, *values = line.split("|")
        calls[call].append(values)
    return calls


def test_jdbc(pytestconfig, users):
    calls = jdbc(pytestconfig, users.ann, "types")
    assert calls["connection"] == [["hudi", "main", "63"]]
    assert calls["catalogs"] == [["hudi"]]
    assert calls["schemas"] == [["information_schema"], ["main"], ["pg_catalog"], ["sales"]]
    assert calls["tables"] == [["main", "trips", "TABLE", "null"], ["main", "types", "TABLE", "null"], ["sales", "orders", "TABLE", "null"],
                               ["main", "fares", "VIEW", "By city"]]
    assert ["i64", "int8", "-5", "19", "0"] in calls["columns"]
    assert [column[:3] for column in calls["columns"]] == [column[:3] for column in calls["result"]]
    assert [c[3:5] for c in calls["columns"] if c[1] == "numeric"] == [c[3:5] for c in calls["result"] if c[1] == "numeric"] != []
    assert ["timestamptz", "93"] in calls["types"]
    assert calls["none"] == []


def test_jdbc_as_a_restricted_user(pytestconfig, users):
    calls = jdbc(pytestconfig, users.bob, "trips")
    assert [table[1] for table in calls["tables"]] == ["trips"]
    assert [column[0] for column in calls["columns"]][5:] == ["id", "fare", "ts", "city"]


def odbc(url):
    at = urlsplit(url)
    return closing(pyodbc.connect(f"Driver=PostgreSQL Unicode;Server={at.hostname};Port={at.port};Database=hudi;Uid={at.username};Pwd={at.password}"))


def test_odbc(users):
    with odbc(users.ann) as connection:
        cursor = connection.cursor()
        assert sorted((row.table_schem, row.table_name, row.table_type) for row in cursor.tables(schema="%")) == [
            ("main", "fares", "VIEW"), ("main", "trips", "TABLE"), ("main", "types", "TABLE"), ("sales", "orders", "TABLE")]
        assert [(row.column_name, row.type_name) for row in cursor.columns("orders", schema="sales")][5:] == [
            ("a", "int4"), ("b", "text"), ("v", "float8"), ("ts", "text")]
        assert cursor.primaryKeys("trips").fetchall() == []
        assert cursor.foreignKeys("trips").fetchall() == cursor.foreignKeys(foreignTable="trips").fetchall() == []
        assert cursor.statistics("trips").fetchall() == cursor.procedures().fetchall() == []
        assert "int8" in [row.type_name for row in cursor.getTypeInfo()]
        assert tuple(cursor.execute("SELECT {fn ucase(rider)}, id / 2 FROM trips WHERE id = ?", 9).fetchone()) == ("R9", 4)


def test_odbc_as_a_restricted_user(users):
    with odbc(users.bob) as connection:
        assert [row.table_name for row in connection.cursor().tables(schema="%")] == ["trips"]
        assert [row.column_name for row in connection.cursor().columns("%", schema="%")][5:] == ["id", "fare", "ts", "city"]
