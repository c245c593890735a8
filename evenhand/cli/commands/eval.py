from contextlib import closing
from pathlib import Path
from typing import Any

import click

from core.errors import NotFound
from core.schema import check_name, parse
from evaluations.providers.operator import Operator
from evaluations.readers.rows import Batch, ReadOptions
from evaluations.runs.preflight import asks_for_nothing, preflight
from evaluations.runs.spec import Spec, overridden
from evaluations.runs.spec_file import read_spec, spec_document
from evaluations.runs.starting import check_retry, seal_evaluation, spec_cases
from evaluations.runs.study_after_import import StudyAfterImport
from evaluations.studies import ensure_study, lookup_study
from evenhand.cli.asides import say
from evenhand.cli.importing import import_batch, recalling
from evenhand.cli.own_scorers import OwnScorers
from evenhand.cli.reading import default_study_name, read_files
from evenhand.cli.running import (
    run_in_terminal,
    say_estimate,
    show_report,
)
from teams.models import Team

NO_REFERENCES = "No case has a reference to score against. --judge asks a model, `evenhand review` people."
NO_OUTPUTS = (
    "There are no outputs to score yet. Import some into this study, or launch candidates from a spec."
)


def evaluate(**given: Any) -> None:
    with closing(OwnScorers()) as scorers:
        _evaluate(scorers, **given)


def _evaluate(
    scorers: OwnScorers,
    sources: tuple[str, ...],
    report_json: Path | None,
    dry_run: bool,
    reading: ReadOptions,
    team: Team,
    **given: Any,
) -> None:
    files = tuple(map(Path, sources))
    missing = [source for source in sources if not Path(source).exists()]
    if not missing:
        spec, operator, batch = _read(files, reading, given, team, scorers)
    elif len(sources) == 1:
        spec, operator, batch = _last_spec(sources[0], given, team, scorers), None, None
    else:
        raise NotFound(f"The file {missing[0]!r} does not exist.")
    scorers.concurrency = spec.concurrency
    name = check_name(spec.name or default_study_name(files), field="name")
    upcoming = StudyAfterImport(lookup_study(team=team, name_or_id=name), batch)
    plan = (
        None
        if asks_for_nothing(spec, upcoming)
        else preflight(spec, upcoming, team.id, operator, scorers.names)
    )
    if plan:
        check_retry(upcoming.study, plan)
    if dry_run:
        say_estimate(plan, upcoming, operator)
        return
    study = import_batch(batch, team=team, name=name) if batch else ensure_study(team=team, name=name)
    has_outputs = bool(upcoming.names)
    del batch, upcoming  # A large file's rows would otherwise stay in memory beside their scores.
    evaluation_id = None
    if plan:
        for note in plan.notes:
            say(note)
        sealed = seal_evaluation(study=study, plan=plan)
        evaluation_id = run_in_terminal(sealed, operator=operator, run_scorer=scorers.run).id
        study.refresh_from_db()  # Launched candidates' outputs make a new dataset version.
    else:
        say(NO_REFERENCES if has_outputs else NO_OUTPUTS)
    show_report(study, evaluation_id, save_to=report_json)


def _last_spec(name: str, given: dict[str, Any], team: Team, scorers: OwnScorers) -> Spec:
    """The study's latest method, with the options laid over it. It launches nothing."""
    study = lookup_study(team=team, name_or_id=name)
    if study is None:
        raise NotFound(f"The file {name!r} does not exist, and no study has that name.")
    if given["name"] is not None:
        raise click.UsageError(f"--study goes with a file, and {name!r} is a study.")
    last = study.evaluations.order_by("-created_at").values_list("method", flat=True).first()
    metrics = tuple(scorers.loaded(given["metrics"], Path()))
    return overridden(parse(Spec, last or {}), given | {"name": study.name, "metrics": metrics})


def _read(
    files: tuple[Path, ...], reading: ReadOptions, given: dict[str, Any], team: Team, scorers: OwnScorers
) -> tuple[Spec, Operator | None, Batch | None]:
    """The spec, with the options laid over it, and the rows that come with it."""
    first = files[0]
    document = spec_document(first) if len(files) == 1 else None
    if document and isinstance(document.get("metrics"), list):
        document["metrics"] = [] if given["metrics"] else scorers.loaded(document["metrics"], first.parent)
    given["metrics"] = tuple(scorers.loaded(given["metrics"], Path()))
    spec, operator, path = (Spec(), None, None) if document is None else read_spec(first, document)
    spec = overridden(spec, given)
    reading = recalling(reading, team=team, name=spec.name or default_study_name(files))
    if document is None:
        return spec, None, read_files(files, reading)
    return spec, operator, read_files([path], reading) if path else spec_cases(spec, f"{first.name}, cases")
