from typing import Any

from django import forms

from core.schema import parse
from reports.checks.policy import RULES, Policy
from workspace.pages.decisions.forms import EntryForm, reason_field

FIRST_POLICY = {"max_regression": 0.02}


def _share(label: str, help_text: str = "") -> forms.FloatField:
    return forms.FloatField(label=label, help_text=help_text, required=False, min_value=0, max_value=1)


class BaselineForm(EntryForm):
    candidate = forms.ChoiceField(help_text="Later scores are set against this one's.")
    max_regression = _share("Largest drop in quality")
    min_quality = _share("Lowest quality")
    max_error_rate = _share("Largest share of errors")
    max_ungraded_rate = _share("Largest share ungraded")
    min_cases = forms.IntegerField(label="Fewest cases", required=False, min_value=0)
    allow_unfit_judge = forms.BooleanField(
        label="Pass on a judge's scores even if it is not near enough to the people", required=False
    )
    reason = reason_field(required=False)

    def __init__(self, *args: Any, candidates: list[str], **options: Any) -> None:
        super().__init__(*args, **options)
        self.fields["candidate"].choices = [(name, name) for name in candidates]  # type: ignore[attr-defined]

    def rules(self) -> list[forms.BoundField]:
        return [field for field in self if field.name in RULES]

    def policy(self) -> Policy:
        given = {name: self.cleaned_data[name] for name in RULES}
        given["allow_unfit_judge"] = self.cleaned_data["allow_unfit_judge"] or None
        return parse(Policy, {name: limit for name, limit in given.items() if limit is not None})
