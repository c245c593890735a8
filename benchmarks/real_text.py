"""Copies of the public data's long texts, with synthetic votes and ratings. No two copies are the same."""

import csv
import json
import os
import random
from collections import defaultdict
from collections.abc import Iterator
from itertools import count, cycle
from pathlib import Path
from typing import Any

from benchmarks.inputs import votes

Row = dict[str, Any]
FIVE = {"bard": 0.4, "claude": 0.7, "gpt35": 0.5, "gpt4": 0.8, "vicuna-13b": 0.4}
"""The candidates of vicuna80, each with a made-up skill."""


def _rows(name: str) -> list[Row]:
    if "EVENHAND_PUBLIC_DATA" not in os.environ:
        raise SystemExit("This workload needs the public data. Set EVENHAND_PUBLIC_DATA to its folder.")
    with Path(os.environ["EVENHAND_PUBLIC_DATA"], name).open(newline="") as file:
        return list(csv.DictReader(file) if name.endswith(".csv") else map(json.loads, file))


def _varied(value: Any, copy: int) -> Any:
    """With the copy's number in nearly every paragraph."""
    if isinstance(value, list):
        return [_varied(one, copy) for one in value]
    if isinstance(value, dict):
        return {key: _varied(one, copy) for key, one in value.items()}
    return value.replace(" the ", f" the {copy} ") if isinstance(value, str) else value


def copies(file: str, n_cases: int, first_copy: int = 0) -> Iterator[Row]:
    """A row for each output. With another `first_copy`, the cases are the same and the outputs are new."""
    by_case = defaultdict(list)
    for row in _rows(file):
        by_case[row["id"]].append(row)
    for number, rows in zip(range(n_cases), cycle(by_case.values())):
        for row in rows:
            asked = f"{row['input']} ({number})" if isinstance(row["input"], str) else None
            output = _varied(row["output"], first_copy + number)
            if isinstance(output, str):
                output += f"\n\nNumber {first_copy + number}."
            row = _varied(row, number)
            yield row | {"id": f"c{number}", "input": asked or row["input"], "output": output}


def replies(n_cases: int, first_copy: int = 0) -> Iterator[Row]:
    return copies("vicuna80/outputs.csv", n_cases, first_copy)


def reasoned_votes(n_cases: int, seed: int = 2) -> Iterator[Row]:
    """Ten for each case, with rankgen's reasons."""
    reasons = cycle(row["reason"] for row in _rows("rankgen/votes.csv"))
    for number, vote in enumerate(votes(10 * n_cases, n_cases, FIVE, seed)):
        yield vote | {"reason": f"{next(reasons)} ({number})"}


def ratings(n_cases: int) -> Iterator[Row]:
    """A scale, a yes or no, labels and a marked passage for each output."""
    rng = random.Random(3)
    for row in replies(n_cases):
        passage = row["output"][:40]
        values = {
            "clear": rng.randint(1, 5),
            "safe": "yes" if rng.random() < FIVE[row["candidate"]] else "no",
            "faults": rng.choice(["tone", "omission", "tone;wrong fact"]),
            "errors": json.dumps([{"start": 0, "end": len(passage), "text": passage, "label": "wrong"}]),
        }
        about = {"case": row["id"], "candidate": row["candidate"], "reviewer": f"Rater {rng.randrange(20)}"}
        yield from (about | {"question": name, "value": value} for name, value in values.items())


def traces(rows: Iterator[Row]) -> Iterator[Row]:
    """As OpenTelemetry's collector writes them: a span for each output."""
    for number, row in zip(count(1), rows):
        attributes = {"gen_ai.request.model": row["candidate"]}
        for key, role in (("input", "user"), ("output", "assistant")):
            message = {"role": role, "parts": [{"type": "text", "content": row[key]}]}
            attributes[f"gen_ai.{key}.messages"] = json.dumps([message])
        span = {
            "traceId": f"{number:032x}",
            "spanId": f"{number:016x}",
            "attributes": [{"key": key, "value": {"stringValue": one}} for key, one in attributes.items()],
        }
        yield {"resourceSpans": [{"scopeSpans": [{"spans": [span]}]}]}
