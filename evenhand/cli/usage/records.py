"""The commands that check reports, and publish and verify records."""

from typing import Any

import click

from evenhand.cli.usage.options import EXISTING_FILE, NEW_FILE, team_option
from evenhand.cli.usage.root import call, evenhand, run


@evenhand.command()
@click.argument("report", type=EXISTING_FILE)
@click.option(
    "--policy", "policy_file", type=EXISTING_FILE, required=True, help="The rules, as JSON or YAML."
)
@click.option("--candidate", metavar="NAME", help="Needed if the report has several.")
@click.option("--reference", type=EXISTING_FILE, help="An earlier report to compare with.")
@click.option("--reference-candidate", metavar="NAME", help="Default: the same name, else the only one.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@click.option("--markdown", is_flag=True, help="Print Markdown, for a pull request.")
@click.option("--junit", type=NEW_FILE, help="Also save JUnit XML.")
def check(**given: Any) -> Any:
    """Check a saved report against a policy, offline.

    Exits with 0 if it passes, 1 if a rule fails, 2 if it cannot be decided and 3 on bad input.
    """
    if given["as_json"] and given["markdown"]:
        raise click.UsageError("--json and --markdown both print. Choose one.")
    if given["reference_candidate"] and not given["reference"]:
        raise click.UsageError("--reference-candidate needs --reference.")
    return call("evenhand.cli.commands.check:check_report", **given)


KEY_VARIABLE = "EVENHAND_API_KEY"


@evenhand.command()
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
def push(**given: Any) -> Any:
    """Store a saved report's evidence here or on a server, which works its figures out again.

    Exits with 1 if a blocking caveat refuses the proof link. The report is stored all the same.
    """
    if given["show_receipts"] and given["no_receipts"]:
        raise click.UsageError("--show-receipts needs the text that --no-receipts leaves out. Choose one.")
    if given["show_receipts"] and not given["proof_link"]:
        raise click.UsageError("--show-receipts needs --proof-link.")
    if given["server"] and given["team"]:
        raise click.UsageError("With --server, the API key says which team. Leave out --team.")
    if given["server"] and not given["key"]:
        raise click.UsageError(f"--server needs an API key: set {KEY_VARIABLE}, or give --key.")
    return call("evenhand.cli.commands.push:push", **given)


@evenhand.command()
@click.argument("record", type=EXISTING_FILE)
@click.option("--jwks", type=EXISTING_FILE, required=True, help="The issuer's /.well-known/jwks.json.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
def verify(**given: Any) -> Any:
    """Check a record's signature and work its figures out again, offline.

    Exits with 0 if both hold, 1 if either fails, 2 if this release cannot work the figures out and 3 on bad
    input.
    """
    return call("evenhand.cli.commands.verify:verify_record", **given)


@evenhand.group()
def signing() -> None:
    """Show, rotate and withdraw the keys that sign records."""


@signing.command()
def keys() -> None:
    """Print the public keys, as /.well-known/jwks.json does. The first is in use."""
    run("evenhand.cli.commands.signing:keys")


@signing.command()
def rotate() -> None:
    """Sign with a new key from now on, and print its id."""
    run("evenhand.cli.commands.signing:rotate")


# A key's id may begin with a hyphen.
@signing.command(context_settings={"ignore_unknown_options": True, "help_option_names": ["--help"]})
@click.argument("key_id")
def withdraw(**given: Any) -> None:
    """Take a key that may have leaked out of the key set. Its records no longer verify."""
    run("reports.records.keys:withdraw_key", **given)
