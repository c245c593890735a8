"""A spec in a few words."""

from core.figures import listed, money
from evaluations.runs.spec import Spec
from evaluations.scoring.method import metric_order


def describe_spec(spec: Spec) -> dict[str, str]:
    """What it sets, by label."""
    quality_metric, *others = metric_order(spec)
    said = {
        "Ranked by": quality_metric,
        "Also measured": listed(others),
        "Judges": listed([judge.name for judge in spec.judges]),
        "Launches": listed([f"{one.name} ({one.provider}:{one.model})" for one in spec.launches]),
        "Passes": str(spec.repeat_n) if spec.repeat_n > 1 else "",
        "Quality bar": "" if spec.quality_bar is None else f"{spec.quality_bar:g}",
        "Gates": listed([gate.metric for gate in spec.gates]),
        "Incumbent": spec.incumbent or "",
        "Spending cap": "" if spec.max_spend_usd is None else money(spec.max_spend_usd),
    }
    return {label: text for label, text in said.items() if text}
