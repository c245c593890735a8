"""The pairs that a file of votes leaves out because an output failed, or the two are identical.

A file does not say which cases were up for review, so all the study's are taken to have been.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import combinations

from django.db.models import Count

from core.db import batches
from evaluations.dataset import IDS_PER_QUERY, first_outputs
from reviews.dealing.layout import pattern_of
from reviews.models import Round
from reviews.stats.facts import LEFT_OUT_LISTED, Alike, Ballot, LeftOut, LeftOutPair


def unvoted_pairs(file: Round, ballots: Sequence[Ballot]) -> LeftOut:
    left_out = _failed_pairs(file, ballots)
    left_out.alike = _alike(file, ballots)
    left_out.n_identical = sum(one.n_identical for one in left_out.alike)
    return left_out


def failed_outputs(file: Round) -> list[tuple[str, str]]:
    return sorted((case, name) for case, own in _failures(file).items() for name in own if own[name])


def _alike(file: Round, ballots: Sequence[Ballot]) -> list[Alike]:
    """Of the candidates whose identical outputs the file has no vote on."""
    # It needs numpy, which commands that only list rounds should not wait for.
    from reviews.stats.alike import count_alike

    outputs = first_outputs(file.study_id, file.dataset_version).filter(candidate__in=file.candidates)
    if not outputs.exclude(digest="").values("case_id", "digest").annotate(n=Count("*")).filter(n__gt=1)[:1]:
        return []
    digests: defaultdict[str, dict[str, str]] = defaultdict(dict)
    rows = outputs.values_list("case_id", "candidate", "digest")
    for case, candidate, digest in rows.iterator():
        digests[case][candidate] = digest
    voted = {
        frozenset((one.a, one.b))
        for one in ballots
        if (digest := digests[one.case].get(one.a, "")) and digest == digests[one.case].get(one.b)
    }
    patterns = (pattern_of(list(map(own.get, file.candidates))) for own in digests.values())
    return [one for one in count_alike(file.candidates, patterns) if {one.a, one.b} not in voted]


def _failed_pairs(file: Round, ballots: Sequence[Ballot]) -> LeftOut:
    failures = _failures(file)
    if not failures:
        return LeftOut()
    voted = {
        (one.case, *sorted((one.a, one.b)))
        for one in ballots
        if one.case in failures and one.choice != "skip"
    }
    left_out = LeftOut()
    only_errored: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for case, failed in sorted(failures.items()):
        for a, b in combinations(sorted(failed), 2):
            if not (failed[a] or failed[b]) or (case, a, b) in voted:
                continue
            left_out.n_failed += 1
            errored = None
            if failed[a] != failed[b]:
                errored, answered = (a, b) if failed[a] else (b, a)
                only_errored[errored][answered] += 1
            if len(left_out.pairs) < LEFT_OUT_LISTED:
                left_out.pairs.append(LeftOutPair(case=case, a=a, b=b, why="failed", errored=errored))
    left_out.only_errored = {name: dict(counts) for name, counts in only_errored.items()}
    return left_out


def _failures(file: Round) -> dict[str, dict[str, bool]]:
    """For each case with an error, whether each candidate's first pass failed."""
    outputs = first_outputs(file.study_id, file.dataset_version)
    # Not one query: PostgreSQL joins them row by row while its statistics lag behind an import.
    with_errors = set(outputs.filter(digest="").values_list("case_id", flat=True))
    rows = outputs.values_list("case_id", "candidate", "digest")
    failures: defaultdict[str, dict[str, bool]] = defaultdict(dict)
    compared = set(file.candidates)
    for ids in batches(sorted(with_errors), IDS_PER_QUERY):
        for case, candidate, digest in rows.filter(case_id__in=ids):
            if candidate in compared:
                failures[case][candidate] = not digest
    return failures
