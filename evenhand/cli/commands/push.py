import secrets
from pathlib import Path
from typing import TYPE_CHECKING

import click

from evenhand.cli.context import say, say_if_loopback, team_option
from evenhand.cli.files import EXISTING_FILE, open_source

if TYPE_CHECKING:
    from reports.records.format import FrozenReport

KEY_VARIABLE = "EVENHAND_API_KEY"
EXIT_BLOCKED = 1


@click.command()
@click.argument("report", type=EXISTING_FILE)
@click.option("--server", metavar="URL", help="Default: this machine's data folder.")
@click.option(
    "--key", metavar="KEY", envvar=KEY_VARIABLE, help=f"The server's API key. Or set {KEY_VARIABLE}."
)
@click.option("--study", metavar="NAME", help="Default: the name in the report.")
@click.option(
    "--no-receipts", is_flag=True, help="Send hashes in place of case ids, text, reasons and names."
)
@click.option("--proof-link", is_flag=True, help="Also publish a record, and print its link.")
@click.option("--show-receipts", is_flag=True, help="Put case text, reasons and names in that record.")
@team_option
def command(
    report: Path,
    server: str | None,
    key: str | None,
    study: str | None,
    no_receipts: bool,
    proof_link: bool,
    show_receipts: bool,
    team: str | None,
) -> int:
    """Store a saved report's evidence here or on a server, which works its figures out again.

    Exits with 1 if a blocking caveat refuses the proof link. The report is stored all the same.
    """
    if show_receipts and no_receipts:
        raise click.UsageError("--show-receipts needs the text that --no-receipts leaves out. Choose one.")
    if show_receipts and not proof_link:
        raise click.UsageError("--show-receipts needs --proof-link.")
    if server and team:
        raise click.UsageError("With --server, the API key says which team. Leave out --team.")
    if server and not key:
        raise click.UsageError(f"--server needs an API key: set {KEY_VARIABLE}, or give --key.")
    from core.caveats import Blocked
    from evenhand.cli.pushing import Here, Remote

    target = Remote(server, key) if server and key else Here(team)
    page = target.push(_evidence(report, receipts=not no_receipts), study)
    say(f"Stored {report.name}" + (", without receipts." if no_receipts else "."))
    if not proof_link:
        click.echo(page)
        return 0
    try:
        record = target.publish(show_receipts=show_receipts)
    except Blocked as refusal:
        say(f"{refusal}\nThe report is at {page}")
        return EXIT_BLOCKED
    click.echo(record.url)
    say(f"The signed file: {record.envelope_url}")
    if not server:
        say_if_loopback()
    return 0


def _evidence(path: Path, *, receipts: bool) -> "FrozenReport":
    from reports.records.evidence import givens_of
    from reports.records.figures import work_out
    from reports.records.redaction import redact
    from reports.records.saved_files import read_report
    from reports.records.untrusted import recompute

    with open_source(path) as source:
        report = recompute(read_report(source), file=source.name)
    if receipts:
        return report
    # The salt is thrown away, so not even the server can test a guess at the text.
    givens = redact(givens_of(report), secrets.token_bytes(32))
    return work_out(givens)
