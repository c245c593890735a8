"""Conversations as `messages`, each with a `role` and its `content`."""

from functools import partial
from typing import Any

from core.answers import turns_of
from core.values import dig
from evaluations.readers.columns import CASE_COLUMNS, OUTPUTS, detail_of, fold
from evaluations.readers.problems import Fault, quote_all
from evaluations.readers.tools.export import Export, Row
from evaluations.readers.tools.fields import messages
from evaluations.readers.tools.files import ExportFile

NAME = "chat messages"


def recognises(first: dict[str, Any]) -> bool:
    return dig(first, "messages", 0, "role") is not None and "input" not in map(fold, first)


def read(file: ExportFile, export: Export) -> None:
    names = OUTPUTS.spellings(export.mapping(*OUTPUTS.names))
    if names.get("candidate", "") not in map(fold, file.first):
        names = {name: key for name, key in names.items() if name in CASE_COLUMNS}
    ignored: dict[str, None] = {}
    export.each(file.records(), partial(_take, export, {key: name for name, key in names.items()}, ignored))
    if ignored:
        export.notes.append(f"Ignored these keys: {quote_all(ignored)}.")


def _take(export: Export, meanings: dict[str, str], ignored: dict[str, None], record: Row) -> None:
    row: Row = {}
    for key, value in record.items():
        if fold(key) in meanings or detail_of(key) or key in export.options.candidates:
            row[meanings.get(fold(key), key)] = value
        elif key != "messages":
            ignored[key] = None
    turns = messages(record.get("messages"), "messages")
    if not turns:
        raise Fault("is empty", "messages")
    # A conversation that ends with its answer would otherwise give that answer away.
    answer = "output" if "candidate" in row else "reference"
    if len(turns) > 1 and turns[-1]["role"] == "assistant" and row.get(answer) is None:
        said = record["messages"]
        start = _start_of_run(said) if answer == "output" else len(said) - 1
        turns, row[answer] = messages(said[:start], "messages"), _closing(said[start:], answer)
        export.tally(f"Conversations whose closing assistant turn became the {answer}")
    export.add(row | {"input": turns})


def _start_of_run(said: list[Any]) -> int:
    """The calls that a candidate made on the way to its answer are its own, and no part of the case."""
    asks = (at for at, one in enumerate(said[:-1], 1) if any(turn.role == "user" for turn in turns_of([one])))
    start = max(asks, default=len(said) - 1)
    return start if any(turn.calls for turn in turns_of(said[start:])) else len(said) - 1


def _closing(said: list[Any], answer: str) -> Any:
    """Its words, if that is all that there is to keep."""
    turns = turns_of(said)
    if len(said) > 1 or any(turn.calls or (turn.reasoning and answer == "output") for turn in turns):
        return said
    return dig(messages(said, "messages"), 0, "content")
