#!/usr/bin/env python3
"""Serves the conformance tables with flightd and checks its answers through the ADBC Flight SQL driver.

    run.py --flightd ./flightd                       every check
    run.py --flightd ./flightd --group core 'life*'  some of them
    run.py --unpack lake                             only lay the tables out

Needs `pip install adbc-driver-flightsql pyarrow`.
"""

from __future__ import annotations

import argparse
import collections
import contextlib
import datetime as dt
import fnmatch
import json
import math
import re
import shutil
import socket
import subprocess
import sys
import tarfile
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import adbc_driver_flightsql.dbapi as flightsql
import pyarrow as pa

DATA_FILE = re.compile(r"^[^.].*\.(parquet|orc|hfile)$|^\.[^.].*\.log\.\d+_[\d-]+$")
SIMPLE_TYPES = {"bool": "boolean", "int32": "int", "int64": "bigint", "date32[day]": "date",
                "timestamp[us, tz=UTC]": "timestamp", "timestamp[us]": "timestamp_ntz"}


def spark_type(t: pa.DataType) -> str:
    """Spark's name for the plain Arrow types. Views, large types and other units keep Arrow's name, and so never match."""
    if pa.types.is_decimal128(t):
        return f"decimal({t.precision},{t.scale})"
    if pa.types.is_map(t):
        return f"map<{spark_type(t.key_type)},{spark_type(t.item_type)}>"
    if pa.types.is_list(t):
        return f"array<{spark_type(t.value_type)}>"
    if pa.types.is_struct(t):
        return "struct<" + ",".join(f"{f.name}:{spark_type(f.type)}" for f in t) + ">"
    return SIMPLE_TYPES.get(str(t), str(t))


def plain(value: Any, t: pa.DataType) -> Any:
    """Spells an Arrow value the way case.json does."""
    if value is None:
        return None
    if pa.types.is_map(t):
        return sorted(([plain(k, t.key_type), plain(v, t.item_type)] for k, v in value), key=json.dumps)
    if pa.types.is_struct(t):
        return {f.name: plain(value[f.name], f.type) for f in t}
    if isinstance(value, list):
        return [plain(v, t.value_type) for v in value]
    if isinstance(value, dt.datetime):
        return (value.astimezone(dt.UTC) if value.tzinfo else value).replace(tzinfo=None).isoformat(timespec="microseconds")
    if isinstance(value, dt.date):
        return value.isoformat()
    if pa.types.is_decimal(t):
        return format(value, "f")
    if isinstance(value, bytes):
        return value.hex()
    if isinstance(value, float) and not math.isfinite(value):
        return str(value)
    return value


def compare(check: dict[str, Any], result: pa.Table) -> str:
    """Says how the result differs from the recorded one; row order is free."""
    columns = [[f.name, spark_type(f.type)] for f in result.schema]
    if columns != check["columns"]:
        return f"columns {[c for c in columns if c not in check['columns']] or columns}, want {check['columns']}"
    values = [[plain(v, column.type) for v in column.to_pylist()] for column in result.columns]
    got = collections.Counter(json.dumps(row, ensure_ascii=False) for row in zip(*values, strict=True))
    want = collections.Counter(json.dumps(row, ensure_ascii=False) for row in check["rows"])
    if got == want:
        return ""
    return f"unexpected {list((got - want).elements())[:3]}, missing {list((want - got).elements())[:3]}"


def try_check(uri: str, table: str, check: dict[str, Any]) -> str:
    limits = {f"adbc.flight.sql.rpc.timeout_seconds.{call}": "30" for call in ("query", "fetch")}
    try:
        with flightsql.connect(uri, db_kwargs=limits, autocommit=True) as connection, connection.cursor() as cursor:
            cursor.execute(check["sql"].replace("{t}", table))
            result = cursor.fetch_arrow_table()
    except (flightsql.Error, pa.ArrowException, OSError) as error:
        # A table's name must not be what satisfies the check.
        named = "error" in check and check["error"].lower() in str(error).replace(table, "").lower()
        return "" if named else f"error: {error}"
    if "error" in check:
        return f"returned {result.num_rows} rows, want an error that mentions {check['error']!r}"
    return compare(check, result)


