"""A case with its outputs, scores and votes, as pages and exports show it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from django.db.models import F, OuterRef, Subquery

from core.answers import answer_of, final_answer, preview
from core.db import batches
from core.figures import NOT_MEASURED, duration, money, score
from core.values import Value
from evaluations.models import Case, Evaluation, Output, Score, Study
from evaluations.scoring.results import CaseResult, OutputResult
from evaluations.selectors import case_results
from reports.figures.tallies import tally_votes
from reports.sections.rated_output import RatedOutput, Said, rated_output
from workspace.explorer.ratings import ShownRating, further_answers
from workspace.explorer.scope import Scope
from workspace.explorer.votes import FileVerdict, FurtherVote, StandingVote, imported_verdicts, standing_votes

CASES_AT_ONCE = 200
PREVIEW_CHARACTERS = 260


class ShownOutput(NamedTuple):
    result: OutputResult
    votes: list[StandingVote]
    """Those cast on this very text."""
    said: list[Said]
    """The ratings of this very text."""

    @property
    def rated(self) -> RatedOutput | None:
        return rated_output(self.result.output, self.said)

    @property
    def preview(self) -> str:
        return preview(self.result.error or final_answer(self.result.output), PREVIEW_CHARACTERS)

    @property
    def figures(self) -> list[tuple[str, str]]:
        result = self.result
        figures = [
            (name, NOT_MEASURED if one is None else score(one)) for name, one in result.metrics.items()
        ]
        if result.consensus and result.consensus.weighted is not None:
            figures.append(("Weighted", score(result.consensus.weighted)))
        if result.cost_usd is not None:
            figures.append(("Cost", money(result.cost_usd)))
        if result.latency_ms is not None:
            figures.append(("Latency", duration(result.latency_ms)))
        return figures

    @property
    def imported_scores(self) -> list[tuple[str, float]]:
        return list((self.result.imported_scores or {}).items())

    @property
    def tally(self) -> dict[str, int]:
        return tally_votes(self.result.candidate, self.votes)


class ShownCase(NamedTuple):
    case: CaseResult
    outputs: list[ShownOutput]
    votes: list[StandingVote]
    verdicts: list[FileVerdict]
    ratings: list[ShownRating]
    further_votes: list[FurtherVote]

    @property
    def other_ratings(self) -> list[ShownRating]:
        """Those of text that is not shown."""
        return [one for one in self.ratings if not one.same_text]

    def sample(self, n: int) -> list[ShownOutput]:
        """Up to `n` outputs, in order: each candidate's before any second pass, and failures first."""
        places: dict[int, tuple[int, bool]] = {}
        seen: Counter[str] = Counter()
        for index, one in sorted(enumerate(self.outputs), key=lambda found: found[1].result.error is None):
            places[index] = seen[one.result.candidate], one.result.error is None
            seen[one.result.candidate] += 1
        return [self.outputs[index] for index in sorted(sorted(places, key=places.__getitem__)[:n])]

    @property
    def preview(self) -> str:
        return preview(self.case.input, PREVIEW_CHARACTERS, last_turn=True)

    @property
    def first_passes(self) -> dict[str, ShownOutput]:
        firsts: dict[str, ShownOutput] = {}
        for output in self.outputs:
            firsts.setdefault(output.result.candidate, output)
        return firsts

    @property
    def answers(self) -> dict[str, Value]:
        results = (output.result for output in self.first_passes.values())
        return {one.candidate: answer_of(one.output) for one in results if one.error is None}

    @property
    def disagreements(self) -> list[str]:
        """Why the filter for disagreement finds this case."""
        panels = [one.result.consensus for one in self.outputs if one.result.consensus]
        choices = {(vote.winner, vote.loser) for vote in self.votes if vote.same_text and vote.winner}
        quality = {name: one.result.quality for name, one in self.first_passes.items()}
        scored = [(quality.get(str(winner)), quality.get(str(loser))) for winner, loser in choices]
        found = {
            "Judges disagree": any(panel.disagreement for panel in panels),
            "Too few verdicts": any(panel.review_required and not panel.disagreement for panel in panels),
            "People disagree": any((loser, winner) in choices for winner, loser in choices),
            "A vote against the scores": any(a is not None and b is not None and a < b for a, b in scored),
        }
        return [label for label, holds in found.items() if holds]


def shown_cases(scope: Scope, case_ids: Sequence[str]) -> Iterator[ShownCase]:
    """In the study's order, with the text of only a few in memory at once."""
    votes = standing_votes(scope.study.id, scope.version, case_ids)
    verdicts = imported_verdicts(scope.study.id, scope.version, case_ids)
    ratings, further = further_answers(scope.study, scope.version, case_ids)
    for some in batches(case_ids, CASES_AT_ONCE):
        for case in case_results(scope.study, scope.evaluation, some):
            on_it, rated = votes.pop(case.id, []), ratings.pop(case.id, [])
            outputs = _outputs(case, on_it, rated)
            yield ShownCase(case, outputs, on_it, verdicts.pop(case.id, []), rated, further.pop(case.id, []))


def _outputs(case: CaseResult, votes: list[StandingVote], ratings: list[ShownRating]) -> list[ShownOutput]:
    outputs, seen = [], set()
    for result in case.outputs:
        # Reviewers are shown each candidate's first pass.
        on_it = votes if result.candidate not in seen else []
        own = [vote for vote in on_it if vote.same_text and result.candidate in (vote.a, vote.b)]
        rated = ratings if result.candidate not in seen else []
        said = [one.said for one in rated if one.same_text and one.candidate == result.candidate]
        outputs.append(ShownOutput(result, own, said))
        seen.add(result.candidate)
    return outputs


def worst_cases(study: Study, evaluation: Evaluation | None, candidate: str | None, n: int) -> list[str]:
    """The ids of those with the lowest score on any output. One with no score is the lowest of all."""
    if evaluation is None:
        cases = Case.objects.at(study.id, study.dataset_version).order_by("position")
        return list(cases.values_list("case_id", flat=True)[:n])
    scores = Score.objects.filter(evaluation=evaluation, output_id=OuterRef("id")).order_by("quality")
    outputs = Output.objects.at(study.id, evaluation.dataset_version)
    if candidate:
        outputs = outputs.filter(candidate=candidate)
    worst_first = outputs.alias(quality=Subquery(scores.values("quality")[:1])).order_by(
        F("quality").asc(nulls_first=True), "id"
    )
    # One hard case may hold all the lowest outputs.
    return list(dict.fromkeys(worst_first.values_list("case_id", flat=True)))[:n]
