"""An evaluation's scores of the outputs that people voted on or rated, without their text."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from functools import lru_cache
from sys import intern

from core.db import batches, load_json
from evaluations.dataset import IDS_PER_QUERY
from evaluations.models import Evaluation
from evaluations.runs.scores import Judged
from evaluations.selectors import evaluation_result
from evaluations.stored_scores import scores_of_cases
from reports.figures.scorers import ScoredCase, ScoredOutput, evaluation_scorers
from reviews.loading.evidence import ROUNDS_FOLLOWED
from reviews.stats.judges.results import Scorer

Seen = Mapping[str, set[str]]
"""By case, the candidates whose outputs are wanted."""

_KINDS = ("judge", "panel", "metric")


def voted_scorers(
    evaluation: Evaluation, seen: Seen, changed: Collection[tuple[str, str]], *, follow: str | None
) -> list[Scorer]:
    """`follow` names votes that are still coming in. Only cases that differ from last time are then read."""
    kept = _last_read(follow, evaluation.id, evaluation.finished_at, frozenset(changed)) if follow else []
    before, scorers = kept[0] if kept else ({}, [])
    redone = {case for case in before.keys() | seen.keys() if before.get(case) != seen.get(case)}
    scores = _scores(evaluation, {case: seen[case] for case in redone if case in seen})
    read = evaluation_scorers(evaluation_result(evaluation), scores, changed)
    gone = {case: before[case] for case in redone if case in before}
    merged = {(one.kind, one.name): _without(one, gone) for one in scorers}
    for one in read:
        if (old := merged.setdefault((one.kind, one.name), one)) is not one:
            old.scores |= one.scores
            old.reasons |= one.reasons
            old.choices += one.choices
    scorers = sorted(merged.values(), key=lambda one: _KINDS.index(one.kind))
    kept[:] = [(seen, scorers)]
    return [replace(one) for one in scorers]


@lru_cache(maxsize=2 * ROUNDS_FOLLOWED)
def _last_read(*_as_of: object) -> list[tuple[Seen, list[Scorer]]]:
    """A place for one reading. It is replaced and never changed, as other threads may be using it."""
    return []


def _without(scorer: Scorer, gone: Seen) -> Scorer:
    """A copy."""
    scores, reasons = scorer.scores.copy(), scorer.reasons.copy()
    for output in ((case, name) for case, names in gone.items() for name in names):
        scores.pop(output, None)
        reasons.pop(output, None)
    choices = [one for one in scorer.choices if one.case not in gone]
    return replace(scorer, scores=scores, reasons=reasons, choices=choices)


def _scores(evaluation: Evaluation, seen: Seen) -> Iterator[ScoredCase]:
    for ids in batches(sorted(seen), IDS_PER_QUERY):
        # Under the votes' own strings, which are found again without being compared.
        outputs: dict[str, list[ScoredOutput]] = {case: [] for case in ids}
        for case, candidate, number, error, metrics, judged in scores_of_cases(evaluation, ids):
            if candidate in seen[case]:
                verdicts = Judged.model_validate_json(judged).verdicts if judged else ()
                outputs[case].append(
                    ScoredOutput(intern(candidate), number, error, load_json(metrics) or {}, verdicts)
                )
        yield from (ScoredCase(case, own) for case, own in outputs.items())
