"""Running jobs at a usual size and at ten times it, and the table that sets the two side by side."""

import sys
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from benchmarks.product import Home, fresh_home
from benchmarks.results import figure, mebibytes, table
from benchmarks.timing import Timing

Jobs = Iterator[tuple[str, Timing]]


class Group(NamedTuple):
    """Jobs that follow one another in one data folder. They are given `usual`, then ten times it."""

    jobs: Callable[[Home, int], Jobs]
    usual: int
    counted_in: str
    quick: int


class Growth(NamedTuple):
    job: str
    size: str
    usual: Timing
    tenfold: Timing


def time_groups(groups: Iterable[Group], quick: bool) -> list[Growth]:
    rows = []
    for group in groups:
        size = group.quick if quick else group.usual
        usual, tenfold = _time(group, size), _time(group, 10 * size)
        rows += [Growth(job, f"{size:,} {group.counted_in}", usual[job], tenfold[job]) for job in usual]
    return rows


def _time(group: Group, size: int) -> dict[str, Timing]:
    timings = {}
    with fresh_home() as home:
        for job, timing in group.jobs(home, size):
            timings[job] = timing
            print(f"{job}, {size:,} {group.counted_in}: {', '.join(_cells(timing))}", file=sys.stderr)
    return timings


def _cells(timing: Timing) -> tuple[str, str]:
    return f"{figure(timing.cpu_seconds)} s", mebibytes(timing.peak_mib)


def markdown_table(rows: list[Growth]) -> str:
    return table(
        ["Job", "Usual size", "CPU time:", "Memory:", "At ten times:", "Memory:", "Growth in time:"],
        (
            [job, size, *_cells(usual), *_cells(tenfold), f"{tenfold.cpu_seconds / usual.cpu_seconds:.1f}×"]
            for job, size, usual, tenfold in rows
        ),
    )
