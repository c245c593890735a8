"""New verdicts on the outputs that a report holds."""

import hashlib
from collections.abc import Mapping, Sequence
from typing import Any

from pydantic_core import to_json

from core.answers import reasoning_of
from core.errors import BadInput
from core.figures import listed
from core.media import media_in
from evaluations.judging import Panel
from evaluations.models import Evaluation, Study
from evaluations.readers.rows import Batch, CaseRow, OutputRow
from evaluations.runs.given_scores import scorer_names, store_handed
from evaluations.runs.preflight import Plan, preflight
from evaluations.runs.preflight_calls import who_sees
from evaluations.runs.scores import Existing
from evaluations.runs.spec import DETAILS, Spec, narrowed, overridden, with_default_judges
from evaluations.runs.starting import check_retry, seal_evaluation
from evaluations.runs.study_after_import import StudyAfterImport
from evaluations.scoring.method import JUDGE
from evaluations.scoring.results import CaseResult, EvaluationResult, OutputResult
from evaluations.selectors import case_results
from evaluations.studies import ensure_study, lookup_study
from evaluations.versioning.staging import by_case, staged
from teams.models import Team


class Rejudging:
    """Works in the report's own study if that is here, and else in a new one made from the report."""

    def __init__(
        self, *, team: Team, study_name: str, result: EvaluationResult | None, cases: Sequence[CaseResult]
    ) -> None:
        if result is None or result.quality_metric != JUDGE:
            ranked = f"is ranked by {result.quality_metric}" if result else "has no evaluation"
            raise BadInput(f"This report {ranked}. Only one whose quality metric is judge can be rejudged.")
        outputs = [output for case in cases for output in case.outputs]
        if not outputs or any(one.output is None and one.error is None for one in outputs):
            raise BadInput("This report lacks the outputs' text, so there is nothing for a judge to read.")
        self._team, self._result, self._cases = team, result, cases
        self._batch = _rows(cases)
        self._name = f"{study_name[:150]} (from {_digest(self._batch)})"
        here = Evaluation.objects.filter(study__team=team, id=result.id).first()
        if here and _rows(list(case_results(here.study, here))) == self._batch:
            self._study: Study | None = here.study
            self._version: int | None = here.dataset_version
            self.upcoming = StudyAfterImport(here.study, version=here.dataset_version)
        else:
            if any(
                media_in([case.input, case.reference, *(one.output for one in case.outputs)])
                for case in cases
            ):
                raise BadInput(
                    "This report names images or audio, which only its own study holds. Rejudge it there."
                )
            self._study = self._version = None
            self.upcoming = StudyAfterImport(lookup_study(team=team, name_or_id=self._name), self._batch)

    def spec(self, options: Mapping[str, Any]) -> Spec:
        """The old method, with other judges. The old cap was for the old run."""
        kept = narrowed(Spec, self._result.method, judges=[], quality_metric=JUDGE, max_spend_usd=None)
        return with_default_judges(overridden(kept, {**options, "fresh": True}))

    def preflight(self, spec: Spec) -> Plan:
        plan = preflight(spec, self.upcoming, self._team.id, scorers=scorer_names(spec))
        check_retry(self.upcoming.study, plan)
        return plan

    def seal(self, plan: Plan) -> Evaluation:
        # The user's scorers are not at hand, and the outputs are the same, so their scores stay.
        outputs = [(case.id, one) for case in self._cases for one in case.outputs]
        kept = {
            name: {(id, one.candidate, one.pass_number): one.metrics.get(name) for id, one in outputs}
            for name in scorer_names(plan.method)
        }
        return seal_evaluation(
            study=self._study or self._import(),
            plan=plan,
            dataset_version=self._version,
            when_stored=lambda evaluation: store_handed(evaluation, kept),
        )

    def scores(self) -> Existing:
        return {
            (case.id, one.candidate, one.pass_number): (
                one.quality,
                any(said.taught_on for said in one.verdicts),
            )
            for case in self._cases
            for one in case.outputs
        }

    def _import(self) -> Study:
        study = ensure_study(team=self._team, name=self._name)
        with staged(study, self._batch.name) as stage:
            # The result has them by rank, and the cases in the order that they were handed in.
            order = [one.candidate for one in self._cases[0].outputs]
            for one in sorted(
                self._result.candidates, key=lambda one: [*order, one.candidate].index(one.candidate)
            ):
                stage.set_candidate(one.candidate, one.model_dump(include={*DETAILS, "recipe"}))
            for cases, outputs in by_case(self._batch):
                stage.add(cases, outputs)
        return study


def third_parties(panel: Panel) -> str:
    """Says who will see the data."""
    seen = ["inputs", "references", "outputs", *(["evidence"] if panel.judge_evidence else [])]
    return f"The report's {listed(seen)} will be sent to {who_sees(panel.judges)}."


def _rows(cases: Sequence[CaseResult]) -> Batch:
    return Batch(
        "the report",
        cases=[
            CaseRow(case.id, case.input, case.reference, tuple(case.tags), case.context) for case in cases
        ],
        outputs=[_row(case.id, one) for case in cases for one in case.outputs if not one.judged_again],
    )


def _row(case_id: str, one: OutputResult) -> OutputRow:
    details = one.model_dump(
        include={"call", "facts", "evidence", "imported_scores", "sources"}, exclude_defaults=True
    )
    if one.reasoning and one.reasoning != reasoning_of(one.output, None):
        details["reasoning"] = one.reasoning
    usage = one.cost_usd, one.latency_ms, one.input_tokens, one.output_tokens
    return OutputRow(case_id, one.candidate, one.pass_number, one.output, one.error, *usage, details or None)


def _digest(batch: Batch) -> str:
    """Names the study after its content, so that the same command finds it again."""
    return hashlib.sha256(to_json([batch.cases, batch.outputs])).hexdigest()[:8]
