#!/usr/bin/env python3
"""Checks flightd's answers from real HDFS clusters, which it starts on loopback.

    install.sh TOOLS
    run.py --flightd ./flightd --tools TOOLS                         every case, and a sample under Kerberos
    run.py --flightd ./flightd --tools TOOLS --only plain 'cdc*'     some cases, on one cluster

Besides the cases, it appends to logs that stay open, fails over between two name nodes, outlives
Kerberos tickets and signs in with bad keytabs. Needs Java 17 and `pip install adbc-driver-flightsql pyarrow`.
"""

from __future__ import annotations

import argparse
import contextlib
import dataclasses
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path.append(str(ROOT))

from interop.hdfs.cluster import TICKET_SECONDS, Cluster, hdfs, kerberos  # noqa: E402
from interop.stores import servers  # noqa: E402
from interop.stores.run import Checks, run_checks  # noqa: E402
from testdata.run import lay_out, try_check  # noqa: E402

SECURE_SAMPLE = ["life_cow_h12", "life_mor_h015", "record_index_h12"]
APPENDED = ["life_mor_h015", "record_index_h015", "archived_h015"]


@dataclasses.dataclass
class Suite:
    flightd: Path
    scratch: Path
    cluster: Cluster
    passed: bool = True

    def report(self, what: str, problem: str) -> None:
        print(f"FAIL {what}: {problem}" if problem else f"ok   {what}", flush=True)
        self.passed = self.passed and not problem

    def check(self, what: str, uri: str, checks: Checks) -> None:
        _, failed = run_checks(uri, checks, may_fail=False)
        self.report(f"{what}: {len(checks)} checks", f"{failed} failed" if failed else "")

    def variables(self, more: dict[str, str]) -> dict[str, str]:
        return {"HADOOP_CONF_DIR": str(self.cluster.config), "HADOOP_USER_NAME": "reader", **more}

    def serving(self, location: str, **variables: str) -> contextlib.AbstractContextManager[str]:
        return servers.flightd(self.flightd, location, self.variables(variables), self.scratch)

    def refuses(self, what: str, message: str, location: str, query: str = "SHOW TABLES", **variables: str) -> None:
        command = [str(self.flightd), "sql", location, query]
        result = subprocess.run(command, env=os.environ | self.variables(variables), capture_output=True, text=True, timeout=120)
        self.report(what, "" if result.returncode and message in result.stderr else f"want {message!r}, got {result.stdout + result.stderr!r}")

    def unpack(self, patterns: list[str], name: str, spoiled: bool) -> tuple[Path, Checks]:
        chosen = argparse.Namespace(cases=ROOT / "testdata/cases", patterns=patterns, group=None, unpack=not spoiled)
        if not (checks := lay_out(chosen, lake := self.scratch / name)):
            sys.exit("no case matches")
        return lake, checks

    def upload_cases(self, patterns: list[str], spoiled: bool) -> Checks:
        lake, checks = self.unpack(patterns, "lake", spoiled)
        self.cluster.do("upload", lake, "/lake")
        return checks


def unfinished(table: Path) -> Iterator[tuple[Path, int | None]]:
    """The files that a table's last commit and last archival wrote, each with the size that it had halfway, or None if it was yet to come."""
    commit = max(table.glob(".hoodie/*.deltacommit"))
    for log in [*table.rglob(".[!.]*.log.*[0-9]"), *sorted(table.glob(".hoodie/archived/.commits_.archive.*[0-9]"))[-1:]]:
        if commit.stem.encode() in (content := log.read_bytes()) or "archive" in log.name:
            yield log, len(content) // 2
    for file in table.rglob(commit.name):
        yield file, None


def check_appends(suite: Suite) -> None:
    """Lets flightd cache half-written logs. Then a writer finishes them and commits, but does not close them."""
    lake, checks = suite.unpack(APPENDED, "appended", spoiled=True)  # So that an index which cannot be read shows.
    whole = shutil.copytree(lake, suite.scratch / "whole")
    files = [(file.relative_to(lake), size) for table in lake.iterdir() for file, size in unfinished(table)]
    for name, size in files:
        if size is None:
            (lake / name).unlink()
        else:
            os.truncate(lake / name, size)
    suite.cluster.do("upload", lake, "/appended")
    with suite.serving("hdfs:///appended", FLIGHTD_STORE_CACHE_DIR=str(suite.scratch / "cache")) as uri:
        differ = {case for case, table, check in checks if try_check(uri, table, check)}
        suite.report("half-written tables give other answers", "" if differ == set(APPENDED) else f"only {differ}")
        understated = 0
        for name, size in sorted(files, key=lambda each: each[1] is None):
            if size is None:
                suite.cluster.do("upload", whole / name, f"/appended/{name}")
            else:
                (rest := suite.scratch / "rest").write_bytes((whole / name).read_bytes()[size:])
                understated += int(suite.cluster.do("append", rest, f"/appended/{name}")) < (whole / name).stat().st_size
        suite.report(f"the name node understates {understated} open logs", "" if understated else "none")
        suite.check("logs that are still open", uri, checks)
        suite.cluster.do("close")
        suite.check("the same logs, closed", uri, checks)


