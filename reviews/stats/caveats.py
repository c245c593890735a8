"""What a reader should know before trusting a review, in plain words."""

from collections.abc import Callable

from core.caveats import Caveat, caveat
from core.figures import coefficient, count, listed, percent
from reviews.stats.results import Outcome, Review

SMALL_SAMPLE_CASES = 30
LOW_ALPHA = 0.4
LEAST_CHECKS = 2
NEARLY_ALWAYS = 0.9


def review_caveats(review: Review) -> list[Caveat]:
    return [caveat(code, text) for code, rule in _RULES.items() if (text := rule(review))]


def ranking_caveats(review: Review) -> list[Caveat]:
    """Those that several reviews can earn together, whatever each earns alone."""
    return [
        one
        for one in review_caveats(review)
        if one.code in ("reviewer_dependent", "separated", "disconnected")
    ]


def review_disagrees(review: Review, winner: str | None) -> Caveat | None:
    """When the people clearly chose another candidate over an evaluation's computed `winner`."""
    if winner is None or review.interim or review.stale or not review.sampled:
        return None
    beaten_by = {}
    for pair in review.pairs:
        if pair.interval and pair.win_rate is not None:
            if pair.b == winner and pair.interval[0] > 0.5:
                beaten_by[pair.a] = pair.win_rate
            elif pair.a == winner and pair.interval[1] < 0.5:
                beaten_by[pair.b] = 1 - pair.win_rate
    if not beaten_by:
        return None
    rival = review.preferred if review.preferred in beaten_by else max(beaten_by, key=beaten_by.__getitem__)
    return caveat(
        "review_disagrees",
        f"The computed winner is {winner}, but reviewers clearly chose {rival} "
        f"over it, with a win rate of {percent(beaten_by[rival])}. The bar may be too low, or the "
        "scores may miss something that people see.",
    )


def _review_open(review: Review) -> str | None:
    if review.state != "open":
        return None
    if not review.question and review.ratings:
        return "This round is still open. Its intervals are safe to watch, and it names no lead yet."
    until = (
        "it closes itself once it has an answer"
        if review.adaptive
        else "no preference is named until it ends"
    )
    return f"This round is still open. Its win rates' intervals are safe to watch, and {until}."


def _closed_early(review: Review) -> str | None:
    if review.ending != "early" or review.adaptive:
        return None
    return (
        "This round was closed before its planned end. Stopping early can make luck look like a lead, so its "
        f"{_figures(review)} have wider intervals, at 99%, that allow for it."
    )


def _chosen_cases(review: Review) -> str | None:
    if review.sampled:
        return None
    because = f" because {review.chosen_because}" if review.chosen_because else ""
    return (
        f"These cases were chosen{because}, not sampled. The {_figures(review)} describe these cases "
        "alone, and are not the study's."
    )


def _excluded_reviewers(review: Review) -> str | None:
    everyone = review.with_excluded
    if everyone is None:
        return None

    def finding(outcome: Outcome) -> str:
        return f"{outcome.preferred} is preferred" if outcome.preferred else "no candidate is preferred"

    who = listed([f"{one.reviewer} ({one.reason})" for one in review.excluded])
    n_ratings = count(sum(one.n_ratings for one in review.reviewers if one.excluded), "rating")
    if review.ratings and not everyone.n_votes:
        return f"The figures leave out {n_ratings} by {who}. The tables give both means."
    rated = f" and {n_ratings}" if review.ratings else ""
    both = f"With them {finding(everyone)}; without them {finding(review)}."
    if everyone.preferred == review.preferred:
        both = f"With or without them, {finding(review)}."
    return f"The figures leave out {count(everyone.n_votes - review.n_votes, 'vote')}{rated} by {who}. {both}"


def _failed_checks(review: Review) -> str | None:
    failing = [
        f"{one.reviewer} ({one.checks.n_passed} of {one.checks.n_answered} right)"
        for one in review.reviewers
        if one.checks
        and not one.excluded
        and 2 * one.checks.n_passed <= one.checks.n_answered >= LEAST_CHECKS
    ]
    if not failing:
        return None
    return f"On check pairs with a known answer, {listed(failing)} did no better than guessing."


def _side_bias(review: Review) -> str | None:
    lean, found = review.side_lean, []
    if lean and lean.clear and (rate := lean.adjusted_win_rate) is not None:
        found.append(
            f"Allowing for which candidates met, side {'A' if rate > 0.5 else 'B'} won "
            f"{percent(max(rate, 1 - rate))} of the votes, where half is expected."
        )
    if people := [one for one in review.reviewers if one.leans_to and not one.excluded]:
        sides = listed([f"{one.reviewer} (side {str(one.leans_to).upper()})" for one in people])
        found.append(f"{sides} favoured one side, whichever candidate was on it.")
    if not found:
        return None
    meaning = (
        "Either position swayed the votes, or the file orders each row's candidates by the result."
        if review.source == "imported"
        else "Sides were kept even, so this blurs the result and favours no candidate."
    )
    return " ".join([*found, meaning])


