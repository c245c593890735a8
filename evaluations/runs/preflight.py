"""Refusing an evaluation that cannot work, before anything is spent or stored."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

from core.errors import BadInput, Problem
from core.figures import listed
from evaluations.judging.rubrics import BUILT_IN, key_of
from evaluations.providers.operator import Operator
from evaluations.runs.given_scores import check_given
from evaluations.runs.spec import Spec, narrowed, with_default_judges
from evaluations.runs.study_after_import import StudyAfterImport
from evaluations.scoring.gates import check_gates
from evaluations.scoring.gpu_prices import read_gpu_prices
from evaluations.scoring.method import JUDGE, Method, build_metrics, metric_order
from evaluations.taught_judges import sealed
from evaluations.versioning.staging import check_candidate_count

NOTHING_REPEATED = "Nothing is repeated: a metric gives a stored output the same score every time."


@dataclass(frozen=True)
class Plan:
    """A spec that has passed preflight, with the method that it will be sealed under."""

    spec: Spec
    method: Method
    notes: list[str]
    team_id: str

    @property
    def makes_calls(self) -> bool:
        return bool(self.method.judges or self.spec.launches)


def asks_for_nothing(spec: Spec, upcoming: StudyAfterImport) -> bool:
    """Whether there is no scorer to apply, and no output to make."""
    named = spec.metrics or spec.quality_metric or spec.judges or spec.incumbent or spec.launches
    return not (named or (upcoming.has_references and (upcoming.names or spec.candidates)))


def preflight(
    spec: Spec,
    upcoming: StudyAfterImport,
    team_id: str,
    operator: Operator | None = None,
    scorers: Collection[str] = (),
) -> Plan:
    """`scorers` names those of the user's own whose scores can be had."""
    method = _with_roles(sealed(with_default_judges(narrowed(Method, spec)), team_id), spec, upcoming)
    plan = Plan(spec, method, list(_notes(spec, method)), team_id)
    names = list(dict.fromkeys([*upcoming.names, *(one.name for one in spec.launches)]))
    check_candidate_count(len(names))
    if not ((names or spec.candidates) and upcoming.has_cases):
        lack = "cases" if names or spec.candidates else "outputs to score"
        raise BadInput(f"This study has no {lack}. Import some first, or give them in the spec.")
    if asks_for_nothing(spec, upcoming):
        raise BadInput("no case has a reference, so name a metric that needs none", field="metrics")
    problems = [*_candidate_problems(plan, upcoming, names), *_reference_problems(plan, upcoming)]
    if problems:
        raise BadInput(problems)
    check_given(method, upcoming, scorers, bool(spec.launches))
    if method.gates:
        _check_gates(plan, upcoming)
    if method.volume_per_month is not None:
        read_gpu_prices()
    if plan.makes_calls:
        from evaluations.runs.preflight_calls import check_calls

        plan.notes.extend(check_calls(spec, method, upcoming, operator))
    return plan


def _with_roles(method: Method, spec: Spec, upcoming: StudyAfterImport) -> Method:
    """A candidate's role selects a rubric if there is one of that name. Else it is only a label."""
    roles = {name: one.role for name, one in upcoming.stored.items()}
    roles |= {one.name: one.role for one in spec.candidates if one.role or one.provider}
    rubrics = {*BUILT_IN, *map(key_of, method.role_rubrics)}
    selecting = {name: role for name, role in roles.items() if role and key_of(role) in rubrics}
    return method.model_copy(update={"roles": selecting | method.roles}) if method.judges else method


def _notes(spec: Spec, method: Method) -> Iterator[str]:
    if method.repeat_n > 1 and not spec.launches and metric_order(method)[0] != JUDGE:
        yield NOTHING_REPEATED


def _candidate_problems(plan: Plan, upcoming: StudyAfterImport, names: list[str]) -> Iterator[Problem]:
    for index, one in enumerate(plan.spec.candidates):
        if one.provider and upcoming.is_observed(one.name):
            cause = f"the outputs of {one.name!r} were handed in. Launch this recipe under another name"
            yield Problem(cause, column=f"candidates.{index}.name")
        elif not one.provider and not upcoming.is_observed(one.name):
            cause = f"{one.name!r} has no handed-in outputs. To launch it, give it a provider and a model"
            yield Problem(cause, column=f"candidates.{index}")
    named = [("incumbent", plan.method.incumbent), *(("roles", name) for name in plan.method.roles)]
    for field, name in [*named, ("against", plan.method.against)]:
        if name is not None and name not in names:
            yield Problem(f"{name!r} is not a candidate. The candidates are {listed(names)}", column=field)


def _reference_problems(plan: Plan, upcoming: StudyAfterImport) -> Iterator[Problem]:
    """Only where money would go on it: a free evaluation just reports its outputs as unscored."""
    method = plan.method
    chosen = method.metrics or method.quality_metric or method.quality_bar is not None
    if not (plan.makes_calls and chosen) or upcoming.has_references or method.incumbent:
        return
    if names := [metric.name for metric in build_metrics(method) if metric.needs_reference]:
        cause = f"no case has a reference, which {listed(names)} would need. Add some, or name an incumbent"
        yield Problem(cause, column="metrics")


def _check_gates(plan: Plan, upcoming: StudyAfterImport) -> None:
    method, launches = plan.method, plan.spec.launches
    facts: set[str] = set()
    repeated = any(len(one.passes(method)) > 1 for one in launches)
    repeated |= method.repeat_n > 1 and metric_order(method)[0] == JUDGE
    remade = {one.name for one in launches}
    for _, outputs in upcoming.cases():
        for output in outputs:
            repeated |= output.pass_number > 1 and output.candidate not in remade
            facts.update((output.details or {}).get("facts") or ())
    if method.repeat_n > 1 and not repeated and any(gate.metric == "stability" for gate in method.gates):
        cause = "a stability gate needs repeats, and a metric gives a stored output the same score every time"
        raise BadInput(cause, field="gates")
    check_gates(method, facts=facts, repeated=repeated)
