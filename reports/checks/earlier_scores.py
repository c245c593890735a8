"""Whether scores that an earlier methodology made are those that today's rules would give."""

import math
from collections.abc import Iterable, Iterator, Sequence

from core.answers import answer_of
from core.caveats import METHODOLOGY_VERSION
from core.errors import BadInput
from core.schema import parse
from evaluations.judging import Panel
from evaluations.metrics import MetricSpec, build_metric, metric_names
from evaluations.names.masking import Masker, names_of
from evaluations.scoring.method import JUDGE
from evaluations.scoring.sameness import incumbent_references
from reports.checks.runs import Entrant, RunCase, RunOutput
from reports.records.methodologies import METHODOLOGIES


def scores_stand(one: Entrant) -> bool:
    """False too where that cannot be told: of a later methodology, or of outputs that lack their text."""
    if one.methodology_version == METHODOLOGY_VERSION:
        return True
    if one.methodology_version not in METHODOLOGIES:
        return False
    alike = _judged_alike if one.evaluation.quality_metric == JUDGE else _scored_alike
    try:
        return all(alike(one, one.read_cases()))
    except BadInput:  # Its settings are no longer taken.
        return False


def _answered(name: str | None, case: RunCase) -> Sequence[RunOutput]:
    return [one for one in case.outputs if one.candidate == name and one.error is None]


def _scored_alike(one: Entrant, cases: Iterable[RunCase]) -> Iterator[bool]:
    evaluation = one.evaluation
    name, options = evaluation.quality_settings
    if name not in metric_names():
        return  # The team's own scorer, which no methodology changes.
    metric = build_metric(parse(MetricSpec, {"name": name, "options": options}))
    for case in cases:
        reference, outputs = case.reference, _answered(one.name, case)
        if evaluation.sameness:
            theirs = _answered(evaluation.incumbent, case)
            reference = incumbent_references((case.id, o.pass_number, o.output) for o in theirs).get(case.id)
        yield all(output.output is not None for output in outputs)
        scores = metric.score([output.output for output in outputs], [reference] * len(outputs))
        for output, value in zip(outputs, scores.values, strict=True):
            if value is None or output.quality is None:
                yield value is output.quality
            else:
                yield math.isclose(metric.quality(value), output.quality, abs_tol=1e-9)


def _judged_alike(one: Entrant, cases: Iterable[RunCase]) -> Iterator[bool]:
    """No judge is asked again. Its scores stand if it would be shown the same text."""
    method = one.evaluation.method
    panel = parse(Panel, {name: method[name] for name in ("mask", "judge_evidence") if name in method})
    makers = ((made.candidate, made.model) for made in one.evaluation.candidates)
    masker = Masker(names_of(makers), panel.mask)
    for case in cases:
        for output in _answered(one.name, case):
            yield output.output is not None and answer_of(output.output) == output.output
            n_masks = masker.mask(output.output, context=(case.input, case.reference)).n_masks
            # The stored count has the masks in the judges' evidence too.
            yield n_masks <= output.n_masks if panel.judge_evidence else n_masks == output.n_masks
