"""W8 for pydantic-evals, at its best: no progress bar and a metric for ASCII alone."""

import csv
import os
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from pydantic_evals import Case, Dataset
from pydantic_evals.evaluators import Evaluator, EvaluatorContext

FOLDER = Path(__file__).parent


@dataclass
class TokenF1(Evaluator):
    def evaluate(self, ctx: EvaluatorContext) -> float:
        given, expected = ctx.output.lower().split(), ctx.expected_output.lower().split()
        return 2 * (Counter(given) & Counter(expected)).total() / (len(given) + len(expected))


def test_quality() -> None:
    with (FOLDER / "answers.csv").open(newline="") as file:
        answers = {row["input"]: row["output"] for row in csv.DictReader(file)}
    with (FOLDER / "cases.csv").open(newline="") as file:
        rows = csv.DictReader(file)
        cases = [Case(name=row["id"], inputs=row["input"], expected_output=row["reference"]) for row in rows]

    def plain(question: str) -> str:
        return answers[question]

    async def awaited(question: str) -> str:
        return answers[question]

    app = awaited if os.environ["FUNCTION"] == "async" else plain
    dataset = Dataset(name="w8", cases=cases, evaluators=[TokenF1()])
    quality = dataset.evaluate_sync(app, progress=False, max_concurrency=16).averages().scores["TokenF1"]
    assert quality >= 0.5
    if os.environ.get("SAY_QUALITY"):
        print(f"{quality:.9f}")
