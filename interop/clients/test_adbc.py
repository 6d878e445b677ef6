"""ADBC's Flight SQL driver, and pandas, Polars and DuckDB on top of it."""

import datetime as dt
import math
import threading
from decimal import Decimal

import duckdb
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from adbc_driver_flightsql import DatabaseOptions, StatementOptions, dbapi

# A warning means that the driver missed something, such as transactions.
pytestmark = pytest.mark.filterwarnings("error")

TRIP_IDS = [1, 2, *range(4, 14)]


@pytest.fixture
def connection(address):
    with dbapi.connect(f"grpc://{address}") as opened:
        yield opened


@pytest.fixture
def cursor(connection):
    with connection.cursor() as opened:
        yield opened


def spelled(value):
    """Spells a value as the conformance cases do."""
    match value:
        case dict():
            return {name: spelled(field) for name, field in value.items()}
        case list() | tuple():
            return [spelled(element) for element in value]
        case dt.datetime():
            return value.replace(tzinfo=None).isoformat()
        case dt.date() | Decimal():
            return str(value)
        case bytes():
            return value.hex()
        case float() if not math.isfinite(value):
            return str(value)
    return value


def test_browse(connection):
    assert connection.adbc_get_info()["vendor_name"] == "flightd"
    assert connection.adbc_get_table_types() == ["TABLE"]
    assert (connection.adbc_current_catalog, connection.adbc_current_db_schema) == ("hudi", "main")
    [catalog] = connection.adbc_get_objects().read_all().to_pylist()
    columns = {
        (schema["db_schema_name"], table["table_name"]): {column["column_name"]: column["xdbc_type_name"] for column in table["table_columns"]}
        for schema in catalog["catalog_db_schemas"]
        for table in schema["db_schema_tables"]
    }
    assert list(columns) == [("main", "broken"), ("main", "trips"), ("main", "types"), ("sales", "orders")]
    assert columns["main", "types"]["small"] == "DECIMAL(7,2)"
    assert connection.adbc_get_table_schema("orders", db_schema_filter="sales").field("v").type == pa.float64()


@pytest.mark.parametrize("order", ["", " ORDER BY id"])
@pytest.mark.parametrize("compression", ["none", "lz4", "zstd"])
def test_every_type(cursor, spark_types, order, compression):
    cursor.adbc_statement.set_options(**{StatementOptions.RPC_CALL_HEADER_PREFIX.value + "flightd-compression": compression})
    cursor.execute(spark_types["sql"] + order)
    assert sorted(spelled(cursor.fetchall())) == sorted(spark_types["rows"])


@pytest.mark.parametrize(("condition", "value", "ids"), [
    ("i64 = ?", -9223372036854775801, [5]),
    ("text = ?", "naïve 東京 🚕 6", [5]),
    ("small = ?", Decimal("-7.5"), [5]),
    ("f64 = ?", 1.0, [6]),
    ("bytes = ?", b"\x00\xff\x16", [5]),
    ("day = ?", dt.date(1969, 12, 31), [5]),
    ("moment = ?", dt.datetime(1970, 1, 1, 9, 0, 4, 999999, dt.timezone(dt.timedelta(hours=9))), [5]),
    ("wall = ?", dt.datetime(2024, 3, 16, 2, 30, 0, 1), [5]),
    ("flag = ?", True, [2, 5, 7]),
    ("flag IS NOT DISTINCT FROM ?", None, [4, 8]),
    ("id IN ?", [1, 7, 99], [1, 7]),
    ("id IN ?", [], []),
])
def test_parameters(cursor, condition, value, ids):
    cursor.execute(f"SELECT id FROM types WHERE {condition} ORDER BY id", [value])
    assert [row[0] for row in cursor.fetchall()] == ids


def test_several_rows_of_parameters(cursor):
    cursor.execute("SELECT rider FROM trips WHERE id = ?", pa.record_batch({"id": [6, 3, 4]}))
    assert cursor.fetchall() == [("r6",), ("r4",)]


def test_schema_alone(cursor):
    assert cursor.adbc_execute_schema("SELECT id, fare FROM trips").types == [pa.int32(), pa.float64()]


def test_current_schema(connection, cursor):
    connection.adbc_current_db_schema = "sales"
    assert connection.adbc_current_db_schema == "sales"
    cursor.execute("SELECT count(*) FROM orders")
    assert cursor.fetchall() == [(2,)]
    connection.commit()
    connection.rollback()


def test_large_result(cursor):
    cursor.execute("SELECT i, repeat('x', 20000) AS text FROM range(3000) AS t(i)")
    assert cursor.fetch_arrow_table()["i"].to_pylist() == list(range(3000))


