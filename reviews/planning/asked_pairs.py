"""What a plan asks about: the pairs with its `against`, and with `only_new` those that lack answers."""

import random
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

from core.errors import BadInput
from evaluations.dataset import IDS_PER_QUERY
from evaluations.models import Study
from reviews.dealing.earlier import Earlier
from reviews.dealing.layout import ABSENT, FAILED, Layout, Matchup, is_shown
from reviews.dealing.singles import Singles, distinct_places
from reviews.loading.standings import StandingRaters, StandingVoters, Voices, in_common
from reviews.planning.plan import RoundPlan
from reviews.planning.reading_time import Pages
from reviews.planning.routing import Routing, require_few_enough
from reviews.stats.identity import name_key

# Each reading of a few cases' votes passes over the rest, so after this many all are read at once.
_PARTIAL_READINGS = 2


class Wanted(NamedTuple):
    """So many answers, from among the reviewers at these places."""

    n_answers: int
    takers: Sequence[int]


def _nothing_new(answers: str, unit: str) -> BadInput:
    return BadInput(
        f"nothing is new: the standings already have {answers} on every one of these {unit}s. "
        f"Ask for more {answers} on each {unit}, from other people, or for all {unit}s",
        field="only_new",
    )


class _Asked:
    def __init__(self, study: Study, plan: RoundPlan, candidates: list[str], routing: Routing | None) -> None:
        self._study, self._plan, self._candidates, self._routing = study, plan, candidates, routing
        self._people, self._n_links = plan.known_reviewers(), len(plan.reviewer_names())
        # An adaptive round's stopping rule needs the same number of votes on each of its pairs.
        self._enough = 1 if plan.adaptive else plan.votes_per_pair or 1
        self._unread: StandingVoters | StandingRaters | None = None
        self._n_readings, self._met_settled = 0, False
        self._voices: dict[tuple[str, ...], Voices] = {}

    def earlier(self, layout: Layout) -> Earlier:
        """For a layout of the cases that were kept."""
        if self._enough == 1 or not self._voices:
            return Earlier()
        require_few_enough(layout, "that adds votes to earlier ones")
        voices = [self._voices_on(layout, *layout.pair(number)) for number in range(layout.n_pairs)]
        pairs = defaultdict(list)
        for number, own in enumerate(voices):
            for person in self._in_round(own):
                pairs[person].append(number)
        return Earlier(list(map(len, voices)), pairs) if any(voices) else Earlier()

    def still_wanted(self, case_id: str, pattern: str) -> list[Wanted]:
        """For each page of a case that personal links add to. Empty if it has no earlier answer."""
        each = self._voices_by_page(case_id, pattern) if self._voices and self._n_links else []
        if not any(each):
            return []
        return [Wanted(self._enough - len(voices), self._free(case_id, voices)) for voices in each]

    def _voices_by_page(self, case_id: str, pattern: str) -> list[Voices]:
        raise NotImplementedError

    def _voices_on(self, layout: Layout, case_id: str, a: str, b: str) -> Voices:
        raise NotImplementedError

    def _free(self, case_id: str, voices: Voices) -> list[int]:
        """The places of the reviewers who could be given it, and are not known to have answered it."""
        takers = self._routing.takers.get(case_id, ()) if self._routing else range(self._n_links)
        met = self._in_round(voices)
        return [place for place in takers if not met or self._people[place] not in met]

    def _in_round(self, voices: Voices) -> set[str]:
        """Anyone may come through a shared link."""
        people = {name_key(name) for name in voices if name}
        return people if self._plan.reviewers is None else people.intersection(self._people)

    def _is_settled(self, case_id: str, voices: Voices) -> bool:
        """It has enough answers, or one from each reviewer who could be given it."""
        if len(voices) >= self._enough:
            return True
        return bool(voices and self._people) and not self._free(case_id, voices)

    def _read(self, case_ids: Collection[str]) -> dict[tuple[str, ...], Voices]:
        if not (standing := self._unread) or not case_ids:
            return {}
        self._n_readings += 1
        if self._n_readings > _PARTIAL_READINGS or len(case_ids) > IDS_PER_QUERY:
            case_ids, self._unread = (), None
        found = standing.on(case_ids)
        self._voices |= found
        return found


