"""Whether a scorer is near enough to the people to gate on, and the sentence that says so."""

from collections.abc import Iterator, Sequence

from core.figures import coefficient, count, percent
from reviews.stats.caveats import SMALL_SAMPLE_CASES
from reviews.stats.judges.results import JudgeResult, NearEnough

GOOD_KAPPA = 0.6
LEAST_KAPPA = 0.4
# How much less often than another person a scorer may match a person, and still stand in for one.
SHORTFALL = 0.05

_ACTIONS: dict[NearEnough, str] = {
    "yes": "It is near enough to gate on, for cases and candidates like these: {why}.",
    "no": "It is not near enough to gate on: {why}. Keep people in the loop.",
    "unsure": "Do not gate on it yet: {why}.",
}


def weigh(result: JudgeResult, *, sampled: bool) -> tuple[NearEnough, str]:
    """Goes by the ends of intervals, so that neither answer is given on luck."""
    if not sampled:
        return "unsure", "these cases were chosen, not sampled, so check it on a sampled round"
    if result.kappa is None:
        return "unsure", "every label was a tie, so agreement shows nothing"
    if result.kappa_interval is None or result.n_cases < SMALL_SAMPLE_CASES:
        return "unsure", f"it takes votes on at least {SMALL_SAMPLE_CASES} of the cases that it scored"
    low, high = result.kappa_interval
    gap = result.one_to_one and result.one_to_one.difference_interval
    if high < LEAST_KAPPA:
        return "no", f"its kappa is clearly under {LEAST_KAPPA}"
    if high < GOOD_KAPPA and gap and gap[1] < -SHORTFALL:
        return "no", "the people agree with each other clearly more than it agrees with them"
    if low < LEAST_KAPPA:
        return "unsure", f"its kappa may be under {LEAST_KAPPA}, and votes on more cases would tell"
    if leans := " and ".join(_leans(result)):
        return "no", f"it favours {leans} more than the people do"
    if low >= GOOD_KAPPA:
        return "yes", f"its kappa is clearly over {GOOD_KAPPA}"
    if gap and gap[0] >= -SHORTFALL:
        return "yes", "it matches a person about as often as another person does, or more"
    needed = "votes on more cases" if gap else "a second vote on each pair"
    return "unsure", f"it may fall short of a person, and {needed} would tell"


def closing_sentence(results: Sequence[JudgeResult]) -> str | None:
    if not results:
        return None
    # A high kappa on a handful of items is no match for a fair one on all of them.
    enough = min(SMALL_SAMPLE_CASES, max(result.n_cases for result in results))
    best = max((result for result in results if result.n_cases >= enough), key=_kappa)
    opening = f"{_title(best)} {'comes nearest to' if len(results) > 1 else 'was compared with'} the people"
    sentences = [f"{opening[0].upper()}{opening[1:]}: {_figures(best)}."]
    sentences.append(_ACTIONS[best.near_enough].format(why=best.why))
    fit = [result for result in results if result.near_enough == "yes"]
    if fit and best.near_enough != "yes":
        sentences.append(f"Gate on {_title(max(fit, key=_kappa))} instead, which is near enough.")
    return " ".join(sentences)


def _kappa(result: JudgeResult) -> float:
    return -1 if result.kappa is None else result.kappa


def _title(result: JudgeResult) -> str:
    return "the panel" if result.kind == "panel" else f"the {result.kind} {result.judge}"


def _figures(result: JudgeResult) -> str:
    text = f"it made their choice on {percent(result.agreement)} of {count(result.n_items, 'pair')}"
    if result.kappa is not None and result.kappa_interval:
        low, high = result.kappa_interval
        text += f" (kappa {coefficient(result.kappa)}, "
        text += f"likely between {coefficient(low)} and {coefficient(high)})"
    if both := result.one_to_one:
        text += f", and matches one person {percent(both.judge)} of the time "
        text += f"where two people match {percent(both.people)}"
    return text


def _leans(result: JudgeResult) -> Iterator[str]:
    for lean, kind in (
        (result.length_lean, "longer outputs"),
        (result.own_lab_lean, "its own lab's outputs"),
    ):
        if lean and lean.beyond_people:
            yield kind
