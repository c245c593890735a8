from pathlib import Path

import click
from django.urls import reverse

from evaluations.dataset import has_references
from evaluations.models import Study
from evaluations.readers.rows import ReadOptions
from evaluations.runs.running import run_evaluation
from evaluations.runs.starting import start_evaluation
from evaluations.scoring.method import Method
from evenhand.cli.asides import say
from evenhand.cli.importing import import_file
from evenhand.cli.local import say_if_loopback
from reviews.links import round_links
from reviews.models import Round
from reviews.planning.plan import RoundPlan
from reviews.rounds import open_round
from teams.audit import OPERATOR
from teams.members import first_owner
from teams.models import Team
from teams.sign_in import create_sign_in_link
from workspace.demo.examples import example_records
from workspace.demo.support import RATINGS, ensure_support_study, open_demo_round


def demo(file: Path | None, reading: ReadOptions, team: Team) -> None:
    records = [] if file else list(example_records(team))
    round, closer = (_own_round(file, team, reading), None) if file else _demo_rounds(team)
    report = reverse("reports:study", args=[round.study_id])
    sign_in = create_sign_in_link(member=first_owner(team), actor=OPERATOR, next_path=report)
    click.echo(f"\n  Vote (send this link to reviewers):\n  {round_links(round)[0].url}")
    if closer:
        click.echo(f"\n  Also rate replies and mark passages:\n  {round_links(closer)[0].url}")
    click.echo(f"\n  Read the report (signs you in once):\n  {sign_in}\n")
    for title, record in records:
        click.echo(f"  {title}, as a signed record (synthetic):\n  {record.url}\n")
    say_if_loopback()
    say("Ctrl-C stops the server. Votes are kept.")


def _demo_rounds(team: Team) -> tuple[Round, Round]:
    study = ensure_support_study(team)
    say(f"{study.name}: its cases, outputs, judge and first two reviews are made up.")
    closer = _live_round(study, rates=True) or open_demo_round(
        study, RATINGS, tags=["safety"], candidates=["policy-prompt", "small-model"]
    )
    return _live_round(study, rates=False) or open_demo_round(study, tags=["safety", "warranty"]), closer


def _own_round(file: Path, team: Team, reading: ReadOptions) -> Round:
    study = import_file(file, team=team, reading=reading)
    if (
        has_references(study.id, study.dataset_version)
        and not study.evaluations.filter(dataset_version=study.dataset_version).exists()
    ):
        run_evaluation(start_evaluation(study=study, method=Method()).id)
    return _live_round(study) or open_round(study=study, plan=RoundPlan(), actor=OPERATOR)


def _live_round(study: Study, *, rates: bool | None = None) -> Round | None:
    """Running the command again keeps the link that reviewers already have."""
    rounds = study.rounds.filter(shared_link=True, dataset_version=study.dataset_version).order_by(
        "-opened_at"
    )
    live = (round for round in rounds if round.state == "open")
    return next((round for round in live if rates in (None, bool(round.further_questions))), None)
