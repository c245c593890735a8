"""Taking the evidence, and nothing else, from a report that was made elsewhere."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from core import limits
from core.errors import BadInput, Problem
from core.schema import check_name
from core.values import Value
from evaluations.scoring.method import build_metrics
from evaluations.scoring.results import CaseResult, EvaluationResult, OutputResult
from evaluations.scoring.sameness import incumbent_references
from reports.records.evidence import Evidence, Votes, evidence_of, own_labs, work_out
from reports.records.format import Comparison, FrozenReport
from reports.records.push_format import SentReport
from reviews.questions import Question
from reviews.questions.kinds import output_kinds
from reviews.stats.rating_results import RatedQuestion
from reviews.stats.results import Review

# Some libraries overshoot a perfect score in the last digit.
_PERFECT = 1 + 1e-9
_LARGEST = 1e18
# Scores cannot show these caveats, so a report that was cut down to its scores would slip past the gate.
_MARKED_ON_OUTPUTS = {"truncated", "placeholder"}


def pushed_evidence(sent: FrozenReport, *, file: str) -> Evidence:
    answered: dict[str, None] = {}
    in_cases = next(_case_faults(sent.cases, answered), None)
    names = _candidates(sent, answered)
    if cause := next(_faults(sent, names, in_cases), None):
        raise BadInput(Problem(cause, file=file))
    evidence = evidence_of(sent)
    return evidence._replace(
        study=sent.study.model_copy(update={"candidates": names}),
        evaluation=sent.evaluation and _evaluation(sent.evaluation, sent),
        # A stop is a finding in words. The votes say what it said, if it is true.
        rounds=[Votes(facts.model_copy(update={"stop": None}), votes) for facts, votes in evidence.rounds],
        comparison=_comparison(sent),
        question_comparisons=[
            Comparison(review_id=one.id)
            for one in sent.reviews
            if sent.shows_text_of(one) and (one.rated_questions or one.more_questions)
        ],
        usage=[],
        imported_scores=[],
        decision=None,
        pushed=True,
    )


def recompute(sent: SentReport, *, file: str) -> FrozenReport:
    if sent.lacks_votes:
        cause = "has the totals of a review, but not its votes. Send the votes, or leave the review out"
        raise BadInput(Problem(cause, file=file))
    try:
        report = work_out(pushed_evidence(sent.as_report(), file=file))
    except (ArithmeticError, ValueError):
        raise BadInput(Problem("holds numbers from which no figures follow", file=file)) from None
    stated, found = ({one.code for one in each.caveats} for each in (sent, report))
    if lost := sorted(_MARKED_ON_OUTPUTS & stated - found):
        cause = f"has the blocking caveat {lost[0]}, but does not say of which outputs. Send the whole report"
        raise BadInput(Problem(cause, file=file))
    return report


def _candidates(sent: FrozenReport, answered: Iterable[str]) -> list[str]:
    names = [*sent.study.candidates, *answered]
    names += [one.candidate for one in sent.evaluation.candidates] if sent.evaluation else []
    for review in sent.reviews:
        voted = {name for vote in chain(review.votes, *review.more_votes) for name in (vote.a, vote.b)}
        names += [*review.candidates, *sorted(voted.union(one.candidate for one in review.given_ratings))]
    return list(dict.fromkeys(names))


def _case_faults(cases: Iterable[CaseResult], answered: dict[str, None]) -> Iterator[str]:
    """The candidates are noted in `answered` on the way, which spares another reading."""
    seen = set()
    for case in cases:
        if case.id in seen:
            yield "has two cases with one id"
        seen.add(case.id)
        if len({(one.candidate, one.pass_number) for one in case.outputs}) < len(case.outputs):
            yield f"case {case.id!r} has one candidate's pass twice"
        for output in case.outputs:
            answered[output.candidate] = None
            if cause := _output_fault(output):
                yield f"case {case.id!r}: the output of {output.candidate} {cause}"


def _faults(sent: FrozenReport, names: Sequence[str], in_cases: str | None) -> Iterator[str]:
    if not sent.cases and not any(review.votes or review.given_ratings for review in sent.reviews):
        yield "has no cases and no votes, so there is no evidence to store"
    if sent.evaluation and len(sent.cases) < sent.evaluation.n_cases:
        yield f"has {len(sent.cases):,} of its evaluation's {sent.evaluation.n_cases:,} cases. Send them all"
    if len(names) > limits.CANDIDATES:
        yield f"has more than the limit of {limits.CANDIDATES} candidates"
    for name in names:
        check_name(name, field="candidate")
    if in_cases:
        yield in_cases
    for review in sent.reviews:
        if len(review.more_questions) > limits.QUESTIONS:
            yield f"review {review.id!r} has more than the limit of {limits.QUESTIONS} questions"
        if any(vote.a == vote.b for vote in chain(review.votes, *review.more_votes)):
            yield f"review {review.id!r} has a vote on a candidate against itself"
        if any(one.a == one.b or not {one.a, one.b} <= {*review.candidates} for one in review.pending):
            yield f"review {review.id!r} has a pending pair that is not of two of its candidates"
        yield from (f"review {review.id!r} has {cause}" for cause in _rating_faults(review))


def _rating_faults(review: Review) -> Iterator[str]:
    asked, kinds = {one.question: one for one in review.rated_questions}, output_kinds()
    if not len(asked) == len(review.rated_questions) <= limits.IMPORTED_QUESTIONS:
        yield f"a rated question twice, or more than the limit of {limits.IMPORTED_QUESTIONS}"
    for name, one in asked.items():
        if one.type not in kinds or not -_LARGEST < one.scale[0] < one.scale[1] < _LARGEST:
            yield f"the question {name!r}, whose type or scale cannot be"
        if len(one.options) > limits.LABELS:
            yield f"more than the limit of {limits.LABELS} labels for {name!r}"
    for rating in review.given_ratings:
        question = asked.get(rating.question)
        if question is None or not _fits(rating.value, question, kinds[question.type]):
            yield f"a rating of case {rating.case!r} that is no answer to {rating.question!r}"


def _fits(value: Value, asked: RatedQuestion, kind: type[Question]) -> bool:
    if not kind.is_answer(value):
        return False
    number = kind.measure(value)
    return number is None or asked.scale[0] <= number <= asked.scale[1]


def _output_fault(one: OutputResult) -> str | None:
    numbers = [one.cost_usd, one.latency_ms, one.input_tokens, one.output_tokens, *one.metrics.values()]
    if not _within([one.quality, *(verdict.score for verdict in one.verdicts)], _PERFECT):
        return "has a score that is not from 0 to 1"
    signed = [*(one.facts or {}).values(), *(one.imported_scores or {}).values()]
    if not _within(numbers, _LARGEST) or not all(map(math.isfinite, signed)):
        return "has a negative or endless number"
    if not 1 <= one.pass_number <= limits.PASSES:
        return f"has a pass that is not from 1 to {limits.PASSES}"
    if one.error is not None and (one.quality is not None or one.verdicts):
        return "has both an error and a score"
    return None


def _within(numbers: Iterable[float | None], most: float) -> bool:
    return all(0 <= number <= most for number in numbers if number is not None)


def _comparison(sent: FrozenReport) -> Comparison | None:
    """A report holds no imported verdicts, and says only which outputs differ from today's."""
    review = next((one for one in sent.reviews if sent.judges and one.id == sent.judges[0].review_id), None)
    if review is None:
        return None
    changed = [] if sent.shows_text_of(review) else None if sent.evaluation_is_stale else review.replaced
    if changed is None:
        return None
    return Comparison(review_id=review.id, changed=sorted(changed), own_labs=own_labs(sent.judges))


def _evaluation(result: EvaluationResult, sent: FrozenReport) -> EvaluationResult:
    """A corpus metric is pooled from the text. Without the text it is left out, and not taken on trust."""
    corpus = _corpus_metrics(result, sent.cases) if sent.receipts else {}
    candidates = [
        one.model_copy(update={"corpus_metrics": corpus.get(one.candidate, {}), "source_url": None})
        for one in {one.candidate: one for one in result.candidates}.values()
    ]
    return result.model_copy(update={"candidates": candidates})


def _corpus_metrics(
    result: EvaluationResult, cases: Sequence[CaseResult]
) -> dict[str, dict[str, float | None]]:
    pooled = [metric for metric in build_metrics(result.method) if metric.definition.pool]
    answers, references = defaultdict(list), {}
    for case in cases if pooled else ():
        references[case.id] = case.reference
        for one in case.outputs:
            if one.output is not None:
                answers[one.candidate].append((case.id, one.pass_number, one.output))
    if result.sameness:
        references = incumbent_references(answers.get(result.method.incumbent or "", []))
    return {
        name: {
            metric.name: metric.score(
                [row[2] for row in rows], [references.get(row[0]) for row in rows]
            ).corpus
            for metric in pooled
        }
        for name, rows in answers.items()
    }
