"""Measuring a taught judge. The ballots must all be on cases that it was not taught on."""

import math
from collections.abc import Sequence

import numpy as np

from core.figures import Interval
from reviews.stats.facts import Ballot
from reviews.stats.judges.measures import difference_interval, kappa, share
from reviews.stats.judges.people import People
from reviews.stats.judges.results import Scorer
from reviews.stats.judges.score_table import ScoreTable
from reviews.stats.judges.taught_results import Agreement, Gain, Since
from reviews.stats.table import Bools, Floats

# With fewer, only a collapse would show, so that no sign of one is no comfort.
LEAST_CASES = 20


def measure_gain(ballots: Sequence[Ballot], untaught: Scorer, taught: Scorer, lengths: Scorer) -> Gain:
    if not ballots:
        return Gain()
    people = People(ballots)
    before, after, longer = (one.label for one in people.line_up(ScoreTable([untaught, taught, lengths])))
    used = ~np.isnan(before + after)
    if not used.any():
        return Gain(n_unjudged=len(used))
    case = people.items.case[used]

    def lead_over(other: Floats) -> Interval | None:
        return difference_interval(case, (1.0 * (after == people.label) - (other == people.label))[used])

    return Gain(
        before=_agreement(people, before, used),
        after=_agreement(people, after, used),
        longer=_agreement(people, longer, used),
        gain_interval=lead_over(before),
        over_longer_interval=lead_over(longer),
        n_items=len(case),
        n_cases=len(set(case.tolist())),
        n_unjudged=len(used) - len(case),
    )


def measure_since(ballots: Sequence[Ballot], verdicts: Sequence[Scorer], first: Agreement) -> Since:
    """`verdicts` are all the one judge's. Where several have a pair, the first counts."""
    if not ballots:
        return Since()
    people = People(ballots)
    label = np.full(len(people.label), np.nan)
    for own in people.line_up(ScoreTable(verdicts)):
        label = np.where(np.isnan(label), own.label, label)
    used = ~np.isnan(label)
    since = Since(
        **dict(_agreement(people, label, used) if used.any() else Agreement()),
        status="too_few" if used.any() else "unjudged",
        n_votes=len(ballots),
        n_items=int(used.sum()),
        n_cases=len(set(people.items.case[used].tolist())),
        n_unjudged=int((~used).sum()),
        first_agreement=first.agreement,
    )
    since.change_interval = change = _change(first, since)
    if change and change[1] < 0:
        since.status = "agrees_less"
    elif change and since.n_cases >= LEAST_CASES:
        since.status = "agrees"
    return since


def _agreement(people: People, label: Floats, used: Bools) -> Agreement:
    judge, theirs = label[used], people.label[used]
    agreeing = share(people.items.case[used], 1.0 * (judge == theirs))
    return Agreement(
        agreement=agreeing.rate,
        agreement_interval=agreeing.interval,
        kappa=kappa(agreeing.rate or 0.0, float((judge == 0).mean()), float((theirs == 0).mean())),
    )


def _change(old: Agreement, new: Agreement) -> Interval | None:
    """Newcombe's, from the two shares' own intervals."""
    was, now = old.agreement, new.agreement
    if was is None or now is None or not (old.agreement_interval and new.agreement_interval):
        return None
    (old_low, old_high), (low, high) = old.agreement_interval, new.agreement_interval
    return now - was - math.hypot(now - low, old_high - was), now - was + math.hypot(
        high - now, was - old_low
    )
