"""The part of preflight that concerns calls: recipes, evidence, keys, models and prices."""

import asyncio
from collections.abc import Iterable, Iterator, Sequence

from core.errors import BadInput, Problem
from core.figures import listed
from core.media import media_in
from evaluations.judging import Judge, Panel
from evaluations.providers.calls import Call, MediaPart
from evaluations.providers.gateway import Gateway
from evaluations.providers.operator import Operator
from evaluations.readers.rows import CaseRow
from evaluations.runs.recipes import placeholders, recipe_call
from evaluations.runs.spec import DEFAULT_PROMPT, CandidateSpec, Spec
from evaluations.runs.study_after_import import StudyAfterImport
from evaluations.scoring.method import Method


def check_calls(
    spec: Spec, method: Method, upcoming: StudyAfterImport, operator: Operator | None
) -> list[str]:
    """Returns what the user should know before the run."""
    gateway = Gateway(operator)
    calls = judge_samples(method, upcoming.media_types() if method.judges else ())
    problems = list(_evidence_problems(spec, upcoming))
    shapes = _shapes(spec.launches, upcoming) if spec.launches else []
    for index, one in enumerate(spec.candidates):
        if one.provider:
            problems += [
                Problem(cause, column=f"candidates.{index}") for cause in _prompt_faults(one, shapes)
            ]
            calls += [(f"candidates.{index}", recipe_call(one, case, 1)) for case in shapes]
    if problems:
        raise BadInput(problems + call_problems(gateway, calls))
    notes = check_models(gateway, calls, capped=method.max_spend_usd is not None)
    if taught := [one for one in method.judges if one.is_taught]:
        notes.append(f"The experts' words that it was taught go with each call to {who_sees(taught)}.")
    return notes


def check_models(gateway: Gateway, calls: Sequence[tuple[str, Call]], *, capped: bool) -> list[str]:
    """Each call comes with the field that names its model."""
    if problems := call_problems(gateway, calls):
        raise BadInput(problems)
    notes = _check_cap(gateway, calls) if capped else []
    if causes := asyncio.run(_probe(gateway, calls)):
        raise BadInput([Problem(cause) for cause in causes])
    return notes


def who_sees(judges: Iterable[Judge]) -> str:
    """Each judge, and where its model is."""
    gateway = Gateway()
    hosts = {one.title: gateway.third_party(one.called.provider, one.called.model) for one in judges}
    return ", ".join(
        f"{name} ({f'a third party, at {host}' if host else 'at a local address'})"
        for name, host in hosts.items()
    )


def _check_cap(gateway: Gateway, calls: Sequence[tuple[str, Call]]) -> list[str]:
    """A third party bills, so the cap needs its price. A model on this machine usually has none to give."""
    models = dict.fromkeys((call.provider, call.model) for _, call in calls)
    unpriced = [model for model in models if not gateway.prices.knows(*model)]
    advice = "The operator can set one with EVENHAND_PRICES"
    if billed := [":".join(model) for model in unpriced if gateway.third_party(*model)]:
        cause = f"cannot be kept to, as there is no known price for {listed(billed)}. {advice}"
        raise BadInput(cause, field="max_spend_usd")
    if local := [":".join(model) for model in unpriced]:
        return [f"The cap leaves out {listed(local)}: at a local address, with no known price. {advice}."]
    return []


def judge_samples(panel: Panel, media_types: Iterable[str] = ()) -> list[tuple[str, Call]]:
    """A call like each judge's, with the field that names the judge."""
    media = [MediaPart(type, b"") for type in media_types]
    return [
        (
            f"judges.{index}",
            Call(provider=judge.provider, model=judge.model, text="?", media=media, judge=True),
        )
        for index, judge in enumerate(one.called for one in panel.judges)
    ]


def call_problems(gateway: Gateway, calls: Sequence[tuple[str, Call]]) -> list[Problem]:
    found = (Problem(cause, column=field) for field, call in calls for cause in gateway.problems(call))
    return list(dict.fromkeys(found))


async def _probe(gateway: Gateway, calls: Sequence[tuple[str, Call]]) -> list[str]:
    async with gateway:
        return await gateway.probe([call for _, call in calls])


def _shapes(launches: Sequence[CandidateSpec], upcoming: StudyAfterImport) -> list[CaseRow]:
    """One case for each way in which inputs meet the recipes."""
    shapes: dict[object, CaseRow] = {}
    wanted = frozenset().union(*map(placeholders, launches))
    for case, _ in upcoming.cases():
        fields = case.input if isinstance(case.input, dict) else {}
        filled = frozenset(name for name in wanted if name.removeprefix("input.") in fields)
        shapes.setdefault((type(case.input), filled, *(one.type for one in media_in(case.input))), case)
    return list(shapes.values())


def _prompt_faults(launch: CandidateSpec, cases: Sequence[CaseRow]) -> Iterator[str]:
    wanted = placeholders(launch)
    filled = {case.id: placeholders(launch, case) for case in cases}
    used = frozenset().union(*filled.values())
    for case in cases:
        if case.input is None:
            yield f"case {case.id!r} has no input to send to {launch.name}"
        elif lacking := sorted(used - filled[case.id]):
            yield f"the prompt of {launch.name} uses {{{lacking[0]}}}, which case {case.id!r} lacks"
        elif not (used or media_in(case.input) or launch.provider == "app"):
            unknown = f", and no input has the field {{{min(wanted)}}}" if wanted else ""
            yield f"the prompt of {launch.name} has no {DEFAULT_PROMPT}{unknown}, so no case would reach it"


def _evidence_problems(spec: Spec, upcoming: StudyAfterImport) -> Iterator[Problem]:
    # An app may send its evidence with its outputs.
    if not spec.judge_evidence or any(one.provider == "app" for one in spec.launches):
        return
    found: set[str] = set()
    for _, outputs in upcoming.cases():
        for output in outputs:
            found.update((output.details or {}).get("evidence") or ())
    if absent := [repr(name) for name in spec.judge_evidence if name not in found]:
        there = f"There is {listed(sorted(found))}" if found else "None has any"
        yield Problem(f"no output has the evidence {listed(absent)}. {there}", column="judge_evidence")
