"""Temporary tables, through ADBC's adbc_ingest."""

import datetime as dt
import uuid
from contextlib import contextmanager
from decimal import Decimal

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from adbc_driver_flightsql import DatabaseOptions, dbapi

COOKIES = DatabaseOptions.WITH_COOKIE_MIDDLEWARE.value
HEADER = DatabaseOptions.RPC_CALL_HEADER_PREFIX.value


@contextmanager
def connected(uri, options=None):
    with dbapi.connect(uri, db_kwargs=options) as connection, connection.cursor() as cursor:
        yield cursor


@pytest.fixture
def cursor(address):
    with connected(f"grpc://{address}") as opened:
        yield opened


def rows(cursor, sql):
    cursor.execute(sql)
    return cursor.fetchall()


def ids(*values):
    return pa.table({"id": pa.array(values, pa.int64())})


@pytest.mark.parametrize("dialect", ["duckdb", "spark"])
def test_a_join_prunes(cursor, dialect):
    cursor.execute(f"SET dialect = {dialect}")
    assert cursor.adbc_ingest("places", pd.DataFrame({"city": pd.Categorical(["rome", None])}), temporary=True) == 2
    join = "SELECT count(*) FROM trips JOIN places USING (city)"
    assert rows(cursor, join) == [(1,)]
    steps = str(rows(cursor, f"SELECT detail FROM hudi_explain('{join}')"))
    assert "run-time filter: city IN ('rome')" in steps
    assert "3 of 4 files ruled out" in steps


def test_modes(cursor):
    with pytest.raises(dbapi.Error, match="temporary=True"):
        cursor.adbc_ingest("keys", ids(1))
    with pytest.raises(dbapi.Error, match="none to add to"):
        cursor.adbc_ingest("keys", ids(1), "append", temporary=True)
    for mode, value, expected in [("create_append", 1, [1]), ("append", 2, [1, 2]), ("create_append", 3, [1, 2, 3]), ("replace", 4, [4])]:
        assert cursor.adbc_ingest("keys", ids(value), mode, temporary=True) == 1
        assert rows(cursor, "FROM keys") == [(each,) for each in expected]
    with pytest.raises(dbapi.Error, match="already exists"):
        cursor.adbc_ingest("keys", ids(5), temporary=True)
    assert cursor.connection.adbc_get_table_schema("keys").names == ["id"]
    cursor.execute("DROP TABLE keys")
    with pytest.raises(dbapi.Error, match="one empty batch"):
        cursor.adbc_ingest("keys", ids(), temporary=True)
    assert cursor.adbc_ingest("keys", pa.RecordBatch.from_pylist([], ids().schema), temporary=True) == 0
    assert rows(cursor, "FROM keys") == []


@pytest.mark.parametrize("cookies", ["false", "true"])
@pytest.mark.parametrize("credential", ["none", "password", "token"])
def test_a_table_is_one_connections(address, secured, credential, cookies):
    trust = {DatabaseOptions.TLS_ROOT_CERTS.value: secured.certificate.read_text()}
    uri, options = {
        "none": (f"grpc://{address}", {}),
        "password": (f"grpc+tls://{secured.address}", {**trust, "username": "ann", "password": secured.password}),
        "token": (f"grpc+tls://{secured.address}", {**trust, DatabaseOptions.AUTHORIZATION_HEADER.value: f"Bearer {secured.token}"}),
    }[credential]
    with connected(uri, {**options, COOKIES: cookies}) as first, first.connection.adbc_clone() as clone, clone.cursor() as second:
        first.adbc_ingest("mine", ids(1), temporary=True)
        assert ("temp.mine", "temp", "mine") in rows(first, "SHOW TABLES")
        assert ("temp.mine", "temp", "mine") not in rows(second, "SHOW TABLES")
        second.adbc_ingest("mine", ids(2), temporary=True)
        assert (rows(first, "FROM mine"), rows(second, "FROM mine")) == ([(1,)], [(2,)])


def test_a_proxy_needs_cookies(address):
    proxied = {HEADER + "x-forwarded-for": "192.0.2.1"}
    with connected(f"grpc://{address}", proxied) as cursor, pytest.raises(dbapi.Error, match=COOKIES):
        cursor.adbc_ingest("keys", ids(1), temporary=True)
    with connected(f"grpc://{address}", {**proxied, COOKIES: "true"}) as cursor:
        cursor.adbc_ingest("keys", ids(1), temporary=True)
        assert rows(cursor, "FROM keys") == [(1,)]


MOMENT = dt.datetime(1969, 12, 31, 23, 59, 58, 123456, tzinfo=dt.UTC)
VALUES = {
    "text": "longer than twelve bytes", "bytes": b"\xff", "flag": True, "number": 2**40, "real": 0.5, "money": Decimal("-1.50"), "day": MOMENT.date(),
    "clock": MOMENT.time(), "local": MOMENT.replace(tzinfo=None), "instant": MOMENT, "list": ["a", None], "record": {"a": 1, "b": "c"},
}


@pytest.mark.parametrize("library", [pa.table, pd.DataFrame, pl.DataFrame])
def test_data_frames(cursor, library):
    cursor.adbc_ingest("frame", library({name: [value, value] for name, value in VALUES.items()}), temporary=True)
    cursor.execute("FROM frame WHERE number % 2 = 0")
    assert cursor.fetch_arrow_table().to_pylist() == [VALUES, VALUES]


def test_encodings(cursor):
    key = uuid.uuid4()
    cursor.adbc_ingest("a", pl.DataFrame({"kind": pl.Series(["x", None], dtype=pl.Categorical), "text": ["y" * 20, "z"]}), temporary=True)
    assert rows(cursor, "FROM a") == [("x", "y" * 20), (None, "z")]
    cursor.adbc_ingest("b", pd.DataFrame({"t": pd.Series([MOMENT], dtype="datetime64[ns, Asia/Tokyo]"), "d": [pd.Timedelta("90s")]}), temporary=True)
    assert rows(cursor, "SELECT t, epoch(d) FROM b") == [(MOMENT, 90)]
    cursor.adbc_ingest("c", pa.table({"u": pa.array([key.bytes], pa.uuid()), "n": pa.array([2**64 - 1], pa.uint64())}), temporary=True)
    assert rows(cursor, "FROM c") == [(str(key), 2**64 - 1)]
    cursor.adbc_ingest("d", pd.DataFrame({"city": [None]}), temporary=True)
    assert rows(cursor, "SELECT city, id FROM d LEFT JOIN trips USING (city)") == [(None, None)]


def test_a_large_table_goes_in_batches(cursor):
    large = pa.table({"id": pa.array(range(3_000_000))})
    assert cursor.adbc_ingest("large", large.to_reader(max_chunksize=100_000), temporary=True) == 3_000_000
    assert rows(cursor, "SELECT count(*) FROM trips JOIN large USING (id)") == [(12,)]
