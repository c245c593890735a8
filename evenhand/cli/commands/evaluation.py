import click

from core.figures import moment
from evaluations.runs.states import cancel_evaluation, is_interrupted, progress_of
from evaluations.selectors import find_evaluation, team_evaluations
from evaluations.studies import find_study
from evenhand.cli.asides import say
from teams.models import Team


def list_evaluations(study_name: str | None, team: Team) -> None:
    evaluations = team_evaluations(team)
    if study_name:
        evaluations = evaluations.filter(study=find_study(team=team, name_or_id=study_name))
    for one in evaluations:
        state = "interrupted" if is_interrupted(one) else one.state
        calls = progress_of(one).sentence() if one.calls_planned else "no calls"
        tags = ", ".join(tag.name for tag in one.tags.all())
        click.echo("\t".join([one.id, one.study.name, state, moment(one.created_at), calls, tags]).rstrip())
    if not evaluations:
        say("There are no evaluations yet. `evenhand eval` makes one.")


def cancel(evaluation_id: str, team: Team) -> None:
    cancel_evaluation(evaluation=find_evaluation(team=team, evaluation_id=evaluation_id))
    say(f"Cancelled {evaluation_id}.")
