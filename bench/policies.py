#!/usr/bin/env python3
"""Times a look-up and a scan under each kind of policy, against a user who has none.

    policies.py DIR --flightd ./flightd [WORKLOAD...]

DIR holds the tables that run.py built. Exits with 1 if a policy takes more than 1.2 times as long.
A mask or a row filter that DuckDB computes has a cost of its own, so those are only reported.
"""

from __future__ import annotations

import argparse
import contextlib
import json
import statistics
import sys
import tempfile
import time
from pathlib import Path

import adbc_driver_flightsql.dbapi as flightsql
import workloads
from trials import ROOT

sys.path.append(str(ROOT))

from interop.stores import servers  # noqa: E402

MOST_SLOWDOWN = 1.2
ROUNDS = {"by_key": 500, "by_key_varied": 500, "scan_cow": 9}

CLAIMS = {"first": "0", "mode": "none"}
# Every row passes each filter, so that all users read the same rows.
ROWS = {"events": {"rows": "ts >= current_claim('first')::BIGINT"}, "lineitem": {"rows": "l_shipmode <> current_claim('mode')"}}
HIDE = {"events": {"hide": ["email"]}, "lineitem": {"hide": ["l_tax"]}}
MASK = {"events": {"mask": {"amount": "0.0::DOUBLE"}}, "lineitem": {"mask": {"l_discount": "NULL"}}}
POLICIES: dict[str, object] = {
    "none": {},
    "rows": ROWS,
    "hide": HIDE,
    "mask": MASK,
    "all_three": {table: {**ROWS[table], **HIDE[table], **MASK[table]} for table in ROWS},
    "computed_rows": {"events": {"rows": "ts % 2 < 2"}, "lineitem": {"rows": "l_partkey % 2 < 2"}},
    "computed_mask": {"events": {"mask": {"amount": "round(amount)"}}, "lineitem": {"mask": {"l_comment": "md5(l_comment)"}}},
}


def connect(uri: str, user: str) -> flightsql.Connection:
    return flightsql.connect(uri, autocommit=True, db_kwargs={"adbc.flight.sql.authorization_header": f"Bearer token-of-{user}"})


def time_run(connection: flightsql.Connection, sql: str) -> tuple[float, int]:
    """Returns the seconds and the rows."""
    began = time.perf_counter()
    with connection.cursor() as cursor:
        cursor.execute(sql)
        rows = sum(batch.num_rows for batch in cursor.fetch_record_batch())
    return time.perf_counter() - began, rows


def compare(workload: workloads.Workload, users: dict[str, flightsql.Connection], rounds: int) -> list[str]:
    """Prints a row of the table, and returns what was missed. The users take turns, each round from another one, to share the noise."""
    names, seconds, counts = list(users), {name: list[float]() for name in users}, set[int]()
    warm_up = 2 * len(workload.runs)
    for turn in range(warm_up + rounds):
        [sql], first = workload.runs[turn % len(workload.runs)], turn % len(names)
        for name in names[first:] + names[:first]:
            took, rows = time_run(users[name], sql)
            seconds[name].append(took)
            counts.add(rows)
    medians = {name: statistics.median(times[warm_up:]) for name, times in seconds.items()}
    ratios = {name: medians[name] / medians["none"] for name in names[1:]}
    print(f"| `{workload.name}` | {1000 * medians['none']:.2f} ms | " + " | ".join(f"{ratio:.2f}" for ratio in ratios.values()) + " |", flush=True)
    missed = [f"{name} takes {ratio:.2f} times as long" for name, ratio in ratios.items() if ratio > MOST_SLOWDOWN and "computed" not in name]
    if len(counts) > 1:
        missed.append("the users get different numbers of rows")
    return [f"{workload.name}: {what}" for what in missed]


def measure(args: argparse.Namespace, scratch: Path) -> list[str]:
    accounts = {name: {"token": f"token-of-{name}", "policies": policies, "claims": CLAIMS} for name, policies in POLICIES.items()}
    with (servers.flightd(args.flightd, str(args.dir / "lake"), {"FLIGHTD_USERS": json.dumps(accounts)}, scratch) as uri,
          contextlib.ExitStack() as stack):
        users = {name: stack.enter_context(connect(uri, name)) for name in POLICIES}
        print("| Workload | " + " | ".join(POLICIES) + " |\n|" + "---|" * (1 + len(POLICIES)))
        return [missed for name in args.workloads for missed in compare(workloads.load(args.dir, name, 1), users, args.rounds or ROUNDS[name])]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("dir", type=lambda p: Path(p).resolve())
    parser.add_argument("workloads", nargs="*", default=list(ROUNDS), help=", ".join(ROUNDS))
    parser.add_argument("--flightd", type=lambda p: Path(p).resolve(), required=True)
    parser.add_argument("--rounds", type=int, help="how often each user runs each workload")
    args = parser.parse_intermixed_args()
    if unknown := set(args.workloads) - set(ROUNDS):
        parser.error(f"no workload is named {', '.join(sorted(unknown))}")
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit("\n".join(measure(args, Path(scratch))) or 0)


if __name__ == "__main__":
    main()
