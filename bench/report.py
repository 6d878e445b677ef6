"""Sets the saved results side by side, as Markdown that also reads well on a terminal."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from pathlib import Path

import answers
import results
import trials
import workloads
from engines import OURS, TITLES
from results import Timing

PEERS = ("spark", "hudi-rs")
READERS = (*OURS, *PEERS, "parquet")
WAREHOUSES = (*OURS, "loaded", "trino")
STALE = {("parquet", name) for name in ("scan_mor", "aggregate_mor", "partial_update")}  # Plain Parquet ignores the logs.
ROUNDED = {("trino", "tpch"): ["q1", "q8"]}  # Trino gives an average or a quotient of decimals fewer digits than Spark does.
SCALED = ["scan_cow", "scan_mor", *(name + workloads.VARIED for name in workloads.LOOKUPS)]
SUITE_TARGETS = {"tpch": 1.5, "tpcds": 2.0}  # Times loaded DuckDB.
MIB = 1 << 20


def number(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:#.3g}".rstrip(".")


def duration(seconds: float) -> str:
    return f"{number(seconds)} s" if seconds >= 1 else f"{number(seconds * 1000)} ms"


def table(rows: list[list[str]]) -> str:
    """The first row is the heading, and the first column holds the rows' names."""
    widths = [max(3, *map(len, column)) for column in zip(*rows, strict=True)]
    rule = ["-" * widths[0], *("-" * (width - 1) + ":" for width in widths[1:])]
    return "\n".join("| " + " | ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]) + " |"
                     for row in [rows[0], rule, *rows[1:]])


def machine() -> str:
    models = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text()) or [os.uname().machine]
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    return f"{len(os.sched_getaffinity(0))} cores of {models[0]}, {memory / 2**30:.0f} GiB"


