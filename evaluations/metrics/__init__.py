"""Metrics score outputs without a model. Each is one function, registered by `@metric`."""

from evaluations.metrics import choices, matching, numbers, overlap, structure, transcription, translation  # noqa: F401
from evaluations.metrics.building import Metric, MetricInfo, Scores, build_metric
from evaluations.metrics.registry import metric_names
from evaluations.metrics.spec import MetricSpec

__all__ = ["Metric", "MetricInfo", "MetricSpec", "Scores", "build_metric", "metric_names"]
