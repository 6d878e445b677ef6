"""Asks Spark the statements in some files, and writes each answer beneath its statement.

    python record.py testdata/casts.sql ...

It needs Java 17 and `pip install 'pyspark==3.5.*'`. doc.go describes the files.
"""

from __future__ import annotations

import json
import re
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from py4j.protocol import Py4JJavaError
from pyspark.errors import PySparkException
from pyspark.sql import SparkSession, functions

ANSWER = "--= "
SET_ZONE = re.compile(r"SET TIME ZONE '(.*)'")
TIMESTAMP = "yyyy-MM-dd HH:mm:ss.SSSSSS"
AS_JSON = {"ignoreNullFields": "false", "timeZone": "UTC", "timestampFormat": TIMESTAMP, "timestampNTZFormat": TIMESTAMP}
SETTINGS = {
    "spark.driver.host": "127.0.0.1",
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.ui.enabled": "false",
    "spark.ui.showConsoleProgress": "false",
    "spark.sql.shuffle.partitions": "1",
}


def start(warehouse: str) -> SparkSession:
    spark = SparkSession.builder.master("local[1]").config(map={**SETTINGS, "spark.sql.warehouse.dir": warehouse}).getOrCreate()
    spark.sparkContext.setLogLevel("OFF")
    return spark


def ask(spark: SparkSession, zone: str, sql: str) -> list[str]:
    """Returns the lines of an answer. The JVM writes the types and the values, since Python cannot hold them all."""
    spark.conf.set("spark.sql.session.timeZone", zone)
    try:
        result = spark.sql(sql)
        fields = result._jdf.schema().fields()
        columns = [f"c{i}" for i in range(len(fields))]
        rows = result.toDF(*columns).select([functions.to_json(functions.array(name), AS_JSON) for name in columns]).collect()
    except (PySparkException, Py4JJavaError) as error:
        cause = error.java_exception.toString() if isinstance(error, Py4JJavaError) else str(error)
        return ["error " + cause.strip().partition("\n")[0][:160]]
    return [
        "names " + json.dumps([field.name() for field in fields], ensure_ascii=False),
        "types " + json.dumps([field.dataType().catalogString() for field in fields], ensure_ascii=False),
        *("row [" + ", ".join(value[1:-1] for value in row) + "]" for row in rows),
    ]


def record(path: Path, answer: Callable[[str, str], list[str]]) -> list[str]:
    """Rewrites a file's answers, and returns the statements that Spark refused."""
    zone, statement, lines, refused = "UTC", "", [], []
    for line in path.read_text(encoding="utf-8").removesuffix("\n").split("\n"):
        if line.startswith(ANSWER):
            continue
        lines.append(line)
        if not line.startswith("--"):
            statement += line + "\n"
        if not statement.endswith(";\n"):
            continue
        sql, statement = statement.strip().removesuffix(";"), ""
        if setting := SET_ZONE.fullmatch(sql):
            zone = setting[1]
            continue
        answered = answer(zone, sql)
        lines += [ANSWER + part for part in answered]
        if answered[0].startswith("error"):
            refused.append(f"{path.name}: {sql[:100]}: {answered[0]}")
    path.write_text("\n".join(lines) + "\n", encoding="utf-8")
    return refused


def main() -> None:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as warehouse:
        answer = partial(ask, start(warehouse))
        for name in sys.argv[1:]:
            for refusal in record(Path(name), answer):
                print(refusal)


if __name__ == "__main__":
    main()
