"""Who is the same reviewer.

Within a review, each label is one person. Between reviews a name is one person however it is typed, and
nobody can tell who had a numbered link.
"""

from collections.abc import Iterable, Mapping
from itertools import chain
from operator import attrgetter
from typing import TYPE_CHECKING, TypeVar
from unicodedata import normalize

if TYPE_CHECKING:  # Every command counts votes, and many need no schema.
    from reviews.stats.facts import Ballot, RoundFacts
    from reviews.stats.rating_results import Rating

A = TypeVar("A", "Ballot", "Rating")


def name_key(name: str) -> str:
    """What is the same in a name, however a person types it."""
    return "".join(normalize("NFKC", name).casefold().split())


def known_as(facts: "RoundFacts", reviewer: str | None) -> str | None:
    """The name by which one of this review's reviewers can be known in another, if there is any."""
    return None if facts.numbered_reviewers else reviewer


def spellings(reviews: Iterable[tuple["RoundFacts", Iterable["Ballot"]]]) -> dict[str, str]:
    """Each further spelling of a name, with its first. Names that any one review tells apart stay apart."""
    found: dict[str, list[str]] = {}
    told_apart = set()
    for facts, ballots in reviews:
        answers = chain(ballots, facts.given_ratings, *facts.more_votes)
        own = set()
        for name in filter(None, set(map(attrgetter("reviewer"), answers))):
            if (key := name_key(name)) in own:
                told_apart.add(key)
            own.add(key)
            found.setdefault(key, []).append(name)
    alike = (names for key, names in found.items() if key not in told_apart)
    return {name: first for first, *rest in alike for name in rest if name != first}


def respelt(answers: list[A], spelt: Mapping[str, str]) -> list[A]:
    if not spelt:
        return answers
    return [
        one._replace(reviewer=spelt[one.reviewer or ""]) if one.reviewer in spelt else one for one in answers
    ]
