"""Writes the sample tables that `flightd demo` carries into cmd/flightd/internal/demo/lake.zip.

    python demo.py

Needs Java 17, Maven and `pip install 'pyspark==3.5.*'`.
"""

from __future__ import annotations

import datetime as dt
import random
import tempfile
import zipfile
from pathlib import Path

import lab
import make
from lab import COW, MOR, NO_MDT, Table, Values
from recipes_indexes import NEW_GROUPS, RECORDS, STATS

RELEASE = "h11"
ARCHIVE = Path(__file__).resolve().parents[2] / "cmd/flightd/internal/demo/lake.zip"
CITIES = ["amsterdam", "lima", "nairobi", "tokyo"]
CARS = ["hatchback", "sedan", "van", "electric"]
DRIVERS = ["Femke", "Joris", "Sanne", "Lucía", "Mateo", "Renzo", "Wanjiru", "Otieno", "Amani", "Haruto", "Sakura", "Ren"]  # Three a city.
TRIPS = "trip_id int, city string, driver_id int, rider string, started_at timestamp, km double, fare decimal(7,2), tip decimal(7,2)"
FIRST_DAY = dt.datetime(2025, 3, 1, tzinfo=dt.UTC)
DAYS, TRIPS_A_DAY = 3, 400


def day_of_trips(day: int, chance: random.Random) -> list[Values]:
    trips: list[Values] = []
    for n in range(TRIPS_A_DAY):
        driver, km = chance.randrange(len(DRIVERS)), round(chance.lognormvariate(1.6, 0.6), 1)
        started = FIRST_DAY + dt.timedelta(days=day, seconds=n * 86400 // TRIPS_A_DAY)
        trips.append((day * TRIPS_A_DAY + n + 1, CITIES[driver // 3], driver + 1, f"rider-{chance.randrange(600):03}",
                      started.isoformat(), km, f"{3 + km * (1.4 + driver // 3 * 0.2):.2f}", None))
    return trips


def trips(t: Table) -> None:
    """A commit for each day's trips, then one that adds tips and one that deletes trips. Nothing is compacted."""
    paths = {"hoodie.datasource.write.hive_style_partitioning": "true"}
    t.define(MOR, STATS, RECORDS, NEW_GROUPS, paths, schema=TRIPS, key="trip_id", ordering="")
    chance = random.Random(1)
    days = [day_of_trips(day, chance) for day in range(DAYS)]
    for rows in days:
        t.write("insert", rows)
    t.sql("CREATE INDEX by_rider ON {t} (rider)")
    t.write("upsert", [(*row[:-1], f"{chance.randint(2, 10) / 2:.2f}") for row in days[-1][10::100]])
    t.write("delete", days[0][41::200])


def drivers(t: Table) -> None:
    t.define(COW, NO_MDT, schema="driver_id int, name string, car string, rating double", key="driver_id", ordering="", partition="")
    t.write("insert", [(n + 1, name, CARS[n % len(CARS)], (43 + n * 5 % 8) / 10) for n, name in enumerate(DRIVERS)])


def main() -> None:
    work = Path(tempfile.gettempdir(), "hudi-lab")
    work.mkdir(exist_ok=True)
    spark = lab.start_spark(make.bundle(RELEASE, work), work)
    tables = [Table(spark, name, RELEASE, work) for name in ("trips", "drivers")]
    for table, build in zip(tables, (trips, drivers), strict=True):
        build(table)
    with zipfile.ZipFile(ARCHIVE, "w", zipfile.ZIP_DEFLATED, compresslevel=9) as archive:
        for file in sorted(file for table in tables for file in table.path.rglob("*")):
            if file.is_file() and file.suffix != ".crc":
                archive.write(file, file.relative_to(work / "tables"))


if __name__ == "__main__":
    main()
