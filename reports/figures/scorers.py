"""Setting judges, the panel and metrics against the people of one review."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from core.values import Choice
from evaluations.judging import Verdict, combine, combine_scores
from evaluations.scoring.results import CaseResult, EvaluationResult, OutputResult
from reviews.stats.facts import Ballot
from reviews.stats.judges.results import ImportedJudge, JudgeResult, QuestionAgreement, Scorer
from reviews.stats.rating_results import Rating
from reviews.stats.results import Review

PANEL = "panel"


class ScoredOutput(NamedTuple):
    """The part of an `OutputResult` that is read here, which is far quicker to make."""

    candidate: str
    pass_number: int
    error: str | None
    metrics: dict[str, float | None]
    verdicts: Sequence[Verdict]


class ScoredCase(NamedTuple):
    id: str
    outputs: list[ScoredOutput]


_Case = CaseResult | ScoredCase
_Output = OutputResult | ScoredOutput


def against_people(
    review: Review,
    evaluated: Iterable[Scorer],
    imported: Iterable[ImportedJudge],
    own_lab: Callable[[Scorer], Iterable[str]],
    *,
    reasons: bool = True,
) -> list[JudgeResult]:
    """`own_lab` gives the candidates that a scorer's own lab made."""
    # The statistics need numpy, which a study without votes should not wait for.
    from reviews.stats.judges.comparison import compare_with_people

    scorers = _with_imported(evaluated, imported)
    for scorer in scorers:
        scorer.own_lab = frozenset(own_lab(scorer))
    return compare_with_people(review, review.votes, scorers, evidence=reasons)


def against_each_question(
    review: Review, evaluated: Iterable[Scorer], imported: Iterable[ImportedJudge]
) -> list[QuestionAgreement]:
    from reviews.stats.judges.by_question import compare_by_question

    return list(compare_by_question(review, _with_imported(evaluated, imported)))


def _with_imported(evaluated: Iterable[Scorer], imported: Iterable[ImportedJudge]) -> list[Scorer]:
    return [*evaluated, *(Scorer(one.judge, source="imported", choices=one.verdicts) for one in imported)]


def outputs_seen(ballots: Iterable[Ballot], ratings: Iterable[Rating]) -> dict[str, set[str]]:
    """By case, the candidates that any vote or rating is about."""
    seen: dict[str, set[str]] = defaultdict(set)
    for vote in ballots:
        seen[vote.case].update((vote.a, vote.b))
    for rating in ratings:
        seen[rating.case].add(rating.candidate)
    return seen


def evaluation_scorers(
    evaluation: EvaluationResult, cases: Iterable[_Case], changed: Collection[tuple[str, str]] = ()
) -> list[Scorer]:
    """`changed` has the (case, candidate) whose text the people did not see."""
    signs = {one.name: -1 if one.lower_is_better else 1 for one in evaluation.metrics if one.name != "judge"}
    metrics = {name: Scorer(name, "metric") for name in signs}
    judges = {judge.name: Scorer(judge.name) for judge in evaluation.method.judges}
    panel, is_panel = Scorer(PANEL, "panel"), False
    for case in cases:
        shown = {one.candidate: one for one in _first_passes(case) if (case.id, one.candidate) not in changed}
        for name, output in shown.items():
            for metric, sign in signs.items():
                if (value := output.metrics.get(metric)) is not None:
                    metrics[metric].scores[case.id, name] = sign * value
            for verdict in output.verdicts:
                if verdict.judge in judges and not verdict.taught_on:
                    add_verdict(judges[verdict.judge], case.id, name, verdict, shown)
            if len(output.verdicts) > 1 and not any(one.taught_on for one in output.verdicts):
                is_panel = True
                _add_consensus(panel, case.id, output, shown)
    return [*judges.values(), *([panel] if is_panel else []), *metrics.values()]


def _first_passes(case: _Case) -> Iterator[_Output]:
    """Reviewers see each candidate's first pass, and never an error."""
    # By name too, so that reasons are listed alike however the outputs were read.
    outputs: Sequence[_Output] = case.outputs
    ordered = sorted(outputs, key=lambda output: (output.candidate, -output.pass_number))
    return (one for one in {output.candidate: output for output in ordered}.values() if one.error is None)


def add_verdict(scorer: Scorer, case: str, candidate: str, verdict: Verdict, shown: Collection[str]) -> None:
    if not verdict.comparisons and verdict.score is not None:
        scorer.scores[case, candidate] = verdict.score
        if verdict.reason:
            scorer.reasons[case, candidate] = verdict.reason
    # The other order is among the opponent's comparisons.
    scorer.choices += [
        Ballot(case, candidate, one.opponent, _choice(one.shown_first), reason=one.reason)
        for one in verdict.comparisons
        if one.score is not None and one.shown_first is not None and one.opponent in shown
    ]


def _add_consensus(panel: Scorer, case: str, output: _Output, shown: Collection[str]) -> None:
    against = defaultdict(list)
    for verdict in output.verdicts:
        for one in verdict.comparisons:
            against[one.opponent].append(one.score)
    for opponent, scores in against.items():
        median = combine_scores(scores).median
        if median is not None and output.candidate < opponent and opponent in shown:
            panel.choices.append(Ballot(case, output.candidate, opponent, _choice(median)))
    if not against and (median := combine(output.verdicts).median) is not None:
        panel.scores[case, output.candidate] = median
        if said := [f"{one.judge}: {one.reason}" for one in output.verdicts if one.reason]:
            panel.reasons[case, output.candidate] = "\n".join(said)


def _choice(score: float) -> Choice:
    return "a" if score > 0.5 else "b" if score < 0.5 else "tie"
