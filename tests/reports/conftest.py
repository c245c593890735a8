import pytest

from reports.schema import Report
from tests.support.mock_provider import MockProvider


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
