"""Commits to `events` that Hudi wrote beforehand, and that are replayed on a copy of the table, faster than Spark could make them.

Each is a folder with the files that it added or changed, in the table and in its metadata table.
"""

from __future__ import annotations

import os
import shutil
from pathlib import Path

FOLDER = "commits"
COUNT = 10


def linked_copy(table: Path, copy: Path) -> Path:
    """Copies a table without its bytes. A writer may change what is in .hoodie in place, so that alone is copied in full."""
    shutil.rmtree(copy, ignore_errors=True)
    shutil.copytree(table, copy, copy_function=os.link, ignore=shutil.ignore_patterns(".hoodie"))
    shutil.copytree(table / ".hoodie", copy / ".hoodie")
    return copy


def modified_times(table: Path) -> dict[Path, int]:
    return {path.relative_to(table): path.stat().st_mtime_ns for path in table.rglob("*") if path.is_file() and path.suffix != ".crc"}


def record(table: Path, before: dict[Path, int], commit: Path) -> None:
    """Keeps what has been written to the table since its files had the times in `before`."""
    for file, _ in modified_times(table).items() - before.items():
        (commit / file).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(table / file, commit / file)


def replay(commit: Path, table: Path) -> None:
    """Adds the files in the order in which Hudi finished them, each at a stroke."""
    times = modified_times(commit)
    for file in sorted(times, key=times.__getitem__):
        (table / file).parent.mkdir(parents=True, exist_ok=True)
        os.link(commit / file, arriving := table.with_name("arriving"))
        arriving.replace(table / file)
