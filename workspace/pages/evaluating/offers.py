"""The metrics and models that the form offers."""

from evaluations.metrics import metric_names
from evaluations.providers.available import operator_choices

_METRICS = {
    "token_f1": "Words shared with the reference",
    "exact": "Exactly the reference",
    "contains": "Contains the reference",
    "numeric": "The same number",
    "edit_similarity": "Similar spelling",
    "rouge_l": "Words shared in order",
    "chrf": "Translation, by characters",
    "bleu": "Translation, by words",
    "wer": "Word error rate",
    "cer": "Character error rate",
    "regex": "Matches a pattern",
    "json_valid": "Valid JSON",
    "json_schema": "Fits a JSON Schema",
    "json_fields": "JSON fields that match",
}


def offered_metrics() -> dict[str, str]:
    """Each metric's label, the commonest first."""
    return {name: f"{text} ({name})" for name, text in _METRICS.items()} | {
        name: name for name in metric_names() if name not in _METRICS
    }


def offered_providers(*, with_apps: bool) -> dict[str, str]:
    """An app needs no model, so each is offered as `app:NAME`."""
    choices = operator_choices()
    providers = {
        name: "demo (placeholders, no model)" if name == "demo" else name for name in choices.providers
    }
    return providers | {f"app:{name}": f"Your app {name}" for name in choices.apps if with_apps}
