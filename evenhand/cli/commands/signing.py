import click

from evenhand.cli.asides import say
from reports.records.keys import key_set, rotate_key


def keys() -> None:
    click.echo(key_set().model_dump_json(indent=2))


def rotate() -> None:
    click.echo(rotate_key())
    say("Earlier keys stay in the key set, so their records still verify.")
