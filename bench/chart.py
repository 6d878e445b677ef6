"""Draws the warm times as an SVG: a row for each workload, a mark for each engine, on a logarithmic axis."""

from __future__ import annotations

import math

import workloads
from engines import TITLES
from report import Report, number

WIDTH, LEFT, RIGHT, TOP, ROW = 820, 130, 730, 76, 30
MARKS = {  # Told apart by shape as well as by colour.
    "parquet": '<circle r="5" fill="#fff" stroke="#777" stroke-width="1.5"/>',
    "hudi-rs": '<path d="M0-6 6 5H-6z" fill="#009e73"/>',
    "spark": '<path d="M-5-5H5V5H-5z" fill="#e69f00"/>',
    "flightd": '<circle r="7" fill="#0072b2"/>',
}


def text(x: float, y: float, words: str, anchor: str = "start", weight: str = "normal") -> str:
    return f'<text x="{x:.0f}" y="{y + 4:.0f}" text-anchor="{anchor}" font-weight="{weight}" fill="#222">{words}</text>'


def mark(engine: str, x: float, y: float) -> str:
    return f'<g transform="translate({x:.1f} {y:.0f})">{MARKS[engine]}</g>'


def svg(report: Report) -> str:
    rows = {name: {engine: timing.warm for engine in MARKS if (timing := report.timing(engine, name))}
            for name in report.names if name in workloads.REPEATED}
    powers = [math.log10(seconds) for times in rows.values() for seconds in times.values()]
    low, high, bottom = math.floor(min(powers)), math.floor(max(powers)) + 1, TOP + ROW * len(rows)

    def x(seconds: float) -> float:
        return LEFT + (RIGHT - LEFT) * (math.log10(seconds) - low) / (high - low)

    parts = [f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {bottom + 36}" font-family="sans-serif" font-size="13">',
             '<rect width="100%" height="100%" fill="#fff"/>',
             text(16, 20, "Warm time of each workload (further left is faster)", weight="bold"),
             text(WIDTH - 16, TOP - 26, "Lead", "end", "bold")]
    for n, engine in enumerate(engine for engine in report.saved if engine in MARKS):
        parts += [mark(engine, LEFT + 110 * n, TOP - 26), text(LEFT + 110 * n + 12, TOP - 26, TITLES[engine])]
    for seconds in (10.0**power for power in range(low, high + 1)):
        parts += [f'<path d="M{x(seconds):.0f} {TOP}V{bottom}" stroke="#ddd"/>',
                  text(x(seconds), bottom + 16, f"{seconds:g} s" if seconds >= 1 else f"{seconds * 1000:g} ms", "middle")]
    for n, (name, times) in enumerate(rows.items()):
        y = TOP + ROW * (n + 0.5)
        parts += [text(LEFT - 14, y, name, "end"), f'<path d="M{LEFT} {y:.0f}H{RIGHT}" stroke="#eee"/>']
        parts += [mark(engine, x(seconds), y) for engine, seconds in times.items()]
        if lead := report.lead(name, "warm"):
            parts.append(text(WIDTH - 16, y, f"{number(lead)}×", "end", "bold"))
    return "\n".join([*parts, "</svg>\n"])
