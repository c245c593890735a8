"""From a round's facts and ballots to its review."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from operator import attrgetter

import numpy as np

from reviews.stats.facts import EVIDENCE, Ballot, RoundFacts
from reviews.stats.following import Followed
from reviews.stats.leans import lean, left_side, longer_side
from reviews.stats.outcome import Answers, Part
from reviews.stats.preference import find_leader
from reviews.stats.ratings import rating_results
from reviews.stats.results import TAG_CANDIDATES, TAGS_LISTED, QuestionResult, Rank, Review, TagResult
from reviews.stats.reviewers import lead_rests_on, reviewer_results
from reviews.stats.table import SKIP, Floats, VoteTable, tally
from reviews.stats.watching import RANKING_NOTE, ending_note


def summarise(
    facts: RoundFacts, ballots: Sequence[Ballot], *, evidence: bool = True, followed: Followed | None = None
) -> Review:
    """Work out every figure of one round. Without `evidence`, the review does not carry the ballots."""
    review = review_from(Answers(facts, ballots, followed))
    if evidence:
        # Set afterwards, as validation would copy every ballot.
        review.votes = list(ballots)
        review.given_ratings, review.more_votes = facts.given_ratings, facts.more_votes
    return review


def _more_results(answers: Answers, counted: Part) -> Iterator[QuestionResult]:
    facts = answers.facts
    excluded = facts.excluded_reviewers()
    for place, question in enumerate(facts.more_questions):
        if place < len(facts.more_votes):
            own = Answers(facts, [one for one in facts.more_votes[place] if one.reviewer not in excluded])
            outcome = own.outcome(own.part(np.arange(len(own.ballots))))
        else:
            outcome = answers.outcome(answers.part(counted.rows, further=place, name=("further", place)))
        yield QuestionResult(question=question, **dict(outcome))


def review_from(answers: Answers) -> Review:
    facts, ballots = answers.facts, answers.ballots
    names, rule = answers.names, answers.rule
    labels, reviewer = answers.labels, answers.reviewer
    excluded = facts.excluded_reviewers()
    counts = np.array([label not in excluded for label in labels], dtype=bool)[reviewer]
    part = answers.part(np.flatnonzero(counts), name="counted")
    outcome = answers.outcome(part)
    reviewers = reviewer_results(answers, counts)
    tags, n_tags = tag_results(answers, part, outcome.ranking)

    is_vote = counts & (answers.table.choice != SKIP)
    votes = answers.table.where(is_vote)
    longer = longer_side(answers.columns)[is_vote] * left_side(votes)
    leader = None if outcome.leader is None else names.index(outcome.leader)
    return Review(
        **{field: getattr(facts, field) for field in RoundFacts.model_fields if field not in EVIDENCE}
        | {"candidates": names},
        **dict(outcome),
        interim=facts.source == "links" and facts.state == "open" and outcome.preferred is None,
        interval_kind=rule.kind,
        confidence=rule.confidence,
        interval_note=rule.note,
        ranking_note=RANKING_NOTE if rule.kind == "anytime" else None,
        ending_note=ending_note(facts, outcome.preferred),
        n_reviewers=sum(person.n_votes > 0 and not person.excluded for person in reviewers),
        n_copies=_n_copies(facts, ballots, outcome.n_cases),
        lead_rests_on=[] if leader is None else lead_rests_on(leader, votes, labels, reviewer[is_vote]),
        flags=_flags(names, ballots, excluded),
        reviewers=reviewers,
        with_excluded=answers.outcome(answers.part(np.arange(len(ballots)), name="all"))
        if excluded
        else None,
        more_results=list(_more_results(answers, part)),
        ratings=rating_results(facts),
        n_raters=sum(person.n_ratings > 0 and not person.excluded for person in reviewers),
        tags=tags,
        n_tags=n_tags,
        side_lean=lean(votes, left_side(votes)),
        length_lean=lean(votes, longer),
        leader_longer_share=_longer_share(votes, longer, leader),
    )


def _n_copies(facts: RoundFacts, ballots: Sequence[Ballot], n_cases: int) -> int:
    if not any(map(attrgetter("same_as"), ballots)):
        return 0
    return max(0, len({one.case for one in facts.counted(ballots)}) - n_cases)


def _longer_share(votes: VoteTable, longer: Floats, leader: int | None) -> float | None:
    if leader is None or not longer.any():
        return None
    own = np.concatenate([longer[votes.a == leader], -longer[votes.b == leader]])
    return float((own > 0).mean())


def _flags(names: list[str], ballots: Sequence[Ballot], excluded: Collection[str]) -> dict[str, int]:
    """A reviewer may flag an output and still skip the pair, so skips count here."""
    flagged = Counter(one.a for one in filter(attrgetter("flag_a"), ballots) if one.reviewer not in excluded)
    flagged.update(one.b for one in filter(attrgetter("flag_b"), ballots) if one.reviewer not in excluded)
    return {name: flagged[name] for name in names}


def tag_results(answers: Answers, whole: Part, ranking: Sequence[Rank]) -> tuple[list[TagResult], int]:
    """The tags with most votes, and how many tags have any."""
    sets, tag_set = answers.columns.numbered("tags")
    tag_set = tag_set[whole.rows]
    n_votes = np.bincount(tag_set[whole.table.choice != SKIP], minlength=len(sets)).tolist()
    sizes: Counter[str] = Counter()
    sets_with = defaultdict(list)
    for place, tags in enumerate(sets):
        for tag in set(tags):
            sizes[tag] += n_votes[place]
            sets_with[tag].append(place)
    voted = sorted(+sizes, key=lambda tag: (-sizes[tag], tag))
    shown = np.isin(answers.names, [one.candidate for one in ranking[:TAG_CANDIDATES]])
    among_shown = shown[whole.table.a] & shown[whole.table.b]

    results = []
    for tag in voted[:TAGS_LISTED]:
        has_tag = np.zeros(len(sets), dtype=bool)
        has_tag[sets_with[tag]] = True
        tagged = has_tag[tag_set]
        pending = [deal for deal in whole.pending if deal.tags is None or tag in deal.tags]
        part = answers.part(whole.rows[tagged & among_shown], pending=pending, name=("tag", tag))
        items = part.items if len(answers.names) <= TAG_CANDIDATES else tally(whole.table.where(tagged))
        leader = find_leader(items)
        results.append(
            TagResult(
                tag=tag,
                n_votes=sizes[tag],
                n_cases=items.n_cases,
                leader=None if leader is None else answers.names[leader],
                pairs=answers.pairs(part),
            )
        )
    return results, len(voted)
