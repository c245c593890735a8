"""What each methodology changed, so that an earlier record is held only to the rules that still stand.

No earlier rule is kept. To raise `METHODOLOGY_VERSION`, add one entry:

    "3": Methodology(changed={"the win rates": ["*.pairs.*.win_rate", "*.pairs.*.interval"]})
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple


class Methodology(NamedTuple):
    changed: Mapping[str, Sequence[str]]
    """For each changed rule: what a reader calls its figures, and their paths in the report, in which `*`
    stands for anything. Name all that follows from them too, and a whole list if its order or length does.
    A blocking caveat's path is `caveats.CODE`."""
    gated: Sequence[str] = ()
    """The caveats that have blocked every record since this methodology began."""


# Oldest first.
METHODOLOGIES = {
    "1": Methodology(
        changed={},
        gated=[
            "different_subsets",
            "unequal_counts",
            "unanswered_cases",
            "truncated",
            "partial_gate",
            "placeholder",
        ],
    ),
    "2": Methodology(
        changed={
            "the win rates": [
                "reviews.*.pairs.*.win_rate",
                "reviews.*.pairs.*.interval",
                "reviews.*.reviewers.*.win_rates",
            ],
            "who leads or is preferred": [
                "reviews.*.preferred",
                "reviews.*.interim",
                "reviews.*.leader",
                "reviews.*.held_back_by_errors",
                "reviews.*.lead_rests_on",
                "reviews.*.leader_longer_share",
            ],
            "the cost and latency beside the scores": ["usage"],
            "the ranking's intervals": ["reviews.*.ranking.*.interval"],
            "the scores' intervals": ["evaluation.candidates.*.quality_interval", "evaluation.differences"],
            "the count of incomplete verdicts": ["evaluation.candidates.*.judges.*.n_incomplete"],
            "the reviewers' agreement": [
                "reviews.*.agreement",
                "judges.*.one_to_one",
                "judges.*.near_enough",
            ],
        },
    ),
}


def changed_since(version: str) -> dict[str, str]:
    """Each path whose rule a later methodology changed, with the name of its figures."""
    later = list(METHODOLOGIES.values())[_count_to(version) :]
    return {path: name for one in later for name, paths in one.changed.items() for path in paths}


def gated_under(version: str) -> set[str]:
    """The caveats that blocked a record of that methodology, by the same rule as today."""
    changed = changed_since(version)
    so_far = list(METHODOLOGIES.values())[: _count_to(version)]
    return {code for one in so_far for code in one.gated if f"caveats.{code}" not in changed}


def _count_to(version: str) -> int:
    return list(METHODOLOGIES).index(version) + 1
