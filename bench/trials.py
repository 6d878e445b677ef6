"""The measurements that only flightd takes. Each checks its own answers, and raises on a wrong one."""

from __future__ import annotations

import collections
import datetime as dt
import itertools
import json
import shutil
import statistics
import subprocess
import tarfile
import time
from collections.abc import Callable
from pathlib import Path

import answers
import commits
import engines
import pyarrow as pa
import results
import workloads
from pyarrow import parquet
from results import Digest

ROOT = Path(__file__).resolve().parent.parent
ARCHIVED_COMMITS, COMMITS_A_FILE = 10_000, 1_000
CLIENTS = 32
WARM_UP_ROUNDS, QUIET_SECONDS = 5, 5


def lengthen_history(table: Path) -> None:
    """Adds commits to a table's LSM history, a minute apart and before its first. Each repeats the metadata of a real one."""
    history = table / ".hoodie/timeline/history"
    manifest = history / f"manifest_{(history / '_version_').read_text()}"
    files = json.loads(manifest.read_text())["files"]
    real = parquet.read_table(history / files[0]["fileName"])
    model = min(real.to_pylist(), key=lambda row: row["instantTime"])
    origin = dt.datetime.strptime(model["instantTime"][:14], "%Y%m%d%H%M%S") - dt.timedelta(minutes=ARCHIVED_COMMITS)
    for first in range(0, ARCHIVED_COMMITS, COMMITS_A_FILE):
        seconds = [f"{origin + dt.timedelta(minutes=n):%Y%m%d%H%M%S}" for n in range(first, first + COMMITS_A_FILE)]
        rows = [model | {"instantTime": second + "000", "completionTime": second + "500"} for second in seconds]
        file = history / f"{seconds[0]}000_{seconds[-1]}000_2.parquet"
        parquet.write_table(pa.Table.from_pylist(rows, real.schema), file, compression="gzip")
        files.append({"fileName": file.name, "fileLen": file.stat().st_size})
    manifest.write_text(json.dumps({"files": files}))
    manifest.with_name(f".{manifest.name}.crc").unlink()


def long_timeline(folder: Path, binary: Path) -> dict[str, float]:
    """The median seconds of a warm snapshot query on two copies of a small merge-on-read table, one with a long history."""
    import adbc_driver_flightsql.dbapi as flightsql

    from testdata.run import serving

    lake = folder / "timelines"
    times: dict[str, list[float]] = {"short": [], "long": []}
    shutil.rmtree(lake, ignore_errors=True)
    for table in times:
        with tarfile.open(ROOT / "testdata/cases/archived_h12/table.tar.gz") as archive:
            archive.extractall(lake / table, filter="data")
    lengthen_history(lake / "long")
    with serving(str(binary), lake) as (uri, _), flightsql.connect(uri, autocommit=True) as connection, connection.cursor() as cursor:
        seen = set()
        for table in [*times] * 300:
            began = time.perf_counter()
            cursor.execute(f'SELECT * FROM "{table}"')
            rows = cursor.fetch_arrow_table()
            times[table].append(time.perf_counter() - began)
            seen.add(str(rows.sort_by("id").to_pylist()))
    if len(seen) != 1:
        raise ValueError("the two tables gave different rows")
    return {table: statistics.median(seconds) for table, seconds in times.items()}


def concurrent_lookups(folder: Path, binary: Path) -> dict[str, float]:
    from testdata.run import serving

    subprocess.run(["go", "build", "-o", folder / "lookups", "./bench/lookups"], cwd=ROOT, check=True)
    with serving(str(binary), folder / "lake") as (uri, _):
        return dict(json.loads(subprocess.check_output([folder / "lookups", "-clients", str(CLIENTS), uri.removeprefix("grpc://")])))


def refresh_dashboards(engine: engines.Engine, dashboards: list[workloads.Workload], until: float,
                       times: dict[str, list[float]]) -> list[tuple[str, Digest]]:
    """Asks the dashboards' queries in turn, at least once each, until a time. Adds to `times`, and returns the answers."""
    given: list[tuple[str, Digest]] = []
    for dashboard in itertools.cycle(dashboards):
        if (began := time.perf_counter()) > until and len(given) >= len(dashboards):
            break
        batches = list(engine.ask(dashboard, dashboard.runs[0][0]))
        times[dashboard.name].append(time.perf_counter() - began)
        given.append((dashboard.name, answers.digest(batches)))
    return given


def check_dashboards(folder: Path, recorded: list[Path], given: list[list[tuple[str, Digest]]]) -> None:
    """Compares the answers given after each commit with DuckDB's, on the rows of the base files that the commits wrote."""
    db = answers.plain_duckdb(folder)
    for commit, answered in zip(recorded, given, strict=True):
        db.read_parquet(workloads.base_files(commit), hive_partitioning=False).create_view("written")
        db.execute("DELETE FROM events WHERE id IN (SELECT id FROM written); INSERT INTO events BY NAME FROM written")
        want = {name: answers.digest(db.sql(sql).to_arrow_reader()) for name, sql in workloads.DASHBOARDS.items()}
        if wrong := {name for name, got in answered if not answers.equal(name, got, want[name])}:
            raise ValueError(f"wrong answers after commit {commit.name}: {', '.join(sorted(wrong))}")


def dashboards_under_commits(folder: Path, binary: Path) -> dict[str, float]:
    """Each dashboard's median seconds on a quiet table, with a commit each second, and of its first runs after those commits."""
    live, recorded = folder / "live", sorted((folder / commits.FOLDER).iterdir())
    dashboards = [workloads.load(folder, name, runs=1) for name in workloads.DASHBOARDS]
    for name, table in workloads.tables_of(dashboards).items():
        commits.linked_copy(table, live / "lake" / name)
    times: dict[str, dict[str, list[float]]] = collections.defaultdict(lambda: collections.defaultdict(list))
    given = []
    with engines.flightd(live, binary) as engine:
        for _ in range(WARM_UP_ROUNDS):
            refresh_dashboards(engine, dashboards, 0, collections.defaultdict(list))
        refresh_dashboards(engine, dashboards, time.perf_counter() + QUIET_SECONDS, times["quiet"])
        for n, commit in enumerate(recorded):
            until, second = time.perf_counter() + 1, collections.defaultdict[str, list[float]](list)
            commits.replay(commit, live / "lake/events")
            first = n % len(dashboards)  # They take turns to meet the commit first.
            given.append(refresh_dashboards(engine, dashboards[first:] + dashboards[:first], until, second))
            for name, seconds in second.items():
                times["busy"][name] += seconds
                times["first"][name].append(seconds[0])
    check_dashboards(folder, recorded, given)
    return {f"{name} {phase}": statistics.median(seconds) for phase, named in times.items() for name, seconds in named.items()}


TRIALS: dict[str, Callable[[Path, Path], dict[str, float]]] = {
    "long_timeline": long_timeline, "concurrent_lookups": concurrent_lookups, "dashboards_under_commits": dashboards_under_commits}


def measure(name: str, folder: Path, binary: Path) -> None:
    with results.editing(folder, "flightd") as saved:
        saved.forget(name)
        try:
            saved.figures[name] = TRIALS[name](folder, binary)
        except Exception as error:
            saved.errors[name] = str(error)[:300]
