"""The `evenhand` group, its overview, and the step from a command's options to its work."""

import gc
import inspect
import os
from pkgutil import resolve_name
from typing import Any

import click

EXIT_PIPE_CLOSED = 141
GROUPS = {
    "Start here": ("demo", "eval", "review", "report", "serve", "login"),
    "Studies": (
        "data",
        "votes",
        "plan",
        "round",
        "evaluation",
        "rejudge",
        "themes",
        "teach",
        "judge",
        "export",
    ),
    "Checks and records": ("check", "push", "verify", "signing"),
    "Teams and other programs": ("team", "key", "mcp"),
}
THE_REST = "Running a server"


class Commands(click.Group):
    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """In the order that a study needs them, each with its whole first sentence."""
        rest = sorted(set(self.commands).difference(*GROUPS.values()))
        width = max(map(len, self.commands))
        for title, names in [*GROUPS.items(), (THE_REST, rest)]:
            with formatter.section(title):
                formatter.write_dl(
                    [(name.ljust(width), _first_sentence(self.commands[name])) for name in names]
                )

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            # As in `| head`. click would exit with 1, which here means that a check failed, and
            # an ordinary exit would write to the pipe again.
            os._exit(EXIT_PIPE_CLOSED)


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(package_name="evenhand")
def evenhand() -> None:
    """Pick between candidates with metrics, judges and blinded expert votes.

    Start with `evenhand demo`, or `evenhand review outputs.csv --serve`.
    """


def call(function: str, /, **given: Any) -> Any:
    """Import `module:function` and call it, without starting Django."""
    return resolve_name(function)(**given)


def run(function: str, /, **given: Any) -> None:
    """Start Django on the data folder, and call `module:function` with a `Team` for `--team`."""
    if "sheet" in given:
        typed = {name: given.pop(name) for name in ("encoding", "sheet", "map", "media", "header_row")}
        typed["candidates"] = [given.pop("candidates") or ""]
        typed["scale"] = given.pop("scale", None)
        given["reading"] = call("evaluations.readers.rows:ReadOptions.from_text", **typed)
    call("evenhand.startup:start")
    team = call("evenhand.cli.local:open_team", name=given.get("team"))
    work = resolve_name(function)
    gc.freeze()  # What has been imported stays to the end, so no collection need look at it.
    work(**given | ({"team": team} if "team" in given else {}))


def _first_sentence(command: click.Command) -> str:
    paragraph = inspect.cleandoc(command.help or "").partition("\n\n")[0]
    return paragraph.partition(". ")[0].removesuffix(".") + "."
