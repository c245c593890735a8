"""Which pairs a plan asks about: those with its `against`, and with `only_new` those that lack votes."""

import random
from collections import Counter
from collections.abc import Collection, Mapping
from itertools import combinations

from core.errors import BadInput
from evaluations.dataset import IDS_PER_QUERY
from evaluations.models import Study
from reviews.dealing.layout import FAILED, Layout, Matchup, is_shown
from reviews.loading.standings import StandingBallots
from reviews.planning.plan import RoundPlan

# Each reading of a few cases' votes passes over the rest, so after this many all are read at once.
_PARTIAL_READINGS = 2


class AskedPairs:
    def __init__(self, study: Study, plan: RoundPlan, candidates: list[str]) -> None:
        self._candidates = candidates
        self._matchups = [
            (a, b)
            for a, b in combinations(range(len(candidates)), 2)
            if plan.against in (None, candidates[a], candidates[b])
        ]
        self._unread = StandingBallots(study, plan.all_questions()[0]) if plan.only_new else None
        self._enough, self._n_readings = plan.votes_per_pair or 1, 0
        self._voted: dict[str, set[Matchup]] = {}
        self._met_settled = False

    def without_settled_cases(self, patterns: dict[str, str]) -> dict[str, str]:
        """A case with nothing settled stays, and so does one with an error, as errors still count."""
        self._read_votes(patterns)
        kept = {
            case: pattern
            for case, pattern in patterns.items()
            if case not in self._voted or self._is_open(case, pattern)
        }
        self._met_settled |= any(
            self._shown(one) & self._voted.get(id, set()) for id, one in patterns.items()
        )
        return kept

    def layout(self, patterns: Mapping[str, str]) -> Layout:
        """Without the matchups in which all is settled, or the candidates that then have none."""
        names, matchups = self._candidates, self._matchups
        settled = {
            id: self._shown(one) & self._voted[id] for id, one in patterns.items() if id in self._voted
        }
        if self._voted:
            unsettled = {m for id, one in patterns.items() for m in self._shown(one) - settled.get(id, set())}
            if not unsettled and self._met_settled:
                raise BadInput(
                    "nothing is new: the standings already have votes on every one of these pairs. "
                    "Ask for more votes on each pair, or for all pairs",
                    field="only_new",
                )
            done = set().union(*self._voted.values()) - unsettled
            matchups = [one for one in matchups if one not in done] or matchups
        kept = sorted({place for matchup in matchups for place in matchup})
        renumbered = {(a, b): (kept.index(a), kept.index(b)) for a, b in matchups}
        if len(kept) < len(names):
            patterns = {id: "".join([one[place] for place in kept]) for id, one in patterns.items()}
        return Layout.shuffled(
            [names[place] for place in kept],
            patterns,
            random.Random(),
            list(renumbered.values()),
            {id: {renumbered[one] for one in own if one in renumbered} for id, own in settled.items()},
        )

    def pages(self, case_id: str, pattern: str) -> list[tuple[str, str]]:
        """The candidates of each pair that is asked about."""
        asked = self._shown(pattern) - self._voted.get(case_id, set())
        return [(self._candidates[a], self._candidates[b]) for a, b in asked]

    def _is_open(self, case_id: str, pattern: str) -> bool:
        shown = self._shown(pattern)
        has_error = any(FAILED in pattern[a] + pattern[b] for a, b in self._matchups)
        return has_error or not shown or bool(shown - self._voted[case_id])

    def _shown(self, pattern: str) -> set[Matchup]:
        return {(a, b) for a, b in self._matchups if is_shown(pattern[a], pattern[b])}

    def _read_votes(self, case_ids: Collection[str]) -> None:
        if not (standing := self._unread) or not case_ids:
            return
        self._n_readings += 1
        if self._n_readings > _PARTIAL_READINGS or len(case_ids) > IDS_PER_QUERY:
            case_ids, self._unread = (), None
        places = {name: place for place, name in enumerate(self._candidates)}
        n_votes = Counter(
            (one.case, min(places[one.a], places[one.b]), max(places[one.a], places[one.b]))
            for one in standing.on(case_ids)
            if one.choice != "skip" and one.a in places and one.b in places
        )
        for (case, a, b), n in n_votes.items():
            if n >= self._enough:
                self._voted.setdefault(case, set()).add((a, b))
