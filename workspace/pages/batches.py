"""What the pages that teach a judge and sort reasons share: choosing a model, and confirming the cost."""

from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from core import limits
from core.figures import money
from evaluations.models import Study
from evaluations.runs.estimating import DryRun
from workspace.pages.evaluating.rows import offered_providers


class BatchForm(forms.Form):
    provider = forms.ChoiceField(choices=offered_providers)
    model = forms.CharField(max_length=limits.NAME_CHARACTERS)
    max_spend_usd = forms.FloatField(
        label="Spending cap", required=False, min_value=0, help_text="In US dollars. It is never passed."
    )

    def options(self) -> dict[str, Any]:
        said = dict(self.cleaned_data)
        return {"judge": f"{said.pop('provider')}:{said.pop('model')}", **said}


def confirmation(request: HttpRequest, study: Study, estimate: DryRun, **context: Any) -> HttpResponse | None:
    """The page that shows the cost and sends the same form again. `None` when the calls may now be made."""
    # Votes since the estimate may have made the run far dearer.
    if request.POST.get("confirmed") == str(estimate.calls):
        return None
    own_fields = ("confirmed", "csrfmiddlewaretoken", "cap" if context.get("asks_cap") else "")
    context |= {
        "study": study,
        "estimate": estimate,
        "cost": None if estimate.estimated_cost_usd is None else money(estimate.estimated_cost_usd),
        "sent": [(name, value) for name, value in request.POST.items() if name not in own_fields],
    }
    return render(request, "workspace/teaching/confirm.html", context)
