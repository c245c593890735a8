"""The pairs that imported votes say nothing of, because a candidate failed."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import combinations

from core.db import batches
from evaluations.dataset import IDS_PER_QUERY
from evaluations.models import Output
from reviews.models import Round
from reviews.stats.results import LEFT_OUT_LISTED, Ballot, LeftOut, LeftOutPair


def failed_pairs(file: Round, ballots: Sequence[Ballot]) -> LeftOut:
    """A file does not say which cases were up for review, so all the study's are taken to have been."""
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
            if failed[a] != failed[b]:
                errored, answered = (a, b) if failed[a] else (b, a)
                only_errored[errored][answered] += 1
            if len(left_out.pairs) < LEFT_OUT_LISTED:
                left_out.pairs.append(LeftOutPair(case=case, a=a, b=b, why="failed"))
    left_out.only_errored = {name: dict(counts) for name, counts in only_errored.items()}
    return left_out


def _failures(file: Round) -> dict[str, dict[str, bool]]:
    """For each case with an error, whether each candidate's first pass failed."""
    outputs = Output.objects.at(file.study_id, file.dataset_version)
    # Not one query: PostgreSQL joins them row by row while its statistics lag behind an import.
    with_errors = set(outputs.filter(digest="").values_list("case_id", flat=True))
    rows = outputs.order_by("-pass_number").values_list("case_id", "candidate", "digest")
    failures: defaultdict[str, dict[str, bool]] = defaultdict(dict)
    compared = set(file.candidates)
    for ids in batches(sorted(with_errors), IDS_PER_QUERY):
        for case, candidate, digest in rows.filter(case_id__in=ids):
            if candidate in compared:
                failures[case][candidate] = not digest
    return failures
