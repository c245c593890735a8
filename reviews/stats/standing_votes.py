"""Which votes of a study's reviews still stand, and what the rest leave open."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from reviews.stats.facts import DEFAULT_QUESTION, Ballot, Deal, RoundFacts
from reviews.stats.identity import known_as, spellings
from reviews.stats.results import Review
from reviews.stats.sequential.live import Matchup
from reviews.stats.watching import rule_for

F = TypeVar("F", bound=RoundFacts)


@dataclass
class StandingVotes:
    ballots: list[Ballot] = field(default_factory=list)
    """Skips too, which may carry flags. None is by an excluded reviewer."""
    places: list[int] = field(default_factory=list)
    """Each ballot's place in the order of dealing, through all the reviews."""
    pending: list[Deal] = field(default_factory=list)
    """Of the rounds that stopped before a planned end, with places in that same order."""
    asked_in: dict[Matchup, list[RoundFacts]] = field(default_factory=dict)
    """The reviews with a vote on the current outputs, even if it was cast again later."""
    changed: dict[Matchup, int] = field(default_factory=dict)
    """How many cases had their votes set aside, and have no new one."""
    only_errored: dict[str, dict[str, int]] = field(default_factory=dict)
    """`[x][y]` counts the cases without a vote on which x errored and y answered."""
    n_shown: Counter[str] = field(default_factory=Counter)
    """By candidate, the ballots that came through a link."""
    spelt: dict[str, str] = field(default_factory=dict)
    """The `spellings` of their reviewers, which the ballots do not follow."""
    n_set_aside: int = 0
    n_superseded: int = 0


def matchup_of(one: Ballot | Deal) -> Matchup:
    return (one.a, one.b) if one.a < one.b else (one.b, one.a)


def question_of(facts: RoundFacts) -> str:
    return facts.question or DEFAULT_QUESTION


def reviews_asking(question: str, reviews: Sequence[F]) -> list[F]:
    """The closed ones on sampled cases, in the order that they closed."""
    fit = [one for one in reviews if one.state == "closed" and one.sampled and question_of(one) == question]
    dated = all(one.closed_at for one in fit)
    return sorted(fit, key=lambda one: one.closed_at.timestamp() if dated and one.closed_at else 0)


def standing_reviews(
    reviews: Sequence[Review], votes_of: Callable[[Review], Sequence[Ballot]]
) -> list[Review]:
    """Those with votes that asked the question with most votes standing. Of equals, the latest asked."""
    voted = [one for one in reviews if one.n_votes]
    asking = [reviews_asking(question, voted) for question in dict.fromkeys(map(question_of, voted[::-1]))]
    asking = [group for group in asking if group]

    def n_standing(group: list[Review]) -> int:
        return sum(one.choice != "skip" for one in gather([(one, votes_of(one)) for one in group]).ballots)

    return max(asking, key=n_standing) if len(asking) > 1 else next(iter(asking), [])


def gather(reviews: Sequence[tuple[RoundFacts, Sequence[Ballot]]]) -> StandingVotes:
    """`reviews` are in the order that they closed."""
    found = StandingVotes()
    current: list[tuple[int, int, Ballot]] = []
    set_aside: list[Ballot] = []
    start = 0
    for number, (facts, ballots) in enumerate(reviews):
        has_changed, excluded = _change_test(facts), facts.excluded_reviewers()
        asked = set()
        for place, one in enumerate(ballots):
            if one.reviewer in excluded:
                continue
            if has_changed(one):
                set_aside += [one] if one.choice != "skip" else []
                continue
            current.append((number, start + (place if one.deal is None else one.deal), one))
            if one.choice != "skip":
                asked.add(matchup_of(one))
        for matchup in asked:
            found.asked_in.setdefault(matchup, []).append(facts)
        if rule_for(facts).kind == "anytime":
            out = (one for one in facts.pending if not has_changed(one))
            found.pending += [one.model_copy(update={"deal": start + one.deal}) for one in out]
        start += len(ballots) + len(facts.pending)

    spelt = found.spelt = spellings(reviews) if len(reviews) > 1 else {}

    def whose(number: int, one: Ballot) -> object:
        name = known_as(reviews[number][0], one.reviewer)
        return name and (spelt.get(name, name), one.case, matchup_of(one))

    latest = {
        key: number
        for number, _, one in (current if len(reviews) > 1 else ())
        if one.choice != "skip" and (key := whose(number, one))
    }
    for number, place, one in current:
        if latest and latest.get(whose(number, one), number) > number:
            found.n_superseded += one.choice != "skip"
        else:
            found.ballots.append(one)
            found.places.append(place)
            if reviews[number][0].source == "links":
                found.n_shown[one.a] += 1
                found.n_shown[one.b] += 1
    found.n_set_aside = len(set_aside)
    _count_lost_cases(found, set_aside, [facts for facts, _ in reviews])
    return found


def _change_test(facts: RoundFacts) -> Callable[[Ballot | Deal], bool]:
    if not facts.replaced:
        unknown = facts.stale and facts.replaced is None
        return lambda _: unknown
    replaced = set(facts.replaced)
    return lambda one: (one.case, one.a) in replaced or (one.case, one.b) in replaced


def _count_lost_cases(found: StandingVotes, set_aside: list[Ballot], reviews: list[RoundFacts]) -> None:
    if not set_aside and not any(one.left_out.only_errored for one in reviews):
        return
    voted = {(one.case, matchup_of(one)) for one in found.ballots if one.choice != "skip"}
    unvoted = [one for one in set_aside if (one.case, matchup_of(one)) not in voted]
    changed = {(one.same_as or one.case, matchup_of(one)) for one in unvoted}
    found.changed = Counter(matchup for _, matchup in changed)

    # An error that several reviews met is one lost case. Those beyond a review's list cannot be matched.
    errors: Counter[tuple[str, str]] = Counter()
    met = voted | {(one.case, matchup_of(one)) for one in unvoted}
    listed = set()
    for facts in reviews:
        counts, own = facts.left_out.only_errored, list(_listed_errors(facts))
        errors += Counter({(x, y): n for x in counts for y, n in counts[x].items()})
        errors -= Counter((x, y) for _, x, y in own)
        listed.update(own)
    errors += Counter((x, y) for case, x, y in listed if (case, (min(x, y), max(x, y))) not in met)
    only_errored: defaultdict[str, dict[str, int]] = defaultdict(dict)
    for (name, rival), n_cases in sorted(errors.items()):
        only_errored[name][rival] = n_cases
    found.only_errored = dict(only_errored)


def _listed_errors(facts: RoundFacts) -> Iterator[tuple[str, str, str]]:
    """Each case, the candidate that errored on it, and a rival that answered."""
    for one in facts.left_out.pairs:
        if one.errored:
            yield one.case, one.errored, one.b if one.errored == one.a else one.a
