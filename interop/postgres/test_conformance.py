"""The conformance cases through psycopg, in both formats. Each column must have the PostgreSQL type of Spark's."""

import argparse
import collections
import datetime as dt
import decimal
import functools
import json
import math
import struct

import psycopg
import pytest
from psycopg.types.json import set_json_loads

from testdata.run import lay_out

SCALARS = {"boolean": "bool", "int": "int4", "bigint": "int8", "float": "float4", "double": "float8", "string": "text", "binary": "bytea",
           "date": "date", "timestamp": "timestamptz", "timestamp_ntz": "timestamp"}


@functools.cache
def parts(spark_type):
    """Splits map<string,array<int>> into map, and the list of string and array<int>."""
    kind, _, inside = spark_type.partition("<")
    found, depth = [""], 0
    for character in inside[:-1]:
        depth += (character in "<(") - (character in ">)")
        if character == "," and depth == 0:
            found.append("")
        else:
            found[-1] += character
    return kind, found


def postgres_type(spark_type):
    kind, inner = parts(spark_type)
    if kind == "array" and "<" not in inner[0]:
        return postgres_type(inner[0]) + "[]"
    return "json" if "<" in spark_type else SCALARS.get(kind) or kind.replace("decimal", "numeric")


def plain(value, spark_type):
    """Spells a value the way case.json does. One from inside JSON has only JSON's types."""
    kind, inner = parts(spark_type)
    if value is None:
        return None
    if kind == "array":
        return [plain(element, inner[0]) for element in value]
    if kind == "map":
        return sorted(([plain(key, inner[0]), plain(item, inner[1])] for key, item in value.items()), key=json.dumps)
    if kind == "struct":
        types = dict(field.split(":", 1) for field in inner)
        return {name: plain(field, types[name]) for name, field in value.items()}
    if kind in ("float", "double"):
        number = struct.unpack("f", struct.pack("f", float(value)))[0] if kind == "float" else float(value)
        return number if math.isfinite(number) else str(number)
    if kind.startswith("timestamp"):
        moment = dt.datetime.fromisoformat(str(value))
        return (moment.astimezone(dt.UTC) if moment.tzinfo else moment).replace(tzinfo=None).isoformat(timespec="microseconds")
    if kind.startswith("decimal"):
        return format(decimal.Decimal(value), "f")
    if kind == "binary":
        return value.hex() if isinstance(value, bytes) else value.removeprefix(r"\x")
    return str(value) if kind == "date" else value


def problem_with(connection, table, check, binary):
    try:
        cursor = connection.execute(check["sql"].replace("{t}", table), binary=binary)
    except psycopg.DatabaseError as error:
        # A table's name must not be what satisfies the check.
        return "" if "error" in check and check["error"].lower() in str(error).replace(table, "").lower() else f"error: {error}"
    if "error" in check:
        return f"returned {cursor.rowcount} rows, want an error that mentions {check['error']!r}"
    columns = [[column.name.lower(), column.type_display] for column in cursor.description]  # An alias without quotes is folded.
    if columns != [[name.lower(), postgres_type(spark_type)] for name, spark_type in check["columns"]]:
        return f"columns {columns}, want those of {check['columns']}"
    rows = ([plain(value, spark_type) for value, (_, spark_type) in zip(row, check["columns"], strict=True)] for row in cursor)
    got, want = (collections.Counter(map(json.dumps, each)) for each in (rows, check["rows"]))
    return "" if got == want else f"unexpected {list(got - want)[:3]}, missing {list(want - got)[:3]}"


@pytest.fixture(scope="module")
def served(pytestconfig, serve, tmp_path_factory):
    lake = tmp_path_factory.mktemp("cases")
    checks = lay_out(argparse.Namespace(cases=pytestconfig.getoption("cases"), patterns=["*"], group=None, unpack=None), lake)
    with serve(lake) as url, psycopg.connect(url, autocommit=True) as connection:
        set_json_loads(functools.partial(json.loads, parse_float=decimal.Decimal), connection)
        yield connection, checks


@pytest.mark.parametrize("binary", [False, True], ids=["text", "binary"])
def test_answers_are_sparks(served, binary):
    connection, checks = served
    problems = [f"{case} / {check['name']}: {problem[:500]}"
                for case, table, check in checks if (problem := problem_with(connection, table, check, binary))]
    assert checks
    assert not problems, f"{len(problems)} of {len(checks)} checks failed:\n" + "\n".join(problems[:20])
