from typing import TYPE_CHECKING, Any

import click

from evenhand.cli.commands.review import find_or_import, plan_fields, size_options
from evenhand.cli.context import open_team, team_option

if TYPE_CHECKING:
    from evaluations.readers.rows import ReadOptions


@click.command()
@click.argument("source", metavar="[STUDY_OR_FILE]", required=False)
@click.option(
    "--difference", type=float, metavar="D", help="The lead to see: 0.1 is 60% to 40%. Default: 0.15."
)
@click.option("--seconds-per-vote", type=float, metavar="S", help="Default: 45.")
@click.option("--n-cases", type=int, metavar="N", help="Plan for N cases, without a study.")
@click.option("--n-candidates", type=int, metavar="N", help="With --n-cases. Default: 2.")
@size_options
@click.option("--json", "as_json", is_flag=True, help="Print every figure, as JSON.")
@team_option
def command(
    source: str | None,
    n_cases: int | None,
    n_candidates: int | None,
    study_name: str | None,
    reading: "ReadOptions",
    as_json: bool,
    team: str | None,
    **options: Any,
) -> None:
    """Say how many votes and minutes a round needs, without opening it."""
    if (source is None) == (n_cases is None) or (source is not None and n_candidates is not None):
        raise click.UsageError("Give a study or a file, or else --n-cases and --n-candidates.")
    found = open_team(team)
    from core.schema import parse
    from reviews.estimates import PlanRequest, StudySize, plan_for_size, plan_for_study

    request = parse(PlanRequest, plan_fields(options, reading))
    if source is None:
        size = parse(
            StudySize, {"n_cases": n_cases, "n_candidates": 2 if n_candidates is None else n_candidates}
        )
        plan = plan_for_size(size=size, request=request)
    else:
        plan = plan_for_study(study=find_or_import(source, found, reading, study_name), request=request)
    click.echo(plan.model_dump_json(indent=2) if as_json else plan.sentence)
