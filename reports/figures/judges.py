"""A study's judges: how imported ones rank, and each against the people where both saw the same text."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import partial

from core.schema import Result
from evaluations.dataset import replaced_since
from evaluations.judging import Judge
from evaluations.judging.kinship import shared_labs
from evaluations.models import Candidate, Evaluation, Study
from evaluations.selectors import evaluation_result
from reports.figures.scorers import evaluation_scorers
from reports.loading.cache import stored
from reports.loading.rounds import ReportedRound
from reports.loading.voted_scores import voted_scores
from reviews.evidence import imported_ballots
from reviews.models import Round
from reviews.stats.judges.results import ImportedJudge, JudgeResult, Scorer, VerdictRanking
from reviews.stats.results import Ballot, Review


class Comparisons(Result):
    results: list[JudgeResult]


class Rankings(Result):
    rankings: list[VerdictRanking]


def verdict_rankings(study: Study) -> list[VerdictRanking]:
    files = [file.id for file in _verdict_files(study)]
    if not files:
        return []
    made_from = (study.dataset_version, files)
    return stored(Rankings, partial(_rank, study), study=study, name="verdicts", made_from=made_from).rankings


def judges_against_people(
    study: Study, evaluation: Evaluation | None, rounds: Sequence[ReportedRound]
) -> list[JudgeResult]:
    """Reviews are never pooled, so all are held to one: sampled and current if possible, then the largest."""
    files = [file.id for file in _verdict_files(study)]
    if evaluation is None and not files:
        return []
    scored = evaluation and (evaluation.id, evaluation.finished_at)
    newest_first = reversed(rounds)
    for one in sorted(newest_first, key=lambda one: _unfitness(one.summary.review)):
        if not one.summary.review.n_votes:
            continue
        compared = stored(
            Comparisons,
            partial(_compare, study, evaluation, one),
            study=study,
            evaluation=evaluation,
            name=f"judges {one.round.id} {evaluation.id if evaluation else ''}",
            made_from=(one.made_from, scored, files),
        )
        if compared.results:
            return compared.results
    return []


def imported_judges(study: Study, version: int) -> list[ImportedJudge]:
    """Each judge with its verdicts on the text that the study had at `version`."""
    by_judge: defaultdict[str, list[Ballot]] = defaultdict(list)
    for file in _verdict_files(study):
        changed = changed_outputs(study, file.dataset_version, version)
        for one in imported_ballots(file, verdicts=True):
            if one.reviewer and (one.case, one.a) not in changed and (one.case, one.b) not in changed:
                by_judge[one.reviewer].append(one)
    # Validation would copy every verdict.
    return [ImportedJudge.model_construct(judge=name, verdicts=own) for name, own in sorted(by_judge.items())]


def changed_outputs(study: Study, version: int, other_version: int) -> Collection[tuple[str, str]]:
    """The (case, candidate) whose text, or whose case's input, differs between two dataset versions."""
    earlier, later = sorted((version, other_version))
    return replaced_since(study.id, earlier, until=later)


def _verdict_files(study: Study) -> list[Round]:
    return list(study.rounds.filter(staging=False, n_imported_verdicts__gt=0).order_by("opened_at", "id"))


def _rank(study: Study) -> Rankings:
    # The statistics need numpy, which a report from stored figures should not wait for.
    from reviews.stats.judges.rankings import rank_verdicts

    return Rankings(rankings=list(rank_verdicts(imported_judges(study, study.dataset_version))))


def _unfitness(review: Review) -> tuple[bool, bool, int]:
    return not review.sampled, review.stale, -review.n_votes


def _compare(study: Study, evaluation: Evaluation | None, people: ReportedRound) -> Comparisons:
    # The statistics need numpy, which a study without votes should not wait for.
    from reviews.stats.judges.comparison import compare_with_people

    review = people.with_votes
    scorers = [*_evaluated(study, evaluation, review), *_imported(study, review)]
    return Comparisons(results=compare_with_people(review, review.votes, scorers))


def _evaluated(study: Study, evaluation: Evaluation | None, review: Review) -> list[Scorer]:
    if evaluation is None:
        return []
    result = evaluation_result(evaluation)
    cases = voted_scores(evaluation, review.votes)
    changed = changed_outputs(study, review.dataset_version, evaluation.dataset_version)
    scorers = evaluation_scorers(result, cases, changed)
    judges = {judge.name: judge for judge in result.method.judges}
    for scorer in scorers:
        if scorer.kind == "panel":
            scorer.own_lab = _own_lab(study, review, judges.values())
        elif scorer.kind == "judge" and scorer.name in judges:
            scorer.own_lab = _own_lab(study, review, [judges[scorer.name]])
    return scorers


def _imported(study: Study, review: Review) -> Iterator[Scorer]:
    for one in imported_judges(study, review.dataset_version):
        # The model's family may stand on either side of a colon: `openai:gpt-4o`, `llama3:70b`.
        judge = Judge.model_construct(provider="imported", model=one.judge.replace(":", "-"))
        own_lab = _own_lab(study, review, [judge]) | {one.judge}
        yield Scorer(one.judge, source="imported", choices=one.verdicts, own_lab=own_lab)


def _own_lab(study: Study, review: Review, judges: Iterable[Judge]) -> frozenset[str]:
    models = dict(Candidate.objects.at(study.id, review.dataset_version).values_list("name", "model"))
    shared = shared_labs(judges, {name: models.get(name) for name in review.candidates})
    return frozenset(one.candidate for one in shared)
