"""How far a round has got, and what it is likely to have left."""

from statistics import median

from core.schema import Result
from reviews.dealing.adaptive import AdaptivePool
from reviews.loading.counting import count_votes
from reviews.models import Round, Vote
from reviews.reviewing.round_state import read_state
from reviews.stats.sequential import planner
from reviews.stats.sequential.results import Remaining

# The pace is that of the latest answers, once there are enough to go by.
_FEWEST_TIMED, _MOST_TIMED = 10, 200


class RoundProgress(Result):
    n_pairs: int | None
    """`None` for an imported file, like `n_planned_votes`."""
    n_planned_votes: int | None
    """An adaptive round's budget, which it may not need."""
    n_votes: int
    """Those that count, as in the report: no skips, and none by an excluded reviewer."""
    n_skipped: int
    n_reviewers: int
    """Known people with at least one vote that counts."""
    remaining: Remaining | None
    """An estimate of what is left, while the round is open."""


def round_progress(round: Round) -> RoundProgress:
    return RoundProgress(
        n_pairs=round.n_pairs or None,
        n_planned_votes=round.budget or None,
        **count_votes([round])[round.id]._asdict(),
        remaining=round_remaining(round),
    )


def round_remaining(round: Round) -> Remaining | None:
    """`None` unless the round is open. It hints at the result, so it is for the team alone."""
    if round.state != "open":
        return None
    timed = Vote.objects.filter(round=round, seconds__gt=0).order_by("-id")
    seconds = [one for one in timed.values_list("seconds", flat=True)[:_MOST_TIMED] if one]
    estimate = round.seconds_per_pair or planner.DEFAULT_SECONDS_PER_VOTE
    pace = median(seconds) if len(seconds) >= _FEWEST_TIMED else estimate
    with read_state(round.id, round.quota_version) as state:
        if isinstance(state.pool, AdaptivePool):
            return planner.remaining_adaptive(state.pool.tournament, seconds_per_vote=pace)
        unit = "vote" if round.question else "rated output"
        return planner.remaining_fixed(n_missing=state.pool.n_missing, seconds_per_vote=pace, unit=unit)
