"""Records the producers' plans for the Go tests of flight/internal/substrait, which need no Python.

Run `python record.py BENCH` with the packages of requirements.txt, after changing producers.py.
BENCH is the directory of the benchmark's tables, which has TPC-H's schemas and queries.
"""

import base64
import gzip
import json
import sys
import tarfile
import tempfile
from pathlib import Path

import duckdb
import pyarrow as pa
from producers import TABLES, datafusion_cases, ibis_cases, tpch_cases

ROOT = Path(__file__).resolve().parents[2]


def base_rows(case: str) -> pa.Table:
    with tempfile.TemporaryDirectory() as directory, tarfile.open(ROOT / "testdata/cases" / case / "table.tar.gz") as archive:
        archive.extractall(directory, filter="data")
        return duckdb.read_parquet(f"{directory}/*/*.parquet", hive_partitioning=False).to_arrow_table()


def main() -> None:
    tables = {name: base_rows(case) for name, case in TABLES.items()}
    cases = [*datafusion_cases(tables), *ibis_cases(tables), *tpch_cases(Path(sys.argv[1]))]
    lines = [json.dumps({"name": c.name, "sql": c.sql, "ordered": c.ordered, "plan": base64.b64encode(c.plan).decode()}) for c in cases]
    (ROOT / "flight/internal/substrait/testdata/plans.jsonl.gz").write_bytes(gzip.compress("\n".join(lines).encode(), mtime=0))


if __name__ == "__main__":
    main()
