"""The items on which a scorer and the people part, with both sides' reasons."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from reviews.stats.facts import Ballot
from reviews.stats.judges.people import Item, People, item_of
from reviews.stats.judges.results import DISPUTES_LISTED, Dispute, Label, Reason, Scorer
from reviews.stats.table import Floats

REASONS_LISTED = 10
_LABELS: dict[float, Label] = {1: "a", -1: "b", 0: "tie"}


def list_disputes(people: People, scorer: Scorer, label: Floats) -> list[Dispute]:
    """Opposite choices first, and among those the ones on which the people were clearest."""
    items, gap = people.items, np.abs(label - people.label)
    parted = np.flatnonzero(gap > 0)
    order = np.lexsort((-np.abs(items.a_wins - items.b_wins)[parted], -gap[parted]))
    places = {people.key(place): place for place in parted[order[:DISPUTES_LISTED]].tolist()}
    choices = defaultdict(list)
    for choice in scorer.choices:
        if choice.reason and (item := item_of(choice)) in places:
            choices[item].append(choice)
    return [
        Dispute(
            case=item[0],
            a=item[1],
            b=item[2],
            people=_LABELS[people.label[place]],
            judge=_LABELS[label[place]],
            a_wins=int(items.a_wins[place]),
            b_wins=int(items.b_wins[place]),
            ties=int(items.ties[place]),
            people_reasons=_of_choices(people.ballots_on(place)),
            judge_reasons=_of_choices(choices[item]) or _of_scores(scorer, item),
        )
        for item, place in places.items()
    ]


def _of_choices(ballots: Iterable[Ballot]) -> list[Reason]:
    return [
        Reason(
            reviewer=ballot.reviewer,
            about={"a": ballot.a, "b": ballot.b}.get(ballot.choice),
            shown_first=ballot.a,
            text=ballot.reason,
        )
        for ballot in ballots
        if ballot.reason
    ][:REASONS_LISTED]


def _of_scores(scorer: Scorer, item: Item) -> list[Reason]:
    case, *names = item
    return [Reason(about=name, text=text) for name in names if (text := scorer.reasons.get((case, name)))]
