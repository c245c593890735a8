"""An evaluation's scores of the outputs that people voted on or rated, without their text."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from core.db import batches, load_json
from evaluations.dataset import IDS_PER_QUERY
from evaluations.models import Evaluation
from evaluations.runs.scores import Judged
from evaluations.stored_scores import scores_of_cases
from reports.figures.scorers import ScoredCase, ScoredOutput, outputs_seen
from reviews.stats.facts import Ballot
from reviews.stats.rating_results import Rating


def voted_scores(
    evaluation: Evaluation, ballots: Iterable[Ballot], ratings: Iterable[Rating] = ()
) -> Iterator[ScoredCase]:
    voted = outputs_seen(ballots, ratings)
    for ids in batches(sorted(voted), IDS_PER_QUERY):
        outputs = defaultdict(list)
        for case, candidate, number, error, metrics, judged in scores_of_cases(evaluation, ids):
            if candidate in voted[case]:
                verdicts = Judged.model_validate_json(judged).verdicts if judged else ()
                outputs[case].append(
                    ScoredOutput(candidate, number, error, load_json(metrics) or {}, verdicts)
                )
        yield from (ScoredCase(case, own) for case, own in outputs.items())
