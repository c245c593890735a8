from pathlib import Path
from typing import Any

import click

from core.errors import BadInput
from evenhand.cli.context import open_team, say, team_option
from evenhand.cli.files import EXISTING_FILE, NEW_FILE, open_source
from evenhand.cli.running import (
    calling_options,
    check_writable,
    judge_option,
    run_in_terminal,
    say_estimate,
    show_report,
)


@click.command()
@click.argument("report_path", metavar="REPORT.json", type=EXISTING_FILE)
@judge_option
@click.option("--out", type=NEW_FILE, help="Save the new report.")
@click.option("--keep-existing", is_flag=True, help="Count each old score as one more verdict.")
@calling_options
@team_option
def command(
    report_path: Path, out: Path | None, keep_existing: bool, dry_run: bool, team: str | None, **given: Any
) -> None:
    """Put a report's outputs to other judges. No output is made again."""
    check_writable(out, "--out")
    owner = open_team(team)
    from evaluations.runs.rejudging import Rejudging, third_parties
    from reports.records.saved_files import read_report

    with open_source(report_path) as source:
        old = read_report(source).as_report()
    if not old.receipts:
        raise BadInput("This report lacks the outputs' text, so there is nothing for a judge to read.")
    rejudging = Rejudging(team=owner, study_name=old.study.name, result=old.evaluation, cases=old.cases)
    spec = rejudging.spec(given)
    say(third_parties(spec))
    plan = rejudging.preflight(spec)
    if dry_run:
        say_estimate(plan, rejudging.prospect)
        return
    evaluation = run_in_terminal(rejudging.seal(plan), existing=rejudging.scores() if keep_existing else None)
    say(f"Stored as {evaluation.id}, in the study {evaluation.study.name}.")
    show_report(evaluation.study, evaluation.id, save_to=out)
