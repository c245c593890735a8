import sys
from pathlib import Path

import click

from core.files import whole_file
from core.schema import parse
from evaluations.readers import read_document
from evaluations.readers.rows import open_source
from evenhand.cli.asides import fitted
from reports.checks.comparison import counterpart
from reports.checks.policy import Policy
from reports.checks.rules import check
from reports.checks.runs import Run, entrant, read_run
from reports.checks.writing import render_junit, render_markdown, render_text

EXIT_CODES = {"pass": 0, "fail": 1, "indeterminate": 2}


def check_report(
    report: Path,
    policy_file: Path,
    candidate: str | None,
    reference: Path | None,
    reference_candidate: str | None,
    as_json: bool,
    markdown: bool,
    junit: Path | None,
) -> int:
    with open_source(policy_file) as source:
        policy = parse(Policy, read_document(source), file=source.name)
    now, before = entrant(_read(report, policy), candidate, option="--candidate"), None
    if reference:
        before = counterpart(now, _read(reference), reference_candidate, option="--reference-candidate")
    result = check(now, policy, before)
    if junit:
        junit.parent.mkdir(parents=True, exist_ok=True)
        with whole_file(junit) as file:
            file.write(render_junit(result))
    if as_json:
        click.echo(result.model_dump_json().encode())
    else:
        click.echo(render_markdown(result) if markdown else fitted(render_text(result), sys.stdout))
    return EXIT_CODES[result.result]


def _read(path: Path, policy: Policy | None = None) -> Run:
    with open_source(path) as source:
        return read_run(source, policy)
