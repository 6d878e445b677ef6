"""Files that are not named as Hudi names its own."""

from lab import COW, NO_MDT, Table, recipe


@recipe("h015")
def foreign_name_indexed(t: Table) -> None:
    """A file with a name of another shape was put in a partition before the metadata table was built, which alone records it."""
    t.define(COW, NO_MDT)
    t.write("insert", [(1, "a1", 1.0, 1, "lima")])
    file = t.data_files()[0]
    file.with_name("copied-0_0-0-0_20200101000000000.snappy.parquet").write_bytes(file.read_bytes())
    t.write("insert", [(2, "a2", 2.0, 2, "oslo")], {"hoodie.metadata.enable": "true"})
    t.refuses("snapshot", "SELECT id FROM {t}", "lima/copied-0_0-0-0_20200101000000000.snappy.parquet")