def test_partitions(connection, cursor):
    cursor.adbc_statement.set_options(**{StatementOptions.RPC_CALL_HEADER_PREFIX.value + "flightd-endpoints": "3"})
    cursor.execute("SELECT id FROM trips")
    assert sorted(row[0] for row in cursor.fetchall()) == TRIP_IDS
    partitions, _ = cursor.adbc_execute_partitions("SELECT id FROM trips")
    assert len(partitions) == 3
    ids = []
    for partition in partitions:
        with connection.cursor() as other:
            other.adbc_read_partition(partition)
            ids += [row[0] for row in other.fetchall()]
    assert sorted(ids) == TRIP_IDS


@pytest.mark.parametrize(("sql", "message"), [("FROM nowhere", "nowhere"), ("FROM broken", "4242"), ("DELETE FROM trips", "not allowed")])
def test_errors(cursor, sql, message):
    with pytest.raises(dbapi.Error, match=message):
        cursor.execute(sql)


def test_cancel(cursor):
    cursor.execute("SELECT sum(hash(i)) FROM range(1000000000000) AS t(i)")
    timer = threading.Timer(0.2, cursor.adbc_cancel)
    timer.start()
    with pytest.raises((dbapi.Error, OSError), match="(?i)cancel"):
        cursor.fetchall()
    timer.join()


def test_password_and_token(secured):
    def tables(**credentials):
        options = {DatabaseOptions.TLS_ROOT_CERTS.value: secured.certificate.read_text(), **credentials}
        with dbapi.connect(f"grpc+tls://{secured.address}", db_kwargs=options) as connection, connection.cursor() as cursor:
            cursor.execute("SELECT table_name FROM information_schema.tables ORDER BY 1")
            return [row[0] for row in cursor.fetchall()]

    assert tables(username="ann", password=secured.password) == ["broken", "orders", "trips", "types"]
    assert tables(**{DatabaseOptions.AUTHORIZATION_HEADER.value: f"Bearer {secured.token}"}) == ["orders"]
    with pytest.raises(dbapi.Error, match="wrong user name"):
        tables(username="ann", password="wrong")


def test_pandas(connection):
    trips = pd.read_sql("SELECT id, fare FROM trips WHERE city = 'pune' ORDER BY id", connection)
    assert trips.to_dict("list") == {"id": [2, 5, 8, 11], "fare": [20.0, 7.5, 12.0, 16.5]}
    assert sorted(pd.read_sql_table("trips", connection)["id"]) == TRIP_IDS
    types = pd.read_sql("SELECT * FROM types", connection).set_index("id")
    assert types["large"][5] == Decimal("740740734074074073407404.0740740734")


def test_polars(connection):
    types = pl.read_database("SELECT * FROM types WHERE id = ?", connection, execute_options={"parameters": [5]})
    assert types.select("small", "day", "list").rows() == [(Decimal("-7.50"), dt.date(1969, 12, 31), [6, 0, 7])]


def test_duckdb(cursor, spark_types):
    cursor.execute(spark_types["sql"])
    with duckdb.connect() as local:
        local.register("stream", cursor.fetch_record_batch())
        rows = local.sql("SELECT * FROM stream").to_arrow_table().to_pylist()
    assert sorted(spelled([list(row.values()) for row in rows])) == sorted(spark_types["rows"])


@pytest.mark.parametrize("cookies", ["true", "false"])
def test_session(address, cookies):
    options = {DatabaseOptions.WITH_COOKIE_MIDDLEWARE.value: cookies}
    with dbapi.connect(f"grpc://{address}", db_kwargs=options) as connection, connection.cursor() as cursor:
        cursor.execute("USE sales")
        cursor.executescript("SET TIME ZONE '+05:30'")
        cursor.execute("SELECT count(*), TIMESTAMPTZ '2024-01-01 00:00:00+00' FROM orders")
        count, moment = cursor.fetchone()
        assert (count, moment.isoformat()) == (2, "2024-01-01T05:30:00+05:30")
        for dialect in ["spark", "duckdb"] * 20:  # The driver loses a cookie now and then.
            connection.adbc_connection.set_options(**{"adbc.flight.sql.session.option.dialect": dialect})
            with connection.cursor() as fresh:
                fresh.execute("SET")
                assert dict(fresh.fetchall()) == {"schema": "sales", "dialect": dialect, "timezone": "+05:30"}


def test_dialect_header(address):
    options = {DatabaseOptions.RPC_CALL_HEADER_PREFIX.value + "flightd-dialect": "spark"}
    with dbapi.connect(f"grpc://{address}", db_kwargs=options) as connection, connection.cursor() as cursor:
        cursor.execute('SELECT rider FROM trips WHERE city = "rome"')
        assert len(cursor.fetchall()) == 1
        cursor.execute("CALL show_commits(table => 'trips', limit => 2)")
        assert cursor.fetch_arrow_table()["total_records_written"].to_pylist() == [0, 3]
