#!/usr/bin/env python3
"""Checks flightd's answers from real object stores, which it starts on loopback.

    install.sh TOOLS
    run.py --flightd ./flightd --tools TOOLS                      every case from S3, a sample from GCS and Azure
    run.py --flightd ./flightd --tools TOOLS --store gcs 'cdc*'   some cases from one store

Each store is read twice: directly, when every check must pass, and through a proxy that fails or cuts
short 5% of requests, when an answer may be an error but never wrong.
Needs `pip install adbc-driver-flightsql pyarrow`.
"""

from __future__ import annotations

import argparse
import shutil
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
sys.path.append(str(ROOT))

from interop.stores import servers  # noqa: E402
from interop.stores.proxy import proxy  # noqa: E402
from testdata.run import lay_out, try_check  # noqa: E402

Checks = list[tuple[str, str, dict[str, Any]]]  # The case, the table to query, and the check.

SAMPLE = ["life_*", "archived_h12", "base_mixed_h12", "cdc_mor_both_h12", "cleaned_h015", "damaged_*", "partitions_encoded_*", "*_index_h12", "sql_*"]
STORES = {"s3": (servers.seaweedfs, ["*"]), "gcs": (servers.fake_gcs, SAMPLE), "azure": (servers.azurite, SAMPLE)}
FAILURES = 0.05
CROWD = 1200  # More than a page of any store's listing.


def crowded(lake: Path, checks: Checks) -> Checks:
    """Copies a table, and adds files that push its whole timeline off the first page of a listing."""
    case = next(case for case, _, check in checks if "rows" in check)
    table = shutil.copytree(lake / case, lake / f"{case}_crowded")
    timeline = table / ".hoodie/timeline" if (table / ".hoodie/timeline").exists() else table / ".hoodie"
    for n in range(CROWD):
        (timeline / f"-{n}.txt").write_text("not an instant")
    return [(case, table.name, check) for _, name, check in checks if name == case]


def run_checks(uri: str, checks: Checks, may_fail: bool) -> tuple[int, int]:
    """Returns how many checks ended in an error that may happen, and how many failed."""
    errors = failed = 0
    with ThreadPoolExecutor(4) as pool:  # Much of the time goes in waiting before retries.
        problems = list(pool.map(lambda each: try_check(uri, each[1], each[2]), checks))
    for (_, table, check), problem in zip(checks, problems, strict=True):
        if may_fail and problem.startswith("error: "):
            errors += 1
        elif problem:
            failed += 1
            print(f"FAIL {table} / {check['name']}: {problem[:700]}", flush=True)
    return errors, failed


def check_store(name: str, args: argparse.Namespace, scratch: Path) -> bool:
    start, patterns = STORES[name]
    chosen = argparse.Namespace(cases=ROOT / "testdata/cases", patterns=args.patterns or patterns, group=None, unpack=None)
    if not (checks := lay_out(chosen, lake := scratch / "lake")):
        sys.exit("no case matches")
    checks += crowded(lake, checks)
    with start(args.tools, scratch) as store:
        store.upload(lake)
        with servers.flightd(args.flightd, store.location, store.variables(store.port), scratch) as uri:
            _, failed = run_checks(uri, checks, may_fail=False)
        print(f"{name}: {len(checks) - failed} passed, {failed} failed", flush=True)
        checks = checks[::1 + len(checks) // 500]  # Retries are slow, and a few hundred checks meet every kind of mishap.
        with (proxy(store.port, failures=FAILURES) as unreliable,
              servers.flightd(args.flightd, store.location, store.variables(unreliable.server_port), scratch) as uri):
            errors, wrong = run_checks(uri, checks, may_fail=True)
        spoiled = [exchange.mishap is not None for exchange in unreliable.taken()]
        print(f"{name}, with {sum(spoiled)} of {len(spoiled)} requests spoiled: "
              f"{len(checks) - errors - wrong} right, {errors} errors, {wrong} wrong", flush=True)
    return not failed and not wrong and errors <= FAILURES * len(checks)  # Retries are to absorb nearly all.


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("patterns", nargs="*", help="case names, with wildcards")
    parser.add_argument("--flightd", type=lambda p: Path(p).resolve(), required=True)
    parser.add_argument("--tools", type=lambda p: Path(p).resolve(), required=True, help="what install.sh filled")
    parser.add_argument("--store", action="append", choices=STORES, help="may repeat")
    args = parser.parse_intermixed_args()
    passed = []
    for name in args.store or STORES:
        with tempfile.TemporaryDirectory() as scratch:
            passed.append(check_store(name, args, Path(scratch)))
    sys.exit(0 if all(passed) else 1)


if __name__ == "__main__":
    main()
