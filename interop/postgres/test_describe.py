"""psql, SQLAlchemy and pandas list and describe tables through pg_catalog."""

import subprocess

import pandas as pd
import pytest
import sqlalchemy as sa

TRIPS = ["_hoodie_commit_time", "_hoodie_commit_seqno", "_hoodie_record_key", "_hoodie_partition_path", "_hoodie_file_name",
         "id", "rider", "fare", "ts", "city"]


def psql(url, command):
    arguments = ["psql", url, "--no-psqlrc", "--no-align", "--tuples-only", "--command", command]
    done = subprocess.run(arguments, capture_output=True, text=True, timeout=120)
    assert "ERROR" not in done.stderr
    return [line.split("|") for line in done.stdout.splitlines()]


def test_psql_lists(users):
    def names(command, column=1):
        return [row[column] for row in psql(users.ann, command)]

    assert names(r"\l", 0) == names(r"\l+", 0) == ["hudi"]
    assert names(r"\dn", 0) == names(r"\dn+", 0) == ["main", "sales"]
    assert names(r"\dt") == names(r"\dt+") == ["trips", "types"]
    assert names(r"\dt *.*s") == ["trips", "types", "orders"]
    assert names(r"\dv") == ["fares"]
    assert names(r"\d") == names(r"\dp") == ["fares", "trips", "types"]
    assert names(r"\du", 0) == ["ann"]
    for nothing in (r"\df", r"\di", r"\dT", r"\dx", r"\dm", r"\ds"):
        assert psql(users.ann, nothing) == []


def test_psql_describes(users):
    assert [row[0] for row in psql(users.ann, r"\d trips")] == TRIPS
    types = {row[0]: row[1] for row in psql(users.ann, r"\d+ types")}
    assert [types[name] for name in ("i64", "f32", "bytes", "moment", "wall", "nested")] == [
        "bigint", "real", "bytea", "timestamp with time zone", "timestamp without time zone", "json"]
    assert types["small"].startswith("numeric(") and types["list"].endswith("[]")
    assert [row[:2] for row in psql(users.ann, r"\d+ fares")] == [["city", "text"], ["total", "double precision"]]
    assert psql(users.ann, r"\dv+")[0][-1] == "By city"


def test_psql_shows_a_restricted_user_no_more_than_may_be_read(users):
    assert [row[:2] for row in psql(users.bob, r"\d *.*") if row[0] == "rider"] == []
    assert [row[1] for row in psql(users.bob, r"\dt *.*")] == ["trips"]
    assert [row[0] for row in psql(users.bob, r"\dn")] == ["main"]
    assert [row[0] for row in psql(users.bob, r"\d trips")] == [name for name in TRIPS if name != "rider"]


@pytest.fixture(params=["psycopg", "psycopg2"])
def connect(request):
    engines = []

    def connecting(url):
        engines.append(sa.create_engine(url.replace("postgresql:", f"postgresql+{request.param}:")))
        return engines[-1]

    yield connecting
    for engine in engines:
        engine.dispose()


def test_sqlalchemy_reflects(users, connect):
    engine = connect(users.ann)
    inspector = sa.inspect(engine)
    assert inspector.default_schema_name == "main"
    assert inspector.get_schema_names() == ["information_schema", "main", "sales"]
    assert sorted(inspector.get_table_names()) == ["trips", "types"]
    assert inspector.get_table_names("sales") == ["orders"]
    assert inspector.get_view_names() == ["fares"]
    assert "sum(fare)" in inspector.get_view_definition("fares")
    assert inspector.get_table_comment("fares") == {"text": "By city"}
    assert inspector.has_table("orders", "sales") and not inspector.has_table("orders")

    everything = sa.MetaData()
    everything.reflect(engine, views=True)
    types = everything.tables["types"].c
    assert [type(types[name].type).__name__ for name in ("flag", "i64", "f64", "small", "text", "day", "moment", "list", "dict")] == [
        "BOOLEAN", "BIGINT", "DOUBLE_PRECISION", "NUMERIC", "TEXT", "DATE", "TIMESTAMP", "ARRAY", "JSON"]
    assert types.moment.type.timezone and not types.wall.type.timezone

    trips = everything.tables["trips"]
    query = sa.select(trips.c.id // 2, trips.c.id / 2).where(trips.c.rider.startswith("r9"), trips.c.id.in_([6, 9]))
    with engine.connect() as connection:
        assert connection.execute(query).all() == [(4, 4.5)]


def test_pandas_reads_a_table(users, connect):
    orders = pd.read_sql_table("orders", connect(users.ann), schema="sales")
    assert sorted(orders["v"]) == [1.0, 20.0]
    restricted = connect(users.bob)
    assert list(pd.read_sql_table("trips", restricted)) == [name for name in TRIPS if name != "rider"]
    with pytest.raises(ValueError, match="not found"):
        pd.read_sql_table("types", restricted)
