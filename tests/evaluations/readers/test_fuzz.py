"""Whatever is done to an export, it is read or refused, and what is read can be stored."""

import copy
import json
import random
from pathlib import Path

import pytest

from core.errors import BadInput
from tests.support import tool_exports as made
from tests.support.input_files import contents, damage, outputs, votes

ROUNDS = 150
ODD_VALUES = [
    *(None, True, 0, -1, 1.5, 10**400, float("nan"), float("inf")),
    *("", " ", "x", "\x00", "\ud800", "9" * 5_000, "attachment://none", "data:image/png;base64,!"),
    *([], {}, [None], [[]], [{}], {"\ud800": 1}, {"type": "text"}, [{"role": "user"}], [{"type": []}]),
    json.loads("[" * 200 + "]" * 200),
]
EXPORTS = {
    "promptfoo": made.promptfoo(made.result(), made.result(promptIdx=1), prompts=[{"raw": "r"}]),
    "inspect": made.HEADER | {"samples": [made.sample(input=made.turns("q"), scores={"s": {"value": "C"}})]},
    "pydantic": {"name": "m", "cases": [{"name": "c", "inputs": "q", "output": "x"}], "failures": []},
    "label studio": [made.task(prompt="q", answer1="x", answer2="y", model1="m", model2="n")] * 2,
    "arena": [made.battle(), made.battle(question_id=1, turn=1)],
    "alpaca": [made.annotation(1.2), made.annotation(2)],
    "batch": [made.request("1", "m"), made.reply("1"), made.failure("2")],
    "fastchat": [
        {"question_id": 1, "model_1": "m", "model_2": "n", "g1_winner": "tie", "g2_winner": "model_1"}
    ],
    "own": {
        "study_id": "s",
        "cases": [{"id": "1", "input": "q", "outputs": [{"candidate": "m", "output": "x"}]}],
    },
    "traces": json.loads((Path(__file__).parent / "samples" / "traces.json").read_text()),
    "chat": [{"id": "1", "messages": made.turns("q", "x"), "tags": ["t"]}],
}


def slots(value):
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from slots(value[key])


def reshaped(export, rng):
    export = json.loads(json.dumps(export))
    parent, key = rng.choice(list(slots(export)))
    if rng.random() < 0.15:
        del parent[key]
    else:
        parent[key] = copy.deepcopy(rng.choice(ODD_VALUES))
    return json.dumps(export)


def is_read(content, rng):
    try:
        batch = rng.choice([outputs, votes])(content, "file")
    except BadInput as error:
        str(error).encode()  # A lone surrogate in a message would fail here.
        return False
    assert json.dumps([contents(batch), batch.notes], allow_nan=False, ensure_ascii=False).encode()
    return True


@pytest.mark.parametrize("tool", EXPORTS)
def test_an_export_of_any_shape(tool):
    rng = random.Random(1)
    assert {is_read(reshaped(EXPORTS[tool], rng), rng) for _ in range(ROUNDS * 3)} == {True, False}


def test_a_damaged_inspect_archive():
    rng = random.Random(1)
    whole = made.zstandard_log(made.LOG)
    assert {is_read(damage(whole, rng), rng) for _ in range(ROUNDS * 3)} == {True, False}


def test_the_samples_reshaped_and_damaged(import_samples):
    rng = random.Random(1)
    for path in sorted(import_samples.glob("*/*")):
        content = path.read_bytes()
        results = [is_read(damage(content, rng), rng) for _ in range(ROUNDS // 5)]
        if path.suffix in (".json", ".jsonl"):
            export = (
                json.loads(content) if path.suffix == ".json" else [*map(json.loads, content.splitlines())]
            )
            results += [is_read(reshaped(export, rng), rng) for _ in range(ROUNDS // 5)]
        assert False in results, path
