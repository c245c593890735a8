"""Studies to explore and export, and readers for the exports."""

import csv
import io
import json

from django.urls import reverse

from core.schema import parse
from evaluations.readers.rows import VoteRow
from evaluations.runs.running import run_evaluation
from evaluations.runs.spec import Spec
from evaluations.runs.starting import start_evaluation
from reviews.imported import import_votes
from teams.audit import OPERATOR


def url(name, *args, **query):
    return reverse(f"workspace:{name}", args=args, query=query)


def rows(**answers):
    """A case for each place in the lists, whose reference is "right". `None` is an error."""
    return [
        {"id": f"c{n}", "input": f"q{n}", "reference": "right", "candidate": name, "output": output}
        for name, outputs in answers.items()
        for n, output in enumerate(outputs)
    ]


def scored(study, **spec):
    return run_evaluation(
        start_evaluation(study=study, method=parse(Spec, spec or {"metrics": ["exact"]})).id
    )


def vote(study, *votes):
    return import_votes(study=study, votes=[VoteRow(*one) for one in votes], name="v.csv", actor=OPERATOR)


def csv_rows(response):
    return list(csv.DictReader(io.StringIO(response.getvalue().decode("utf-8-sig"), newline="")))


def json_lines(response):
    return [json.loads(line) for line in response.getvalue().splitlines()]
