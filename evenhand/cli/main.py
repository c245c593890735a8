"""Runs a command, and turns every error into a message and an exit code."""

import atexit
import gc
import os
import sys
from typing import NoReturn

import click

from core.errors import EvenhandError
from core.outages import outage_behind
from evenhand.cli.usage import data, judges, records, rounds, servers, studies  # noqa: F401
from evenhand.cli.usage.root import evenhand

EXIT_BAD_INPUT = 3
EXIT_INTERRUPTED = 130


def main() -> NoReturn:
    if sys.getfilesystemencoding() == "ascii":
        # Under LC_ALL=C, Python would garble each accent in an argument, a variable or a file's name.
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
    # A command makes millions of rows and few cycles, so the default threshold only rescans them.
    gc.set_threshold(200_000, 50, 100)
    # Finding pydantic's plugins reads the entry points of every installed package.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")
    codes: list[int] = []
    atexit.register(_leave, codes)  # First, so that it runs last.
    try:
        code = evenhand.main(prog_name="evenhand", standalone_mode=False)
    except click.ClickException as error:
        error.show()
        code = EXIT_BAD_INPUT
    except click.Abort:
        code = EXIT_INTERRUPTED
    except Exception as error:
        if os.environ.get("EVENHAND_TRACEBACK"):
            raise
        click.echo(f"Error: {describe_error(error)}", err=True)
        code = EXIT_BAD_INPUT
    codes.append(code or 0)
    sys.exit(codes[0])


def _leave(codes: list[int]) -> None:
    """Threads have ended and exit handlers have run. Python would now only free each object in turn."""
    if codes:
        for stream in filter(None, (sys.stdout, sys.stderr)):
            stream.flush()
        os._exit(codes[0])


def describe_error(error: Exception) -> str:
    if isinstance(error, EvenhandError):
        return str(error)
    if outage := outage_behind(error):
        return f"{outage}\nThe cause: {outage.cause}"
    if isinstance(error, UnicodeEncodeError) and error.encoding == "utf-8":
        return f"{error.object[:80]!r} is not valid text. Check that the terminal sends UTF-8."
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    return f"{type(error).__name__}: {error}\nSet EVENHAND_TRACEBACK=1 to see where it arose."
