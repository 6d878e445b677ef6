"""Records how the installed DuckDB serialises filters, as filters_<major version>.jsonl.gz.

Airport sends the same serialisation. It sees filters before their columns are resolved to positions
in a chunk, so that step is undone here.
"""

import gzip
import json
import tarfile
import tempfile
from pathlib import Path
from typing import Any

import duckdb

HERE = Path(__file__).resolve().parent

# The server's condition must select exactly these filters' rows.
EXACT = [
    "id = 2",
    "i8 <> 3 AND i64 < -9223372036854775800",
    "i8 IS NULL OR flag",
    "NOT flag",
    "i8 IS DISTINCT FROM 2",
    "id IN (1, 4, 7)",
    "i8 NOT IN (2, 3, 7)",
    "id > 1 AND id <= 5",
    "id < 2.5::DOUBLE",
    "f32 = 0.6666667::FLOAT",
    "f64 >= 0.42857142857142855::DOUBLE",
    "small = -3.75",
    "large > 370370367037037036703702.0370370367 OR large < -1",
    "text = 'naïve 東京 🚕 3' OR text = 'it''s'",
    "text LIKE '%4'",
    "contains(text, '6')",
    "day < DATE '1970-01-01'",
    "month(day) = 12",
    "moment > TIMESTAMPTZ '1970-01-01 09:00:01.999999+09'",
    "wall = TIMESTAMP '2024-03-13 02:30:00.000001'",
    "(id < 3 AND flag) OR (id > 5 AND NOT flag)",
]
# It must select at least the rows of these, and it need not select more than the second filter's.
LOOSE = {
    "id > 2 AND i8 % 2 = 0": "id > 2",
    "(id < 4 AND i8 % 2 = 0) OR id = 7": "id < 4 OR id = 7",
    "id = 1 OR i8 % 2 = 1": "true",
    "NOT (id < 4 AND i8 % 2 = 0)": "true",
    "(id < 4 AND i8 % 2 = 0) IS DISTINCT FROM true": "true",
    "city COLLATE nocase = 'P'": "true",
    "city COLLATE nocase IN ('P', 'Q')": "true",
    "day(moment) = 31": "true",
    "day < DATE 'infinity'": "true",
    "f64 < 'inf'::DOUBLE": "true",
    "bytes = '\\x00\\xff\\x13'::BLOB": "true",
    "nested.a = 2": "true",
}


def unresolve(node: Any, names: list[str]) -> Any:
    if isinstance(node, list):
        return [unresolve(item, names) for item in node]
    if not isinstance(node, dict):
        return node
    if node.get("type") == "BOUND_REF":
        binding = {"table_index": 0, "column_index": names.index(node["alias"])}
        kind = "BOUND_COLUMN_REF"
        return {"expression_class": kind, "type": kind, "return_type": node["return_type"], "binding": binding, "depth": 0}
    return {key: unresolve(value, names) for key, value in node.items()}


def main() -> None:
    with tempfile.TemporaryDirectory() as directory, tarfile.open(HERE / "../../../../testdata/cases/types_parquet_h12/table.tar.gz") as archive:
        archive.extractall(directory, filter="data")
        duckdb.read_parquet(f"{directory}/*/*.parquet", hive_partitioning=False).create("kinds")
    duckdb.sql("SET TimeZone = 'America/Lima'")
    duckdb.sql("SET disabled_optimizers = 'filter_pushdown,statistics_propagation,unused_columns,in_clause,column_lifetime,common_subexpressions'")
    names = duckdb.table("kinds").columns[::-1]
    lines = []
    for condition, bound in ({c: c for c in EXACT} | LOOSE).items():
        [(plan,)] = duckdb.execute("SELECT json_serialize_plan(?, optimize := true)", [f"FROM kinds WHERE {condition}"]).fetchall()
        node = json.loads(plan)["plans"][0]
        while node["type"] != "LOGICAL_FILTER":
            node = node["children"][0]
        filters = json.dumps({"filters": unresolve(node["expressions"], names), "column_binding_names_by_index": names})
        ids = [row[0] for row in duckdb.execute(f"SELECT id FROM kinds WHERE {condition}").fetchall()]
        lines.append(json.dumps({"condition": condition, "ids": ids, "bound": bound, "filters": filters}))
    (HERE / f"filters_{duckdb.__version__.split('.')[0]}.jsonl.gz").write_bytes(gzip.compress("\n".join(lines).encode(), mtime=0))


if __name__ == "__main__":
    main()