class Report:
    def __init__(self, folder: Path, small: Path | None = None) -> None:
        self.scale = workloads.scale_of(folder)
        self.small = Report(small) if small else None
        self.saved = {engine: saved for engine in TITLES if (saved := results.load(folder, engine)) != results.Results()}
        self.ours = self.saved.get("flightd", results.Results())
        self.names = [name for name in workloads.NAMES if any(name in s.timings or name in s.errors for s in self.saved.values())]
        expected = answers.expected(folder, self.names)
        self.unchecked = [name for name in self.names if name not in expected]
        self.wrong = {(engine, name): wrong for engine, saved in self.saved.items() for name, timing in saved.timings.items()
                      if name in expected and timing.digests and (wrong := answers.wrong_statements(name, timing.digests, expected[name]))
                      and wrong != ROUNDED.get((engine, name))}

    def failed(self) -> bool:
        """Whether flightd gave an error or a wrong answer."""
        faulty = {engine for engine, _ in self.wrong} | {engine for engine, saved in self.saved.items() if saved.errors}
        return bool(faulty.intersection(OURS) or self.small and self.small.failed())

    def timing(self, engine: str, name: str) -> Timing | None:
        return self.saved[engine].timings.get(name) if engine in self.saved else None

    def lead(self, name: str, field: str) -> float | None:
        """How many times faster flightd is than its faster peer. A wrong answer has no lead."""
        peers = [getattr(timing, field) for peer in PEERS if (timing := self.timing(peer, name))]
        ours = self.timing("flightd", name)
        return min(peers) / getattr(ours, field) if peers and ours and ("flightd", name) not in self.wrong else None

    def target(self, name: str) -> float | None:
        """The most seconds that flightd should take. A dashboard is allowed three times flightd's `SELECT 1`, which is mostly the client's."""
        loaded, idle = self.timing("loaded", name), self.timing("flightd", "select_one")
        if loaded and name in SUITE_TARGETS:
            return SUITE_TARGETS[name] * loaded.warm
        return 1.5 * loaded.warm + 3 * idle.warm if loaded and idle and name in workloads.DASHBOARDS else None

    def cells(self, name: str, field: str, engines: tuple[str, ...]) -> Iterator[str]:
        yield f"`{name}`"
        for engine in filter(self.saved.__contains__, engines):
            if not (timing := self.timing(engine, name)):
                yield "error" if name in self.saved[engine].errors else ""
            elif field == "peak_bytes":
                yield f"{timing.peak_bytes / MIB:,.0f}"
            else:
                flaw = " (stale)" if (engine, name) in STALE else " **wrong**" if (engine, name) in self.wrong else ""
                yield duration(getattr(timing, field)) + flaw

    def heading(self, engines: tuple[str, ...]) -> list[str]:
        return ["Workload", *(TITLES[engine] for engine in engines if engine in self.saved)]

    def among(self, names: list[str]) -> list[str]:
        return [name for name in names if name in self.names]

    def times(self, field: str, names: list[str]) -> Iterator[list[str]]:
        yield [*self.heading(READERS), "Lead"]
        for name in self.among(names):
            lead = self.lead(name, field)
            yield [*self.cells(name, field, READERS), f"{number(lead)}×" if lead else ""]

    def figures(self, field: str, names: list[str], engines: tuple[str, ...]) -> Iterator[list[str]]:
        yield self.heading(engines)
        for name in self.among(names):
            yield list(self.cells(name, field, engines))

    def against_loaded(self) -> Iterator[list[str]]:
        yield [*self.heading(WAREHOUSES), "flightd ÷ loaded", "Target"]
        for name in self.among(workloads.AGAINST_WAREHOUSE):
            ours, loaded, target = self.timing("flightd", name), self.timing("loaded", name), self.target(name)
            yield [*self.cells(name, "warm", WAREHOUSES), f"{number(ours.warm / loaded.warm)}×" if ours and loaded else "",
                   duration(target) + (" **missed**" if ours.warm > target else "") if ours and target else ""]

    def under_commits(self) -> Iterator[list[str]]:
        yield ["Workload", "Quiet", "A commit each second", "Ratio", "First run after a commit"]
        if times := self.ours.figures.get("dashboards_under_commits"):
            for name in workloads.DASHBOARDS:
                quiet, busy, first = (times[f"{name} {phase}"] for phase in ("quiet", "busy", "first"))
                yield [f"`{name}`", duration(quiet), duration(busy), f"{number(busy / quiet)}×", duration(first)]

    def others(self) -> Iterator[list[str]]:
        yield ["Figure", "flightd"]
        if scan := self.timing("flightd", "scan_cow"):
            yield ["`scan_cow`: first batch, slowest run", duration(scan.first_batch)]
            yield ["`scan_cow`: peak memory", f"{scan.peak_bytes / MIB:,.0f} MiB"]
        if (ours := self.timing("flightd", "tpch")) and (plain := self.timing("parquet", "tpch")):
            yield ["`tpch`: time against plain Parquet", f"{number(ours.warm / plain.warm)}×"]
        if load := self.ours.figures.get("concurrent_lookups"):
            yield [f"Key look-ups a second, {trials.CLIENTS} clients", number(load["per_second"])]
            yield ["Their median and 99th percentile", f"{duration(load['median'])}, {duration(load['p99'])}"]
        if times := self.ours.figures.get("long_timeline"):
            ratio = times["long"] / times["short"]
            yield [f"Snapshot with {trials.ARCHIVED_COMMITS:,} more archived commits", f"{duration(times['long'])}, {number(ratio)}×"]

    def scaling(self, small: Report) -> Iterator[list[str]]:
        yield ["Workload", f"Scale {small.scale:g}", f"Scale {self.scale:g}", "Time", "Memory"]
        for name in SCALED:
            if (before := small.timing("flightd", name)) and (after := self.timing("flightd", name)):
                time, memory = after.warm / before.warm, after.peak_bytes / before.peak_bytes
                yield [f"`{name}`", duration(before.warm), duration(after.warm), f"{number(time)}×", f"{number(memory)}×"]

    def problems(self) -> Iterator[str]:
        for engine, name in sorted(self.wrong.keys() - STALE):
            yield f"- {TITLES[engine]} gave a wrong answer to `{name}` ({', '.join(self.wrong[engine, name])}) at scale {self.scale:g}."
        for engine, saved in self.saved.items():
            for name, error in saved.errors.items():
                yield f"- {TITLES[engine]} failed on `{name}` at scale {self.scale:g}: {' '.join(error.split())}"

    def markdown(self) -> str:
        versions = "; ".join(dict.fromkeys(saved.version for saved in self.saved.values() if saved.version))
        notes = [*self.problems(), *(self.small.problems() if self.small else ())]
        if self.unchecked:
            notes.append(f"- Not checked, since Spark has not answered at this scale: {', '.join(self.unchecked)}.")
        parts = [f"Scale {self.scale:g} on {machine()}. {versions}.", "\n".join(notes) or "Every answer not marked stale is right."]
        sections = {"Against a warehouse, warm": self.against_loaded(),
                    "Against a warehouse, cold": self.figures("cold", workloads.AGAINST_WAREHOUSE, WAREHOUSES),
                    "Dashboards while the table is written": self.under_commits(),
                    "Against the readers of Hudi, warm": self.times("warm", workloads.AGAINST_READERS),
                    "Against the readers of Hudi, cold": self.times("cold", workloads.REPEATED),
                    "Peak resident memory, in MiB": self.figures("peak_bytes", [*workloads.REPEATED, "tpcds"], (*READERS, "loaded")),
                    "Other figures": self.others()}
        if self.small:
            sections["Scaling"] = self.scaling(self.small)
        for title, rows in sections.items():
            if len(listed := list(rows)) > 1:
                parts += [f"### {title}", table(listed)]
        return "\n\n".join(parts)
