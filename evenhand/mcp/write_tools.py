"""The tools that add to a study. Their docstrings are what the model reads."""

from core.errors import BadInput, NotFound
from core.values import Value
from evaluations.dataset import count_cases
from evaluations.readers import outputs_from_rows
from evaluations.readers.rows import Batch
from evaluations.runs.background import run_in_thread
from evaluations.runs.estimating import estimate
from evaluations.runs.preflight import preflight
from evaluations.runs.spec import Spec
from evaluations.runs.starting import start_evaluation
from evaluations.runs.study_after_import import StudyAfterImport
from evaluations.studies import ensure_study, find_study, lookup_study
from evenhand.mcp.answers import ITEMS, Experiment, OpenedRound, Running
from evenhand.mcp.read_tools import WAIT_SECONDS, StudyName, WaitSeconds, wait_for
from reviews import rounds
from reviews.links import round_links
from reviews.planning.estimates import plan_of_round
from reviews.planning.plan import RoundPlan
from teams.audit import Actor
from teams.models import Team
from workspace.imports import ImportSummary, import_by_name
from workspace.saved_specs import load_spec, save_spec

ACTOR = Actor("operator", "", "MCP client")
SPEC_NAME = "Experiment"


class WorkingTools:
    def __init__(self, team: Team) -> None:
        self._team = team

    def create_experiment(self, spec: Spec) -> Experiment:
        """Save cases, candidates and a method under `spec.name`, and estimate the cost. It runs nothing.

        A case has `input`, and perhaps `id` and `reference`. For outputs that you already have, add
        `candidate` and `output` to each row. For outputs to be made, list `candidates` with a provider, model
        and prompt. Score with `metrics` such as exact, contains or token_f1, or with `judges`. The same name
        again adds the cases and replaces the method.
        """
        if spec.name is None:
            raise BadInput("is needed, to find the experiment again", field="spec.name")
        batch = _batch(spec.cases) if spec.cases else None
        upcoming = StudyAfterImport(lookup_study(team=self._team, name_or_id=spec.name), batch)
        cost = estimate(preflight(spec, upcoming, self._team.id), upcoming)
        if batch:
            import_by_name(team=self._team, name=spec.name, batch=batch, actor=ACTOR)
        study = ensure_study(team=self._team, name=spec.name)
        save_spec(study=study, name=SPEC_NAME, spec=spec)
        n_cases = count_cases(study.id, study.dataset_version)
        return Experiment(study=study.id, name=study.name, n_cases=n_cases, estimate=cost)

    def add_cases(self, study: StudyName, rows: list[dict[str, Value]]) -> ImportSummary:
        """Add cases and outputs to a study, which is made if it is new. All rows are stored, or none.

        A row has `input`, and perhaps `id`, `context`, `reference`, `tags`, `candidate` and `output`.
        """
        return import_by_name(team=self._team, name=study, batch=_batch(rows), actor=ACTOR)

    def run_experiment(
        self, study: StudyName, retry_failed: bool = False, wait_seconds: WaitSeconds = WAIT_SECONDS
    ) -> Running:
        """Run an experiment on its study as it is now. Model calls cost money, up to `max_spend_usd`.

        An interrupted run carries on. A finished one makes its outputs again, unless `retry_failed` is set.
        """
        found = find_study(team=self._team, name_or_id=study)
        saved = found.saved_specs.filter(name=SPEC_NAME).first()
        if saved is None:
            raise NotFound(f"{found.name!r} has no method yet. Call create_experiment with its name.")
        spec = load_spec(saved).model_copy(update={"retry_failed": retry_failed})
        evaluation = start_evaluation(study=found, method=spec)
        run_in_thread(evaluation.id)
        return wait_for(evaluation, wait_seconds)

    def open_round(self, study: StudyName, plan: RoundPlan | None = None) -> OpenedRound:
        """Open a blinded review, and give the links on which people vote. They are for people only.

        After a change, `against` and `only_new` ask only what is new. `questions` adds ratings, labels and
        marked passages, which get_why then reads. No mail is sent.
        """
        found = find_study(team=self._team, name_or_id=study)
        round = rounds.open_round(study=found, plan=plan or RoundPlan(), actor=ACTOR)
        links = round_links(round)
        return OpenedRound(
            round=round.id,
            n_links=len(links),
            links=[(link.name, link.url) for link in links[:ITEMS]],
            plan=plan_of_round(round).sentence,
            note="The links work while `evenhand serve` runs. The study's Reviews page lists them all.",
        )


def _batch(rows: list[dict[str, Value]]) -> Batch:
    batch = outputs_from_rows(rows)
    if batch.votes:
        raise BadInput("These rows hold votes, which no tool takes. A person can use `evenhand votes`.")
    return batch
