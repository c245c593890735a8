"""How each reviewer voted, and what the rest say without them."""

from collections import Counter
from collections.abc import Sequence
from typing import Literal

import numpy as np

from reviews.stats.leans import leans_by_group, left_side
from reviews.stats.outcome import Answers
from reviews.stats.preference import against_rivals
from reviews.stats.results import ReviewerResult
from reviews.stats.table import DUST, SKIP, TIE, Bools, Floats, Ints, VoteTable, distinct, totals

_SIDES: dict[int, Literal["a", "b"]] = {1: "a", -1: "b"}


def reviewer_results(answers: Answers, counts: Bools) -> list[ReviewerResult]:
    """`counts` is false for the ballots of excluded reviewers."""
    facts, labels, reviewer, size = answers.facts, answers.labels, answers.reviewer, len(answers.labels)
    excluded = facts.excluded_reviewers()
    rated = Counter(one.reviewer for one in facts.given_ratings)
    people = {*labels, *facts.checks, *rated, *(one.reviewer for votes in facts.more_votes for one in votes)}
    results = {name: ReviewerResult(reviewer=name) for name in people if name is not None}
    if any(label is not None for label in labels):
        voted = answers.table.choice != SKIP
        votes, voter = answers.table.where(voted), reviewer[voted]
        side = left_side(votes)
        for_a = (votes.score - 0.5) * side
        item, own = _places(votes, voter, size)
        agreement, n_compared = _agreement(votes, voter, item, own, counts[voted], size)
        columns = {
            "n_votes": np.bincount(voter, minlength=size).tolist(),
            "skipped": np.bincount(reviewer[~voted], minlength=size).tolist(),
            "win_rates": _win_rates(answers.names, votes, voter, 1 / np.bincount(own)[own], size),
            "median_seconds": _medians(voter, answers.columns.floats("seconds")[voted], size),
            "side_a_share": _ratios(
                totals(voter, 1.0 * (for_a > 0), size), totals(voter, 2 * abs(for_a), size)
            ),
            "leans_to": list(map(_SIDES.get, leans_by_group(votes, side, voter, size)[1].tolist())),
            "agreement": agreement,
            "n_compared": n_compared,
        }
        for label, *values in zip(labels, *columns.values(), strict=True):
            if label is not None:
                results[label] = ReviewerResult(reviewer=label, **dict(zip(columns, values, strict=True)))
    for name, result in results.items():
        result.checks, result.excluded = facts.checks.get(name), name in excluded
        result.n_ratings = rated[name]
    return [results[name] for name in sorted(results)]


def lead_rests_on(leader: int, votes: VoteTable, labels: Sequence[str | None], voter: Ints) -> list[str]:
    """The people without whom the leader's win rate against some rival is a half or less, or unknown."""
    if all(label is None for label in labels):
        return []
    size = votes.n_candidates
    met, rival, score = against_rivals(leader, votes.a, votes.b, np.ones(len(voter)), votes.score)
    voter, lead = voter[met], 2 * score - 1
    item, own = _places(votes.where(met), voter, len(labels))
    n_all, n_own = np.bincount(item)[item], np.bincount(own)[own]
    with_all = totals(item, lead)[item]
    # Each case counts once, so a person matters by how far they move its mean. Alone, they take it away.
    without = (with_all - totals(own, lead)[own]) / np.maximum(n_all - n_own, 1)
    margin = totals(rival, lead / n_all, size)
    person, rival, _, added = _by_reviewer(voter, rival, with_all / n_all - without, 1 / n_own, size)
    needed = {labels[place] for place in person[margin[rival] - added <= DUST].tolist()}
    return sorted(label for label in needed if label is not None)


def _places(votes: VoteTable, voter: Ints, size: int) -> tuple[Ints, Ints]:
    """A number for each vote's item, and one for its item and voter, who may vote on it more than once."""
    _, item = distinct(votes.case * votes.n_candidates**2 + votes.pair)
    return item, distinct(item * size + voter)[1]


def _win_rates(
    names: list[str], votes: VoteTable, voter: Ints, weight: Floats, size: int
) -> list[dict[str, float]]:
    candidate, score = np.concatenate([votes.a, votes.b]), np.concatenate([votes.score, 1 - votes.score])
    rows = _by_reviewer(np.tile(voter, 2), candidate, score, np.tile(weight, 2), len(names))
    rates: list[dict[str, float]] = [{} for _ in range(size)]
    for person, place, n, total in zip(*(values.tolist() for values in rows), strict=True):
        rates[person][names[place]] = total / n
    return rates


def _agreement(
    votes: VoteTable, voter: Ints, item: Ints, own: Ints, counts: Bools, size: int
) -> tuple[list[float | None], list[int]]:
    """Each reviewer's mean share of others' votes that match theirs, and how many votes that covers."""
    choice, weight = np.minimum(votes.choice, TIE), 1.0 * counts

    def alike(keys: Ints) -> Floats:
        return totals(keys, weight)[keys]

    others, matching = alike(item) - alike(own), alike(3 * item + choice) - alike(3 * own + choice)
    n_compared = totals(voter, 1.0 * (others > 0), size)
    shares = totals(voter, matching / np.maximum(others, 1), size)
    return _ratios(shares, n_compared), n_compared.astype(np.int64).tolist()


def _medians(voter: Ints, values: Floats, size: int) -> list[float | None]:
    known = ~np.isnan(values)
    voter, values = voter[known], values[known]
    ends = np.cumsum(np.bincount(voter, minlength=size))
    groups = np.split(values[np.argsort(voter)], ends[:-1])
    return [float(np.median(group)) if len(group) else None for group in groups]


def _ratios(sums: Floats, counts: Floats) -> list[float | None]:
    return [total / n if n else None for total, n in zip(sums.tolist(), counts.tolist(), strict=True)]


def _by_reviewer(
    reviewer: Ints, candidate: Ints, score: Floats, weight: Floats, n_candidates: int
) -> tuple[Ints, Ints, Floats, Floats]:
    """Each reviewer and candidate that occur together, with their votes' weight and weighted score."""
    keys, places = distinct(reviewer * n_candidates + candidate)
    return keys // n_candidates, keys % n_candidates, totals(places, weight), totals(places, weight * score)
