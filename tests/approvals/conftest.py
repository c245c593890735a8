import pytest

from evaluations.runs.spec import Spec
from evaluations.studies import ensure_study
from teams.audit import OPERATOR
from teams.members import ensure_member
from tests.support.decision_steps import (
    CASES,
    RECIPES,
    scored,
)
from tests.support.mock_provider import MockProvider


@pytest.fixture
def colleague(team, owner):
    return ensure_member(team=team, name="Colleague", actor=OPERATOR, role="member")


@pytest.fixture
def viewer(team, owner):
    return ensure_member(team=team, name="Viewer", actor=OPERATOR, role="viewer")


@pytest.fixture
def recipe_provider(monkeypatch):
    """The model `large` is always right, and `small` never."""
    with MockProvider(lambda call: "right" if call.model == "large" else "wrong") as mock:
        for name, value in mock.env.items():
            monkeypatch.setenv(name, value)
        yield mock


@pytest.fixture
def launched(transactional_db, team, recipe_provider):
    """An evaluated study whose two candidates have recipes."""
    study = ensure_study(team=team, name="replies")
    scored(study, Spec(cases=CASES, candidates=RECIPES, metrics=["exact"], quality_bar=0.9))
    return study
