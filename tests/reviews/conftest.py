from datetime import timedelta

import pytest
from django.utils import timezone

from core.schema import parse
from reviews.planning.plan import RoundPlan
from reviews.rounds import open_round
from teams.audit import OPERATOR
from tests.support.simulated_reviewers import grid


@pytest.fixture
def make_round(make_study):
    def make(rows=None, **plan):
        study = make_study(grid(4) if rows is None else rows)
        return open_round(study=study, plan=parse(RoundPlan, plan), actor=OPERATOR)

    return make


@pytest.fixture
def wait(monkeypatch):
    """Moves the clock on."""

    def move(**span):
        now = timezone.now
        monkeypatch.setattr(timezone, "now", lambda: now() + timedelta(**span))

    return move
