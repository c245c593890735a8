"""The ratings of a study's present outputs, gathered over its reviews by question."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from reviews.stats.facts import RoundFacts
from reviews.stats.rating_results import RatedQuestion, Rating


class Rated(NamedTuple):
    asked: RatedQuestion
    ratings: list[Rating]
    reviews: list[RoundFacts]


def can_pool(review: RoundFacts) -> bool:
    """Whether it is closed, on sampled cases, and knows which of its outputs have changed."""
    return review.state == "closed" and review.sampled and not (review.stale and review.replaced is None)


def current_ratings(reviews: Iterable[RoundFacts]) -> list[Rated]:
    """`reviews` are oldest first. A named reviewer's latest review of an output replaces their earlier ones.

    Questions are one if they have the same name, kind and scale.
    """
    found: dict[object, Rated] = {}
    for facts in reviews:
        replaced, counted = set(facts.replaced or ()), facts.counted_ratings()
        for asked in facts.rated_questions:
            given = [
                one
                for one in counted
                if one.question == asked.question and (one.case, one.candidate) not in replaced
            ]
            if not given:
                continue
            key = asked.question, asked.type, asked.scale
            earlier = found.get(key, Rated(asked, [], []))
            again = {(one.reviewer, one.case, one.candidate) for one in given if one.reviewer}
            kept = [one for one in earlier.ratings if (one.reviewer, one.case, one.candidate) not in again]
            options = list(dict.fromkeys([*earlier.asked.options, *asked.options]))
            found[key] = Rated(
                asked.model_copy(update={"options": options}), kept + given, [*earlier.reviews, facts]
            )
    return list(found.values())


def latest_pools(reviews: Sequence[RoundFacts]) -> dict[str, Rated]:
    """By a question's name, on the scale that it last had."""
    places = {one.id: place for place, one in enumerate(reviews)}
    pools = sorted(current_ratings(reviews), key=lambda one: places[one.reviews[-1].id])
    return {one.asked.question: one for one in pools}
