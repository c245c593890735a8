"""Checks on whole runs, put together as `evenhand check` does."""

from reports.checks.comparison import compare, counterpart
from reports.checks.rules import check
from reports.checks.runs import entrant


def check_run(run, policy, *, reference=None, candidate=None, reference_candidate=None):
    now = entrant(run, candidate)
    return check(now, policy, counterpart(now, reference, reference_candidate) if reference else None)


def compare_runs(run, reference):
    now = entrant(run, None)
    return compare(now, counterpart(now, reference, None))
