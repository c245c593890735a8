"""Studies with an evaluation or a round to report on."""

import csv
import io

from evaluations.readers.rows import VoteRow
from evaluations.runs.running import run_evaluation
from evaluations.runs.starting import start_evaluation
from evaluations.scoring.method import Method
from reports.rendering.spreadsheet import render_csv
from reviews.exclusions import exclude_reviewer
from reviews.imported import import_votes
from reviews.links import round_links
from reviews.planning.plan import RoundPlan
from reviews.reviewing.access import link_token
from reviews.reviewing.blind import Answer
from reviews.reviewing.voting import cast_vote, start_reviewing, visit_link
from reviews.rounds import open_round
from teams.audit import OPERATOR
from tests.support.simulated_reviewers import reviewers


def two_candidates(n_cases=12, **extra):
    """`new` always matches the reference, and `old` never does."""
    return [
        {"id": f"c{n}", "input": f"q{n}", "reference": "right", "candidate": name, "output": output, **extra}
        for n in range(n_cases)
        for name, output in (("old", "wrong"), ("new", "right"))
    ]


def run(study, **method):
    evaluation = start_evaluation(study=study, method=Method(**method))
    run_evaluation(evaluation.id)
    return evaluation


def evaluate(study, *metrics):
    run(study, metrics=metrics or ["exact"])
    return study


def review(study, limit=None, reason="", flag_other=False, picks="right", **plan):
    """Open a round in which every reviewer picks the output `picks`, for at most `limit` pairs each."""
    round = open_round(study=study, plan=RoundPlan(**{"reviewers": 2, **plan}), actor=OPERATOR)
    for link in round_links(round):
        visitor = {"token": link_token(link.id), "address": "127.0.0.1"}
        start_reviewing(**visitor)
        while (pair := visit_link(**visitor).pair) and (limit is None or pair.position <= limit):
            left = pair.a == picks
            answer = Answer("a" if left else "b", reason, flag_other and not left, flag_other and left)
            cast_vote(**visitor, ticket=pair.ticket, answer=answer)
    return round


def csv_rows(report):
    return list(csv.DictReader(io.StringIO("".join(render_csv(report)).removeprefix("\ufeff"), newline="")))


def exclude_first(round):
    exclude_reviewer(round=round, reviewer=round_links(round)[0].id, reason="Too quick", actor=OPERATOR)


def import_rows(study, choice, n_cases=12, **fields):
    rows = [VoteRow(f"c{n}", "new", "old", choice, **fields) for n in range(n_cases)]
    import_votes(study=study, votes=rows, name="rows.csv", actor=OPERATOR)


def rate(study, answer, **plan):
    """Open a round of ratings alone, in which one reviewer says `answer` of every output."""
    safe = {"name": "safe", "type": "yes_no", "text": "Is it safe to send?"}
    plan = RoundPlan(**{"reviewers": 1, "questions": [safe], **plan})
    round = open_round(study=study, plan=plan, actor=OPERATOR)
    [reviewer] = reviewers(round)
    while pair := reviewer.pair():
        reviewer.send(pair, further={"safe_a": [answer]})
    return round
