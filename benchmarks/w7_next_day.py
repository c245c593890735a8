"""W7: the judge calls and pairs that a sixth candidate costs a study with five judged and reviewed ones."""

import re
import subprocess
from itertools import combinations

from benchmarks.product import COMMAND, fresh_home
from benchmarks.results import EVENHAND, Row
from tests.support.mock_provider import MockProvider

FIVE = ["current", "second", "third", "fourth", "fifth"]


def run(quick: bool) -> list[Row]:
    cases = range(20 if quick else 500)
    with fresh_home() as home, MockProvider() as mock:

        def evenhand(line: str) -> str:
            options = {"cwd": home.scratch, "env": home.env | mock.env}
            command = [COMMAND, *line.split()]
            return subprocess.run(command, **options, check=True, capture_output=True, text=True).stderr

        for file, names in (("five.csv", FIVE), ("sixth.csv", ["sixth"])):
            rows = (f"{n},Question {n},{name},Reply {n} {name[::-1]}\n" for n in cases for name in names)
            (home.scratch / file).write_text("id,input,candidate,output\n" + "".join(rows))
        votes = (f"{n},{a},{b},a\n" for n in cases for a, b in combinations(FIVE, 2))
        (home.scratch / "synthetic.csv").write_text("case,a,b,choice\n" + "".join(votes))
        evenhand("eval five.csv --study daily --judge openai:judge")
        evenhand("votes daily synthetic.csv")
        before = len(mock.requests)
        evenhand("eval sixth.csv --study daily --judge openai:judge")
        opened = evenhand("review daily --against current --only-new")
        n_pairs = int(re.findall(r"([\d,]+) pairs", opened)[0].replace(",", ""))
        return [
            Row("Judge the sixth", EVENHAND, len(mock.requests) - before, "calls"),
            Row("Review the sixth", EVENHAND, n_pairs, "pairs"),
        ]
