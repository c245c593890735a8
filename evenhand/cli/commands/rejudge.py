from pathlib import Path
from typing import Any

from core.errors import BadInput
from evaluations.readers.rows import open_source
from evaluations.runs.rejudging import Rejudging, third_parties
from evaluations.taught_judges import sealed
from evenhand.cli.asides import say
from evenhand.cli.running import (
    run_in_terminal,
    say_estimate,
    show_report,
)
from reports.records.push_format import read_report
from teams.models import Team


def rejudge(
    report_path: Path, out: Path | None, keep_existing: bool, dry_run: bool, team: Team, **given: Any
) -> None:
    with open_source(report_path) as source:
        old = read_report(source).as_report()
    if not old.receipts:
        raise BadInput("This report lacks the outputs' text, so there is nothing for a judge to read.")
    rejudging = Rejudging(team=team, study_name=old.study.name, result=old.evaluation, cases=list(old.cases))
    spec = sealed(rejudging.spec(given), team.id)
    say(third_parties(spec))
    plan = rejudging.preflight(spec)
    if dry_run:
        say_estimate(plan, rejudging.upcoming)
        return
    evaluation = run_in_terminal(rejudging.seal(plan), existing=rejudging.scores() if keep_existing else None)
    say(f"Stored as {evaluation.id}, in the study {evaluation.study.name}.")
    show_report(evaluation.study, evaluation.id, save_to=out)
