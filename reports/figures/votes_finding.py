"""What one review says, in a sentence that claims no more than its votes do."""

from collections.abc import Iterator
from typing import NamedTuple

from core.figures import Interval, count, listed, percent
from reports.figures.matchups import Matchup, closest_matchup, groups, matchups
from reviews.stats.facts import Alike
from reviews.stats.results import Review, Standings

BOTH_BAD_WORTH_SAYING = 0.25
NO_PREFERENCE = "No clear preference"
# No name holds a control character.
_MARK = "\x1f"


def named(candidate: str) -> str:
    return f"{_MARK}{candidate}{_MARK}"


class Finding(NamedTuple):
    """Candidates' names are marked, so that a page can set them apart."""

    title: str
    marked_sentence: str
    notes: tuple[str, ...] = ()

    @property
    def pieces(self) -> list[str]:
        """The sentence, in pieces of which every second one is a name."""
        return self.marked_sentence.split(_MARK)

    def __str__(self) -> str:
        return " ".join(["".join(self.pieces), *self.notes])


def votes_finding(review: Review) -> Finding:
    if not review.n_votes:
        return Finding("No votes", f"No votes {'yet' if review.state == 'open' else 'were cast'}.")
    title, clause, closest = _preference(review)
    if review.interim:
        title = "Interim result"
        clause += "; the round is still open, so this is interim and names no preference"
    elif review.adaptive and not review.preferred:
        title = (
            "Equal within the margin" if review.ending == "equal" and not review.excluded else "Inconclusive"
        )
    if not review.sampled:
        clause = f"on the chosen cases only, {clause}"
    doubted = [
        one for one in matchups(review).get(review.preferred or "", {}).values() if one.others_might_differ
    ]
    if doubted:
        title += ", but other reviewers might differ"
    notes = (
        *_doubts(doubted),
        *_how_few_differ(review, closest),
        *_warnings(review),
    )
    return Finding(title, f"{clause[0].upper()}{clause[1:]}.{_who_favours(review, closest)}", notes)


def _who_favours(review: Review, one: Matchup | None) -> str:
    if one is None or one.pair.reviewers is None:
        return ""
    n_for, n_against = one.favoured_by

    def favour(n: int, name: str) -> str:
        return f"{'favours' if n == 1 else 'favour'} {named(name)}"

    n = one.pair.reviewers.n
    # The sentence before has counted all who voted, on any pair.
    among = f"{n:,} reviewers" if n == review.n_reviewers else f"the {n:,} who compared these two"
    said = f" {n_for:,} of {among} {favour(n_for, one.candidate)}"
    return f"{said}, and {n_against:,} {favour(n_against, one.rival)}." if n_against else f"{said}."


def _doubts(doubted: list[Matchup]) -> Iterator[str]:
    for one in doubted[:1]:
        likely = _likely(one.interval_any_reviewers or (0, 1))
        yield f"Other reviewers might differ: with them, the win rate against {one.rival} is {likely}."


def _likely(interval: Interval) -> str:
    low, high = map(percent, interval)
    return f"likely between {low.removesuffix('%')} and {high}"


def _preference(review: Review) -> tuple[str, str, Matchup | None]:
    """A title, a clause, and the matchup whose figures the clause gives."""
    who, linked = _voters(review), groups(review)
    if len(linked) > 1:
        apart = f"{len(linked)} groups of candidates that were never compared with each other"
        clause = f"{who} voted within {apart}, so there is no order between the groups"
        return "No overall ranking", clause, None
    top = review.leader or linked[0][0].candidate
    met = {rival: one for rival, one in matchups(review)[top].items() if one.pair.n_votes}
    closest = closest_matchup(review, top)
    title, verdict = _verdict(review, closest)
    if len(review.ranking) == 2:
        return title, f"{who} chose {_tally(review, closest, ':')}{verdict}", closest
    tally = _tally(review, closest, ",")
    if review.preferred:
        swept = f"{who} preferred {named(top)} to each of the other {len(met)} candidates"
        return title, f"{swept}. Where its lead is least sure, they chose {tally}", closest
    cast = f"{who} cast {count(review.n_votes, 'vote')} on {len(linked[0])} candidates"
    if unmet := [named(rank.candidate) for rank in review.ranking if rank.candidate not in {top, *met}]:
        return (
            NO_PREFERENCE,
            f"{cast}, but never compared {named(top)}, at the top, with {listed(unmet)}",
            None,
        )
    hardest = f"against the rival it is least sure to beat they chose {tally}"
    return title, f"{cast}. {named(top)} is at the top, and {hardest}{verdict}", closest


