"""How one judge's imported verdicts rank the candidates. It is never a review."""

from collections import Counter
from collections.abc import Iterable, Iterator

from reviews.stats.facts import Ballot, RoundFacts
from reviews.stats.judges.results import ImportedJudge, VerdictRanking
from reviews.stats.summary import summarise

_LEANING = {"a": 1, "b": -1}
_A_FILE = RoundFacts(id="", source="imported", state="closed", dataset_version=0)


def rank_verdicts(judges: Iterable[ImportedJudge]) -> Iterator[VerdictRanking]:
    """A judge that skipped every pair has no ranking."""
    for judge in judges:
        if verdicts := [one for one in judge.verdicts if one.choice != "skip"]:
            summary = summarise(_A_FILE, _one_per_pair(verdicts), evidence=False)
            yield VerdictRanking(
                judge=judge.judge,
                n_verdicts=len(verdicts),
                n_cases=summary.n_cases,
                pairs=summary.pairs,
                ranking=summary.ranking,
            )


def _one_per_pair(verdicts: Iterable[Ballot]) -> list[Ballot]:
    """The sign of a judge's mean verdict on each case and pair, so a flip with the order is a tie."""
    leads: Counter[tuple[str, str, str]] = Counter()
    for one in verdicts:
        first, second = sorted((one.a, one.b))
        leaning = _LEANING.get(one.choice, 0)
        leads[one.same_as or one.case, first, second] += leaning if first == one.a else -leaning
    return [
        Ballot(case, a, b, "a" if lead > 0 else "b" if lead < 0 else "tie")
        for (case, a, b), lead in leads.items()
    ]
