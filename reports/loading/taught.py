"""The judges that a study taught or uses, and whether each still agrees with its people."""

from collections.abc import Sequence
from functools import partial

from core.schema import Result
from evaluations.models import Evaluation, JudgeVersion, Study
from evaluations.selectors import evaluation_result
from evaluations.taught_judges import untaught_cases
from reports.figures.scorers import outputs_seen
from reports.loading.cache import stored
from reports.loading.judges import changed_outputs
from reports.loading.rounds import ReportedRound
from reports.loading.voted_scores import voted_scorers
from reviews.loading.current_votes import fairest, votes_since
from reviews.stats.facts import Ballot
from reviews.stats.judges.results import Scorer
from reviews.stats.judges.taught_results import CHECK_CASES, HeldOut, Since, TaughtJudgeResult


class TaughtJudges(Result):
    results: list[TaughtJudgeResult]


def taught_judges(
    study: Study, evaluation: Evaluation | None, rounds: Sequence[ReportedRound]
) -> list[TaughtJudgeResult]:
    """Those in the evaluation's panel as it sealed them, and the latest version of the study's own."""
    versions = JudgeVersion.objects.filter(judge__team=study.team_id).order_by("judge__name", "number")
    ids = dict(versions.filter(judge__study=study).values_list("judge__name", "id"))
    shown = set(ids.values())
    for one in evaluation.method["judges"] if evaluation else ():
        if "digest" in one:
            sealed = versions.filter(judge__name=one["model"], number=one["version"], digest=one["digest"])
            shown.update(sealed.values_list("id", flat=True))
    if not shown:
        return []
    versions = versions.filter(id__in=shown)

    def work_out() -> TaughtJudges:
        found = versions.select_related("judge")
        return TaughtJudges(results=[*map(partial(standing_of, study, evaluation), found)])

    made_from = (
        study.dataset_version,
        list(versions.values_list("id", "digest", "measured_at")),
        evaluation and (evaluation.id, evaluation.finished_at),
        [one.made_from for one in rounds],
    )
    return stored(TaughtJudges, work_out, study=study, name="taught", made_from=made_from).results


def standing_of(study: Study, evaluation: Evaluation | None, version: JudgeVersion) -> TaughtJudgeResult:
    untaught = set(untaught_cases(study, version))
    return TaughtJudgeResult(
        name=version.judge.name,
        version=version.number,
        base=version.base,
        taught_here=version.judge.study_id == study.id,
        measured_at=version.measured_at,
        gain=version.measurement,
        since=_since(study, evaluation, version, untaught) if version.held_out else Since(),
        n_cases_to_check=min(len(untaught), CHECK_CASES),
    )


def _since(study: Study, evaluation: Evaluation | None, version: JudgeVersion, untaught: set[str]) -> Since:
    held_out = HeldOut.model_validate(version.held_out)
    said = votes_since(study, version.lesson["question"], held_out.seen)
    votes = fairest(one for one in said if one.ballot.case in untaught)
    if not votes:
        return Since()
    # The statistics need numpy, which a report from stored figures should not wait for.
    from reviews.stats.judges.taught import measure_since

    ballots = [one.ballot for one in votes]
    verdicts = _evaluated(study, evaluation, version, ballots) if evaluation else []
    if version.judge.study_id == study.id:
        changed = changed_outputs(study, held_out.dataset_version, study.dataset_version)
        verdicts.insert(0, held_out.scorer(frozenset(changed)))
    return measure_since(ballots, verdicts, held_out.first).model_copy(update={"sampled": votes[0].is_fair})


def _evaluated(
    study: Study, evaluation: Evaluation, version: JudgeVersion, ballots: list[Ballot]
) -> list[Scorer]:
    result = evaluation_result(evaluation)
    if not (names := [one.name for one in result.method.judges if one.digest == version.digest]):
        return []
    changed = changed_outputs(study, evaluation.dataset_version, study.dataset_version)
    scorers = voted_scorers(evaluation, outputs_seen(ballots, ()), changed, follow=f"taught {version.id}")
    return [one for one in scorers if one.kind == "judge" and one.name in names]
