"""W8 for Evenhand."""

import csv
import os
from pathlib import Path

import evenhand

FOLDER = Path(__file__).parent


def test_quality() -> None:
    with (FOLDER / "answers.csv").open(newline="") as file:
        answers = {row["input"]: row["output"] for row in csv.DictReader(file)}

    def plain(question: str) -> str:
        return answers[question]

    async def awaited(question: str) -> str:
        return answers[question]

    app = awaited if os.environ["FUNCTION"] == "async" else plain
    report = evenhand.evaluate(FOLDER / "cases.csv", {"app": app}, metrics=["token_f1"])
    report.require(min_quality=0.5)
    if os.environ.get("SAY_QUALITY"):
        print(f"{report.data['evaluation']['candidates'][0]['quality']:.9f}")
