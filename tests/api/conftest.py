import pytest

from evaluations.models import Study
from evaluations.runs.running import run_evaluation
from evaluations.runs.starting import start_evaluation
from evaluations.scoring.method import Method
from tests.support.api_client import ROWS, png
from tests.support.decision_steps import decided_ids


@pytest.fixture
def study(api):
    """The path of a study with four cases and two candidates."""
    path = f"studies/{api.post('studies', {'name': 'study'}).json()['id']}"
    assert api.post(f"{path}/cases", {"rows": ROWS}).status_code == 201
    return path


@pytest.fixture
def ids(api, study, owner, mail_server, settings):
    """A real value for every path parameter."""
    evaluation = start_evaluation(study=Study.objects.get(), method=Method(metrics=["exact"]))
    run_evaluation(evaluation.id)
    settings.PUBLIC_URL = "http://testserver"
    reviewers = [{"name": "Reviewer 1", "email": "first@example.org"}, "Reviewer 2"]
    opened = api.post(f"{study}/rounds", {"reviewers": reviewers}).json()
    picture = api.upload(f"{study}/media", "dot.png", png()).json()
    return {
        **decided_ids(owner, evaluation),
        "record_id": api.post(f"{study}/records").json()["id"],
        "media_name": picture["name"],
        "study_id": study.removeprefix("studies/"),
        "evaluation_id": evaluation.id,
        "change_id": evaluation.study.changes.get().id,
        "round_id": opened["id"],
        "link_id": opened["link_details"][0]["id"],
    }
