"""The ratings of a study's present outputs, gathered over its reviews by question."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from reviews.stats.facts import RoundFacts
from reviews.stats.identity import known_as, respelt, spellings
from reviews.stats.rating_results import RatedQuestion, Rating


class Rated(NamedTuple):
    asked: RatedQuestion
    ratings: list[Rating]
    reviews: list[RoundFacts]


def can_pool(review: RoundFacts) -> bool:
    """Whether it is closed, on sampled cases, and knows which of its outputs have changed."""
    return review.state == "closed" and review.sampled and not (review.stale and review.replaced is None)


def current_ratings(reviews: Iterable[RoundFacts]) -> list[Rated]:
    """`reviews` are oldest first. A named reviewer's latest review of an output replaces earlier ones."""
    reviews = list(reviews)
    spelt = spellings((one, ()) for one in reviews) if len(reviews) > 1 else {}
    found: dict[object, list[Rated]] = {}
    for facts in reviews:
        replaced, counted = set(facts.replaced or ()), respelt(facts.counted_ratings(), spelt)
        for asked in facts.rated_questions:
            given = [
                one
                for one in counted
                if one.question == asked.question and (one.case, one.candidate) not in replaced
            ]
            if given:
                found.setdefault(asked.key, []).append(Rated(asked, given, [facts]))
    return list(map(_pooled, found.values()))


def _pooled(parts: list[Rated]) -> Rated:
    """Each part is of one review."""
    kept: list[list[Rating]] = []
    again: set[tuple[str | None, str, str]] = set()
    for part in reversed(parts):
        [facts], given = part.reviews, part.ratings
        if again:
            given = [one for one in given if _whose(facts, one) not in again]
        if part is not parts[0]:
            again.update(key for one in given if (key := _whose(facts, one))[0])
        kept.append(given)
    options = list(dict.fromkeys(label for part in parts for label in part.asked.options))
    return Rated(
        parts[-1].asked.model_copy(update={"options": options}),
        [one for given in reversed(kept) for one in given],
        [part.reviews[0] for part in parts],
    )


def _whose(facts: RoundFacts, one: Rating) -> tuple[str | None, str, str]:
    return known_as(facts, one.reviewer), one.case, one.candidate


def still_failed(reviews: Iterable[RoundFacts], asked: RatedQuestion) -> set[tuple[str, str]]:
    """The errors that the reviews with this question met, and that no output has since replaced."""
    asking = (one for one in reviews if asked.key in (own.key for own in one.rated_questions))
    return {output for one in asking for output in set(one.failed_outputs).difference(one.replaced or ())}


def latest_pools(reviews: Sequence[RoundFacts]) -> dict[str, Rated]:
    """By a question's name, on the scale that it last had."""
    places = {one.id: place for place, one in enumerate(reviews)}
    pools = sorted(current_ratings(reviews), key=lambda one: places[one.reviews[-1].id])
    return {one.asked.question: one for one in pools}
