"""What a review's ratings say, in sentences that claim no more than they do."""

import re
from collections.abc import Iterator

from core.figures import Interval, count, listed, percent, signed
from reports.figures.votes_finding import Finding, named, votes_finding
from reviews.stats.rating_results import CandidateRating, RatingDifference, RatingResult
from reviews.stats.results import Review, Standings

CANDIDATES_NAMED = 3
QUESTIONS_NOTED = 1

# The one form of question whose answer is sure to read well as "NAME is …".
_IS_IT = re.compile(
    r"Is (?:it|(?:the|this) (?:answer|reply|response|output|summary|translation)) "
    r"(?!.*\b(?:that|this|it|if|whether|or)\b)([\w ,'’-]+)\?"
)


def written(result: RatingResult, value: float) -> str:
    return f"{value:.2f}".replace("-", "−") if result.type == "scale" else percent(value)


def written_gap(result: RatingResult, gap: float) -> str:
    """Between two shares, it is in points."""
    if result.type == "scale":
        return signed(gap)
    return f"{gap * 100:+.1f}".replace("-", "−") if round(gap, 3) else "0.0"


def by_mean(result: RatingResult) -> list[CandidateRating]:
    return sorted(result.candidates, key=lambda one: -round(one.mean or 0, 9))


def answered(review: Review) -> list[RatingResult]:
    """Those with a mean first, and of them yes or no and scales."""
    given = (one for one in review.ratings if one.n_answers)
    return sorted(
        given, key=lambda one: (one.type not in ("yes_no", "scale"), one.candidates[0].mean is None)
    )


def review_finding(review: Review) -> Finding:
    if review.n_votes or not review.ratings:
        return votes_finding(review)
    if review.n_ratings:
        return ratings_finding(review)
    return Finding("No answers", f"No answers {'yet' if review.state == 'open' else 'were given'}.")


def ratings_finding(review: Review) -> Finding:
    first, *rest = answered(review)
    sentence = rating_sentence(first)
    if not review.sampled:
        sentence += " That is on the chosen cases only."
    if review.interim:
        sentence += " The round is still open, so this is interim."
    notes = [means_note(one) for one in rest[:QUESTIONS_NOTED]]
    if review.excluded:
        notes.append(f"This leaves out {count(len(review.excluded), 'excluded reviewer')}.")
    if review.stale:
        notes.append("Some of the outputs that they saw have since been replaced.")
    if isinstance(review, Standings) and (n_ratings := review.n_set_aside):
        notes.append(f"This sets aside {count(n_ratings, 'rating')} of text that has since changed.")
    notes += failed_note(first)
    title = "Interim result" if review.interim else _title(first)
    return Finding(title, f"{sentence} {_grounds(review)}", tuple(notes))


def failed_note(result: RatingResult) -> Iterator[str]:
    if result.n_failed:
        yield f"Failed outputs were not rated, and are not in these figures: {result.n_failed:,}."


def rating_sentence(result: RatingResult) -> str:
    """Candidates' names are marked, as in a `Finding`."""
    return " ".join([_means(result), *_gap(result)])


def means_note(result: RatingResult) -> str:
    return str(Finding("", _means(result)))


def _means(result: RatingResult) -> str:
    top, *others = by_mean(result)
    if top.mean is None:
        given = listed([f"{one.n_answers:,} for {named(one.candidate)}" for one in result.candidates])
        return f"Asked “{result.title}”, reviewers gave {count(result.n_answers, 'answer')}: {given}."
    clauses = [_claim(result, top) + _likely(result, top.interval)]
    clauses += [
        f"{named(one.candidate)} {'' if result.type == 'scale' else 'on '}{written(result, one.mean or 0)}"
        + _likely(result, one.interval)
        for one in others[: CANDIDATES_NAMED - 1]
    ]
    return f"{'; '.join(clauses)}."


def _claim(result: RatingResult, one: CandidateRating) -> str:
    name, mean = named(one.candidate), written(result, one.mean or 0)
    if result.type == "scale":
        return f"On “{result.title}”, from {result.scale[0]:g} to {result.scale[1]:g}, {name} averages {mean}"
    if result.type == "yes_no" and (found := _IS_IT.fullmatch(result.title)):
        return f"{name} is {found[1]} on {mean} of cases"
    did = {"yes_no": "said yes for", "marks": "marked a passage of"}.get(result.type, "gave a label to")
    return f"Asked “{result.title}”, reviewers {did} {name} on {mean} of cases"


def _likely(result: RatingResult, interval: Interval | None) -> str:
    if interval is None:
        return " (from one case)"
    return f", likely {' to '.join(written(result, end).removesuffix('%') for end in interval)}"


def _between(result: RatingResult, a: str, b: str) -> RatingDifference | None:
    return next((one for one in result.differences if {one.a, one.b} == {a, b}), None)


def _gap(result: RatingResult) -> Iterator[str]:
    """Between the two highest."""
    names = [one.candidate for one in by_mean(result)[:2]]
    gap = _between(result, *names) if len(names) == 2 else None
    if gap and gap.interval:
        sign = 1 if gap.a == names[0] else -1
        low, high = (written_gap(result, end) for end in sorted(sign * end for end in gap.interval))
        size = written_gap(result, sign * gap.difference) + ("" if result.type == "scale" else " points")
        unclear = ", which is too close to call" if gap.interval[0] <= 0 <= gap.interval[1] else ""
        yield (
            f"On the same {count(gap.n_cases, 'case')}, {named(names[0])} minus {named(names[1])} is {size}, "
            f"likely {low} to {high}{unclear}."
        )


def _title(result: RatingResult) -> str:
    top, *others = by_mean(result)
    if top.mean is None:
        return count(result.n_answers, "rating")
    if not others:
        return str(Finding("", _claim(result, top)))
    gaps = [_between(result, top.candidate, one.candidate) for one in others]
    if not all(gaps):
        return "Rated on different cases"
    if all(gap and gap.ahead == top.candidate for gap in gaps):
        most = {"scale": "is rated highest", "yes_no": "gets most yeses", "marks": "is marked most often"}
        return f"{top.candidate} {most.get(result.type, 'is labelled most often')} on “{result.title}”"
    return f"No clear leader on “{result.title}”"


def _grounds(review: Review) -> str:
    kind = "imported rating" if review.source == "imported" else "rating"
    named_ratings = sum(one.n_ratings for one in review.reviewers if not one.excluded)
    who = f" by {count(review.n_raters, 'reviewer')}" if named_ratings == review.n_ratings else ""
    opening = "That is from" if isinstance(review, Standings) else "The review has"
    return f"{opening} {count(review.n_ratings, kind)}{who}."
