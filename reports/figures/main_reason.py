"""What else reviewers recorded that goes the way of their preference. It is never said to be the cause."""

from collections.abc import Iterator
from itertools import chain

from core.figures import count, percent
from reports.figures.matchups import Matchup, closest_matchup, seen_by
from reports.figures.ratings_finding import answered, written
from reports.schema import Report
from reviews.stats.rating_results import Means, RatingResult
from reviews.stats.results import Review
from reviews.stats.sequential.betting import goal, lower_end

FLAGS_WORTH_SAYING = 5
TAG_RISK = 0.05


def won_matchup(report: Report) -> Matchup | None:
    """The preferred candidate's, against the rival that the headline names."""
    review = report.lead_review
    return closest_matchup(review, review.preferred) if review and review.preferred else None


def main_reason(report: Report) -> str | None:
    """The most telling that the report's own figures hold, so a record says no more than its evidence."""
    review, won = report.lead_review, won_matchup(report)
    if review is None or won is None:
        return None
    # A record without receipts has only hashes for tags, and for a file's labels.
    has_words = getattr(report, "receipts", True)
    rated = report.rated_review
    labelled = bool(has_words or (rated and rated.source == "links"))
    alike = (one.question for one in review.more_results if one.preferred == won.candidate)
    found = chain(
        _flags(review, won),
        *(_rating(one, won, labelled=labelled) for one in (answered(rated) if rated else [])),
        (f"They also chose it when asked “{question}”" for question in alike),
        _tags(review, won) if has_words else (),
    )
    return next(found, None)


def _flags(review: Review, won: Matchup) -> Iterator[str]:
    own, theirs = (review.flags.get(name, 0) for name in (won.candidate, won.rival))
    if len(review.ranking) == 2 and theirs >= max(FLAGS_WORTH_SAYING, 2 * own):
        yield f"They flagged a serious problem in {won.rival} {theirs:,} times, against {own:,}."


def _clearly_higher(means: Means, high: str, low: str) -> tuple[float, float] | None:
    """The two means. Over different cases they could run against the difference, and then say nothing."""
    if not any(one.ahead == high and low in (one.a, one.b) for one in means.differences):
        return None
    mean = {one.candidate: one.mean or 0 for one in means.candidates}
    return (mean[high], mean[low]) if mean[high] > mean[low] else None


def _rating(result: RatingResult, won: Matchup, *, labelled: bool) -> Iterator[str]:
    winner, loser = won.candidate, won.rival

    def both(means: tuple[float, float], other: str, unit: str = " of cases") -> str:
        return f"{written(result, means[0])}{unit}, against {written(result, means[1])} for {other}."

    if result.type in ("scale", "yes_no"):
        if (means := _clearly_higher(result, winner, loser)) and result.type == "scale":
            yield f"On “{result.title}”, {winner} is clearly rated higher: {both(means, loser, '')}"
        elif means:
            yield f"Asked “{result.title}”, reviewers said yes for {winner} on {both(means, loser)}"
        return
    shares = [(_clearly_higher(one, loser, winner), one.label) for one in result.labels if labelled]
    for share, label in sorted(((share, label) for share, label in shares if share), reverse=True):
        yield f"Reviewers gave {loser} the label “{label}” on {both(share, winner)}"
    if means := _clearly_higher(result, loser, winner):
        did = "marked a passage of" if result.type == "marks" else "gave a label to"
        yield f"Asked “{result.title}”, reviewers {did} {loser} on {both(means, winner)}"


def _tags(review: Review, won: Matchup) -> Iterator[str]:
    """A tag on which the lead is clearly above the whole's, however many tags and looks there were."""
    needed, clear = goal(1 - TAG_RISK / max(1, review.n_tags)), []
    for tagged in review.tags:
        for pair in tagged.pairs:
            if (pair.a, pair.b) == (won.pair.a, won.pair.b) and pair.n_cases:
                rate, n = seen_by(won.candidate, pair).win_rate or 0, pair.n_cases
                # Of all cases with this mean, outright wins and losses are the least sure.
                least = lower_end(((0.0, n * (1 - rate)), (1.0, n * rate)), needed)
                if least > (won.win_rate or 1):
                    clear.append((least, tagged.tag, rate, n))
    for _, tag, rate, n in sorted(clear, reverse=True):
        figures = f"a win rate of {percent(rate)} over {count(n, 'case')}"
        yield f"Its lead is clearly larger on cases tagged “{tag}”: {figures}."
