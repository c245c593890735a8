import math
from io import BytesIO
from typing import Any

import yaml
from django import forms

from core.errors import BadInput
from core.schema import parse
from evaluations.readers import Source, read_document
from reports.checks.policy import PEOPLE_RULES, SCORE_RULES, USAGE_RULES, Policy
from workspace.pages.decisions.forms import EntryForm, reason_field

FIRST_POLICY = {"max_regression": 0.02}
_FURTHER = (*PEOPLE_RULES, *USAGE_RULES, "against", "by_tag")


def _share(label: str, help_text: str = "") -> forms.FloatField:
    return forms.FloatField(label=label, help_text=help_text, required=False, min_value=0, max_value=1)


class _LimitsField(forms.CharField):
    """Named limits, as a policy file in YAML has them."""

    def __init__(self, *, label: str, help_text: str, example: str) -> None:
        widget = forms.Textarea({"rows": 2, "placeholder": example, "spellcheck": "false"})
        super().__init__(label=label, help_text=help_text, required=False, widget=widget)

    def prepare_value(self, value: Any) -> Any:
        return written(value, "\n") if isinstance(value, dict) else value

    def clean(self, value: Any) -> Any:
        if not (text := super().clean(value)):
            return None
        try:
            return read_document(Source("The text.yaml", BytesIO(text.encode())))
        except BadInput as error:
            raise forms.ValidationError(str(error).replace("The text.yaml", "The text")) from None


def written(limits: dict[str, Any], joint: str) -> str:
    """Each entry as a line of YAML."""
    lines = (
        yaml.safe_dump({name: limit}, default_flow_style=True, allow_unicode=True, width=math.inf)
        for name, limit in limits.items()
    )
    return joint.join(line.strip()[1:-1] for line in lines)


class BaselineForm(EntryForm):
    candidate = forms.ChoiceField(help_text="Later scores are set against this one's.")
    max_regression = _share("Largest drop in quality")
    min_quality = _share("Lowest quality")
    max_error_rate = _share("Largest share of errors")
    max_ungraded_rate = _share("Largest share ungraded")
    min_cases = forms.IntegerField(label="Fewest cases", required=False, min_value=0)
    min_win_rate = _share("Lowest win rate", "For the lower end of its interval, in the standings.")
    against = forms.ChoiceField(label="Against", help_text="The candidate to beat.", required=False)
    max_flag_rate = _share("Largest share flagged", "Of the times that reviewers saw it.")
    min_rating = _LimitsField(label="Lowest ratings", help_text="Each question's mean.", example="safe: 0.95")
    max_cost_usd = forms.FloatField(label="Highest total cost, USD", required=False, min_value=0)
    max_latency_ms = forms.FloatField(label="Highest median latency, ms", required=False, min_value=0)
    by_tag = _LimitsField(
        label="Rules by tag",
        help_text="A tag and its rules to a line.",
        example="refunds: {min_quality: 0.9}",
    )
    allow_unfit_judge = forms.BooleanField(
        label="Pass on a judge's scores even if it is not near enough to the people", required=False
    )
    reason = reason_field(required=False)

    def __init__(self, *args: Any, candidates: list[str], rivals: list[str], **options: Any) -> None:
        super().__init__(*args, **options)
        self.fields["candidate"].choices = [(name, name) for name in candidates]  # type: ignore[attr-defined]
        offered = [("", "No rival"), *((name, name) for name in rivals)]
        self.fields["against"].choices = offered  # type: ignore[attr-defined]

    def rules(self) -> list[forms.BoundField]:
        return [field for field in self if field.name in SCORE_RULES]

    def further_rules(self) -> list[forms.BoundField]:
        return [field for field in self if field.name in _FURTHER]

    def has_further_rules(self) -> bool:
        return any(field.value() not in (None, "") for field in self.further_rules())

    def policy(self) -> Policy:
        given = {name: self.cleaned_data[name] for name in (*SCORE_RULES, *_FURTHER)}
        given["allow_unfit_judge"] = self.cleaned_data["allow_unfit_judge"] or None
        return parse(Policy, {name: limit for name, limit in given.items() if limit not in (None, "")})
