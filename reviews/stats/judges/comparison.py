"""Each scorer against the people of one review."""

from collections.abc import Sequence

import numpy as np

from reviews.stats.facts import Ballot, RoundFacts
from reviews.stats.judges.advice import weigh
from reviews.stats.judges.disputes import list_disputes
from reviews.stats.judges.measures import difference_interval, kappa, kappa_interval, share
from reviews.stats.judges.people import Labels, People
from reviews.stats.judges.results import JudgeLean, JudgeResult, OneToOne, Scorer
from reviews.stats.judges.score_table import ScoreTable
from reviews.stats.table import Floats

LEAN_CONFIDENCE = 0.99


def compare_with_people(
    facts: RoundFacts, ballots: Sequence[Ballot], scorers: Sequence[Scorer], *, evidence: bool = True
) -> list[JudgeResult]:
    """Highest kappa first. A scorer that shares no item with the people is left out."""
    return compare_table(facts, ballots, ScoreTable(scorers), evidence=evidence)


def compare_table(
    facts: RoundFacts, ballots: Sequence[Ballot], table: ScoreTable, *, evidence: bool
) -> list[JudgeResult]:
    """As `compare_with_people`, for scorers that are set against several questions."""
    if not table.scorers or not (counted := facts.counted(ballots)):
        return []
    people = People(counted)
    results = [
        result
        for scorer, labels in zip(table.scorers, people.line_up(table), strict=True)
        if (result := _compare(people, scorer, labels, facts.id, evidence))
    ]
    for result in results:
        result.near_enough, result.why = weigh(result, sampled=facts.sampled)
    return sorted(results, key=lambda result: (result.kappa is None, -(result.kappa or 0), result.judge))


def _compare(
    people: People, scorer: Scorer, labels: Labels, review_id: str, evidence: bool
) -> JudgeResult | None:
    label, both_orders, flipped = labels
    seen = ~np.isnan(label)
    if not seen.any():
        return None
    case, judge, theirs = people.items.case[seen], label[seen], people.label[seen]
    agreeing = share(case, 1.0 * (judge == theirs))
    agreement = agreeing.rate or 0.0
    own = np.array([float(name in scorer.own_lab) for name in people.names])
    return JudgeResult(
        judge=scorer.name,
        kind=scorer.kind,
        source=scorer.source,
        review_id=review_id,
        n_items=len(case),
        n_cases=agreeing.n_cases,
        order_flips=int(flipped.sum()) if both_orders.any() else None,
        n_both_orders=int(both_orders.sum()),
        agreement=agreement,
        agreement_interval=agreeing.interval,
        kappa=kappa(agreement, float((judge == 0).mean()), float((theirs == 0).mean())),
        kappa_interval=kappa_interval(case, judge, theirs),
        one_to_one=_one_to_one(people, label),
        length_lean=_lean(people, label, people.longer),
        own_lab_lean=_lean(people, label, own[people.a] - own[people.b]),
        own_lab=[name for name in people.names if name in scorer.own_lab],
        n_opposite=int((judge * theirs < 0).sum()),
        n_disputes=int((judge != theirs).sum()),
        disputes=list_disputes(people, scorer, label) if evidence else [],
    )


def _one_to_one(people: People, label: Floats) -> OneToOne | None:
    heard = people.voices
    used = ~np.isnan(label) & (heard.n >= 2)
    if not used.any():
        return None
    n, judge = heard.n[used], label[used]
    like_judge = np.select([label > 0, label < 0], [heard.a_wins, heard.b_wins], heard.ties)[used] / n
    like_each_other = heard.matching[used] / (n * (n - 1))
    ties = float((heard.ties[used] / n).mean())
    return OneToOne(
        n_items=len(judge),
        judge=float(like_judge.mean()),
        people=float(like_each_other.mean()),
        judge_kappa=kappa(float(like_judge.mean()), float((judge == 0).mean()), ties),
        people_kappa=kappa(float(like_each_other.mean()), ties, ties),
        difference_interval=difference_interval(people.items.case[used], like_judge - like_each_other),
    )


def _lean(people: People, label: Floats, favoured: Floats) -> JudgeLean | None:
    """`favoured` is 1 where only `a` is of the kind in question, -1 where only `b` is, and otherwise 0."""
    used = ~np.isnan(label) & (favoured != 0)
    if not used.any():
        return None
    judge, theirs = ((1 + labels[used] * favoured[used]) / 2 for labels in (label, people.label))
    interval = difference_interval(people.items.case[used], judge - theirs, LEAN_CONFIDENCE)
    return JudgeLean(
        n_items=len(judge),
        judge=float(judge.mean()),
        people=float(theirs.mean()),
        difference_interval=interval,
        # A judge that merely fails to share the people's dislike of a kind is not leaning towards it.
        beyond_people=bool(interval and interval[0] > 0 and judge.mean() > 0.5),
    )
