"""A stored evaluation's candidate as a check reads it: scores alone, in a fixed number of queries."""

from collections.abc import Collection
from functools import cache, partial

from core.caveats import METHODOLOGY_VERSION
from core.errors import Conflict
from evaluations.copies import load_originals
from evaluations.models import Case, Evaluation
from evaluations.scoring.evidence import Scored
from evaluations.scoring.results import EvaluationResult
from evaluations.selectors import case_results, evaluation_caveats, evaluation_result, latest_evaluation
from evaluations.stored_scores import scores_of_candidate
from evaluations.versioning.comparing import revised_candidates
from reports.build import build_figures, build_overview
from reports.checks.people import People, people_on
from reports.checks.runs import CaseTexts, Entrant, Fitness, RunCase, RunEvaluation


def figures_of(evaluation: Evaluation) -> EvaluationResult:
    if evaluation.result is None:
        raise Conflict(f"Evaluation {evaluation.id} has no figures: it is {evaluation.state}.")
    return evaluation_result(evaluation)


def fitness_of(evaluation: Evaluation) -> tuple[Fitness, ...]:
    """How near its judges come to the people. It changes as votes come in."""
    if not evaluation.method.get("judges"):
        return ()
    return tuple(map(Fitness.model_validate, build_figures(evaluation.study, evaluation).judges))


class Entrants:
    """Loads entrants for one request. Those on the same dataset version share its cases."""

    def __init__(self) -> None:
        self._cases: dict[tuple[str, int], CaseTexts] = {}
        self._fitness = cache(fitness_of)
        self._report = cache(
            lambda study, votes: build_overview(study, latest_evaluation(study), votes=votes)
        )

    def load(self, evaluation: Evaluation, name: str | None, *, option: str = "candidate") -> Entrant:
        """The named candidate or, with no name, the only one."""
        figures = figures_of(evaluation)
        scored = RunEvaluation.model_validate(figures.model_dump(mode="json"))
        stated = scored.choose(name, option)
        cases = self._cases_at(evaluation.study_id, evaluation.dataset_version)
        tags = Case.objects.at(evaluation.study_id, evaluation.dataset_version)
        return Entrant(
            name=stated.candidate,
            sample=scored.sample(stated, _scores(evaluation, stated.candidate), len(cases)),
            cases=cases,
            evaluation=scored,
            judges={judge.judge for one in figures.candidates for judge in one.judges},
            caveats=evaluation_caveats(evaluation),
            methodology_version=scored.methodology_version or METHODOLOGY_VERSION,
            read_cases=lambda: map(RunCase.model_validate, case_results(evaluation.study, evaluation)),
            fitness=self._fitness(evaluation),
            read_tags=cache(lambda: dict(tags.values_list("case_id", "tags"))),
            read_people=partial(self._people, evaluation, stated.candidate),
            read_originals=partial(load_originals, evaluation.study_id, evaluation.dataset_version),
        )

    def counterpart(self, now: Entrant, reference: Evaluation, name: str | None) -> Entrant:
        """In the reference evaluation: the one named, else the namesake, else the only one."""
        if not name and any(one.candidate == now.name for one in figures_of(reference).candidates):
            name = now.name
        return self.load(reference, name, option="reference_candidate")

    def _people(self, evaluation: Evaluation, candidate: str, case_ids: Collection[str] | None) -> People:
        """Votes stand on the current outputs, so they say nothing of ones that were since revised."""
        study = evaluation.study
        if candidate in revised_candidates(study.id, evaluation.dataset_version, study.dataset_version):
            return People()
        if case_ids is None:
            return People.model_validate(self._report(study, False))
        return people_on(self._report(study, True).reviews, case_ids)

    def _cases_at(self, study_id: str, version: int) -> CaseTexts:
        if (study_id, version) not in self._cases:
            rows = Case.objects.at(study_id, version).order_by("position")
            texts = rows.values_list("case_id", "input", "reference")
            self._cases[study_id, version] = {row[0]: row[1:] for row in texts}
        return self._cases[study_id, version]


def _scores(evaluation: Evaluation, candidate: str) -> list[Scored]:
    rows = scores_of_candidate(evaluation, candidate)
    return [
        Scored(case_id, number, bool(failed), quality, {}, cost, latency, judged_again=number != made_in)
        for case_id, made_in, failed, number, quality, cost, latency in rows
    ]
