"""The size of a study, and each candidate's cost, latency and imported scores, straight from its outputs."""

from functools import partial

from evaluations.dataset import count_cases, output_usage
from evaluations.models import Evaluation, Output, Study
from reports.figures.usage import DatasetFigures, imported_means, usage_totals
from reports.loading.cache import stored


def dataset_figures(study: Study, evaluation: Evaluation | None = None) -> DatasetFigures:
    """As the evaluation saw them or, with none, as they are now."""
    if evaluation and evaluation.dataset_version == study.dataset_version:
        evaluation = None
    version, name = (evaluation or study).dataset_version, f"dataset {evaluation.id if evaluation else ''}"
    measure = partial(_measure, study.id, version)
    return stored(
        DatasetFigures, measure, study=study, evaluation=evaluation, name=name.strip(), made_from=version
    )


def _measure(study_id: str, version: int) -> DatasetFigures:
    outputs = Output.objects.at(study_id, version)
    detailed = outputs.filter(details__isnull=False).values_list("candidate", "details")
    return DatasetFigures(
        n_cases=count_cases(study_id, version),
        usage=usage_totals(output_usage(study_id, version)),
        imported_scores=imported_means(
            (candidate, (details or {}).get("imported_scores")) for candidate, details in detailed.iterator()
        ),
    )