def _voters(review: Review) -> str:
    """People are counted only when every vote names one."""
    lead_in = "in the imported votes, " if review.source == "imported" else ""
    if not review.n_reviewers:
        return f"{lead_in}unnamed reviewers"
    if sum(reviewer.n_votes for reviewer in review.reviewers if not reviewer.excluded) < review.n_votes:
        return f"{lead_in}the reviewers, some unnamed,"
    if review.n_reviewers == 1:
        return f"{lead_in}this one reviewer"
    return f"{lead_in}these {review.n_reviewers:,} reviewers"


def _tally(review: Review, one: Matchup, joint: str) -> str:
    chosen = f"{named(one.candidate)} {count(one.wins, 'time')}, {named(one.rival)} {one.losses:,}"
    rate = f"a win rate of {percent(one.win_rate or 0)}"
    if percent((one.wins + one.neither / 2) / one.pair.n_votes) != percent(one.win_rate or 0):
        rate += f" when each of the {one.pair.n_cases:,} cases counts once"
    if one.interval:
        rate += f", {_likely(one.interval)}"
        if review.sampled:
            rate += " where their outputs differ" if _alike(review, one) else " on new cases"
    return f"{chosen} and neither {one.neither:,}{joint} {rate}"


def _alike(review: Review, one: Matchup) -> Alike | None:
    return next(
        (pair for pair in review.left_out.alike if (pair.a, pair.b) == (one.pair.a, one.pair.b)), None
    )


def _how_few_differ(review: Review, one: Matchup | None) -> Iterator[str]:
    if one is None and (
        twins := next((pair for pair in review.left_out.alike if not pair.n_differing), None)
    ):
        yield f"{twins.a} and {twins.b} never gave different outputs, so there was nothing to compare."
    if alike := one and _alike(review, one):
        only = "Only " if alike.n_differing < alike.n_identical else ""
        differ = f"{count(alike.n_differing, 'case')} {'differs' if alike.n_differing == 1 else 'differ'}"
        same = f"{alike.a} and {alike.b} gave identical outputs"
        yield f"{only}{differ}: on the other {alike.n_identical:,}, {same}."


def _verdict(review: Review, closest: Matchup) -> tuple[str, str]:
    if review.preferred:
        who = "The reviewer" if review.n_reviewers == 1 else "Reviewers"
        return f"{who} preferred {review.preferred}", ""
    if review.interim:
        return NO_PREFERENCE, ""
    if review.held_back_by_errors:
        errors = f"the errors of {named(closest.candidate)}"
        return NO_PREFERENCE, f", but the lead is not clear once {errors} count as losses"
    if isinstance(review, Standings) and review.held_back_by_changes:
        return NO_PREFERENCE, ", but the lead is not clear until the changed cases have new votes"
    if review.held_back_by_unanswered:
        return (
            NO_PREFERENCE,
            ", but the lead is not clear while unanswered pairs count against it",
        )
    if closest.interval is None:
        return "Too few cases to call", ", but they are all on one case, which is too few to call it"
    if closest.win_rate == 1:
        return "Too few cases to call", f", but {closest.pair.n_cases:,} cases are too few to call it"
    if closest.interval[1] < 0.5:
        return NO_PREFERENCE, ", so it did not beat every other"
    return "Too close to call", ", which is too close to call"


def _warnings(review: Review) -> Iterator[str]:
    if review.adaptive and review.state == "closed":
        yield review.ending_note
    if review.excluded:
        yield f"This leaves out {count(len(review.excluded), 'excluded reviewer')}."
    if others := [one for one in review.more_results if one.preferred not in (None, review.preferred)]:
        yield " ".join(f"Asked “{one.question}”, they preferred {one.preferred}." for one in others)
    if review.stale:
        yield "Some of the outputs that they saw have since been replaced."
    if isinstance(review, Standings) and (n_votes := review.n_set_aside):
        yield f"This sets aside {count(n_votes, 'vote')} on text that has since changed."
    if review.lead_rests_on and review.n_reviewers > 1:
        yield "The lead rests on a single reviewer."
    if review.preferred and (flags := review.flags.get(review.preferred)):
        yield f"{count(flags, 'vote')} flagged a serious problem in {review.preferred}."
    if (both_bad := review.both_bad_share or 0) >= BOTH_BAD_WORTH_SAYING:
        yield f"In {percent(both_bad)} of the votes, both outputs were bad."
