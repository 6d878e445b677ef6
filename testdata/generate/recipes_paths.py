"""Paths and indexes that say less, or something else, than the rows do."""

from lab import COW, MOR, NO_MDT, Table, recipe
from ledger import Ledger
from recipes_indexes import NEW_GROUPS, NO_STATS, RECORDS
from recipes_merge import ordering

KEY_GENERATOR = "hoodie.datasource.write.keygenerator.class"
RECORD_INDEX = RECORDS | {"hoodie.index.type": "RECORD_INDEX"}
EAGER_MDT = {"hoodie.metadata.compact.max.delta.commits": "1"}


@recipe("h12")
def slash_dates_custom(t: Table) -> None:
    """The custom key generator turns every dash of every field into a slash, and the table does not record that."""
    t.define(COW, NO_MDT, {KEY_GENERATOR: "org.apache.hudi.keygen.CustomKeyGenerator",
                           "hoodie.datasource.write.slash.separated.date.partitioning": "true"},
             schema="id int, ts bigint, day string, city string", partition="day:simple,city:simple", group="index")
    log = Ledger(t)
    log.write("insert", [(1, 1, "2024-01-05", "la-paz"), (2, 1, "2024-01-05", "oslo"), (3, 1, "2024-02-06", "a/b-c")])
    log.snapshot()
    log.where("city = 'la-paz'", "city = 'la/paz'", "city = 'a/b-c'", "day = '2024-01-05' AND city = 'oslo'", "day < '2024-02-01'",
              "upper(city) = 'LA-PAZ'")


@recipe("h015", cow=(COW,), mor=(MOR,))
def unmoved_rows_unrecorded(t: Table, kind: str) -> None:
    """A global index that the table does not record leaves rows 1 and 3 in their partitions, and UPDATE leaves row 2."""
    t.define(kind, NO_MDT, {"hoodie.index.type": "GLOBAL_SIMPLE", "hoodie.simple.index.update.partition.path": "false"}, group="index")
    log = Ledger(t)
    log.write("insert", [(1, "a", 1.0, 100, "oslo"), (2, "a", 1.0, 100, "lima"), (3, "a", 1.0, 100, None), (4, "a", 1.0, 100, "")])
    log.after(t.write("upsert", [(1, "b", 2.0, 200, "lima"), (3, "b", 2.0, 200, "lima")]), [(1, "b", 2.0, 200, "oslo"), (3, "b", 2.0, 200, None)])
    log.after(t.sql("UPDATE {t} SET city = 'rome', rider = 'c' WHERE id = 2"), [(2, "c", 1.0, 100, "lima")])
    log.snapshot()
    log.where("city = 'lima'", "city = 'oslo'", "city = 'rome'", "city IS NULL", "city = ''", "upper(city) = 'OSLO'")


@recipe("h12")
def unmoved_rows_by_time(t: Table) -> None:
    """The record index leaves row 1 in the partition of its first day, whose path cannot give a value."""
    t.define(COW, RECORD_INDEX, {KEY_GENERATOR: "org.apache.hudi.keygen.TimestampBasedKeyGenerator",
                                 "hoodie.keygen.timebased.timestamp.type": "UNIX_TIMESTAMP", "hoodie.keygen.timebased.timezone": "UTC",
                                 "hoodie.keygen.timebased.output.dateformat": "yyyy/MM/dd"},
             schema="id int, ts bigint, seen bigint", partition="seen", group="index")
    log = Ledger(t)
    log.write("insert", [(1, 1, 1704067200), (2, 1, 1706745600)])
    log.write("upsert", [(1, 2, 1735689600)])
    log.snapshot()
    log.where("seen = 1735689600", "seen > 1710000000", "seen < 1710000000")


@recipe("h12", logged=(False,), compacted=(True,))
def lost_delete(t: Table, compact: bool) -> None:
    """The delete of row 1 loses to its larger ordering value. The writer does not tag by the record index, which forgets the key
    and is then compacted."""
    t.define(MOR, RECORDS, NO_STATS, NEW_GROUPS, EAGER_MDT, ordering(t, True), group="index",
             schema="id int, rider string, ts bigint, city string, _hoodie_is_deleted boolean")
    log = Ledger(t)
    log.write("insert", [(i, "a", 200, city, False) for i, city in enumerate(["lima", "lima", "lima", "oslo", "rome"])])
    log.after(t.write("upsert", [(1, "b", 100, "lima", True), (2, "b", 300, "lima", True)]), gone=[(2,)])
    if compact:
        log.after(t.compact())
    log.write("upsert", [(5, "a", 200, "oslo", False)])
    log.snapshot()
    log.where("id = 1", "id = 2", "id IN (1, 4)", "id = 99")


@recipe("h12")
def repeated_keys_indexed(t: Table) -> None:
    """An insert repeats key 1 in another partition. Once compacted, the record index knows only the later copy."""
    t.define(COW, RECORDS, NO_STATS, NEW_GROUPS, EAGER_MDT, group="index")
    log = Ledger(t, key_columns=2)
    log.write("insert", [(1, "a", 1.0, 1, "lima"), (2, "a", 1.0, 1, "rome")])
    for i in (1, 3):
        log.write("insert", [(i, "b", 1.0, 1, "oslo")])
    log.snapshot()
    log.where("id = 1", "id IN (1, 3)")
