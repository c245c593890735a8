from pathlib import Path
from typing import Any

import click

from core.files import whole_file
from core.schema import parse
from evaluations.studies import find_study
from evenhand.cli.asides import say
from teams.models import Team
from workspace.dashboard.filters import EvaluationFilters
from workspace.explorer.filters import CaseFilters
from workspace.exports.cases import CasesExport
from workspace.exports.evaluations import EvaluationsExport
from workspace.exports.files import export_chunks, why_empty


def export(
    study: str | None, out: Path | None, format: Any, team: Team, round: str = "", **given: Any
) -> None:
    export = (
        CasesExport(find_study(team=team, name_or_id=study), parse(CaseFilters, given))
        if study
        else EvaluationsExport(team, parse(EvaluationFilters, given))
    )
    n_lines = 0
    with whole_file(out) if out and str(out) != "-" else click.open_file("-", "wb") as file:
        for chunk in export_chunks(export, format, round):
            file.write(chunk)
            n_lines += chunk.count(b"\n")
    if out:
        say(f"Saved {out}")
    # Asking reads the votes again, and more than a line of headers is not empty.
    if n_lines <= 1 and (why := why_empty(export, format, round)):
        say(why)
