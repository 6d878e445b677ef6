"""psycopg 3, and pandas on top of it."""

import datetime as dt
import json
import subprocess
import uuid
from decimal import Decimal
from zoneinfo import ZoneInfo

import pandas as pd
import psycopg
import pytest
import sqlalchemy

OSLO = ZoneInfo("Europe/Oslo")


@pytest.fixture
def connection(url):
    with psycopg.connect(url, options="-c TimeZone=Asia/Tokyo") as connected:
        yield connected


@pytest.mark.parametrize("placeholder, binary", [("%t", False), ("%b", True)])
@pytest.mark.parametrize("value", [
    None, True, 7, -2**63, 10**30, 0.1, float("-inf"), Decimal("-12345678901234567890.000000000000000001"), "it's 東京", "", b"\x00\\x\xff",
    dt.date(1, 1, 1), dt.time(1, 2, 3, 4), dt.datetime(1969, 12, 31, 23, 59, 59, 999999), dt.datetime(2025, 7, 1, 12, tzinfo=OSLO),
    dt.timedelta(days=-3, microseconds=1), [1, None, 3], [dt.date(2025, 1, 1)], [Decimal("1.5"), Decimal("22.25")], [b"\x01"],
], ids=repr)
def test_a_value_comes_back_as_it_was_sent(connection, value, placeholder, binary):
    assert connection.execute(f"SELECT {placeholder}", [value], binary=binary).fetchall() == [(value,)]


def test_parameters_without_types_take_those_of_their_columns(connection):
    sql = "SELECT id FROM trips WHERE id >= %s AND rider = ANY(%s) AND city <> %s ORDER BY id LIMIT %s"
    assert connection.execute(sql, ["5", ["r4", "r5", "r6", "r7", 'a"b'], "lima", 5]).fetchall() == [(5,), (7,)]
    assert connection.execute("SELECT count(*) FROM trips WHERE id = ANY(%s)", [[]]).fetchone() == (0,)
    assert connection.execute("SELECT count(*) FROM trips WHERE rider = %s", [uuid.uuid4()]).fetchone() == (0,)


def test_a_prepared_statement_takes_any_values(connection):
    for value in [None, "a", None, "b"]:
        assert connection.execute("SELECT %s", [value], prepare=True).fetchone() == (value,)


@pytest.mark.parametrize("binary", [False, True])
def test_a_named_cursor_reads_a_part_at_a_time(connection, binary):
    with connection.cursor("numbers", binary=binary) as cursor:
        cursor.execute("SELECT n FROM range(1000000000000000) t(n) WHERE n >= %s", [5])
        assert cursor.description[0].name == "n"
        assert cursor.fetchmany(5000) == [(n,) for n in range(5, 5005)]
        cursor.scroll(10)
        assert cursor.fetchone() == (5015,)


def test_an_error_aborts_the_transaction_but_not_past_a_savepoint(connection):
    with connection.transaction():
        with pytest.raises(psycopg.errors.ReadOnlySqlTransaction), connection.transaction():
            connection.execute("DELETE FROM trips")
        assert connection.execute("SELECT count(*) FROM trips").fetchone() == (12,)
    with pytest.raises(psycopg.errors.UndefinedTable):
        connection.execute("SELECT * FROM nowhere")
    with pytest.raises(psycopg.errors.InFailedSqlTransaction):
        connection.execute("SELECT 1")
    connection.rollback()


def test_a_pipeline_gives_each_result(connection):
    with connection.pipeline():
        cursors = [connection.execute("SELECT rider FROM trips WHERE id = %s", [n]) for n in range(4, 14)]
    assert [cursor.fetchone() for cursor in cursors] == [(f"r{n}",) for n in range(4, 14)]


@pytest.mark.parametrize("options", ["", "(FORMAT binary)"])
def test_copy_gives_the_rows_of_the_query(connection, options):
    sql = "SELECT id, large, text || E'\\t\\\\\\n', bytes, moment, list, dict FROM types ORDER BY id"
    cursor = connection.execute(sql)
    rows, types = cursor.fetchall(), [column.type_code for column in cursor.description]
    with cursor.copy(f"COPY ({sql}) TO STDOUT {options}") as copy:
        copy.set_types(types)
        assert list(copy.rows()) == rows


def test_pandas_reads_a_query_whole_and_in_chunks(url):
    engine = sqlalchemy.create_engine(url.replace("postgresql:", "postgresql+psycopg:"))
    sql = sqlalchemy.text("SELECT id, f64, moment, list FROM types WHERE id BETWEEN :low AND 6 ORDER BY id")
    with engine.connect() as connection:
        frame = pd.read_sql(sql, connection, params={"low": 5})
        chunks = list(pd.read_sql(sql, connection.execution_options(stream_results=True), params={"low": 5}, chunksize=1))
    engine.dispose()
    assert frame.to_dict("list") == {
        "id": [5, 6], "f64": [6 / 7, 1.0], "list": [[6, 0, 7], [7, 0, 8]],
        "moment": [pd.Timestamp("1970-01-01 00:00:04.999999Z"), pd.Timestamp("1970-01-01 00:00:05.999999Z")],
    }
    pd.testing.assert_frame_equal(pd.concat(chunks, ignore_index=True), frame)


def test_a_token_signs_in_over_tls(serve, lake, tmp_path):
    subprocess.run(["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-keyout", "key.pem", "-out", "cert.pem",
                    "-subj", "/CN=flightd", "-addext", "subjectAltName=IP:127.0.0.1"], cwd=tmp_path, check=True, capture_output=True)
    (tmp_path / "flightd.yaml").write_text(json.dumps({
        "tls": {"cert": "cert.pem", "key": "key.pem"}, "users": {"bob": {"token": "bobs-token", "tables": ["sales.*"]}},
    }))
    secure = {"user": "bob", "sslmode": "verify-full", "sslrootcert": tmp_path / "cert.pem", "autocommit": True}
    with serve(lake, "--config", str(tmp_path / "flightd.yaml")) as url:
        for negotiation in ["postgres", "direct"]:
            with psycopg.connect(url, password="bobs-token", sslnegotiation=negotiation, max_protocol_version="latest", **secure) as connection:
                assert connection.execute("SELECT current_user, count(*) FROM sales.orders").fetchone() == ("bob", 2)
                with pytest.raises(psycopg.errors.UndefinedTable):
                    connection.execute("SELECT * FROM trips")
        with pytest.raises(psycopg.OperationalError, match="wrong user name, password or token"):
            psycopg.connect(url, password="another", **secure)


def test_a_port_for_other_machines_needs_tls(pytestconfig):
    command = [pytestconfig.getoption("flightd"), "check-config", "--postgres", "0.0.0.0:5432", "--users", "{bob: {token: bobs-token}}"]
    assert "set tls.cert and tls.key, or pass --insecure" in subprocess.run(command, capture_output=True, text=True).stderr
    subprocess.run([*command, "--insecure"], check=True, capture_output=True)


def test_sigterm_ends_an_idle_connection(serve, lake):
    with serve(lake, "--drain-time", "1h") as url:
        connection = psycopg.connect(url, autocommit=True)
    with connection, pytest.raises(psycopg.errors.AdminShutdown):
        connection.execute("SELECT 1")
