"""The library's work on studies. Django has started, on the data folder or on a scratch one."""

from collections.abc import Callable
from contextlib import nullcontext
from functools import partial
from typing import Any

from core.schema import parse
from core.site import links_are_local
from evaluations.models import Study
from evaluations.providers.operator import Operator
from evaluations.readers import Batch, ReadOptions
from evaluations.runs.given_scores import scorer_names
from evaluations.runs.preflight import NOTHING_REPEATED, asks_for_nothing, preflight
from evaluations.runs.spec import Spec, narrowed, with_default_judges
from evaluations.runs.starting import check_retry, seal_evaluation
from evaluations.runs.states import Progress
from evaluations.runs.study_after_import import StudyAfterImport
from evaluations.studies import find_study, lookup_study
from evenhand.bridge.taught import Copy, add_judges
from evenhand.cli.importing import recalling
from evenhand.cli.local import open_team
from evenhand.cli.running import run_and_explain
from reports.build import chosen_evaluation
from reports.downloads import JSON, report_file
from teams.audit import OPERATOR
from workspace.imports import import_by_name


class Store:
    def __init__(self, name: str, team: str | None, say: Callable[[str], None]) -> None:
        self._name, self._team, self._say = name, open_team(team), say

    def recalling(self, reading: ReadOptions) -> ReadOptions:
        return recalling(reading, team=self._team, name=self._name)

    def add_judges(self, copies: list[Copy]) -> None:
        add_judges(self._team, copies)

    def check_calls(self, spec: Spec, operator: Operator | None, batch: Batch) -> None:
        """All of preflight that does not depend on what the outputs will be."""
        without: dict[str, Any] = {"quality_metric": None, "gates": [], "retry_failed": False}
        calls = narrowed(Spec, with_default_judges(spec), metrics=["json_valid"], **without)
        preflight(calls, self._after(batch), self._team.id, operator)

    def add(self, batch: Batch) -> None:
        import_by_name(team=self._team, name=self._name, batch=batch, actor=OPERATOR)

    def evaluate(
        self,
        spec: Spec,
        operator: Operator | None,
        batch: Batch | None,
        parent: Callable[..., Any],
        repeated: bool,
    ) -> bytes:
        """`repeated` says that the user's functions have made every pass."""
        upcoming = self._after(batch)
        plan = (
            None
            if asks_for_nothing(spec, upcoming)
            else preflight(spec, upcoming, self._team.id, operator, scorer_names(spec))
        )
        if plan:
            check_retry(upcoming.study, plan)
        if batch:
            self.add(batch)
        study = find_study(team=self._team, name_or_id=self._name)
        if not plan:
            return _report(study, None)
        for note in plan.notes:
            if not (repeated and note == NOTHING_REPEATED):
                self._say(note)

        def show(progress: Progress) -> None:
            parent("progress", progress.calls_done, progress.calls_planned, progress.sentence())

        sealed = seal_evaluation(study=study, plan=plan)
        run_and_explain(
            sealed, self._say, nullcontext(show), operator=operator, run_scorer=partial(parent, "score")
        )
        study.refresh_from_db()
        return _report(study, sealed.id)

    def _after(self, batch: Batch | None) -> StudyAfterImport:
        return StudyAfterImport(lookup_study(team=self._team, name_or_id=self._name), batch)


def review(study: str, team: str | None, plan: dict[str, Any]) -> dict[str, Any]:
    from reviews.links import round_links  # Slow, and evaluating needs none of them.
    from reviews.planning.plan import RoundPlan
    from reviews.rounds import open_round

    found = find_study(team=open_team(team), name_or_id=study)
    round = open_round(study=found, plan=parse(RoundPlan, plan), actor=OPERATOR)
    where = ", and on this machine only (docs/serving.md)" if links_are_local() else ""
    return {
        "id": round.id,
        "links": [link.url for link in round_links(round)],
        "note": f"The links work while `evenhand serve` is running{where}.",
    }


def report(study: str, team: str | None) -> bytes:
    return _report(find_study(team=open_team(team), name_or_id=study), None)


def _report(study: Study, evaluation_id: str | None) -> bytes:
    return b"".join(report_file(study, chosen_evaluation(study, evaluation_id), JSON))
