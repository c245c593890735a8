"""What a round will cost, before it opens and while it runs. These are estimates, and decide nothing."""

from math import ceil, comb, log

from core.figures import count, percent, time_needed
from reviews.stats.sequential.betting import EVEN, Scores, goal, log_wealth
from reviews.stats.sequential.contest import Contest
from reviews.stats.sequential.duel import SIDES, Side
from reviews.stats.sequential.needs import (
    POWER,
    Need,
    adaptive_need,
    fixed_need,
    least,
    reviewers_matter_more,
)
from reviews.stats.sequential.results import Outlook, Plan, Remaining
from reviews.stats.sequential.tournament import Tournament

DEFAULT_DIFFERENCE = 0.15
DEFAULT_SECONDS_PER_VOTE = 45.0
_Z = 1.96

# Until a matchup has many more votes than this, the estimate leans on `DEFAULT_DIFFERENCE`.
_PRIOR_VOTES = 10
_PRIOR = (
    (0.0, _PRIOR_VOTES * (EVEN - DEFAULT_DIFFERENCE)),
    (1.0, _PRIOR_VOTES * (EVEN + DEFAULT_DIFFERENCE)),
)


def plan_round(
    *,
    n_candidates: int,
    n_cases: int,
    n_pairs: int | None = None,
    n_matchups: int | None = None,
    n_reviewers: int = 0,
    votes_per_pair: int = 1,
    adaptive: bool = False,
    budget: int | None = None,
    difference: float = DEFAULT_DIFFERENCE,
    seconds_per_vote: float = DEFAULT_SECONDS_PER_VOTE,
) -> Plan:
    """`difference` is over 0 and under a half. `n_pairs` is those that can be shown, if some cannot.

    `n_matchups` is how many pairs of candidates meet, if not all do. `n_reviewers` counts personal links.
    """
    n_matchups = n_matchups or comb(n_candidates, 2)
    if n_pairs is None:
        n_pairs = n_cases * n_matchups
    usable_cases = n_pairs // n_matchups
    most_votes = n_pairs * votes_per_pair if budget is None else min(budget, n_pairs * votes_per_pair)

    def need(lead: float) -> Need:
        if adaptive:
            return adaptive_need(lead, n_candidates, votes_per_pair, usable_cases)
        return fixed_need(lead, n_candidates, votes_per_pair, n_matchups)

    def suffices(lead: float) -> bool:
        votes, cases = need(lead)
        return votes <= most_votes and cases <= usable_cases

    needed = need(difference)
    thousandths = least(lambda thousandths: suffices(thousandths / 1000), 499)
    plan = Plan(
        adaptive=adaptive,
        difference=difference,
        power=POWER,
        votes_needed=needed.votes,
        minutes_needed=_minutes(needed.votes, seconds_per_vote),
        cases_needed=needed.cases,
        budget=most_votes,
        budget_minutes=_minutes(most_votes, seconds_per_vote),
        detectable_difference=None if thousandths is None else thousandths / 1000,
        enough=suffices(difference),
        seconds_per_vote=seconds_per_vote,
        sentence="",
    )
    plan.sentence = _plan_sentence(plan, usable_cases)
    if n_reviewers:
        n_asked = min(usable_cases, needed.cases if adaptive else most_votes)
        plan.more_reviewers_help = reviewers_matter_more(n_reviewers, n_asked, votes_per_pair)
    if plan.more_reviewers_help:
        plan.sentence += (
            f" To learn whether others would agree with {count(n_reviewers, 'reviewer')}, "
            "more reviewers would help more than more cases."
        )
    return plan


def plan_ratings(
    *,
    n_cases: int,
    n_outputs: int,
    votes_per_pair: int,
    difference: float = DEFAULT_DIFFERENCE,
    seconds_per_vote: float = DEFAULT_SECONDS_PER_VOTE,
) -> Plan:
    """Of a round with no pairs. `difference` is how far a share's interval may reach on either side."""
    # Wilson's interval is widest at a half, where it reaches z / (2 sqrt(n + z²)).
    reach, cases_needed = _Z / 2 / (n_cases + _Z**2) ** 0.5, max(2, ceil((_Z / 2 / difference) ** 2 - _Z**2))
    budget = n_outputs * votes_per_pair
    needed = ceil(budget * cases_needed / n_cases)
    return Plan(
        adaptive=False,
        difference=difference,
        power=0.95,
        votes_needed=needed,
        minutes_needed=_minutes(needed, seconds_per_vote),
        cases_needed=cases_needed,
        budget=budget,
        budget_minutes=_minutes(budget, seconds_per_vote),
        detectable_difference=round(reach, 3),
        enough=n_cases >= cases_needed,
        seconds_per_vote=seconds_per_vote,
        sentence=f"With {count(n_cases, 'case')}, the share of any answer will be known to within "
        f"about {round(100 * reach)} points either way, or better.",
    )


