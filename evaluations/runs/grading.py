"""Scoring one output at once, with nothing stored."""

import asyncio
from collections.abc import Sequence

from pydantic import Field, model_validator

from core.errors import BadInput
from core.media import media_in
from core.passages import Passages
from core.schema import Name, Result
from core.values import Value
from evaluations.judging import Consensus, Verdict, combine
from evaluations.providers.calls import Reply
from evaluations.providers.gateway import Gateway
from evaluations.readers.rows import CaseRow, OutputRow
from evaluations.runs.calling.known_replies import Question
from evaluations.runs.calling.provider_concurrency import Slots
from evaluations.runs.judges import Judges
from evaluations.runs.preflight_calls import call_problems, judge_samples
from evaluations.runs.spec import with_default_judges
from evaluations.scoring.method import JUDGE, Scorers, build_metrics, metric_order
from evaluations.taught_judges import lessons_of, sealed

# The caller is waiting, and so is one of the server's few threads.
TIMEOUT_SECONDS = 60


class GradeRequest(Scorers):
    input: Value = None
    output: Value
    reference: Value = None
    context: Passages = None
    sources: Passages = None
    """Each is a text, or a list of texts or of `{title, text, url}`. Judges see both."""
    evidence: dict[Name, str] = Field(default_factory=dict)
    """Named texts. Judges see those that `judge_evidence` names."""

    @model_validator(mode="after")
    def _can_be_graded(self) -> "GradeRequest":
        if self.output is None:
            raise ValueError("output is null, which means a failed call: there is nothing to grade")
        if media_in([self.input, self.output, self.reference]):
            raise ValueError("images and audio belong to a study, so they cannot be graded here")
        if self.judge_mode == "pairwise":
            raise ValueError("judge_mode is pairwise, but there is only one output")
        return self


class Grade(Result):
    quality: float | None
    metrics: dict[str, float | None]
    verdicts: list[Verdict]
    consensus: Consensus | None = None


def grade(request: GradeRequest, team_id: str | None = None) -> Grade:
    request = sealed(with_default_judges(request), team_id)
    metrics = build_metrics(request)
    if given := [metric.name for metric in metrics if metric.given]:
        raise BadInput(f"{given[0]} is not worked out by Evenhand, so it cannot grade here", field="metrics")
    scores = {
        metric.name: metric.score([request.output], [request.reference]).values[0] for metric in metrics
    }
    verdicts = _judge(request, team_id) if request.judges else []
    consensus = combine(verdicts, weighted=request.weighted) if verdicts else None
    if consensus:
        scores[JUDGE] = consensus.median
    first = metric_order(request)[0]
    quality = scores[first]
    if quality is not None and first != JUDGE:
        quality = metrics[0].quality(quality)
    return Grade(quality=quality, metrics=scores, verdicts=verdicts, consensus=consensus)


def _judge(request: GradeRequest, team_id: str | None) -> list[Verdict]:
    gateway = Gateway(timeout_seconds=TIMEOUT_SECONDS, shared_slot=Slots())
    if problems := call_problems(gateway, judge_samples(request)):
        raise BadInput(problems)
    judges = Judges(request, {"": None}, lessons=lessons_of(request, team_id))
    details = {"evidence": dict(request.evidence), "sources": request.sources}
    case = CaseRow("", request.input, request.reference, context=request.context)
    [hearing] = judges.hearings(case, [(0, OutputRow("", "", 1, request.output, details=details))])
    [entry] = judges.read(hearing, asyncio.run(_ask(gateway, hearing.questions())))
    return entry.judged.verdicts if entry.judged else []


async def _ask(gateway: Gateway, questions: Sequence[Question]) -> dict[str, Reply]:
    async with gateway:
        replies = await asyncio.gather(*(gateway.call(question.call) for question in questions))
    return {question.key: reply for question, reply in zip(questions, replies, strict=True)}
