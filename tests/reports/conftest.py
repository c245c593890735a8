import pytest

from evaluations.readers.rows import VoteRow
from evaluations.runs.running import run_evaluation
from evaluations.runs.starting import start_evaluation
from evaluations.scoring.method import Method
from evaluations.studies import ensure_study
from reports.schema import Report
from reviews.access import link_token
from reviews.blind import Answer
from reviews.imported import import_votes
from reviews.links import round_links
from reviews.round_plan import RoundPlan
from reviews.rounds import open_round
from reviews.voting import cast_vote, start_reviewing, visit_link
from teams.audit import OPERATOR
from tests.mock_provider import MockProvider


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


@pytest.fixture
def judged(cli):
    def judge(request):
        scores = {"one": 5, "two": 2, "three": "none"}
        return {"reason": f"So says {request.model}", "score": scores[request.model]}

    (cli.folder / "s.csv").write_text("id,input,old,new\nc1,q,wrong,right\nc2,q,wrong,right\n")
    (cli.folder / "votes.csv").write_text("case,a,b,choice,reason\nc1,old,new,b,Gets the dose right\n")
    with MockProvider(judge) as mock:
        judges = [f"--judge=openai:{name}" for name in ("one", "two", "three")]
        cli("eval", "s.csv", *judges, "--repeat", "2", env=mock.env, code=None)
    cli("votes", "s", "votes.csv")
    return Report.model_validate_json(cli("report", "s", "--json").stdout)


@pytest.fixture
def voted(team):
    """Import votes, each (a, b, choice[, reviewer[, reason]]) on a case of its own."""

    def make(votes, name="study"):
        study = ensure_study(team=team, name=name)
        rows = [VoteRow(f"c{n}", *vote) for n, vote in enumerate(votes)]
        import_votes(study=study, votes=rows, name="votes.csv", actor=OPERATOR)
        study.refresh_from_db()
        return study

    return make
