"""One run against another, on the cases that they share."""

import heapq
from collections.abc import Iterable

from pydantic_core import to_jsonable_python

from core.figures import count, listed
from core.schema import Result
from core.values import Value, dig
from evaluations.judging import Panel
from evaluations.metrics import MetricSpec, build_metric, metric_names
from evaluations.metrics.given import SCORER
from evaluations.scoring.bounds import Bounds, at_least
from evaluations.scoring.differences import paired_difference
from evaluations.scoring.method import JUDGE
from evaluations.scoring.sample import mean
from reports.checks.earlier_scores import scores_stand
from reports.checks.runs import Entrant, Run, RunEvaluation, entrant

CASES_SHOWN = 10
_PANEL_SETTINGS = ("judge_mode", "against", "judge_instructions", "rubric", "role_rubrics", "judge_evidence")


class Drift(Result):
    """The cases that do not match on id, input and reference."""

    added: list[str]
    removed: list[str]
    changed: list[str]

    @property
    def cases(self) -> list[str]:
        return [*self.changed, *self.added, *self.removed]

    def describe(self) -> str:
        parts = [f"{count(len(ids), 'case')} {how}" for how, ids in self if ids]
        return f"Corpus drift: {listed(parts)} since the reference run."


class CaseChange(Result):
    id: str
    reference_quality: float
    quality: float
    change: float


class Comparison(Result):
    candidate: str
    reference_candidate: str
    n_shared: int
    drift: Drift
    differs_in: list[str]
    """How the two were scored differently. If in any way, their scores are not compared."""
    regression: Bounds | None = None
    """The reference's quality less this run's, over all shared cases."""
    n_paired: int = 0
    """The shared cases that both have a score for. The figures below are about these."""
    quality: float | None = None
    reference_quality: float | None = None
    change: float | None = None
    change_interval: tuple[float, float] | None = None
    n_worse: int = 0
    n_better: int = 0
    regressed: list[CaseChange] = []
    """The largest drops."""
    improved: list[CaseChange] = []
    no_longer_scored: list[str] = []


def counterpart(
    now: Entrant, reference: Run, name: str | None, *, option: str = "reference_candidate"
) -> Entrant:
    """In the reference run: the one named, else the namesake, else the only one."""
    return entrant(reference, name or (now.name if now.name in reference.candidates else None), option=option)


def compare(now: Entrant, before: Entrant) -> Comparison:
    new, old = now.cases, before.cases
    shared = [case_id for case_id, text in new.items() if old.get(case_id) == text]
    scored_now, scored_before = _how_entrant_scored(now), _how_entrant_scored(before)
    result = Comparison(
        candidate=now.name,
        reference_candidate=before.name,
        n_shared=len(shared),
        drift=Drift(
            added=[case_id for case_id in new if case_id not in old],
            removed=[case_id for case_id in old if case_id not in new],
            changed=[case_id for case_id, text in new.items() if old.get(case_id, text) != text],
        ),
        differs_in=[name for name, how in scored_now.items() if scored_before.get(name, how) != how],
    )
    if now.methodology_version != before.methodology_version and not (
        result.differs_in or (scores_stand(before) and scores_stand(now))
    ):
        result.differs_in.append("methodology version")
    if shared and not result.differs_in:
        result.regression = _drop(before.bounds_over(shared), now.bounds_over(shared))
        means = now.sample.case_means, before.sample.case_means
        _add_changes(result, shared, *means, _copies_in_both(now, before))
    return result


def _copies_in_both(now: Entrant, before: Entrant) -> dict[str, str]:
    new = now.read_originals()
    old = before.read_originals() if new else {}
    firsts: dict[tuple[str, str], str] = {}
    return {id: firsts.setdefault((new.get(id, id), old.get(id, id)), id) for id in now.cases} if old else {}


def _drop(before: Bounds, now: Bounds) -> Bounds:
    low = None if before.low is None or now.high is None else before.low - now.high
    high = None if before.high is None or now.low is None else before.high - now.low
    return Bounds(low=low, high=high, n_missing=before.n_missing + now.n_missing)


def _add_changes(
    result: Comparison,
    shared: Iterable[str],
    now: dict[str, float],
    before: dict[str, float],
    originals: dict[str, str],
) -> None:
    old = {case_id: before[case_id] for case_id in shared if case_id in before}
    paired = [case_id for case_id in old if case_id in now]
    result.n_paired, result.change = len(paired), mean(now[case_id] - old[case_id] for case_id in paired)
    ends = paired_difference(result.candidate, result.reference_candidate, now, old, originals).interval
    if ends and result.change is not None:
        # Copies count in the change, as in the qualities, but make it no surer.
        result.change_interval = min(ends[0], result.change), max(ends[1], result.change)
    result.quality, result.reference_quality = (mean(map(scores.get, paired)) for scores in (now, old))
    result.no_longer_scored = [case_id for case_id in old if case_id not in now]
    worse = [case_id for case_id in paired if not at_least(now[case_id], old[case_id])]
    better = [case_id for case_id in paired if not at_least(old[case_id], now[case_id])]
    result.n_worse, result.n_better = len(worse), len(better)
    result.regressed, result.improved = (
        [
            CaseChange(id=one, reference_quality=old[one], quality=now[one], change=now[one] - old[one])
            for one in heapq.nlargest(CASES_SHOWN, moved, key=lambda one: abs(now[one] - old[one]))
        ]
        for moved in (worse, better)
    )


def how_scored(evaluation: RunEvaluation) -> dict[str, object]:
    """The settings that give a score its meaning."""
    name = evaluation.quality_metric
    metric, options = evaluation.quality_settings
    how: dict[str, object] = {
        "quality metric": (metric, _with_defaults(metric, options)),
        "source of references": evaluation.incumbent if evaluation.sameness else None,
    }
    if metric == SCORER:
        # Its file may be moved or renamed.
        how["quality metric"], how["version of the scorer's code"] = (metric, name), dig(options, "code")
    if name == JUDGE:
        method = Panel().model_dump(mode="json") | evaluation.method
        how["panel"] = _lessons(method.get("judges")), [method.get(setting) for setting in _PANEL_SETTINGS]
    return how


def _how_entrant_scored(one: Entrant) -> dict[str, object]:
    how, method = how_scored(one.evaluation), one.evaluation.method
    if "panel" in how:
        # A pairwise score is a share of wins, so it depends on who else took part.
        rivals = set(one.evaluation.names) - {one.name} if method.get("judge_mode") == "pairwise" else None
        how["panel"] = how["panel"], one.judges, dig(method, "roles", one.name), rivals
    return how


def _lessons(judges: Value) -> list[str]:
    """Two versions of a taught judge are two judges."""
    named = judges if isinstance(judges, list) else []
    return sorted(str(one["digest"]) for one in named if isinstance(one, dict) and "digest" in one)


def _with_defaults(name: str, options: Value) -> Value:
    """An option that a report does not state, or that came after it, is taken to have had its default."""
    if name not in metric_names() or not isinstance(options, dict):
        return options
    return {**to_jsonable_python(build_metric(MetricSpec(name=name)).options), **options}
