"""One review's votes cut in other ways: by question, by tag, and with excluded reviewers put back."""

from collections.abc import Sequence

from core.figures import count, listed, percent
from reports.figures.matchups import each_pair_once, seen_by
from reports.sections.blocks import MISSING, Bullets, Cell, Column, Fold, Table, counts, figure, names
from reviews.stats.results import Outcome, PairResult, Review

PAIR_COLUMNS = 5


def questions_table(review: Review) -> Table | None:
    if not review.more_results or not review.n_votes:
        return None
    asked = [(review.question or "", review), *((one.question, one) for one in review.more_results)]
    note = "Each question has its own result. Everything else here is about the first."
    return _outcomes_table("Each question", "Question", review, asked, note)


def review_folds(review: Review) -> list[Fold]:
    return [fold for fold in (_exclusions_fold(review), _tags_fold(review)) if fold]


def _exclusions_fold(review: Review) -> Fold | None:
    everyone = review.with_excluded
    if everyone is None or not everyone.pairs:
        return None
    both = [("Without the excluded", review), ("With everyone", everyone)]
    table = _outcomes_table("With and without exclusions", "Votes counted", review, both)
    reasons = [
        f"{one.reviewer} was excluded{f' by {one.by}' if one.by else ''}: {one.reason or 'reason withheld'}"
        for one in review.excluded
    ]
    gist = f"With the votes of {listed([one.reviewer for one in review.excluded])} put back, "
    if everyone.preferred == review.preferred:
        gist += f"{review.preferred} is still preferred." if review.preferred else "still none is preferred."
    else:
        gist += f"the result changes: {everyone.preferred or 'no candidate'} is preferred."
    return Fold("With and without exclusions", gist, [table, Bullets(reasons)])


def _tags_fold(review: Review) -> Fold | None:
    tags = review.tags
    if not tags:
        return None
    columns = [
        names("Tag", [one.tag for one in tags]),
        counts("Cases", [one.n_cases for one in tags]),
        counts("Votes", [one.n_votes for one in tags]),
        names("Leads", [one.leader or "nobody" for one in tags]),
        *_rate_columns(review, [one.pairs for one in tags]),
    ]
    notes = ["Among many tags some will mislead by luck, so a lead here is never a preference."]
    if len(tags) < review.n_tags:
        notes.append(f"These are the {len(tags)} of {review.n_tags:,} tags with the most votes.")
    gist = f"{count(review.n_tags, 'tag')}."
    if others := [one.tag for one in tags if review.leader and one.leader not in (None, review.leader)]:
        gist += f" Another candidate than {review.leader} leads on {listed(others)}."
    return Fold("By tag", gist, [Table("By tag", columns, tuple(notes))])


def _outcomes_table(
    title: str, heading: str, review: Review, rows: Sequence[tuple[str, Outcome]], *notes: str
) -> Table:
    nobody = "none yet" if review.interim else "no clear preference"
    columns = [
        names(heading, [label for label, _ in rows]),
        names("Preferred", [one.preferred or nobody for _, one in rows]),
        counts("Votes", [one.n_votes for _, one in rows]),
        *_rate_columns(review, [one.pairs for _, one in rows]),
    ]
    return Table(title, columns, notes)


def _rate_columns(review: Review, rows: Sequence[Sequence[PairResult]]) -> list[Column]:
    """A column for each of the pairs at the top of the review's ranking."""
    if len(review.ranking) > 3:
        top = review.ranking[0].candidate
        shown = [one for one in each_pair_once(review) if one.candidate == top][:PAIR_COLUMNS]
    else:
        shown = each_pair_once(review)
    return [
        Column(one.candidate, [_rate(pairs, one.candidate, one.rival) for pairs in rows], f"vs {one.rival}")
        for one in shown
    ]


def _rate(pairs: Sequence[PairResult], candidate: str, rival: str) -> Cell:
    pair = next((one for one in pairs if {one.a, one.b} == {candidate, rival}), None)
    if pair is None:
        return MISSING
    side = seen_by(candidate, pair)
    return figure(side.win_rate, percent, interval=side.interval)
