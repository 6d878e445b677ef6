#!/usr/bin/env python3
"""Measures PostgreSQL's protocol: a key look-up beside ADBC's, and a scan beside PostgreSQL 15 sending the same rows from its own table.

    postgres.py DIR --flightd ./flightd

DIR holds the tables that run.py built. Needs psycopg, and Debian's postgresql, which is started on a private port.
Prints medians. Exits with 1 if an answer differs, or a target is missed.
"""

from __future__ import annotations

import argparse
import contextlib
import functools
import hashlib
import os
import random
import shutil
import socket
import statistics
import subprocess
import sys
import tempfile
import time
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import adbc_driver_flightsql.dbapi as flightsql
import psycopg

LOOKUP = "SELECT amount FROM events WHERE id = {}"


@contextlib.contextmanager
def flightd(binary: Path, lake: Path) -> Iterator[tuple[str, str]]:
    """Yields the URLs of Flight SQL and of PostgreSQL's protocol."""
    command = [str(binary), "serve", str(lake), "--listen", "127.0.0.1:0", "--postgres", "127.0.0.1:0", "--log-level", "warn"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            yield server.stdout.readline().split()[-1], server.stdout.readline().split()[-1]
        finally:
            server.terminate()


@contextlib.contextmanager
def postgresql(programs: Path) -> Iterator[str]:
    """Yields the URL of an empty PostgreSQL that has memory for the whole table."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with tempfile.TemporaryDirectory() as data:
        user = "nobody" if os.getuid() == 0 else None  # It refuses to run as root.
        if user:
            shutil.chown(data, user)
        run = functools.partial(subprocess.run, user=user, cwd=data, check=True, stdout=subprocess.DEVNULL)
        run([programs / "initdb", "--no-sync", "--auth=trust", "--username=bench", "--encoding=UTF8", "--locale=C", data])
        settings = f"-p {port} -c listen_addresses=127.0.0.1 -c unix_socket_directories='' -c shared_buffers=2GB -c fsync=off -c max_wal_size=8GB"
        run([programs / "pg_ctl", "start", "-D", data, "-o", settings, "-l", f"{data}/log"])
        try:
            yield f"postgresql://bench@127.0.0.1:{port}/postgres"
        finally:
            run([programs / "pg_ctl", "stop", "-D", data, "-m", "immediate"])


def compare(name: str, ours: Callable[[int], object], theirs: Callable[[int], object], runs: int) -> list[str]:
    """Prints a row of the table, and returns what was missed. The two take turns, to share the machine's noise. Run 0 warms them."""
    times: dict[Callable[[int], object], list[float]] = {ours: [], theirs: []}
    for run in range(runs + 1):
        answers = []
        for side in (ours, theirs) if run % 2 else (theirs, ours):
            began = time.perf_counter()
            answers.append(side(run))
            times[side].append(time.perf_counter() - began)
        if answers[0] != answers[1]:
            return [f"{name}: the answers differ, {answers}"]
    mine, other = (statistics.median(times[side][1:]) * 1000 for side in (ours, theirs))
    print(f"| {name} | {mine:.3f} | {other:.3f} | {mine / other:.2f} |", flush=True)
    return [f"{name}: {mine / other:.2f} times the other's time"] if mine > other else []


def look_ups(flight_url: str, url: str, runs: int) -> list[str]:
    with flightsql.connect(flight_url, autocommit=True) as adbc, adbc.cursor() as theirs, psycopg.connect(url, autocommit=True) as connection:
        ours = connection.cursor()
        (count,) = ours.execute("SELECT count(*) FROM events").fetchall()[0]
        keys = [hashlib.md5(b"%d" % row).hexdigest() for row in random.Random(1).choices(range(count), k=runs + 1)]

        def ask(cursor: Any, placeholder: str | None, run: int) -> object:
            cursor.execute(*(LOOKUP.format(placeholder), [keys[run]]) if placeholder else (LOOKUP.format(f"'{keys[run]}'"),))
            (row,) = cursor.fetchall()
            return row

        for run in range(runs + 1):  # Neither should be the one to read a key's files first.
            ask(ours, "%s", run)
        return (compare("Look-up of a constant, beside ADBC", functools.partial(ask, ours, None), functools.partial(ask, theirs, None), runs)
                + compare("Look-up of a parameter, beside ADBC", functools.partial(ask, ours, "%s"), functools.partial(ask, theirs, "?"), runs))


def psql(url: str, sql: str, **streams: Any) -> subprocess.Popen[bytes]:
    return subprocess.Popen(["psql", "--no-psqlrc", "--quiet", url, "--command", sql], **streams)


def digest(url: str, sql: str) -> int:
    """Of a query's rows as text, in any order."""
    with psql(url, f"COPY ({sql}) TO STDOUT", stdout=subprocess.PIPE) as rows:
        return sum(map(zlib.crc32, rows.stdout or []))


def copy_table(url: str, other: str, table: str) -> str:
    """Gives the other server the table without its meta columns, and returns the query of all its rows."""
    with psycopg.connect(url) as ours, psycopg.connect(other, autocommit=True) as theirs:
        columns = [c for c in ours.execute(f"SELECT * FROM {table} LIMIT 0").description or [] if not c.name.startswith("_hoodie_")]
        theirs.execute(f"CREATE TABLE {table} ({', '.join(f'{c.name} {c.type_display}' for c in columns)})")
        sql = f"SELECT {', '.join(c.name for c in columns)} FROM {table}"
        with psql(url, f"COPY ({sql}) TO STDOUT BINARY", stdout=subprocess.PIPE) as rows:
            psql(other, f"COPY {table} FROM STDIN BINARY", stdin=rows.stdout).wait()
        theirs.execute(f"VACUUM FREEZE ANALYZE {table}")
    return sql


def scans(url: str, other: str, table: str, runs: int) -> list[str]:
    """The client is libpq in each case, and makes no Python values."""
    sql = copy_table(url, other, table)
    missed = [] if digest(url, sql) == digest(other, sql) != 0 else ["the scans' rows differ"]

    def select(server: str, binary: bool, _: int) -> int:
        with psycopg.connect(server, autocommit=True) as connection:
            return int(connection.execute(sql, binary=binary).rowcount)

    def copy(server: str, _: int) -> None:
        assert psql(server, f"COPY ({sql}) TO STDOUT CSV", stdout=subprocess.DEVNULL).wait() == 0

    for name, binary in {"text": False, "binary": True}.items():
        ours, theirs = (functools.partial(select, server, binary) for server in (url, other))
        missed += compare(f"`{table}` as {name}, beside PostgreSQL", ours, theirs, runs)
    return missed + compare(f"`{table}` as CSV, beside PostgreSQL", functools.partial(copy, url), functools.partial(copy, other), runs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("dir", type=Path)
    parser.add_argument("--flightd", type=lambda p: Path(p).resolve(), required=True)
    parser.add_argument("--postgresql", type=Path, default=Path("/usr/lib/postgresql/15/bin"), help="the directory of initdb and pg_ctl")
    parser.add_argument("--table", default="orders", help="the one to scan")
    parser.add_argument("--look-ups", type=int, default=1000)
    parser.add_argument("--scans", type=int, default=5)
    args = parser.parse_args()
    print("| Workload | PostgreSQL's protocol, ms | The other, ms | Ratio |\n|---|---|---|---|")
    with flightd(args.flightd, args.dir / "lake") as (flight_url, url):
        missed = look_ups(flight_url, url, args.look_ups)
        with postgresql(args.postgresql) as other:
            missed += scans(url, other, args.table, args.scans)
    sys.exit("\n".join(missed) or 0)


if __name__ == "__main__":
    main()
