"""What a person sees in a terminal of 80 columns."""

import io

from click.testing import CliRunner

from evenhand.cli.asides import fitted
from evenhand.cli.main import evenhand

LINK = "https://example.org/r/" + "a-b" * 30
MESSAGE = f"{'some words ' * 20}{LINK}\n\nA second paragraph."


class Terminal(io.StringIO):
    def isatty(self):
        return True


def test_help_lists_every_command_once_and_cuts_none_short():
    lines = CliRunner().invoke(evenhand, ["--help"], terminal_width=80).output.splitlines()
    listing = lines[lines.index("Start here:") :]
    listed = [line.split()[0] for line in listing if line.startswith("  ") and line[2] != " "]
    assert listed[0] == "demo"
    assert sorted(listed) == evenhand.list_commands(None)
    assert all(len(line) <= 80 and not line.endswith("...") for line in listing)


def test_a_message_wraps_on_a_terminal_but_its_link_stays_whole(monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    lines = fitted(MESSAGE, Terminal()).split("\n")
    assert [line for line in lines if len(line) > 80] == [LINK]
    assert " ".join(lines).split() == MESSAGE.split()
    assert lines[-2:] == ["", "A second paragraph."]


def test_a_log_keeps_each_line_whole():
    assert fitted(MESSAGE, io.StringIO()) == MESSAGE
