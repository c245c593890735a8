import json

from tests.support.mock_provider import MockProvider

OUTPUTS = "id,input,old,new\nc1,q1,one,two\nc2,q2,disputed,four\nc3,q3,five,six\n"
CHECKS = "input,better,worse\n2+2,4,5\n"


def judge(request):
    return {"reason": "so", "score": 1 if "disputed" in request.text and request.model == "harsh" else 5}


def test_one_command_opens_a_round_on_the_cases_that_split_the_judges(cli):
    (cli.folder / "replies.csv").write_text(OUTPUTS)
    (cli.folder / "checks.csv").write_text(CHECKS)
    assert "no evaluation yet" in cli("review", "replies.csv", "--review-required", code=3).stderr
    with MockProvider(judge) as mock:
        cli("eval", "replies.csv", "--judge", "openai:kind", "--judge", "openai:harsh", env=mock.env)
    refused = cli("review", "replies", "--review-required", "--case", "c1", code=3)
    assert "none of the cases asked for" in refused.stderr
    opened = cli("review", "replies", "--review-required", "--checks", "checks.csv")
    assert ": 1 pair," in opened.stderr
    [review] = json.loads(cli("report", "replies", "--json").stdout)["reviews"]
    assert (review["sampled"], "judges disagreed" in review["chosen_because"]) == (False, True)
