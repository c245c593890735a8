import pytest

from tests.support.api_client import api_for
from tests.support.published_records import Publisher, outputs, votes


@pytest.fixture
def us(team):
    return Publisher(api_for(team))


@pytest.fixture
def scored(us):
    us.hand_in(outputs())
    us.api.post("studies/study/votes", {"votes": votes()})
    us.evaluate(metrics=["exact", "wer"], quality_bar=0.9)
    return us
