"""An evaluation's scores of the outputs that people voted on, without their text."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from core.db import batches, fetch, load_json
from evaluations.dataset import IDS_PER_QUERY
from evaluations.models import Evaluation
from evaluations.runs.scores import Judged
from reports.figures.scorers import ScoredCase, ScoredOutput
from reviews.stats.results import Ballot

# From the outputs, so that a first pass without a score is not stood in for by a later one.
_SCORES = """
    SELECT o.case_id, o.candidate, coalesce(s.pass_number, o.pass_number), o.error, s.metrics, s.judged
    FROM evaluations_output o
    LEFT JOIN evaluations_score s ON s.evaluation_id = %s AND s.output_id = o.id
    WHERE o.study_id = %s AND o.added_in <= %s AND (o.replaced_in IS NULL OR o.replaced_in > %s)
        AND o.case_id IN ({ids})
"""


def voted_scores(evaluation: Evaluation, ballots: Iterable[Ballot]) -> Iterator[ScoredCase]:
    voted: defaultdict[str, set[str]] = defaultdict(set)
    for ballot in ballots:
        voted[ballot.case].update((ballot.a, ballot.b))
    version = evaluation.dataset_version
    for ids in batches(sorted(voted), IDS_PER_QUERY):
        sql = _SCORES.format(ids=", ".join(["%s"] * len(ids)))
        outputs = defaultdict(list)
        rows = fetch(sql, [evaluation.id, evaluation.study_id, version, version, *ids])
        for case, candidate, number, error, metrics, judged in rows:
            if candidate in voted[case]:
                verdicts = Judged.model_validate_json(judged).verdicts if judged else ()
                outputs[case].append(
                    ScoredOutput(candidate, number, error, load_json(metrics) or {}, verdicts)
                )
        yield from (ScoredCase(case, own) for case, own in outputs.items())
