"""Sending each case to the reviewers whose tags it has, and who have not answered it before."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache
from itertools import repeat

from core import limits
from core.errors import BadInput, Problem, TooLarge
from core.figures import count
from core.keeping import KeptWhileUsed
from evaluations.models import Case
from reviews.dealing.earlier import Earlier
from reviews.dealing.layout import Layout
from reviews.dealing.routes import Takers, barred_pairs, pair_takers, routed_quotas, takers_of
from reviews.models import Link, Round
from reviews.planning.plan import RoundPlan
from reviews.reviewing.round_contents import load_contents

_IDS_NAMED = 30


class Routing:
    """For a plan in which some reviewers have tags."""

    def __init__(self, study_id: str, version: int, plan: RoundPlan, case_ids: list[str]) -> None:
        reviewers = plan.all_reviewers()
        every = _takers(study_id, version, [one.tags for one in reviewers])
        self.takers = {case: every[case] for case in case_ids if every[case]}
        self.untaken = [case for case in case_ids if not every[case]]
        groups = set(self.takers.values())
        if idle := [one for place, one in enumerate(reviewers) if not any(place in some for some in groups)]:
            raise BadInput(
                [
                    Problem(
                        f"{one.name!r} would get nothing, as no case of this round has the tag "
                        + " or ".join(map(repr, one.tags)),
                        column="reviewers",
                    )
                    for one in idle
                ]
            )
        self.divides = any(len(some) < len(reviewers) for some in groups)
        """Whether any case is for some reviewers and not for others."""
        if plan.adaptive and self.divides:
            raise BadInput(
                "an adaptive round may stop at any vote, so its cases must come in random order. With "
                "reviewers' tags, the quickest speciality would decide it. Open a fixed round",
                field="adaptive",
            )


def shares(
    layout: Layout, plan: RoundPlan, votes_per_pair: int, routing: Routing | None, earlier: Earlier
) -> tuple[list[int], int]:
    """Each reviewer's quota, and the most votes that any pair gets, earlier ones included."""
    require_few_enough(layout, "whose reviewers have tags")
    everyone = tuple(range(len(plan.all_reviewers())))
    by_pair = pair_takers(layout, routing.takers) if routing else [everyone] * layout.n_pairs
    answered: defaultdict[int, list[int]] = defaultdict(list)
    for place, person in enumerate(plan.known_reviewers()):
        for pair in earlier.pairs.get(person, ()):
            answered[pair].append(place)
    without = cache(lambda takers, places: tuple(place for place in takers if place not in places))
    for pair, places in answered.items():
        by_pair[pair] = without(by_pair[pair], frozenset(places))
    sizes = Counter(zip(by_pair, earlier.n_votes or repeat(0), strict=False))
    most = min(votes_per_pair, max(len(takers) + n_votes for takers, n_votes in sizes))
    wanted = {(takers, most - n_votes): size for (takers, n_votes), size in sizes.items()}
    return routed_quotas(wanted, len(everyone)), most


def require_few_enough(layout: Layout, which: str) -> None:
    """For a round in which not everyone may take every pair, so that all are laid out at once."""
    if layout.n_pairs > limits.ROUTED_PAIRS:
        raise TooLarge(
            f"A round {which} can have {limits.ROUTED_PAIRS:,} pairs, and this has {layout.n_pairs:,}. "
            "Give it `minutes` or a `sample`."
        )


def untaken_cases(round: Round) -> list[str]:
    """Those that were asked for and left out, as no reviewer had their tags."""
    return load_contents(round.id).untaken if round.source == "links" else []


def untaken_note(case_ids: Sequence[str]) -> str | None:
    if not case_ids:
        return None
    more = f" and {len(case_ids) - _IDS_NAMED:,} more" if len(case_ids) > _IDS_NAMED else ""
    named = ", ".join(case_ids[:_IDS_NAMED]) + more
    return f"Left out, as no reviewer has the tags: {count(len(case_ids), 'case')} ({named})."


@KeptWhileUsed
def barred_by_link(round_id: str) -> dict[str, int]:
    """The pairs that each link may not take. Empty if anyone may take any."""
    links = dict(Link.objects.filter(round_id=round_id).order_by("position").values_list("id", "tags"))
    if not any(links.values()):
        return {}
    contents = load_contents(round_id)
    round = contents.round
    takers = _takers(round.study_id, round.dataset_version, list(links.values()))
    if all(len(takers[case]) == len(links) for case, _ in contents.layout.cases):
        return {}
    return dict(zip(links, barred_pairs(pair_takers(contents.layout, takers), len(links)), strict=True))


def _takers(study_id: str, version: int, reviewer_tags: list[list[str]]) -> dict[str, Takers]:
    return takers_of(dict(Case.objects.at(study_id, version).values_list("case_id", "tags")), reviewer_tags)
