"""The explorer's cases as a file."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any

from django.utils.text import slugify
from pydantic import Field
from pydantic_core import to_json

from core.figures import UNNAMED_REVIEWER
from core.media import without_media
from core.schema import Result
from core.streaming import json_with_lists
from core.values import Value
from evaluations.models import Study
from evaluations.scoring.results import CaseResult, EvaluationResult, OutputResult
from reports.figures.tallies import TALLY_COLUMNS, vote_cells
from reports.rendering.spreadsheet import CASE_COLUMNS, USAGE_COLUMNS
from workspace.explorer.cases import ShownCase, ShownOutput, shown_cases
from workspace.explorer.filters import CaseFilters, matching_cases
from workspace.explorer.scope import Scope
from workspace.exports.answers import Answers
from workspace.exports.pairs import preference_pairs


class ExportedCase(CaseResult):
    votes: list[dict[str, Value]] = Field(
        description="People's standing votes. `same_text` is false for one cast on other text than this."
    )
    imported_verdicts: list[dict[str, Value]] = Field([], description="Models' choices that came in files.")
    ratings: list[dict[str, Value]] = Field([], description="People's answers about one output.")
    further_votes: list[dict[str, Value]] = Field([], description="Files' votes on further questions.")


class CasesDocument(Result):
    """The shape that `CasesExport.document` writes."""

    study_id: str
    study: str
    dataset_version: int
    evaluation: EvaluationResult | None
    cases: list[ExportedCase]


class CasesExport:
    title = "Cases"

    def __init__(self, study: Study, filters: CaseFilters) -> None:
        self.stem = f"{slugify(study.name, allow_unicode=True) or study.id}-cases"
        self._scope = Scope(study, filters.evaluation)
        self.study_ids = [study.id]
        self.evaluation_ids = [self._scope.evaluation.id] if self._scope.evaluation else []
        self._ids = list(matching_cases(self._scope, filters))

    def table(self) -> Iterator[Sequence[Value]]:
        """A row for each output, and one for a case that has none."""
        result = self._scope.result
        metrics = [info.name for info in result.metrics] if result else []
        summaries = (judge for one in result.candidates for judge in one.judges) if result else ()
        judges = list(dict.fromkeys(summary.judge for summary in summaries))
        verdicts = [f"{judge} {part}" for judge in judges for part in ("score", "reason")]
        headers = [
            *CASE_COLUMNS,
            *metrics,
            *verdicts,
            *USAGE_COLUMNS,
            "imported_scores",
            "context",
            "sources",
            *TALLY_COLUMNS,
            "reasons",
            "further_answers",
            "imported_verdicts",
        ]
        yield headers
        for shown in shown_cases(self._scope, self._ids):
            case = shown.case
            head = [case.id, without_media(case.input), without_media(case.reference), ", ".join(case.tags)]
            if not shown.outputs:
                yield (
                    [*head, *[None] * (headers.index("context") - len(head)), case.context]
                    if case.context
                    else head
                )
            for output in shown.outputs:
                yield [
                    *head,
                    *_scores(output.result, metrics, judges),
                    case.context,
                    output.result.sources,
                    *vote_cells(output.result.candidate, output.votes),
                    _answers_cell(shown, output),
                    _verdicts_cell(shown, output),
                ]

    def document(self) -> Iterator[bytes]:
        scope = self._scope
        head: dict[str, object] = {
            "study_id": scope.study.id,
            "study": scope.study.name,
            "dataset_version": scope.version,
            "evaluation": scope.result,
        }
        return json_with_lists(to_json(head), cases=map(case_json, shown_cases(scope, self._ids)))

    def answers(self, round_id: str) -> Answers:
        study = self._scope.study
        return Answers(study, set(self._ids) if study.dataset_version else None, round_id)

    def pairs(self) -> Iterator[dict[str, Value]]:
        return preference_pairs(self._scope.study, self._ids)


def case_json(shown: ShownCase) -> list[bytes]:
    votes: list[Any] = [
        vote._asdict() | {"answers": [one._asdict() for one in vote.answers]} for vote in shown.votes
    ]
    verdicts = list(map(asdict, shown.verdicts))
    ratings: list[Any] = [
        {
            "question": said.asked.question,
            "candidate": candidate,
            "value": said.value,
            "reviewer": said.reviewer,
        }
        | {"round_id": round_id, "dataset_version": version, "same_text": same}
        for candidate, said, round_id, version, same in shown.ratings
    ]
    case = ExportedCase.model_construct(
        **dict(shown.case),
        votes=votes,
        imported_verdicts=verdicts,
        ratings=ratings,
        further_votes=list(map(asdict, shown.further_votes)),
    )
    return [to_json(case)]


def _answers_cell(shown: ShownCase, output: ShownOutput) -> str | None:
    lines = [
        f"{vote.reviewer}: {answer.question} {words}"
        for vote in output.votes
        for answer, words in vote.answers_in_words()
    ]
    name = output.result.candidate
    lines += [
        f"{one.reviewer or UNNAMED_REVIEWER}: {one.question} {one.outcome}"
        for one in shown.further_votes
        if one.same_text and name in (one.a, one.b) and output is shown.first_passes[name]
    ]
    lines += [f"{one.who}: {one.asked.title} {one.words}" for one in output.said]
    return "\n".join(lines) or None


def _verdicts_cell(shown: ShownCase, output: ShownOutput) -> str | None:
    """They go with a candidate's first pass, as votes do."""
    name = output.result.candidate
    own = [one for one in shown.verdicts if one.same_text and name in (one.a, one.b)]
    if not own or output is not shown.first_passes[name]:
        return None
    return "\n".join(
        f"{one.judge}: {one.outcome}" + (f". {one.reason} (A was {one.a})" if one.reason else "")
        for one in own
    )


def _scores(output: OutputResult, metrics: list[str], judges: list[str]) -> list[Value]:
    verdicts = {one.judge: (one.score, one.reason or one.error) for one in output.verdicts}
    return [
        *(output.candidate, output.pass_number, without_media(output.output), output.error, output.quality),
        *(output.metrics.get(name) for name in metrics),
        *(cell for judge in judges for cell in verdicts.get(judge, (None, None))),
        *(getattr(output, name) for name in USAGE_COLUMNS),
        dict(output.imported_scores) if output.imported_scores else None,
    ]