def _length_bias(review: Review) -> str | None:
    lean = review.length_lean
    if lean and lean.clear and (rate := lean.adjusted_win_rate) is not None:
        return (
            f"Allowing for which candidates met, the {'longer' if rate > 0.5 else 'shorter'} output won "
            f"{percent(max(rate, 1 - rate))} of the votes where lengths differed. Length may have swayed "
            "reviewers, or those outputs may really be better: the votes cannot tell which."
        )
    if review.preferred and (share := review.leader_longer_share or 0) >= NEARLY_ALWAYS:
        return (
            f"The output of {review.preferred} was the longer in {percent(share)} of its votes. That is no "
            "sign of bias in itself, but these votes cannot tell a liking for length from a liking for the "
            "content."
        )
    return None


def _stale_review(review: Review) -> str | None:
    if not review.stale:
        return None
    aside = "the standings set the votes on those aside" if review.pairs else "the headline leaves those out"
    return (
        f"These {_given(review)} are on dataset version {review.dataset_version}. Some of its outputs "
        f"have since been replaced, and {aside}."
    )


def _imported_votes(review: Review) -> str | None:
    if review.source != "imported":
        return None
    origin = f" from {review.name}" if review.name else ""
    return (
        f"These {_given(review)} were imported{origin}. "
        "Evenhand cannot tell who cast them or whether they were blind."
    )


def _small_sample(review: Review) -> str | None:
    n_cases = review.n_cases or max((one.n_cases for one in review.ratings), default=0)
    if not 0 < n_cases < SMALL_SAMPLE_CASES:
        return None
    return (
        f"The {_given(review)} cover only {count(n_cases, 'case')}. With fewer than {SMALL_SAMPLE_CASES}, "
        "only a large difference can show, and whole kinds of case may be missing."
    )


def _low_agreement(review: Review) -> str | None:
    alpha, raw = review.agreement.alpha, review.agreement.raw
    if alpha is None or raw is None or alpha >= LOW_ALPHA:
        return None
    return (
        f"Agreement between reviewers is low: two votes on the same pair matched {percent(raw)} of the time "
        f"(alpha {coefficient(alpha)}, where 0 is chance and 1 is full agreement). "
        "The outputs may be close, or reviewers may read the question differently."
    )


def _low_rating_agreement(review: Review) -> str | None:
    low = [
        f"“{one.title}” (alpha {coefficient(one.agreement.alpha)})"
        for one in review.ratings
        if one.agreement.alpha is not None and one.agreement.alpha < LOW_ALPHA
    ]
    if not low:
        return None
    return (
        f"Agreement between reviewers is low on {listed(low)}, where 0 is chance and 1 is full agreement. "
        "The outputs may be much alike, or reviewers may read the question differently."
    )


def _any_low_agreement(review: Review) -> str | None:
    return " ".join(filter(None, [_low_agreement(review), _low_rating_agreement(review)]))


def _given(review: Review) -> str:
    return "ratings" if review.ratings and not review.pairs else "votes"


def _figures(review: Review) -> str:
    return "ratings" if review.ratings and not review.pairs else "win rates"


def _reviewer_dependent(review: Review) -> str | None:
    people = review.lead_rests_on
    if not people:
        return None
    who = people[0] if len(people) == 1 else f"any one of {listed(people)}"
    return f"The lead of {review.leader} rests on one person: without {who}, it would not be ahead."


def _masked_names(review: Review) -> str | None:
    if not review.n_masks:
        return None
    where = f" in {count(review.n_masked_outputs, 'output')}" if review.n_masked_outputs else ""
    times = count(review.n_masks, "time") if review.n_masks > 1 else "once"
    return (
        f"Names that could give a candidate away were masked {times}{where}. "
        "Reviewers saw the masked text; the stored outputs are unchanged."
    )


def _separated(review: Review) -> str | None:
    names = [rank.candidate for rank in review.ranking if rank.separated]
    if not names:
        return None
    return (
        f"Among {listed(names)}, one side never lost to the rest, so the votes put no limit on the gap. "
        "To give finite strengths, the ranking adds one tie to each pair of them that was compared. "
        "Win rates are not changed."
    )


def _disconnected(review: Review) -> str | None:
    groups: dict[int, list[str]] = {}
    for rank in review.ranking:
        groups.setdefault(rank.group, []).append(rank.candidate)
    if len(groups) < 2 or not review.n_votes:
        return None
    apart = listed([f"({listed(members)})" for members in groups.values()])
    return f"No vote links these groups of candidates, so there is no order between them: {apart}."


_RULES: dict[str, Callable[[Review], str | None]] = {
    "review_open": _review_open,
    "closed_early": _closed_early,
    "chosen_cases": _chosen_cases,
    "excluded_reviewers": _excluded_reviewers,
    "stale_review": _stale_review,
    "imported_votes": _imported_votes,
    "small_sample": _small_sample,
    "low_agreement": _any_low_agreement,
    "reviewer_dependent": _reviewer_dependent,
    "failed_checks": _failed_checks,
    "side_bias": _side_bias,
    "length_bias": _length_bias,
    "masked_names": _masked_names,
    "separated": _separated,
    "disconnected": _disconnected,
}