def spoil_other_groups(table: Path, needed: list[str]) -> None:
    """Fills every data file outside the needed file groups with noise, so that opening one fails."""
    for file in table.rglob("*"):
        is_data = ".hoodie" not in file.relative_to(table).parts and DATA_FILE.match(file.name)
        if is_data and file.name.lstrip(".").split("_")[0] not in needed:
            file.write_bytes(b"?" * file.stat().st_size)


def lay_out(args: argparse.Namespace, lake: Path) -> list[tuple[str, str, dict[str, Any]]]:
    """Unpacks the chosen cases and returns (case, table to query, check) for each chosen check."""
    chosen = []
    for folder in sorted(args.cases.iterdir()):
        if not any(fnmatch.fnmatch(folder.name, pattern) for pattern in args.patterns):
            continue
        checks = json.loads((folder / "case.json").read_bytes())["checks"]
        checks = [c for c in checks if not args.group or c["group"] in args.group]
        if checks:
            with tarfile.open(folder / "table.tar.gz") as archive:
                archive.extractall(lake / folder.name, filter="data")
        for n, check in enumerate(checks):
            table = folder.name
            if "needs" in check and not args.unpack:
                table = f"{folder.name}_spoiled{n}"
                spoil_other_groups(shutil.copytree(lake / folder.name, lake / table), check["needs"])
            chosen.append((folder.name, table, check))
    return chosen


@contextlib.contextmanager
def serving(flightd: str, lake: Path, *flags: str) -> Iterator[tuple[str, subprocess.Popen[bytes]]]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    log = lake.with_suffix(".log")
    with log.open("wb") as output:
        server = subprocess.Popen([flightd, "serve", str(lake), "--listen", f"127.0.0.1:{port}", *flags], stdout=output, stderr=output)
    try:
        deadline = time.monotonic() + 30
        while True:
            with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                break
            if server.poll() is not None or time.monotonic() > deadline:
                sys.exit(f"flightd did not start:\n{log.read_text()[-2000:]}")
            time.sleep(0.02)
        yield f"grpc://127.0.0.1:{port}", server
    finally:
        server.kill()
        server.wait()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("patterns", nargs="*", default=["*"], help="case names, with wildcards")
    parser.add_argument("--flightd", default="flightd")
    parser.add_argument("--group", action="append", help="core, history, index, formats or wild; may repeat")
    parser.add_argument("--cases", type=Path, default=Path(__file__).resolve().parent / "cases")
    parser.add_argument("--unpack", type=Path, metavar="DIR")
    args = parser.parse_intermixed_args()
    if args.unpack:
        lay_out(args, args.unpack)
        return
    tally: collections.Counter[tuple[str, bool]] = collections.Counter()
    with tempfile.TemporaryDirectory() as scratch:
        pending = collections.deque(lay_out(args, lake := Path(scratch, "lake")))
        if not pending:
            sys.exit("no check matches")
        while pending:
            with serving(args.flightd, lake) as (uri, server):
                while pending and server.poll() is None:
                    case, table, check = pending.popleft()
                    problem = try_check(uri, table, check)
                    if server.poll() is not None:
                        problem = "the server died: " + lake.with_suffix(".log").read_text()[-600:]
                    tally[check["group"], not problem] += 1
                    if problem:
                        print(f"FAIL {case} / {check['name']}: {problem[:700]}", flush=True)
    for group in sorted({group for group, _ in tally}):
        print(f"{group}: {tally[group, True]} of {tally[group, True] + tally[group, False]}")
    failed = sum(n for (_, passed), n in tally.items() if not passed)
    print(f"{tally.total() - failed} passed, {failed} failed")
    sys.exit(1 if failed else 0)


if __name__ == "__main__":
    main()
