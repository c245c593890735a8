from pathlib import Path
from typing import Any

import click

from core.errors import BadInput, NotFound, Problem
from core.figures import count, listed, moment
from core.schema import parse
from evaluations.models import Study
from evaluations.readers.documents import read_document
from evaluations.readers.rows import ReadOptions, open_source
from evaluations.studies import find_study
from evenhand.cli.asides import say
from evenhand.cli.importing import import_file
from evenhand.cli.local import say_if_loopback
from reviews.links import round_links
from reviews.loading.rounds import has_numbered_reviewers
from reviews.models import Round
from reviews.planning.check_files import read_checks, standing_out
from reviews.planning.estimates import plan_of_round
from reviews.planning.plan import CheckPair, Reviewer, RoundPlan
from reviews.planning.reviewer_lists import read_reviewers, reviewers_of
from reviews.planning.routing import untaken_cases, untaken_note
from reviews.reviewing.round_contents import load_contents
from reviews.rounds import find_round, open_round
from teams.audit import OPERATOR
from teams.models import Team


def plan_fields(options: dict[str, Any], reading: ReadOptions) -> dict[str, Any]:
    """The options that were given, under the names of a plan's fields."""
    fields = {**options, "candidates": reading.candidates}
    if names := fields.pop("names"):
        if fields["reviewers"] is not None:
            raise click.UsageError(
                "Give --reviewer for each name, or --reviewers for a number, but not both."
            )
        fields["reviewers"] = names
    return {field: value for field, value in fields.items() if value not in (None, ())}


def review(
    source: str,
    checks_file: Path | None,
    plan_file: Path | None,
    reviewers_from: str | None,
    study_name: str | None,
    reading: ReadOptions,
    serve: bool,
    team: Team,
    **options: Any,
) -> None:
    fields = plan_fields(options, reading)
    if reviewers_from is not None:
        if "reviewers" in fields:
            raise click.UsageError("--reviewers-from takes the place of --reviewer and --reviewers.")
        fields["reviewers"] = _listed_reviewers(reviewers_from, team, reading)
    if plan_file:
        fields = _over_plan_file(fields, plan_file)
    plan = parse(RoundPlan, fields, file=plan_file.name if plan_file else None)
    study = find_or_import(source, team, reading, study_name)
    if checks_file:
        plan = parse(RoundPlan, fields | {"checks": _read_checks(checks_file, study, reading)})

    announce(open_round(study=study, plan=plan, actor=OPERATOR), only_new=plan.only_new)
    if not serve:
        say("The links work while `evenhand serve` is running.")


def find_or_import(source: str, team: Team, reading: ReadOptions, study_name: str | None) -> Study:
    if Path(source).is_file():
        return import_file(Path(source), team=team, reading=reading, study_name=study_name)
    try:
        study = find_study(team=team, name_or_id=source)
    except NotFound:
        raise NotFound(f"There is no file and no study called {source!r}.") from None
    if study_name is not None:
        raise click.UsageError(f"--study goes with a file, and {source!r} is a study.")
    return study


def _over_plan_file(fields: dict[str, Any], path: Path) -> dict[str, Any]:
    with open_source(path) as source:
        written = read_document(source)
    if not isinstance(written, dict):
        raise BadInput([Problem("must be an object with a round's fields", file=path.name)])
    if "questions" in fields:
        written.pop("question", None)
    # A switch that was not given says nothing.
    return written | {field: value for field, value in fields.items() if value is not False}


def _listed_reviewers(source: str, team: Team, reading: ReadOptions) -> list[Reviewer]:
    if not Path(source).is_file():
        try:
            return reviewers_of(find_round(team=team, round_id=source))
        except NotFound:
            raise NotFound(f"There is no file and no round called {source!r}.") from None
    with open_source(Path(source)) as file:
        reviewers, notes = read_reviewers(file, reading.encoding)
    for note in notes:
        say(f"{source}: {note}")
    return reviewers


def _read_checks(path: Path, study: Study, reading: ReadOptions) -> list[CheckPair]:
    with open_source(path) as source:
        return read_checks(study=study, source=source, encoding=reading.encoding)


def announce(round: Round, *, only_new: bool = False) -> None:
    each = count(round.votes_per_pair, "vote" if round.question else "reviewer")
    votes = (
        f"adaptive, with up to {count(round.budget, 'vote')}"
        if round.adaptive
        else f"{'topped up to' if round.tops_up else 'with'} {each} each"
    )
    say(f"Opened round {round.id}: {count(round.n_pairs, 'pair' if round.question else 'output')}, {votes}.")
    if round.deadline:
        say(f"It is open until {moment(round.deadline)}.")
    say(plan_of_round(round).sentence)
    if only_new:
        say("That is by itself. The standings add any earlier answers to it.")
    links = round_links(round)
    if round.tops_up and (idle := [link.name for link in links if link.quota == 0]):
        say(f"Nothing is left to ask of {listed(idle)}.")
    if round.tops_up and has_numbered_reviewers(round):
        say("Numbered links may get what their holders answered before. Name the reviewers to avoid that.")
    if note := untaken_note(untaken_cases(round)):
        say(note)
    if not round.sampled:
        say(f"Its cases were chosen because {round.chosen_because}, so its result is not the study's.")
    contents = load_contents(round.id)
    if note := standing_out(round.study, contents.layout, contents.checks):
        say(note)
    left_out = contents.layout.left_out()
    if left_out.n_failed and not round.question:
        say(f"Outputs left out: {left_out.n_failed:,} with an error.")
    elif left_out.n_identical or left_out.n_failed:
        say(f"Pairs left out: {left_out.n_identical:,} identical, {left_out.n_failed:,} with an error.")
    say()
    for link in links:
        click.echo(f"{link.name}\t{link.url}" if link.name else link.url)
    say()
    say_if_loopback()
