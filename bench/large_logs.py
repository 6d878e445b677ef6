"""Writes one file slice with 1 GiB of Avro logs, with Hudi 1.1, and prints Spark's answer to QUERY.

    PYTHONPATH=testdata/generate python bench/large_logs.py FOLDER
    flightd serve FOLDER/tables --memory 256MiB
"""

from __future__ import annotations

import sys
from pathlib import Path

import lab
import make

RELEASE = "h11"
ROWS = 700_000
ONE_BUCKET = {"hoodie.index.type": "BUCKET", "hoodie.bucket.index.num.buckets": "1"}
QUERY = "SELECT count(*), sum(id), sum(ts), sum(amount), sum(ascii(note)), sum(length(note)) FROM {}"


def main(folder: Path) -> None:
    spark = lab.start_spark(make.bundle(RELEASE, folder), folder, cores=2, memory="4g")
    table = lab.Table(spark, "large_logs", RELEASE, folder)
    table.define(lab.MOR, lab.NO_MDT, ONE_BUCKET, partition="")
    for n in range(4):  # Each commit inserts a tenth of its rows and updates the rest. A third of the updates are late.
        table.write("upsert", spark.sql(f"""
            SELECT id, bigint(pmod(hash(id, {n}), 3) + {n}) AS ts, pmod(hash(id, {n}, 0), 10000) AS amount,
                repeat(md5(concat(id, '/', {n})), 14) AS note
            FROM range({n * ROWS // 10}, {ROWS + n * ROWS // 10})"""))
    table.write("delete", spark.sql(f"SELECT id, bigint(id % 7) AS ts, 0 AS amount, '' AS note FROM range(0, {ROWS}, 3)"))
    lab.load(spark, table.path, {}).createOrReplaceTempView("large_logs")
    print(QUERY.format("large_logs"), list(spark.sql(QUERY.format("large_logs")).collect()[0]))


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
