"""The tables and sentences of one review."""

from core.figures import count, duration, moment, percent, score, signed, span
from reports.figures.matchups import Matchup, each_pair_once, groups, matchups
from reports.schema import Report
from reports.sections.blocks import MISSING, Cell, Column, Table, Tone, counts, figure, measured, names
from reviews.stats.results import Review, ReviewerResult, StandingPair, Standings

GRID_CANDIDATES = range(3, 9)
REVIEWER_COLUMNS = 6
_ENDINGS = {
    "complete": "all votes in",
    "deadline": "ended at its deadline",
    "early": "closed early",
    "preferred": "stopped on a preference",
    "equal": "stopped on equal leaders",
    "budget": "budget spent",
}


def review_facts(review: Review) -> list[str]:
    if review.source == "imported":
        origin = f"Imported from {review.name}" if review.name else "Imported"
    else:
        kind = "Blinded adaptive round" if review.adaptive else "Blinded round"
        origin = f"{kind}, {_ENDINGS.get(review.ending or '', review.state)}"
    facts = [
        origin,
        review.opened_at and moment(review.opened_at),
        (review.n_votes or not review.ratings)
        and f"{count(review.n_votes, 'vote')} on {count(review.n_cases, 'case')}",
        review.ratings and count(review.n_ratings, "rating"),
        review.n_copies and f"Copies of a case, counted with it: {review.n_copies:,}",
        review.interim
        and review.question
        and review.n_planned_votes
        and f"{'at most ' if review.adaptive else ''}{review.n_planned_votes:,} planned",
        review.n_skipped and count(review.n_skipped, "skip"),
        review.shared_link and "Shared link: names are unverified",
        f"Dataset version {review.dataset_version}",
    ]
    return [fact for fact in facts if isinstance(fact, str)]


def standings_facts(standings: Standings) -> list[str]:
    n_reviews = len(standings.review_ids)
    facts = [
        f"From {count(n_reviews, 'closed review') if n_reviews > 1 else 'one closed review'}",
        f"{count(standings.n_votes, 'vote')} on {count(standings.n_cases, 'case')}",
        standings.n_set_aside and f"Set aside, as the text has changed: {standings.n_set_aside:,}",
        standings.n_superseded and f"Replaced by the same reviewer's later vote: {standings.n_superseded:,}",
        standings.numbered_reviewers and n_reviews > 1 and "Unnamed reviewers are counted by their numbers",
    ]
    return [fact for fact in facts if isinstance(fact, str)]


def progress_sentence(report: Report, review: Review) -> str:
    """What an open round has left, and why intervals that allow for watching are in use."""
    sentences = [report.remaining[review.id].sentence] if review.id in report.remaining else []
    if review.n_votes and review.interval_kind == "anytime":
        sentences.append(review.interval_note)
    return " ".join(sentences)


def chosen_sentence(review: Review) -> str:
    if review.sampled:
        return ""
    why = f" because {review.chosen_because}" if review.chosen_because else ""
    return f"These cases were chosen{why}. A win rate on them is not the study's win rate."


def lead_tone(matchup: Matchup, review: Review) -> Tone:
    """An interim result names no preference, so it marks no lead either."""
    if review.interim or matchup.interval is None:
        return ""
    return "ahead" if matchup.interval[0] > 0.5 else "behind" if matchup.interval[1] < 0.5 else ""


def pairs_table(review: Review, limit: int | None = None) -> Table:
    every = each_pair_once(review)
    shown = every[:limit]
    columns = [
        names("Pair", [f"{one.candidate} vs {one.rival}" for one in shown]),
        Column("Win rate", [figure(one.win_rate, percent) for one in shown]),
        Column("Interval", [Cell(span(one.interval, percent)) if one.interval else MISSING for one in shown]),
        *measured([Column("Other reviewers", [_other_reviewers(one) for one in shown], "interval")]),
        counts("Won", [one.wins for one in shown]),
        counts("Lost", [one.losses for one in shown]),
        counts("Equally good", [one.pair.ties for one in shown]),
        counts("Both bad", [one.pair.both_bad for one in shown]),
        counts("Skipped", [one.pair.skipped for one in shown]),
        counts("Cases", [one.pair.n_cases for one in shown]),
    ]
    standing = [one.pair for one in shown if isinstance(one.pair, StandingPair)]
    if any(one.n_reviews > 1 for one in standing):
        columns.append(counts("Reviews", [one.n_reviews for one in standing]))
    if any(one.n_changed for one in standing):
        columns.append(counts("Changed cases", [one.n_changed for one in standing], "need a new vote"))
    note = "Each row is from the side of the candidate named first. In a win rate each case counts once."
    notes = (note, *_cut(len(shown), len(every), "pair"))
    return Table("Head to head", columns, notes)


def _other_reviewers(one: Matchup) -> Cell:
    if one.interval_any_reviewers is None or one.pair.reviewers is None:
        return MISSING
    favour = f"{one.favoured_by[0]:,} of {one.pair.reviewers.n:,} in favour"
    return Cell(span(one.interval_any_reviewers, percent), (favour,))


