"""Specs for runs against the mock provider, and ways to read their reports."""

import json
import re

from evaluations.runs.running import run_evaluation

# The mock counts 100 tokens in and 20 out, so a call costs $0.001, or $0.01 to the dear model.
PRICES = {
    "cheap": {"input": 5, "output": 25},
    "dear": {"input": 50, "output": 250},
    "priced": {"input": 2, "output": 8, "cache_read": 0.5},
}


def verdict(score):
    return {"reason": "so", "score": score}


def is_judging(request):
    return '"score"' in request.text


def cases(n):
    return [{"id": f"c{i}", "input": f"question-{i}", "reference": f"question-{i}"} for i in range(1, n + 1)]


def rows(n, candidates=("alpha",)):
    return [
        {**case, "candidate": name, "output": f"answer-{place}-{case['id']}"}
        for case in cases(n)
        for place, name in enumerate(candidates)
    ]


def case_number(request):
    return int(re.search(r"question-(\d+)", request.text)[1])


def launch(name, model="cheap", provider="openai", **recipe):
    return {"name": name, "provider": provider, "model": model, **recipe}


def by_name(report):
    return {one["candidate"]: one for one in report["evaluation"]["candidates"]}


def outputs(report):
    return [output for case in report["cases"] for output in case["outputs"]]


def codes(report):
    return {caveat["code"] for caveat in report["caveats"]}


def save(cli, name, document):
    (cli.folder / name).write_text(json.dumps(document))
    return name


def load(cli, name):
    return json.loads((cli.folder / name).read_text())


class Team:
    """One study, through the API. The test does the work that the server's thread would."""

    def __init__(self, api):
        self.api = api
        api.post("studies", {"name": "study"})

    def hand_in(self, rows):
        response = self.api.post("studies/study/cases", {"rows": rows})
        assert response.status_code == 201, response.content

    def ask(self, **spec):
        return self.api.post("studies/study/evaluations", spec)

    def start(self, **spec):
        response = self.ask(**spec)
        assert response.status_code == 202, response.content
        return response.json()["id"]

    def evaluate(self, **spec):
        run_evaluation(self.start(**spec))
        return self.report()

    def retry(self, id):
        run_evaluation(self.api.post(f"evaluations/{id}/retry").json()["id"])
        return self.report()

    def evaluation(self, id):
        return self.api.get(f"evaluations/{id}").json()

    def report(self):
        return self.api.get("studies/study/report").json()
