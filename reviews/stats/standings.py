"""One result and one ranking from every vote that still stands."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from reviews.stats.current_ratings import can_pool, latest_pools, still_failed
from reviews.stats.facts import EVIDENCE, Ballot, Exclusion, LeftOut, RoundFacts
from reviews.stats.identity import respelt
from reviews.stats.outcome import Answers, Part
from reviews.stats.pooled_rates import PooledRates, pair_rule
from reviews.stats.ratings import pooled_results
from reviews.stats.results import PairResult, Review, StandingPair, Standings
from reviews.stats.standing_votes import StandingVotes, gather, question_of, standing_reviews
from reviews.stats.summary import review_from
from reviews.stats.table import Floats
from reviews.stats.watching import ADAPTIVE, FIXED, RANKING_NOTE

_ID = "standings"
_POOLED_NOTE = (
    "Two candidates that met in several reviews have a 95% interval that allows for adding more. "
    "Two that met in one keep that review's kind of interval."
)


class _Pooled(Answers):
    def __init__(self, facts: RoundFacts, standing: StandingVotes) -> None:
        super().__init__(facts, respelt(standing.ballots, standing.spelt))
        self.standing, self.rule = standing, ADAPTIVE

    def _live(self, part: Part) -> PooledRates:
        return PooledRates(self.turns(part), self.standing)

    @cached_property
    def _deals(self) -> Floats:
        return np.array(self.standing.places, np.float64)


def work_out_standings(
    reviews: Sequence[Review], with_evidence: Callable[[Review], Review] = lambda review: review
) -> Standings | None:
    """`None` if no closed review has a vote on sampled cases, unless there are ratings to pool."""
    standings = _from_votes(reviews, lambda review: with_evidence(review).votes)
    rated = [one for one in reviews if one.n_ratings and can_pool(one)]
    if len(rated) > 1 or any(one.stale for one in rated):
        rated = list(map(with_evidence, rated))
        standings = standings or _from_ratings(rated)
        standings.ratings = pooled_results(rated, anytime=standings.interval_kind == "anytime")
    return standings


def _from_ratings(sources: list[Review]) -> Standings:
    """Without votes, and as yet without figures."""
    facts = _facts(sources, StandingVotes())
    facts.more_questions = []
    pools = latest_pools(sources).values()
    facts.given_ratings = [one for pool in pools for one in pool.ratings]
    facts.left_out.n_failed = len({one for pool in pools for one in still_failed(sources, pool.asked)})
    review, rule = review_from(Answers(facts, [])), pair_rule(sources)
    changed = ((source, set(source.replaced or ())) for source in sources)
    figures: dict[str, object] = {
        "interval_kind": rule.kind,
        "confidence": rule.confidence,
        "n_raters": review.n_raters,
        "n_set_aside": sum(
            (one.case, one.candidate) in outputs
            for source, outputs in changed
            for one in source.counted_ratings()
        ),
        "excluded": _excluded(sources),
    }
    return _standings(review, sources, figures)


def _excluded(sources: list[Review]) -> list[Exclusion]:
    return list({one.reviewer: one for source in sources for one in source.excluded}.values())


def _from_votes(
    reviews: Sequence[Review], votes_of: Callable[[Review], Sequence[Ballot]]
) -> Standings | None:
    sources = standing_reviews(reviews, votes_of)
    if not sources:
        return None
    if len(sources) == 1 and not sources[0].stale and not sources[0].left_out.only_errored:
        return _of_one(sources[0])
    standing = gather([(one, votes_of(one)) for one in sources])
    answers = _Pooled(_facts(sources, standing), standing)
    review = review_from(answers)
    turns = list(answers.turns(answers.part(np.arange(len(standing.ballots)))))
    rates = PooledRates(turns, standing)
    pairs = [_pair(one, standing, rates) for one in review.pairs]
    held_back = bool(standing.changed) and not review.preferred and not review.held_back_by_errors
    watched = any(one.interval_kind == "anytime" and one.n_votes for one in pairs)
    figures = {
        "pairs": pairs,
        "held_back_by_changes": held_back
        and bool(PooledRates(turns, replace(standing, changed={})).preferred(answers.names, {})),
        "interval_kind": "anytime" if watched else "fixed",
        "confidence": min((one.confidence for one in pairs if one.n_votes), default=FIXED.confidence),
        "interval_note": _POOLED_NOTE if watched else FIXED.note,
        "ranking_note": RANKING_NOTE if watched else None,
        "ending_note": "",
        "excluded": _excluded(sources),
        "n_shown": standing.n_shown,
        "n_set_aside": standing.n_set_aside,
        "n_superseded": standing.n_superseded,
    }
    return _standings(review, sources, figures)


def _of_one(review: Review) -> Standings:
    rule = {"n_reviews": 1, "interval_kind": review.interval_kind, "confidence": review.confidence}
    pairs = [StandingPair(**dict(one), **rule, interval_with_losses=one.interval) for one in review.pairs]
    n_shown: Counter[str] = Counter()
    for one in pairs if review.source == "links" else ():
        n_shown.update(dict.fromkeys((one.a, one.b), one.n_votes + one.skipped))
    return _standings(review, [review], {"pairs": pairs, "n_shown": n_shown})


def _standings(review: Review, sources: list[Review], figures: dict[str, object]) -> Standings:
    """Evidence, and the ratings of a single review, stay in the reviews."""
    own = {
        "id": _ID,
        "kind": "standings",
        "question": question_of(sources[0]),
        "review_ids": [one.id for one in sources],
        "left_out": review.left_out.model_copy(update={"pairs": []}),
    }
    left = (*EVIDENCE, "pending", "rated_questions", "failed_outputs", "ratings", "n_raters")
    kept = {name: value for name, value in review if name not in left}
    return Standings(**kept | own | figures)


def _facts(sources: list[Review], standing: StandingVotes) -> RoundFacts:
    removed = {name for one in sources for name in one.removed}
    alike = {(pair.a, pair.b): pair for one in sources for pair in one.left_out.alike}
    # A file's votes on further questions are not among its ballots.
    further = sources[0].more_questions if all(one.source == "links" for one in sources) else []
    return RoundFacts(
        id=_ID,
        source="links" if any(one.source == "links" for one in sources) else "imported",
        state="closed",
        more_questions=further if all(one.more_questions == further for one in sources) else [],
        dataset_version=max(one.dataset_version for one in sources),
        candidates=sorted({name for one in sources for name in one.candidates} - removed),
        numbered_reviewers=any(one.numbered_reviewers for one in sources),
        shared_link=any(one.shared_link for one in sources),
        left_out=LeftOut(only_errored=standing.only_errored, alike=list(alike.values())),
        pending=standing.pending,
    )


def _pair(pair: PairResult, standing: StandingVotes, rates: PooledRates) -> StandingPair:
    asked_in = standing.asked_in.get((pair.a, pair.b), [])
    rule = pair_rule(asked_in)
    return StandingPair(
        **dict(pair),
        n_reviews=len(asked_in),
        interval_kind=rule.kind,
        confidence=rule.confidence,
        n_changed=standing.changed.get((pair.a, pair.b), 0),
        interval_with_losses=rates.interval_with_losses(pair.a, pair.b),
    )
