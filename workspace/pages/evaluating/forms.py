"""The form that writes a spec. Whether the spec can run is for preflight to say."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django import forms
from django.http import QueryDict

from core import limits
from core.errors import BadInput
from core.schema import parse
from evaluations.dataset import candidate_names, has_references
from evaluations.metrics import metric_names
from evaluations.models import Study
from evaluations.providers.available import operator_choices
from evaluations.runs.spec import DEFAULT_PROMPT, Spec, default_judges
from evaluations.scoring.method import DEFAULT_METRIC, JUDGE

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
_OPTION_OF_METRIC = {"regex": "pattern", "json_schema": "schema"}
_AS_THEY_ARE = (
    "quality_metric",
    "quality_bar",
    "incumbent",
    "repeat_n",
    "max_spend_usd",
    "judge_instructions",
)


def _choices(form: forms.Form, name: str, labels: dict[str, str]) -> None:
    form.fields[name].choices = list(labels.items())  # type: ignore[attr-defined]


class JudgeForm(forms.Form):
    provider = forms.ChoiceField()
    model = forms.CharField(max_length=limits.NAME_CHARACTERS)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        _choices(self, "provider", {"": "None"} | offered_providers(with_apps=False))


class LaunchForm(forms.Form):
    name = forms.CharField(label="Candidate's name", max_length=limits.NAME_CHARACTERS)
    provider = forms.ChoiceField(label="Provider or app")
    model = forms.CharField(max_length=limits.NAME_CHARACTERS, required=False)
    prompt = forms.CharField(
        initial=DEFAULT_PROMPT,
        help_text=f"{DEFAULT_PROMPT} stands for each case's input.",
        widget=forms.Textarea({"rows": 3}),
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        _choices(self, "provider", {"": "None"} | offered_providers(with_apps=True))

    def recipe(self) -> dict[str, str]:
        said = self.cleaned_data
        provider, _, app = said["provider"].partition(":")
        # A browser sends each line break as CR LF, which is not what was typed.
        prompt = said["prompt"].replace("\r\n", "\n")
        return {"name": said["name"], "provider": provider, "model": app or said["model"], "prompt": prompt}

    def clean(self) -> None:
        if ":" not in self.cleaned_data.get("provider", ":") and not self.cleaned_data.get("model"):
            self.add_error("model", "Name the model.")


JudgeRows = forms.formset_factory(JudgeForm, max_num=limits.JUDGES, validate_max=True)
LaunchRows = forms.formset_factory(LaunchForm, max_num=limits.CANDIDATES, validate_max=True)


class SpecForm(forms.Form):
    quality_metric = forms.ChoiceField(label="Rank candidates by")
    metrics = forms.MultipleChoiceField(
        label="Also measure", required=False, widget=forms.CheckboxSelectMultiple
    )
    pattern = forms.CharField(label="Pattern for regex", required=False, strip=False)
    schema = forms.CharField(
        label="Schema for json_schema", required=False, widget=forms.Textarea({"rows": 2})
    )
    judges = forms.MultipleChoiceField(
        label="Your server's judges", required=False, widget=forms.CheckboxSelectMultiple
    )
    judge_instructions = forms.CharField(
        label="What the judges should look for", required=False, widget=forms.Textarea({"rows": 2})
    )
    quality_bar = forms.FloatField(
        label="Quality bar",
        required=False,
        min_value=0,
        max_value=1,
        help_text="From 0 to 1. You can move it later.",
    )
    incumbent = forms.ChoiceField(required=False, help_text="The candidate in use today.")
    repeat_n = forms.IntegerField(
        label="Passes",
        required=False,
        min_value=1,
        max_value=limits.PASSES,
        help_text="Repeats show how stable answers are.",
    )
    max_spend_usd = forms.FloatField(
        label="Spending cap", required=False, min_value=0, help_text="In US dollars. The run stops there."
    )
    name = forms.CharField(label="Save this spec as", required=False, max_length=limits.NAME_CHARACTERS)

    def __init__(self, data: QueryDict | None, study: Study) -> None:
        at, judges = (study.id, study.dataset_version), default_judges()
        self.has_references, self.candidates = has_references(*at), candidate_names(*at)
        # Nothing is paid for by default where a free metric can do.
        initial = (
            {"quality_metric": DEFAULT_METRIC}
            if self.has_references
            else {"quality_metric": JUDGE, "judges": judges}
        )
        super().__init__(data, initial=initial)
        _choices(self, "quality_metric", {JUDGE: "The judges' score (judge)"} | offered_metrics())
        _choices(self, "metrics", offered_metrics())
        _choices(self, "judges", {name: name for name in judges})
        _choices(self, "incumbent", {"": "None"} | {name: name for name in self.candidates})
        self.judge_rows = JudgeRows(data, prefix="judge")
        self.launch_rows = LaunchRows(data, prefix="launch")

    def clean(self) -> None:
        if not (self.judge_rows.is_valid() and self.launch_rows.is_valid()):
            self.add_error(None, "A judge or a launched candidate is not filled in.")

    def spec(self) -> Spec:
        said = self.cleaned_data
        judges = [*said["judges"], *(row.cleaned_data for row in self.judge_rows if row.cleaned_data)]
        if said["quality_metric"] == JUDGE and not judges:
            raise BadInput("choose a judge below, or rank by a metric.", field="quality_metric")
        fields = {name: said[name] for name in _AS_THEY_ARE if said[name] not in (None, "")}
        fields["metrics"] = [
            self._metric(name) for name in dict.fromkeys([said["quality_metric"], *said["metrics"]])
        ]
        fields["candidates"] = [row.recipe() for row in self.launch_rows if row.cleaned_data]
        return parse(Spec, fields | {"judges": judges})

    def _metric(self, name: str) -> dict[str, object]:
        option = _OPTION_OF_METRIC.get(name)
        is_set = option and self.cleaned_data[option]
        return {"name": name, "options": {option: self.cleaned_data[option]} if option and is_set else {}}


def with_another_row(data: QueryDict, prefix: str) -> QueryDict:
    data, key = data.copy(), f"{prefix}-TOTAL_FORMS"
    if data.get(key, "") in map(str, range(limits.CANDIDATES)):
        data[key] = str(int(str(data[key])) + 1)
    return data


@contextmanager
def without_spec_paths() -> Iterator[None]:
    """A refusal's place, such as `candidates.0.name`, means nothing to someone who filled in a form."""
    try:
        yield
    except BadInput as error:
        raise BadInput(
            [one._replace(column=None) if "." in (one.column or "") else one for one in error.problems]
        ) from None


def read_bar(data: QueryDict) -> float | None:
    try:
        return forms.FloatField(required=False, min_value=0, max_value=1).clean(data.get("bar"))  # type: ignore[no-any-return]
    except forms.ValidationError:
        raise BadInput("The bar must be a number from 0 to 1.") from None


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
