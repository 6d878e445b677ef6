"""The JDBC checks, and the programs in examples/."""

import re
import shutil
import subprocess
import sys
from collections import Counter

import duckdb
import pytest
from adbc_driver_flightsql import dbapi
from conftest import REPOSITORY, serving


def test_jdbc(java, address, secured):
    output = java("interop/clients/JdbcChecks.java", address, secured.address, str(secured.certificate), secured.password, secured.token)
    assert "all checks passed" in output


@pytest.fixture(scope="module")
def long_trips(demo):
    """What every example prints, counted here from the whole table."""
    with dbapi.connect(f"grpc://{demo}") as connection, connection.cursor() as cursor:
        cursor.execute("SELECT city, km FROM trips")
        counts = Counter(city for city, km in cursor.fetchall() if km > 10)
    assert len(counts) == 4
    return counts


@pytest.mark.parametrize("program", ["read_pandas.py", "read_polars.py", "read_duckdb.py", "ReadJdbc.java", "go"])
def test_example(java, demo, long_trips, program):
    path = f"./examples/{program}"
    if program.endswith(".java"):
        output = java(path, demo)
    else:
        runner = [sys.executable] if program.endswith(".py") else ["go", "run"]
        output = subprocess.check_output([*runner, path, demo], cwd=REPOSITORY, text=True)
    for city, count in long_trips.items():
        assert re.search(rf"{city}\W+{count}\b", output), output


def test_the_mirror_keeps_in_step(pytestconfig, lake, tmp_path):
    """The last two commits of trips are held back. One arrives while the example runs, and one while it is stopped."""
    shutil.copytree(lake / "trips", tmp_path / "lake/trips")
    commits = sorted((tmp_path / "lake/trips/.hoodie/timeline").glob("2*.deltacommit"))[-2:]
    for commit in commits:
        commit.rename(tmp_path / commit.name)
    copy, rows = str(tmp_path / "copy.duckdb"), "SELECT id, rider, fare, city FROM {} ORDER BY id"

    def mirror_through(commit, while_running):
        command = [sys.executable, "examples/mirror_duckdb.py", address, "trips", copy]
        if not while_running:
            (tmp_path / commit.name).rename(commit)
        with subprocess.Popen(command, cwd=REPOSITORY, stdout=subprocess.PIPE, text=True) as mirror:
            try:
                assert "rows as of" in mirror.stdout.readline()
                if while_running:
                    (tmp_path / commit.name).rename(commit)
                assert commit.stem.split("_")[1] in mirror.stdout.readline()
            finally:
                mirror.kill()
        with duckdb.connect(copy) as local, dbapi.connect(f"grpc://{address}") as connection, connection.cursor() as cursor:
            cursor.execute(rows.format("trips"))
            served = cursor.fetchall()
            assert local.sql(rows.format("mirror")).fetchall() == served
            return served

    with serving(pytestconfig, tmp_path / "lake") as address:
        assert mirror_through(commits[0], while_running=True) != mirror_through(commits[1], while_running=False)
