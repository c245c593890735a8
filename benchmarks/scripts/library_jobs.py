"""One call of the Python library. Arguments: the job's name, and a file of outputs or a study's name."""

import json
import sys
from pathlib import Path

import evenhand


def is_long(output: str) -> bool:
    return len(output) > 1000


job, given = sys.argv[1:]
if job == "evaluate":
    rows = [json.loads(line) for line in Path(given).read_text().splitlines()]
    answers = {row["input"]: row["output"] for row in rows}
    cases = [{"input": question} for question in answers]
    report = evenhand.evaluate(cases, {"app": lambda question: answers[question]}, metrics=[is_long])
    report.require(min_cases=len(cases))
elif job == "review":
    print(evenhand.review(given, reviewers=5, minutes=20).links)
else:
    print(len(evenhand.report(given).rows()))
