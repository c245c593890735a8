from typing import Any

import click

from core.schema import parse
from evaluations.readers.rows import ReadOptions
from evenhand.cli.commands.review import find_or_import, plan_fields
from reviews.planning.estimates import PlanRequest, StudySize, plan_for_size, plan_for_study, wider_round
from teams.models import Team


def plan(
    source: str | None,
    n_cases: int | None,
    n_candidates: int | None,
    study_name: str | None,
    reading: ReadOptions,
    as_json: bool,
    team: Team,
    **options: Any,
) -> None:
    request = parse(PlanRequest, plan_fields(options, reading))
    if source is None:
        size = parse(
            StudySize, {"n_cases": n_cases, "n_candidates": 2 if n_candidates is None else n_candidates}
        )
        plan, wider = plan_for_size(size=size, request=request), None
    else:
        study = find_or_import(source, team, reading, study_name)
        plan = plan_for_study(study=study, request=request)
        wider = None if as_json else wider_round(study, request, plan)
    click.echo(plan.model_dump_json(indent=2) if as_json else plan.sentence)
    if wider:
        click.echo(wider.sentence)