class AskedPairs(_Asked):
    def __init__(self, study: Study, plan: RoundPlan, candidates: list[str], routing: Routing | None) -> None:
        super().__init__(study, plan, candidates, routing)
        self._matchups = [
            (a, b)
            for a, b in combinations(range(len(candidates)), 2)
            if plan.against in (None, candidates[a], candidates[b])
        ]
        self._unread = StandingVoters(study, plan.all_questions()[0]) if plan.only_new else None
        self._settled: dict[str, set[Matchup]] = {}

    def without_settled_cases(self, patterns: dict[str, str]) -> dict[str, str]:
        """A case with nothing settled stays, and so does one with an error, as errors still count."""
        places = {name: place for place, name in enumerate(self._candidates)}
        for (case, a, b), voices in self._read(patterns).items():
            if a in places and b in places and self._is_settled(case, voices):
                matchup = min(places[a], places[b]), max(places[a], places[b])
                self._settled.setdefault(case, set()).add(matchup)
        kept = {
            case: pattern
            for case, pattern in patterns.items()
            if case not in self._settled or self._is_open(case, pattern)
        }
        self._met_settled |= any(
            self._shown(one) & self._settled.get(id, set()) for id, one in patterns.items()
        )
        return kept

    def layout(self, patterns: Mapping[str, str]) -> Layout:
        """Without the matchups in which all is settled, or the candidates that then have none."""
        names, matchups = self._candidates, self._matchups
        settled = {
            id: self._shown(one) & self._settled[id] for id, one in patterns.items() if id in self._settled
        }
        if self._settled:
            unsettled = {m for id, one in patterns.items() for m in self._shown(one) - settled.get(id, set())}
            if not unsettled and self._met_settled:
                raise _nothing_new("votes", "pair")
            done = set().union(*self._settled.values()) - unsettled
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

    def pages(self, case_id: str, pattern: str) -> Pages:
        """The candidates of each pair that is asked about."""
        asked = self._shown(pattern) - self._settled.get(case_id, set())
        return [(self._candidates[a], self._candidates[b]) for a, b in asked]

    def earlier(self, layout: Layout) -> Earlier:
        """Ratings are spared by whole cases. To ask about one side alone would show which is the new one."""
        earlier, questions = super().earlier(layout), self._plan.rated_questions()
        if not self._plan.only_new or not questions or isinstance(self._plan.reviewers, int):
            return earlier
        cases = [case for case, _ in layout.cases]
        raters = StandingRaters(self._study, questions).on(cases if len(cases) <= IDS_PER_QUERY else ())
        rated = defaultdict(list)
        for case, pattern in layout.cases if raters else ():
            names = (
                name
                for name, mark in zip(layout.candidates, pattern, strict=True)
                if mark not in (ABSENT, FAILED)
            )
            each = [raters.get((case, name), []) for name in names]
            for person in self._in_round(in_common(each)) if each else ():
                rated[person].append(case)
        return earlier._replace(rated_cases=rated)

    def _voices_on(self, layout: Layout, case_id: str, a: str, b: str) -> Voices:
        return self._voices.get((case_id, min(a, b), max(a, b)), [])

    def _voices_by_page(self, case_id: str, pattern: str) -> list[Voices]:
        return [self._voices.get((case_id, *sorted(page)), []) for page in self.pages(case_id, pattern)]

    def _is_open(self, case_id: str, pattern: str) -> bool:
        shown = self._shown(pattern)
        has_error = any(FAILED in pattern[a] + pattern[b] for a, b in self._matchups)
        return has_error or not shown or bool(shown - self._settled[case_id])

    def _shown(self, pattern: str) -> set[Matchup]:
        return {(a, b) for a, b in self._matchups if is_shown(pattern[a], pattern[b])}


class AskedOutputs(_Asked):
    """For a round with no question about the pair. An output that is settled is as one that is absent."""

    def __init__(self, study: Study, plan: RoundPlan, candidates: list[str], routing: Routing | None) -> None:
        super().__init__(study, plan, candidates, routing)
        self._unread = StandingRaters(study, plan.rated_questions()) if plan.only_new else None

    def without_settled_cases(self, patterns: dict[str, str]) -> dict[str, str]:
        """A case with an error stays, as errors are still counted."""
        self._read(patterns)
        if not self._voices:
            return patterns
        left = {case: self._unsettled(case, pattern) for case, pattern in patterns.items()}
        self._met_settled |= left != patterns
        return {case: pattern for case, pattern in left.items() if pattern.strip(ABSENT)}

    def layout(self, patterns: Mapping[str, str]) -> Layout:
        layout = Singles.drawn(self._candidates, patterns, random.Random())
        if not layout.n_pairs and self._met_settled:
            raise _nothing_new("ratings", "output")
        return layout

    def pages(self, case_id: str, pattern: str) -> Pages:
        return [[self._candidates[place]] for place in distinct_places(pattern)]

    def _voices_on(self, layout: Layout, case_id: str, a: str, b: str) -> Voices:
        """One rating serves an output's twins too, so it is wanted while any of them lacks it."""
        return in_common([self._voices.get((case_id, one), []) for one in (a, *layout.twins(case_id, a))])

    def _voices_by_page(self, case_id: str, pattern: str) -> list[Voices]:
        return list(self._voices_by_mark(case_id, pattern).values())

    def _voices_by_mark(self, case_id: str, pattern: str) -> dict[str, Voices]:
        by_mark = defaultdict(list)
        for name, mark in zip(self._candidates, pattern, strict=True):
            if mark not in (ABSENT, FAILED):
                by_mark[mark].append(self._voices.get((case_id, name), []))
        return {mark: in_common(each) for mark, each in by_mark.items()}

    def _unsettled(self, case_id: str, pattern: str) -> str:
        by_mark = self._voices_by_mark(case_id, pattern)
        settled = {mark for mark, voices in by_mark.items() if self._is_settled(case_id, voices)}
        return "".join([ABSENT if mark in settled else mark for mark in pattern])
