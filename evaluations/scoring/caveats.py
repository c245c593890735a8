"""What a reader should know before comparing an evaluation's candidates."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence

from core.caveats import Caveat, caveat
from evaluations.judging.consensus import EXISTING
from evaluations.scoring.results import CandidateResult, EvaluationResult

SMALL_SAMPLE = 30
_EVIDENCE_PROBLEMS = {
    "missing": "was missing",
    "other_revision": "came from another revision",
    "cut": "was cut short",
}


def evaluation_caveats(result: EvaluationResult) -> list[Caveat]:
    """From the stored figures alone. The blocking ones come first."""
    return [*_coverage(result), *_soundness(result), *_context(result), *_judging(result)]


def _coverage(result: EvaluationResult) -> Iterator[Caveat]:
    candidates = result.candidates
    if not result.same_cases:
        yield caveat(
            "different_subsets",
            "The candidates' means cover different cases, so they are not directly comparable: "
            f"{result.n_shared_cases} of {result.n_cases} are scored for every candidate.",
        )
    if len({one.n_scored for one in candidates}) > 1:
        counts = ", ".join(f"{one.candidate} {one.n_scored}" for one in candidates)
        yield caveat("unequal_counts", f"The candidates have different numbers of scored cases: {counts}.")
    if unanswered := _joined(
        f"{one.candidate}: {one.n_errors} failed, {one.n_missing} missing"
        for one in candidates
        if one.n_errors or one.n_missing
    ):
        yield caveat(
            "unanswered_cases", f"Some cases have no answer, and are left out of the means ({unanswered})."
        )


def _soundness(result: EvaluationResult) -> Iterator[Caveat]:
    if counts := _counts(result.candidates, lambda one: one.n_truncated):
        yield caveat(
            "truncated", f"Some outputs were cut off at their token cap ({counts}). Raise it and run again."
        )
    if partial := _joined(
        f"{one.candidate}: {gate.bounds.n_missing} for {gate.metric}"
        for one in result.candidates
        for gate in (one.bar, *one.gates)
        if gate and gate.bounds.n_missing
    ):
        yield caveat(
            "partial_gate",
            f"The bar or a gate was applied with values missing ({partial}). "
            "A candidate passes only if it would whatever those values are.",
        )
    if counts := _counts(result.candidates, lambda one: one.n_placeholders):
        yield caveat(
            "placeholder",
            f"Some outputs or verdicts are the demo provider's placeholders, and mean nothing ({counts}).",
        )


def _context(result: EvaluationResult) -> Iterator[Caveat]:
    candidates = result.candidates
    if result.sameness:
        yield caveat(
            "sameness",
            f"There are no references, so outputs were scored against those of {result.incumbent}. "
            "This measures sameness, not truth: a better answer that differs scores lower.",
        )
    if result.n_cases < SMALL_SAMPLE:
        yield caveat(
            "small_sample",
            f"With fewer than {SMALL_SAMPLE} cases ({result.n_cases} here), scores may not generalise.",
        )
    if result.incumbent is None:
        yield caveat(
            "no_incumbent", "No incumbent was named, so nothing is compared with what is in use today."
        )
    swaps = [(one.model, served) for one in candidates for served in one.substitutes]
    swaps += [
        (judge.judge, served) for one in candidates for judge in one.judges for served in judge.substitutes
    ]
    if swapped := _joined(f"{served} in place of {named}" for named, served in swaps):
        yield caveat("substituted_model", f"A provider served another model than the one named: {swapped}.")
    unpriced = [
        f"{one.candidate}: "
        + (f"{one.n_priced} of {one.n_outputs} outputs priced" if one.n_priced else "no price")
        for one in candidates
        if not one.cost_complete
    ]
    if any(judge.n for one in candidates for judge in one.judges) and not result.judge_cost_complete:
        unpriced.append("the judges: " + ("no price" if result.judge_cost_usd is None else "priced in part"))
    if unpriced:
        yield caveat(
            "unpriced",
            f"Some costs are unknown or incomplete, and are not taken as zero ({_joined(unpriced)}).",
        )


def failed_verdicts(result: EvaluationResult) -> str | None:
    """Says which judges' verdicts are missing, if any are."""
    failed: Counter[str] = Counter()
    asked: Counter[str] = Counter()
    for judge in (judge for one in result.candidates for judge in one.judges if judge.judge != EXISTING):
        n_dropped = sum(n for cause, n in judge.dropped.items() if cause != "no_opponent")
        failed[judge.judge] += n_dropped + judge.n_incomplete
        asked[judge.judge] += n_dropped + judge.n
    counts = _joined(f"{name}: {n:,} of {asked[name]:,}" for name, n in failed.items() if n)
    return (
        f"Some verdicts failed ({counts}). Scores rest on the others, so retrying may change the ranking."
        if counts
        else None
    )


def _judging(result: EvaluationResult) -> Iterator[Caveat]:
    candidates = result.candidates
    if failed := failed_verdicts(result):
        yield caveat("failed_verdicts", failed)
    if counts := _counts(candidates, lambda one: one.n_disagreements):
        yield caveat(
            "judge_disagreement",
            f"The judges are more than a point apart on some cases, which need a person's review ({counts}).",
        )
    if shared := _joined(
        f"{judge.judge} and {one.candidate}, both {judge.shared_lab}"
        for one in candidates
        for judge in one.judges
        if judge.shared_lab
    ):
        yield caveat(
            "judge_same_lab", f"A judge comes from the same lab as a candidate, and may favour it ({shared})."
        )
    if flips := _joined(
        f"{flip.judge} alone picks {flip.pick or 'no winner'}" for flip in result.judge_flips
    ):
        subject = "Who leads" if result.bar is None else "The winner"
        yield caveat("single_judge_flip", f"{subject} depends on the judge: {flips}.")
    if any(one.judges and one.n_passes > 1 for one in candidates):
        yield caveat(
            "judge_variation",
            "Under a judge, variation between passes is the model's and the grader's together.",
        )
    if problems := _joined(
        f"{one.candidate}'s {name} {_EVIDENCE_PROBLEMS[problem]} for {count} of {one.n_outputs} outputs"
        for one in candidates
        for name, found in one.evidence_problems.items()
        for problem, count in found.items()
    ):
        yield caveat("judge_evidence", f"The judges did not get all the evidence named for them: {problems}.")
    if counts := _counts(candidates, lambda one: one.n_masks):
        yield caveat(
            "masked_names",
            f"Names that could reveal an output's maker were hidden from the judges ({counts}).",
        )


def _counts(candidates: Sequence[CandidateResult], count: Callable[[CandidateResult], int]) -> str:
    return _joined(f"{one.candidate}: {count(one)}" for one in candidates if count(one))


def _joined(parts: Iterable[str]) -> str:
    return "; ".join(dict.fromkeys(parts))