def grid_table(review: Review) -> Table | None:
    """Each row's win rate against each column, while that still fits a page."""
    against = matchups(review)
    if len(against) not in GRID_CANDIDATES:
        return None

    def cell(name: str, rival: str) -> Cell:
        if name == rival:
            return Cell("–", tone="missing")
        one = against[name].get(rival)
        if one is None or one.win_rate is None:
            return Cell("never met", tone="missing")
        tone = lead_tone(one, review)
        votes = count(one.pair.n_votes, "vote")
        return figure(one.win_rate, percent, votes, tone, interval=one.interval, tone=tone)

    columns = [Column(f"vs {rival}", [cell(name, rival) for name in against]) for rival in against]
    note = "A row is ahead of a column when its whole interval is above 50%."
    return Table(
        "Win rates",
        [names("Candidate", list(against)), *columns],
        () if review.interim else (note,),
        "matrix",
    )


def ranking_table(review: Review) -> Table:
    linked = groups(review)
    ranks = [rank for group in linked for rank in group]
    columns = [
        names("Candidate", [rank.candidate for rank in ranks]),
        Column("Strength", [figure(rank.strength, signed, interval=rank.interval) for rank in ranks]),
        counts("Votes", [rank.n_votes for rank in ranks]),
    ]
    notes = [review.ranking_note] if review.ranking_note else []
    if review.leader not in (None, ranks[0].candidate if ranks else None):
        notes.append(
            f"Strengths weigh every vote alike. Case by case, {review.leader} is ahead of each rival."
        )
    if len(linked) > 1:
        columns.insert(1, counts("Group", [number for number, group in enumerate(linked, 1) for _ in group]))
        notes.append("No vote links the groups, so there is no order between them.")
    return Table("Ranking", columns, tuple(notes))


def reviewers_table(review: Review, limit: int | None = None) -> Table | None:
    people = review.reviewers[:limit]
    if not people:
        return None
    ranked = [rank.candidate for rank in review.ranking if review.pairs]
    shown = ranked[:REVIEWER_COLUMNS]
    voting = [
        counts("Votes", [one.n_votes for one in people]),
        counts("Skipped", [one.skipped for one in people]),
    ]
    quality = [
        Column("Time", [figure(one.median_seconds, _seconds) for one in people], "median"),
        Column("Chose side A", [_side(one) for one in people]),
        Column("Agreement", [_agreement(one) for one in people], "with the others"),
        Column("Check pairs", [_checks(one) for one in people], "passed"),
    ]
    columns = [
        Column(
            "Reviewer",
            [Cell(one.reviewer, ("excluded",) if one.excluded else ()) for one in people],
            numeric=False,
        ),
        *(voting if review.pairs or not review.ratings else []),
        *([counts("Ratings", [one.n_ratings for one in people])] if review.ratings else []),
        *measured(quality),
        *(
            Column(name, [figure(one.win_rates.get(name), percent) for one in people], "win rate")
            for name in shown
        ),
    ]
    notes = (
        *_cut(len(people), len(review.reviewers), "reviewer"),
        *_cut(len(shown), len(ranked), "candidate"),
    )
    return Table("Each reviewer", columns, notes)


def _seconds(seconds: float) -> str:
    return duration(seconds * 1000)


def _side(one: ReviewerResult) -> Cell:
    return figure(one.side_a_share, percent, f"leans to {one.leans_to.upper()}" if one.leans_to else "")


def _agreement(one: ReviewerResult) -> Cell:
    return figure(one.agreement, percent, count(one.n_compared, "vote"))


def _checks(one: ReviewerResult) -> Cell:
    return Cell(f"{one.checks.n_passed:,} of {one.checks.n_answered:,}") if one.checks else MISSING


def agreement_sentence(review: Review) -> str:
    agreement = review.agreement
    if agreement.raw is None:
        return "Agreement is not measured: no pair has votes from two people on the same case."
    agreed = (
        f"On the {count(agreement.n_items, 'pair')} that two or more people voted on, two votes agreed "
        f"{percent(agreement.raw)} of the time."
    )
    if agreement.alpha is None:
        return f"{agreed} Alpha is not measured: every one of those votes was a tie, so none could differ."
    alpha = score(agreement.alpha)
    return f"{agreed} Krippendorff's alpha, where 0 is chance and 1 is full agreement, is {alpha}."


def flags_sentence(review: Review) -> str:
    flagged = sorted(review.flags.items(), key=lambda item: -item[1])
    found = ", ".join(f"{name} in {count(number, 'vote')}" for name, number in flagged if number)
    return f"Flagged for a serious problem: {found}." if found else ""


def left_out_sentence(review: Review) -> str:
    if review.source == "links" and not review.question:
        return ""  # It has no pairs, and its finding counts the failed outputs.
    kinds = {"identical outputs": review.left_out.n_identical, "a failed output": review.left_out.n_failed}
    found = " and ".join(f"{count(number, 'pair')} with {kind}" for kind, number in kinds.items() if number)
    return f"Not shown to reviewers, and not counted as votes: {found}." if found else ""


def left_out_table(review: Review, limit: int | None = None) -> Table | None:
    pairs = review.left_out.pairs[:limit]
    if not pairs:
        return None
    why = {"identical": "Identical outputs", "failed": "An error"}
    columns = [
        names("Case", [pair.case for pair in pairs]),
        names("Pair", [f"{pair.a} vs {pair.b}" for pair in pairs]),
        names("Why", [why[pair.why] for pair in pairs]),
    ]
    total = review.left_out.n_identical + review.left_out.n_failed
    return Table("Left-out pairs", columns, _cut(len(pairs), total, "pair"))


def _cut(shown: int, total: int, noun: str) -> tuple[str, ...]:
    return (f"The first {shown:,} of {count(total, noun)}.",) if shown < total else ()
