"""What the panel, and each judge alone, made of one candidate."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from evaluations.judging import Judge, Verdict, combine
from evaluations.judging.consensus import EXISTING
from evaluations.judging.related_models import is_substitution, shared_labs
from evaluations.providers.calls import TURNED_AWAY
from evaluations.scoring.bounds import mean_bounds
from evaluations.scoring.results import CandidateResult, JudgeSummary
from evaluations.scoring.sample import Sample, known, mean

# No reply came back for these, so there is nothing to price.
_UNBILLED = ("error", "no_opponent", *TURNED_AWAY)


class JudgeSpend(NamedTuple):
    costs: list[float]
    n_unpriced: int


def add_judges(
    result: CandidateResult, sample: Sample, panel: Sequence[Judge], case_ids: Sequence[str]
) -> JudgeSpend:
    by_judge: defaultdict[str, defaultdict[int, list[Verdict]]] = defaultdict(lambda: defaultdict(list))
    disputed, doubtful = set(), set()
    problems: Counter[tuple[str, str]] = Counter()
    for output in sample.outputs:
        if not output.verdicts:
            continue
        for verdict in output.verdicts:
            by_judge[verdict.judge][output.pass_number].append(verdict)
        consensus = combine(output.verdicts)
        result.n_unjudged += not consensus.n_usable
        if consensus.disagreement:
            disputed.add(output.case_id)
        if consensus.review_required:
            doubtful.add(output.case_id)
        if output.evidence_notes and not output.judged_again:
            problems.update((note.name, note.problem) for note in output.evidence_notes)
    if not by_judge:
        return JudgeSpend([], 0)
    result.n_masks = sum(output.n_masks for output in sample.made)
    result.n_disagreements = len(disputed)
    result.review_required = [case for case in case_ids if case in doubtful]
    for (name, problem), count in sorted(problems.items()):
        result.evidence_problems.setdefault(name, {})[problem] = count
    named = {judge.name: judge for judge in panel}
    order = [*(name for name in named if name in by_judge), *sorted(by_judge.keys() - named.keys())]
    result.judges = [
        _summarise(name, named.get(name), list(by_judge[name].values()), result, sample.n_expected)
        for name in order
    ]
    verdicts = [one for output in sample.outputs for one in output.verdicts if one.judge != EXISTING]
    result.n_placeholders += sum(verdict.placeholder for verdict in verdicts)
    costs = known([verdict.cost_usd for verdict in verdicts])
    return JudgeSpend(
        [math.fsum(costs)] if costs else [],
        sum(verdict.cost_usd is None and verdict.cause not in _UNBILLED for verdict in verdicts),
    )


def _summarise(
    name: str,
    judge: Judge | None,
    passes: Sequence[list[Verdict]],
    candidate: CandidateResult,
    n_expected: int,
) -> JudgeSummary:
    verdicts = [verdict for one in passes for verdict in one]
    scores = known([verdict.score for verdict in verdicts])
    dropped = Counter(verdict.cause or "error" for verdict in verdicts if verdict.score is None)
    summary = JudgeSummary(
        judge=name,
        mean=mean(mean([verdict.score for verdict in one]) for one in passes),
        n=len(scores),
        bounds=mean_bounds(scores, n_expected),
        dropped=dict(sorted(dropped.items())),
        n_incomplete=sum(
            verdict.score is not None and any(pair.score is None for pair in verdict.comparisons)
            for verdict in verdicts
        ),
        n_reused=sum(verdict.reused for verdict in verdicts),
        order_flips=sum(pair.order_flip for verdict in verdicts for pair in verdict.comparisons),
    )
    if judge:
        model = None if candidate.provider == "app" else candidate.model
        shared = shared_labs([judge], {candidate.candidate: model})
        summary.shared_lab = shared[0].lab if shared else None
        served = sorted({verdict.served_model for verdict in verdicts if verdict.served_model})
        summary.substitutes = [
            one for one in served if is_substitution(judge.called.model, one, provider=judge.called.provider)
        ]
    return summary
