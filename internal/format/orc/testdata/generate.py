"""Writes this directory's ORC files, and the Arrow file of the rows that each holds. Needs pyarrow."""

import random
from collections.abc import Callable
from decimal import Decimal
from pathlib import Path
from typing import Any

import pyarrow as pa
from pyarrow import orc

HERE = Path(__file__).parent
ROWS = 1300
rng = random.Random(1)


def column(kind: Any, value: Callable[[int], object], nulls: float = 0.1) -> Any:
    return pa.array([None if rng.random() < nulls else value(row) for row in range(ROWS)], kind)


def pick(*values: object) -> Callable[[int], object]:
    return lambda _: rng.choice(values)


def rows() -> Any:
    point = pa.struct([("x", pa.int32()), ("tags", pa.list_(pa.field("element", pa.string())))])
    tags = pa.array([rng.randrange(2) for _ in range(ROWS)], pa.int8())
    return pa.table(
        {
            "bool": column(pa.bool_(), lambda i: i < 1000 and i % 3 == 0),
            "byte": column(pa.int8(), lambda i: rng.randint(-128, 127) if i % 100 < 20 else -7),
            "short": column(pa.int16(), pick(-32768, 0, 32767)),
            "repeats": column(pa.int32(), lambda i: i // 7 * -1001, nulls=0),
            "steps": column(pa.int64(), lambda i: 5 - 3 * i, nulls=0),
            "rising": column(pa.int64(), lambda i: i * i),
            "falling": column(pa.int64(), lambda i: -i * i),
            "outliers": column(pa.int64(), lambda i: 1 << 40 if i % 400 in (3, 390) else rng.randint(-20, 20), nulls=0),
            "extremes": column(pa.int64(), pick(-(1 << 63), (1 << 63) - 1, 0)),
            "widths": column(pa.int64(), lambda i: 0 if i % 20 > 8 else rng.getrandbits(i // 20 % 63 + 1), nulls=0),
            "float": column(pa.float32(), pick(-1.5, 0.1, 3e38)),
            "double": column(pa.float64(), pick(-1e300, 0.1, float("inf"))),
            "nan": column(pa.float64(), lambda i: float("nan") if i % 100 == 0 else i % 9, nulls=0),
            "string": column(pa.string(), pick("", "oslo", "pune", "東京")),
            "binary": column(pa.binary(), pick(b"", b"\x00\xff", b"abc")),
            "date": column(pa.date32(), pick(-719162, -1, 0, 20000, 2932896)),
            "timestamp": column(pa.timestamp("us"), pick(0, 1, -1_000_001, -86_399_500_000, -1_999_999, 1_700_000_000_120_000)),
            "instant": column(pa.timestamp("us", "UTC"), pick(-2_500_000, 1_420_070_400_000_000, 1_700_000_000_123_456)),
            "price": column(pa.decimal128(10, 2), pick(Decimal("-0.01"), Decimal(0), Decimal(35), Decimal("99999999.99"))),
            "huge": column(pa.decimal128(38, 10), pick(Decimal("9" * 28 + "." + "9" * 10), Decimal("-" + "9" * 28), Decimal("0.5"))),
            "nothing": column(pa.string(), pick(""), nulls=1),
            "list": column(pa.list_(pa.field("element", pa.int64())), pick([], [1, None], list(range(9)))),
            "map": column(pa.map_(pa.string(), point), pick([], [("a", None), ("b", {"x": 1, "tags": ["t"]})])),
            "struct": column(point, pick({"x": None, "tags": None}, {"x": 2, "tags": ["u", None]})),
            "union": pa.UnionArray.from_sparse(tags, [column(pa.int32(), pick(1, 2), 0), column(pa.string(), pick("a", "b"), 0)]),
        }
    )


def as_read(table: Any) -> Any:
    """Converts to the types that the Go package gives."""
    union = table["union"].to_pylist()
    members = [{"member0": v if isinstance(v, int) else None, "member1": v if isinstance(v, str) else None} for v in union]
    table = table.drop_columns("union").append_column("union", pa.array(members, pa.struct([("member0", pa.int32()), ("member1", pa.string())])))
    widened = {"byte": pa.int32(), "short": pa.int32(), "timestamp": pa.timestamp("us", "UTC")}
    return table.cast(pa.schema([(field.name, widened.get(field.name, field.type)) for field in table.schema]))


def main() -> None:
    table = rows()
    variants: dict[str, dict[str, object]] = {
        "zlib": {"compression": "zlib", "dictionary_key_size_threshold": 1.0, "compression_strategy": "compression"},
        "snappy": {"compression": "snappy"},
        "zstd_v1": {"compression": "zstd", "file_version": "0.11", "dictionary_key_size_threshold": 1.0},
    }
    for name, options in variants.items():
        orc.write_table(table, HERE / f"{name}.orc", **options)
    orc.write_table(table.slice(0, 40), HERE / "plain.orc", dictionary_key_size_threshold=0.5, stripe_size=1, batch_size=25)
    orc.write_table(table.slice(0, 150), HERE / "lz4_v1.orc", compression="lz4", file_version="0.11", compression_strategy="compression")
    orc.write_table(table.slice(0, 0), HERE / "empty.orc", compression="zlib")
    expected = as_read(table)
    with pa.ipc.new_file(HERE / "rows.arrow", expected.schema, options=pa.ipc.IpcWriteOptions(compression="zstd")) as out:
        out.write_table(expected)


if __name__ == "__main__":
    main()
