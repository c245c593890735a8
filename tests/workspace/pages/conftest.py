import pytest

from teams.audit import OPERATOR
from teams.members import ensure_member
from tests.support.mock_provider import MockProvider
from tests.support.page_forms import rows


@pytest.fixture(autouse=True)
def _own_storage(settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path / "media"


@pytest.fixture
def as_role(client, team, owner):
    def sign_in(role):
        client.force_login(ensure_member(team=team, name=f"A {role}", role=role, actor=OPERATOR).person)
        return client

    return sign_in


@pytest.fixture
def offered_judges(monkeypatch):
    with MockProvider() as mock:
        for name, value in {**mock.env, "EVENHAND_JUDGE": "openai:strict,anthropic:kind"}.items():
            monkeypatch.setenv(name, value)
        yield mock


@pytest.fixture
def study(make_study):
    return make_study(rows(4))
