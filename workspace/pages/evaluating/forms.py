"""The form that writes a spec. Whether the spec can run is for preflight to say."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice

from django import forms
from django.http import QueryDict

from core import limits
from core.errors import BadInput
from core.schema import parse
from evaluations.dataset import candidate_names, first_passes, has_references, walk_cases
from evaluations.judging.panel import TAUGHT
from evaluations.judging.rubrics import BUILT_IN
from evaluations.metrics import MetricSpec, metric_names
from evaluations.metrics.given import carried_names, carried_value
from evaluations.models import Study
from evaluations.runs.spec import Spec, default_judges
from evaluations.scoring.method import DEFAULT_METRIC, JUDGE
from evaluations.selectors import latest_evaluation
from evaluations.taught_judges import team_judges
from workspace.pages.evaluating.rows import ROWS, Criteria, Lines, Typed, filled, offer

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
_CASES_READ = 50
_OPTION_OF_METRIC = {"regex": "pattern", "json_schema": "schema"}
_MODES = {
    "pointwise": "Each output alone",
    "side_by_side": "All of a case's outputs side by side",
    "pairwise": "Two at a time, in both orders",
}
_AS_THEY_ARE = (
    "quality_metric",
    "quality_bar",
    "incumbent",
    "volume_per_month",
    "repeat_n",
    "max_spend_usd",
    "concurrency",
    "tags",
    "judge_instructions",
    "judge_mode",
    "against",
    "judge_evidence",
    "judge_evidence_characters",
    "judge_seed",
    "mask",
    "weighted",
    "fresh",
)
# The fields that are folded away together, until one of them is used.
_FOLDS = {
    "metrics": ("metrics", "pattern", "schema", "written_metrics"),
    "judging": ("judge_evidence", "judge_evidence_characters", "mask", "judge_seed", "weighted", "fresh"),
    "running": ("repeat_n", "max_spend_usd", "concurrency", "volume_per_month", "tags"),
}


class SpecForm(forms.Form):
    quality_metric = forms.ChoiceField(label="Rank candidates by")
    metrics = forms.MultipleChoiceField(
        label="Also measure", required=False, widget=forms.CheckboxSelectMultiple
    )
    pattern = forms.CharField(label="Pattern for regex", required=False, strip=False)
    schema = forms.CharField(
        label="Schema for json_schema", required=False, widget=forms.Textarea({"rows": 2})
    )
    written_metrics = Lines(
        label="Metrics with options", help_text="One to a line, as for the command's --metric."
    )
    judges = forms.MultipleChoiceField(
        label="Ready to use", required=False, widget=forms.CheckboxSelectMultiple
    )
    judge_instructions = Typed(label="What the judges should look for", required=False)
    judge_mode = forms.ChoiceField(label="How they see outputs", choices=_MODES, required=False)
    rubric = forms.ChoiceField(
        choices={"": "None: one score from 1 to 5"}
        | {one: one.replace("_", " ").capitalize() for one in BUILT_IN},
        required=False,
    )
    criteria = Criteria(label="Or your own criteria", required=False)
    judge_evidence = Lines(label="Evidence that judges see", help_text="One name to a line.")
    judge_evidence_characters = forms.IntegerField(label="Evidence's length limit", required=False)
    mask = Lines(label="More words to hide", help_text="One to a line.")
    judge_seed = forms.IntegerField(label="Seed for shuffling", required=False)
    weighted = forms.BooleanField(label="Show the weighted consensus beside the median", required=False)
    fresh = forms.BooleanField(label="Ask afresh, and reuse no earlier verdict", required=False)
    quality_bar = forms.FloatField(
        label="Quality bar",
        required=False,
        min_value=0,
        max_value=1,
        help_text="From 0 to 1. You can move it later.",
    )
    against = forms.ChoiceField(label="Only pairs with", required=False, help_text="For two at a time.")
    incumbent = forms.ChoiceField(required=False, help_text="The candidate in use today.")
    repeat_n = forms.IntegerField(
        label="Passes",
        required=False,
        min_value=1,
        max_value=limits.PASSES,
        help_text="Repeats show how stable answers are.",
    )
    max_spend_usd = forms.FloatField(
        label="Spending cap", required=False, min_value=0, help_text="In US dollars. It is never passed."
    )
    concurrency = forms.IntegerField(
        label="Calls at once", required=False, min_value=1, max_value=limits.CONCURRENCY
    )
    volume_per_month = forms.IntegerField(label="Cases a month", required=False, min_value=0)
    tags = Lines(help_text="One to a line.")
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
        own, last = _own_scores(study), getattr(latest_evaluation(study), "result", {})
        if last.get("quality_metric") in own:
            initial = {"quality_metric": last["quality_metric"]}
        super().__init__(data, initial={**initial, "incumbent": last.get("incumbent")})
        offer(self, "quality_metric", {JUDGE: "The judges' score (judge)"} | own | offered_metrics())
        offer(self, "metrics", own | offered_metrics())
        taught = [f"{TAUGHT}:{one.name}" for one in team_judges(study.team_id)]
        offer(self, "judges", {name: name for name in [*judges, *taught]})
        offer(self, "against", {"": "Any candidate"} | {name: name for name in self.candidates})
        offer(self, "incumbent", {"": "None"} | {name: name for name in self.candidates})
        self.rows = {
            prefix: formset(data, prefix=prefix, form_kwargs={"candidates": self.candidates})
            for prefix, formset in ROWS.items()
        }

    @property
    def unfolded(self) -> dict[str, bool]:
        used = {name: any(self[field].value() for field in fields) for name, fields in _FOLDS.items()}
        if not self.is_bound:
            return used
        added = self.data.get("add")
        return used | {
            prefix: prefix == added or any(row.has_changed() for row in rows)
            for prefix, rows in self.rows.items()
        }

    def clean(self) -> None:
        if not all(rows.is_valid() for rows in self.rows.values()):
            self.add_error(None, "Something below is not filled in, or cannot be read.")
        if self.cleaned_data.get("rubric") and self.cleaned_data.get("criteria"):
            self.add_error("criteria", "Choose a rubric or write your own criteria, not both.")

    def spec(self) -> Spec:
        said = self.cleaned_data
        rows = {
            prefix: [row.entry() for row in some if row.cleaned_data] for prefix, some in self.rows.items()
        }
        judges = [*said["judges"], *rows["judge"]]
        if said["quality_metric"] == JUDGE and not judges:
            raise BadInput("choose a judge below, or rank by a metric.", field="quality_metric")
        written = [parse(MetricSpec, line) for line in said["written_metrics"]]
        # One that is written out with its options stands for the same one chosen by name.
        covered = {one.name for one in written if not one.label}
        names = dict.fromkeys([said["quality_metric"], *said["metrics"]])
        fields = filled({name: said[name] for name in _AS_THEY_ARE}) | {
            "metrics": [*(self._metric(name) for name in names if name not in covered), *written],
            "judges": judges,
            "rubric": said["rubric"] or said["criteria"] or None,
            "role_rubrics": {one["role"]: one["criteria"] for one in rows["role"]},
            "candidates": [*rows["launch"], *rows["note"]],
            "gates": rows["gate"],
        }
        return parse(Spec, fields)

    def _metric(self, name: str) -> dict[str, object]:
        option = _OPTION_OF_METRIC.get(name)
        is_set = option and self.cleaned_data[option]
        return {"name": name, "options": {option: self.cleaned_data[option]} if option and is_set else {}}


def with_rows_changed(data: QueryDict) -> QueryDict:
    """After a press on a button that adds a row, such as `add=judge`, or removes one: `remove=judge-0`."""
    data = data.copy()
    prefix, _, place = str(data.get("remove") or data.get("add") or "").partition("-")
    key = f"{prefix}-TOTAL_FORMS"
    if prefix not in ROWS or data.get(key, "") not in map(str, range(limits.CANDIDATES + 1)):
        return data
    n_rows = int(str(data[key]))
    if not place:
        data[key] = str(n_rows + 1)
    elif place in map(str, range(n_rows)):
        for number in range(int(place), n_rows):
            for name in ROWS[prefix].form.base_fields:
                data.setlist(f"{prefix}-{number}-{name}", data.getlist(f"{prefix}-{number + 1}-{name}"))
        data[key] = str(n_rows - 1)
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
    return _read_number(data.get("bar"), 1, "The bar must be a number from 0 to 1, such as 0.8.")


def read_cap(data: QueryDict) -> float | None:
    return _read_number(data.get("cap"), None, "The cap must be a number of US dollars.")


def _read_number(typed: object, most: int | None, refusal: str) -> float | None:
    try:
        return forms.FloatField(required=False, min_value=0, max_value=most).clean(typed)  # type: ignore[no-any-return]
    except forms.ValidationError:
        raise BadInput(refusal) from None


def _own_scores(study: Study) -> dict[str, str]:
    """The numbers that came with the first cases' outputs, and that lie from 0 to 1 there."""
    at = study.id, study.dataset_version
    ids = [case.id for case in islice(walk_cases(*at), _CASES_READ)]
    fits: dict[str, bool] = {}
    for output in first_passes(*at, ids).values():
        for name in carried_names(output.details):
            fits[name] = fits.get(name, True) and 0 <= (carried_value(name, output.details) or 0) <= 1
    return {name: f"Came with the outputs ({name})" for name, fit in fits.items() if fit}


def offered_metrics() -> dict[str, str]:
    """Each metric's label, the commonest first."""
    return {name: f"{text} ({name})" for name, text in _METRICS.items()} | {
        name: name for name in metric_names() if name not in _METRICS
    }
