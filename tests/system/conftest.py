import pytest

from tests.support.running_site import Site, by_output


@pytest.fixture
def judge(provider):
    return provider(by_output, delay=0.05)


@pytest.fixture
def site(cli, judge):
    cli.env |= judge.env
    with Site(cli) as site:
        yield site