def check_failover(suite: Suite, uri: str, checks: Checks) -> None:
    """Queries go on while name node 0 hands over to 1, and while 1 dies and 0 takes over."""
    for what, leave, heir in ("a planned failover", ("standby", 0), 1), ("a failover after a crash", ("stop", 1), 0):
        suite.cluster.do(*leave)
        with ThreadPoolExecutor(1) as pool:
            waiting = pool.submit(suite.check, what, uri, checks)
            time.sleep(2)  # No name node is active, for longer than five quick attempts last.
            suite.cluster.do("activate", heir)
            waiting.result()


def check_plain(args: argparse.Namespace, scratch: Path) -> bool:
    with hdfs(args.tools, scratch) as cluster:
        suite = Suite(args.flightd, scratch, cluster)
        checks = suite.upload_cases(args.patterns or ["*"], args.spoiled)
        check_appends(suite)
        table = next(table for _, table, check in checks if check.get("rows"))
        active, standby = (f"hdfs://{servers.HOST}:{port}/lake/{table}" for port in cluster.ports)
        no_config = {"HADOOP_CONF_DIR": str(scratch)}
        with suite.serving(active, **no_config) as uri:
            suite.check("a name node by its address", uri, [each for each in checks if each[1] == table])
        suite.refuses("a standby by its address", "is a standby", standby, **no_config)
        suite.refuses("a missing directory", "there is nothing at hdfs://lake/missing", "hdfs:///missing")
        cluster.do("chmod", "700", "/appended")
        suite.refuses("a directory without rights", "permission denied to the user reader", "hdfs:///appended")
        cluster.do("create-erasure-coded", "/coded/.hoodie/hoodie.properties")
        suite.refuses("erasure coding", "erasure-coded", "hdfs:///coded", "FROM coded")
        with suite.serving("hdfs://lake/lake") as uri:
            suite.check("the cases", uri, checks)
            check_failover(suite, uri, checks[:20])
        cluster.do("stop-data")
        suite.refuses("no data node", "no data node gives", active, f"FROM {table}")
        return suite.passed


def check_secure(args: argparse.Namespace, scratch: Path) -> bool:
    with kerberos(args.tools, scratch) as kdc, hdfs(args.tools, scratch, kdc) as cluster:
        suite, lake, realm = Suite(args.flightd, scratch, cluster), "hdfs://lake/lake", {"KRB5_CONFIG": str(kdc.config)}
        checks = suite.upload_cases(args.patterns or SECURE_SAMPLE, args.spoiled)
        outdated, keytab, cache = kdc.export("reader", "outdated.keytab"), kdc.export("reader", "reader.keytab"), scratch / "tickets"
        for what, message, file in [("an outdated keytab", "not the one that the KDC has", outdated),
                                    ("a file that is no keytab", "is not a keytab", kdc.config),
                                    ("a missing keytab", "reading the keytab", scratch / "missing")]:
            suite.refuses(what, message, lake, FLIGHTD_KERBEROS_KEYTAB=str(file), **realm)
        suite.refuses("no ticket", "run kinit", lake, KRB5CCNAME=str(cache), **realm)
        suite.refuses("no settings for Kerberos", "Kerberos", f"hdfs://{servers.HOST}:{cluster.ports[0]}/lake", HADOOP_CONF_DIR=str(scratch))

        with suite.serving(lake, FLIGHTD_KERBEROS_KEYTAB=str(keytab), **realm) as by_keytab:
            suite.check("the cases, by a keytab", by_keytab, checks)
            kdc.run("bin/kinit", "-k", "-t", keytab, "-r", "1h", "-c", cache, "reader")
            with suite.serving(lake, KRB5CCNAME=f"FILE:{cache}", **realm) as by_cache:
                suite.check("the cases, by a ticket cache", by_cache, checks[:20])
                kdc.export("reader", "next.keytab").replace(keytab)
                time.sleep(TICKET_SECONDS + 1)
                # Only a new connection needs a ticket, and a failover takes one.
                cluster.do("standby", 0)
                cluster.do("activate", 1)
                suite.check("after the ticket's end, by a replaced keytab", by_keytab, checks[:20])
                suite.check("after the ticket's end, by renewal", by_cache, checks[:20])
        return suite.passed


def main() -> None:
    clusters = {"plain": check_plain, "secure": check_secure}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("patterns", nargs="*", help="case names, with wildcards")
    parser.add_argument("--flightd", type=lambda p: Path(p).resolve(), required=True)
    parser.add_argument("--tools", type=lambda p: Path(p).resolve(), required=True, help="what install.sh filled")
    parser.add_argument("--only", action="append", choices=clusters, help="may repeat")
    parser.add_argument("--spoiled", action="store_true", help="run checks of pruning on spoiled copies, which doubles the files to upload")
    args = parser.parse_intermixed_args()

    def run(name: str) -> bool:
        with tempfile.TemporaryDirectory() as scratch:
            return clusters[name](args, Path(scratch))

    with ThreadPoolExecutor() as pool:  # The secure cluster spends much of its time waiting.
        passed = list(pool.map(run, args.only or clusters))
    sys.exit(0 if all(passed) else 1)


if __name__ == "__main__":
    main()
