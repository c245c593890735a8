"""The options that several commands take."""

from collections.abc import Callable
from functools import reduce
from pathlib import Path
from typing import Any

import click

Options = Callable[[Callable[..., Any]], Callable[..., Any]]

EXISTING_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
NEW_FILE = click.Path(dir_okay=False, path_type=Path)
FILE_OR_FOLDER = click.Path(exists=True, path_type=Path)


def together(*options: Options) -> Options:
    return lambda command: reduce(lambda made, option: option(made), reversed(options), command)


team_option = click.option("--team", metavar="NAME", help="The team to work in. Default: the first.")
address_options = together(
    click.option("--host", default="127.0.0.1", show_default=True, help="0.0.0.0 serves your network."),
    click.option(
        "--port", default=8000, show_default=True, type=click.IntRange(1, 65535), help="Where to listen."
    ),
)
# `run` passes these on as one `reading`.
read_options = together(
    click.option("--candidates", metavar="A,B,C", help="The candidates to take, or a name for a lone one."),
    click.option(
        "--map", metavar="input=Question", multiple=True, help="Fit another header, or a dotted path."
    ),
    click.option("--media", metavar="COLUMN", multiple=True, help="Its cells name image or audio files."),
    click.option("--sheet", metavar="NAME", help="The workbook's sheet to read."),
    click.option("--header-row", type=click.IntRange(1), metavar="N", help="Default: it is found."),
    click.option("--encoding", metavar="NAME", help="For a text file that is not UTF-8."),
)
