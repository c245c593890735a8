"""Asides on standard error, fitted to the terminal."""

import shutil
import sys
import textwrap
from typing import TextIO

import click


def say(message: str = "") -> None:
    click.echo(fitted(message, sys.stderr), err=True)


def fitted(text: str, stream: TextIO) -> str:
    """On a terminal, lines break between words and never inside a link. A log keeps each line whole."""
    if not stream.isatty():
        return text
    wrapper = textwrap.TextWrapper(
        shutil.get_terminal_size().columns, break_long_words=False, break_on_hyphens=False
    )
    return "\n".join(map(wrapper.fill, text.split("\n")))
