"""The tools that change nothing. Their docstrings are what the model reads."""

import time
from typing import Annotated

from pydantic import Field

from core.errors import Conflict
from core.schema import Name, Text
from evaluations.models import Evaluation, Study
from evaluations.runs.states import FINISHED, UNFINISHED, progress_of
from evaluations.selectors import case_results, find_evaluation
from evaluations.studies import find_study
from evenhand.mcp.answers import (
    ANSWER_CHARACTERS,
    ITEMS,
    Running,
    Studies,
    StudyLine,
    case_text,
    clipped,
    standings_blocks,
)
from reports.build import build_report, chosen_evaluation
from reports.checks.policy import Policy
from reports.checks.rules import check
from reports.checks.writing import render_markdown as render_check
from reports.rendering.markdown import render_blocks, render_markdown
from reports.sections.why import why_blocks
from reports.why.loading import Subject
from reports.why.themes import explain
from teams.models import Team
from workspace.baselines.entrants import Entrants
from workspace.dashboard.studies import matching_studies
from workspace.explorer.cases import worst_cases
from workspace.searching import Words

StudyName = Annotated[Name, Field(description="The study's name or id. An experiment is a study.")]
WaitSeconds = Annotated[float, Field(ge=0, le=600, description="How long to wait for it to end.")]
# Less than the minute after which many clients give a call up.
WAIT_SECONDS = 50
_CASES_SHOWN = 5


class ReadingTools:
    def __init__(self, team: Team) -> None:
        self._team = team

    def list_studies(self, search: Words = "") -> Studies:
        """List the newest studies, or those whose name contains `search`."""
        found = matching_studies(self._team, search)
        lines = [StudyLine.model_validate(study, from_attributes=True) for study in found[:ITEMS]]
        return Studies(n_matching=found.count(), studies=lines)

    def get_evaluation(self, evaluation: Name, wait_seconds: WaitSeconds = WAIT_SECONDS) -> Running:
        """Wait for an evaluation that run_experiment started, and give its state and cost so far."""
        return wait_for(find_evaluation(team=self._team, evaluation_id=evaluation), wait_seconds)

    def get_report(self, study: StudyName, evaluation: Name | None = None) -> str:
        """Read a study's report: scores, votes and cost with intervals, then caveats. Pass the caveats on.

        It uses the latest evaluation unless one is named. get_cases has the texts.
        """
        report = build_report(self._study(study), evidence=False, evaluation_id=evaluation)
        text = render_markdown(report)
        if len(text) <= ANSWER_CHARACTERS:
            return text
        # What is cut must never be the caveats.
        caveats = "\n".join(f"- {one.text}" for one in report.caveats)
        parts = (
            report.headline,
            clipped(caveats, ANSWER_CHARACTERS // 4),
            clipped(text, ANSWER_CHARACTERS // 2),
        )
        return "\n\n".join(filter(None, parts))

    def get_standings(self, study: StudyName) -> str:
        """Read what people prefer, from every closed round's votes that still stand, with intervals.

        Votes on outputs that have since changed are set aside. open_round with `only_new` asks for those.
        """
        report = build_report(self._study(study), evidence=False)
        return str(clipped(render_blocks(standings_blocks(report)), ANSWER_CHARACTERS))

    def get_why(self, study: StudyName, candidate: Name | None = None, against: Name | None = None) -> str:
        """Read where a candidate loses, and why: tags, labels, marked passages and reviewers' reasons.

        The default is the best placed other than the incumbent, against all the others.
        """
        why = explain(self._study(study), Subject(candidate=candidate, against=against))
        return str(clipped(render_blocks(why_blocks(why)), ANSWER_CHARACTERS))

    def get_cases(
        self,
        study: StudyName,
        ids: Annotated[list[Text], Field(max_length=ITEMS)] | None = None,
        candidate: Name | None = None,
        characters: Annotated[int, Field(ge=1, description="The most of each text.")] = 400,
    ) -> str:
        """Read cases with their outputs, scores and judges' reasons.

        Without `ids`, it gives those with the lowest scores, of `candidate` if one is named.
        """
        found = self._study(study)
        evaluation = chosen_evaluation(found, None)
        cases = list(
            case_results(found, evaluation, ids or worst_cases(found, evaluation, candidate, _CASES_SHOWN))
        )
        for case in cases:
            case.outputs = [one for one in case.outputs if candidate in (None, one.candidate)]
        text = "\n\n".join(case_text(case, characters) for case in cases)
        return clipped(text, ANSWER_CHARACTERS) or "There are no such cases."

    def check_policy(
        self,
        study: StudyName,
        policy: Policy,
        candidate: Name | None = None,
        reference_evaluation: Name | None = None,
        reference_candidate: Name | None = None,
    ) -> str:
        """Check a candidate of the latest evaluation against a policy: it passes, fails or cannot be decided.

        Name the candidate if there are several. `max_regression` needs a reference evaluation.
        """
        evaluation = chosen_evaluation(self._study(study), None)
        if evaluation is None:
            raise Conflict("This study has no evaluation to check. Call run_experiment first.")
        entrants = Entrants()
        now, before = entrants.load(evaluation, candidate), None
        if reference_evaluation:
            reference = find_evaluation(team=self._team, evaluation_id=reference_evaluation)
            before = entrants.counterpart(now, reference, reference_candidate)
        return str(clipped(render_check(check(now, policy, before)), ANSWER_CHARACTERS))

    def _study(self, name: str) -> Study:
        return find_study(team=self._team, name_or_id=name)


def wait_for(evaluation: Evaluation, seconds: float) -> Running:
    deadline = time.monotonic() + seconds
    while evaluation.state in UNFINISHED and time.monotonic() < deadline:
        time.sleep(0.1)
        evaluation.refresh_from_db()
    steps = dict.fromkeys(UNFINISHED, "Call get_evaluation.") | dict.fromkeys(FINISHED, "Call get_report.")
    return Running(
        evaluation=evaluation.id,
        study=evaluation.study_id,
        state=evaluation.state,
        message=evaluation.message,
        progress=progress_of(evaluation),
        next_step=steps.get(evaluation.state, "Mend the cause in `message`, then call run_experiment."),
    )
