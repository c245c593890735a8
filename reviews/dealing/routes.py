"""Which reviewers may take which cases, and what that leaves each of them to do."""

import heapq
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from functools import cache

from reviews.dealing.layout import Layout

Takers = tuple[int, ...]
"""The places, in the round's list, of the reviewers who may take a case."""

_LEVELLING_PASSES = 4


def takers_of(
    case_tags: Mapping[str, Collection[str]], reviewer_tags: Sequence[Collection[str]]
) -> dict[str, Takers]:
    """By case. A reviewer with no tags may take any. Letter case does not matter."""
    own = [{tag.casefold() for tag in tags} for tags in reviewer_tags]

    @cache
    def takers(tags: tuple[str, ...]) -> Takers:
        folded = {tag.casefold() for tag in tags}
        return tuple(place for place, theirs in enumerate(own) if not theirs or theirs & folded)

    return {case: takers(tuple(tags)) for case, tags in case_tags.items()}


def routed_quotas(sizes: Mapping[tuple[Takers, int], int], n_reviewers: int) -> list[int]:
    """As level as may be, and all can be filled. `sizes` counts pairs by takers and by votes wanted.

    A pair with too few takers gets a vote from each that it has.
    """
    quotas = [0] * n_reviewers
    shares = {group: Counter[int]() for group in sorted(sizes, key=lambda group: len(group[0]))}
    for _ in range(_LEVELLING_PASSES):
        for (takers, n_wanted), share in shares.items():
            size = sizes[takers, n_wanted]
            for place in takers:
                quotas[place] -= share.pop(place, 0)
            idlest = sorted((quotas[place], place) for place in takers)
            for _ in range(size * min(n_wanted, len(takers))):
                _, place = heapq.heappop(idlest)
                quotas[place] += 1
                share[place] += 1
                if share[place] < size:
                    heapq.heappush(idlest, (quotas[place], place))
    return quotas


def pair_takers(layout: Layout, takers: Mapping[str, Takers]) -> list[Takers]:
    """By the pair's number."""
    return [takers[layout.pair(number)[0]] for number in range(layout.n_pairs)]


def barred_pairs(by_pair: Sequence[Takers], n_reviewers: int) -> list[int]:
    """For each reviewer, the set of pairs that they may not take."""
    groups: dict[Takers, int] = {}
    for number, takers in enumerate(by_pair):
        groups[takers] = groups.get(takers, 0) | 1 << number
    barred = [(1 << len(by_pair)) - 1] * n_reviewers
    for takers, pairs in groups.items():
        for place in takers:
            barred[place] ^= pairs
    return barred
