from pathlib import Path
from typing import TYPE_CHECKING

import click

from evenhand.cli.context import address_options, open_team, say, say_if_loopback, team_option
from evenhand.cli.files import EXISTING_FILE, import_file, read_options

if TYPE_CHECKING:
    from evaluations.models import Study
    from evaluations.readers.rows import ReadOptions
    from reviews.models import Round
    from teams.models import Team


@click.command()
@click.argument("file", type=EXISTING_FILE, required=False)
@address_options
@read_options
@team_option
def command(file: Path | None, host: str, port: int, reading: "ReadOptions", team: str | None) -> None:
    """Serve synthetic studies, or FILE, with a link to vote and a link to the report."""
    from evenhand.server import claim_address, serve

    claim_address(host, port)
    found = open_team(team)
    from django.urls import reverse

    from reviews.links import round_links
    from teams.audit import OPERATOR
    from teams.members import first_owner
    from teams.sign_in import create_sign_in_link
    from workspace.demo.examples import example_records

    records = [] if file else list(example_records(found))
    round = _own_round(file, found, reading) if file else _demo_round(found)
    report = reverse("reports:study", args=[round.study_id])
    sign_in = create_sign_in_link(member=first_owner(found), actor=OPERATOR, next_path=report)
    click.echo(f"\n  Vote (send this link to reviewers):\n  {round_links(round)[0].url}")
    click.echo(f"\n  Read the report (signs you in once):\n  {sign_in}\n")
    for title, record in records:
        click.echo(f"  {title}, as a signed record (synthetic):\n  {record.url}\n")
    say_if_loopback()
    say("Ctrl-C stops the server. Votes are kept.")
    serve(host, port)


def _demo_round(team: "Team") -> "Round":
    from workspace.demo.support import ensure_support_study, open_demo_round

    study = ensure_support_study(team)
    say(f"{study.name}: its cases, outputs, judge and first round of votes are made up.")
    return _live_round(study) or open_demo_round(study, tags=["safety", "warranty"])


def _own_round(file: Path, team: "Team", reading: "ReadOptions") -> "Round":
    from evaluations.dataset import has_references
    from evaluations.runs.running import run_evaluation
    from evaluations.runs.starting import start_evaluation
    from evaluations.scoring.method import Method
    from reviews.round_plan import RoundPlan
    from reviews.rounds import open_round
    from teams.audit import OPERATOR

    study = import_file(file, team=team, reading=reading)
    if (
        has_references(study.id, study.dataset_version)
        and not study.evaluations.filter(dataset_version=study.dataset_version).exists()
    ):
        run_evaluation(start_evaluation(study=study, method=Method()).id)
    return _live_round(study) or open_round(study=study, plan=RoundPlan(), actor=OPERATOR)


def _live_round(study: "Study") -> "Round | None":
    """Running the command again keeps the link that reviewers already have."""
    rounds = study.rounds.filter(shared_link=True, dataset_version=study.dataset_version).order_by(
        "-opened_at"
    )
    return next((round for round in rounds if round.state == "open"), None)
