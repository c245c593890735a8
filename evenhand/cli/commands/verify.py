import sys
from collections.abc import Iterator
from pathlib import Path

import click

from core.figures import count, listed, moment
from evaluations.readers.rows import open_source
from evenhand.cli.asides import fitted
from evenhand.cli.commands.check import EXIT_CODES
from reports.records.envelope import KeySet
from reports.records.verifying import Verification, verify
from reports.rendering.control_codes import visible
from reports.saved_json import read_json

PROVES = (
    "This shows that the holder of the key issued the record, that it is unchanged, and that the figures "
    "worked out here follow from its scores and votes."
)
DOES_NOT_PROVE = (
    "It does not show that those scores and votes are true, that the cases are typical, that the record is "
    "still published, or whose key it is: fetch the keys from the issuer's own address."
)


def verify_record(record: Path, jwks: Path, as_json: bool) -> int:
    with open_source(jwks) as source:
        keys = read_json(KeySet, source, "a key set, as /.well-known/jwks.json gives")
    with open_source(record) as source:
        found = verify(source, keys)
    if as_json:
        click.echo(found.model_dump_json().encode())
    else:
        click.echo(fitted("\n".join(map(visible, _lines(found))), sys.stdout))
    return EXIT_CODES[found.result]


def _lines(found: Verification) -> Iterator[str]:
    if found.signature == "fail":
        yield f"Signature: FAILED. {found.problems[0]}"
        yield "Trust nothing in this file."
        return
    yield f"Signature: valid, by the key {found.key_id}."
    if found.figures != "pass" or found.record is None:
        yield "Figures: FAILED." if found.figures == "fail" else "Figures: not checked."
        yield from (f"  {problem}" for problem in found.problems)
        return
    rated = [count(found.n_ratings, "rating")] if found.n_ratings else []
    evidence = listed([count(found.n_outputs, "output"), count(found.n_votes, "vote"), *rated])
    yield f"Figures: the same when worked out again from {evidence}."
    if found.taken_as_stated:
        yield f"Taken as stated: {listed(found.taken_as_stated)}."
    if found.not_worked_out:
        yield f"Another build of Evenhand made it, under methodology {found.methodology_version}."
        yield f"Signed, but not worked out again: {listed(found.not_worked_out)}."
    issue = found.record
    yield from (
        "",
        f"{found.study}: published by {issue.team} at {issue.issuer}, {moment(issue.published_at)}.",
    )
    yield f"By today's rules: {found.headline}" if found.not_worked_out else str(found.headline)
    yield from (f"A caveat that the record lacks: {one.text}" for one in found.new_caveats)
    if found.pushed:
        yield "Its evidence was pushed from another machine. The issuer did not see it being made."
    if issue.override:
        yield f"{issue.override.by} overrode the publish gate: {issue.override.reason}"
        yield from (f"  Blocking: {one.text}" for one in issue.override.caveats)
    yield from ("", PROVES, DOES_NOT_PROVE)