def remaining_fixed(
    *, n_missing: int, seconds_per_vote: float = DEFAULT_SECONDS_PER_VOTE, unit: str = "vote"
) -> Remaining:
    return Remaining(
        votes=n_missing,
        minutes=_minutes(n_missing, seconds_per_vote),
        at_most_votes=n_missing,
        outlook="planned_end",
        sentence=f"The planned end is {_effort(n_missing, seconds_per_vote, unit)} away.",
    )


def remaining_adaptive(
    tournament: Tournament, *, seconds_per_vote: float = DEFAULT_SECONDS_PER_VOTE
) -> Remaining:
    """What is left if the votes go on as they have. It names no candidate."""
    at_most = max(0, tournament.budget - tournament.n_votes)
    if stop := tournament.stop():
        return Remaining(
            votes=0, minutes=0, at_most_votes=at_most, outlook=stop.reason, sentence="It needs no more votes."
        )
    votes, outlook = _forecast(tournament, at_most)
    effort, limit = _effort(votes, seconds_per_vote), f"The budget allows {at_most:,} more."
    sentences = {
        "too_early": f"It is too early to tell; a first guess is {effort} to go. {limit}",
        "preferred": f"At this rate, about {effort} to go until a candidate is preferred. {limit}",
        "equal": f"At this rate, about {effort} to go until the leaders prove equal. {limit}",
        "budget": f"At this rate the round will end inconclusive, after the {effort} left in its budget.",
    }
    minutes = _minutes(votes, seconds_per_vote)
    return Remaining(
        votes=votes, minutes=minutes, at_most_votes=at_most, outlook=outlook, sentence=sentences[outlook]
    )


def _forecast(tournament: Tournament, at_most: int) -> tuple[int, Outlook]:
    favourite, *rivals = tournament.standings()
    if len(favourite.contests) < len(rivals):
        return at_most, "budget"
    total, any_equal = 0, favourite.n_equal > 0
    for contest in favourite.contests.values():
        if contest.winner != favourite.name and not contest.equal:
            side: Side = 0 if contest.matchup[0] == favourite.name else 1
            to_win = _votes_until(contest, (side,), EVEN)
            to_tie = tournament.margin and _votes_until(contest, SIDES, EVEN - tournament.margin)
            votes = min(to_win or at_most + 1, int(to_tie or at_most + 1))
            total, any_equal = total + votes, any_equal or votes != to_win
    if tournament.n_votes < _PRIOR_VOTES * len(rivals):
        return min(total, at_most), "too_early"
    if total > at_most:
        return at_most, "budget"
    return total, "equal" if any_equal else "preferred"


def _votes_until(contest: Contest, sides: tuple[Side, ...], rate: float) -> int | None:
    """How many more votes like those so far would put these sides above `rate`, if the cases allow."""
    duel, needed = contest.duel, goal(0.95) + log(contest.duel.n_lists)
    in_the_way = {side: duel.gaps_in_the_way(side, rate, contest.errors[side]) for side in sides}

    def suffice(side: Side, n_more: int) -> bool:
        # The next votes go to the cases that have none, which until then count against the side.
        n_gaps = duel.n_gaps - n_more if n_more < in_the_way[side] else 0
        scores = duel.scores(side, contest.errors[side] + n_gaps)
        return log_wealth(scores + _scaled(duel.scores(side) + _PRIOR, n_more), rate) >= needed

    return least(lambda n: all(suffice(side, n) for side in sides), contest.capacity - contest.n_votes)


def _scaled(scores: Scores, n_cases: int) -> Scores:
    total = sum(n for _, n in scores)
    return tuple((score, n * n_cases / total) for score, n in scores)


def _minutes(votes: int, seconds_per_vote: float) -> int:
    return ceil(votes * seconds_per_vote / 60)


def _effort(votes: int, seconds_per_vote: float, unit: str = "vote") -> str:
    return f"{count(votes, unit)} ({time_needed(_minutes(votes, seconds_per_vote))})"


def _plan_sentence(plan: Plan, n_cases: int) -> str:
    needs = (
        f"Showing that the best candidate wins {percent(EVEN + plan.difference)} of its votes takes about "
        f"{_effort(plan.votes_needed, plan.seconds_per_vote)} and {count(plan.cases_needed, 'case')}."
    )
    budget = _effort(plan.budget, plan.seconds_per_vote)
    has = f"This round takes {'at most ' if plan.adaptive else ''}{budget} on {count(n_cases, 'case')}"
    if plan.detectable_difference is None:
        return f"{needs} {has}, which is too few to show any preference."
    rate = percent(EVEN + plan.detectable_difference)
    return (
        f"{needs} {has}, and is likely to show {'' if plan.enough else 'only '}a win rate of {rate} or more."
    )
