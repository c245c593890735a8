import pytest

from tests.support.api_client import api_for
from tests.support.evaluation_runs import Team


@pytest.fixture
def us(team):
    return Team(api_for(team))
