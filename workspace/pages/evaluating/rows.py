"""The parts of the evaluation's form that come in rows: judges, roles, candidates and gates."""

from collections.abc import Mapping, Sequence
from typing import Any

from django import forms

from core import limits
from evaluations.providers.available import operator_choices
from evaluations.runs.spec import DEFAULT_PROMPT

_NOTES = ("strategy", "iterations", "role", "source_url")


class Typed(forms.CharField):
    widget = forms.Textarea({"rows": 2})

    def to_python(self, value: Any) -> str:
        # A browser sends each line break as CR LF, which is not what was typed.
        return (super().to_python(value) or "").replace("\r\n", "\n")


class Lines(Typed):
    def __init__(self, *, required: bool = False, **kwargs: Any) -> None:
        super().__init__(required=required, **kwargs)

    def clean(self, value: Any) -> Any:
        return [line.strip() for line in super().clean(value).split("\n") if line.strip()]


class Criteria(Lines):
    def __init__(self, **kwargs: Any) -> None:
        super().__init__(help_text="One to a line: a name, a colon, and what it asks for.", **kwargs)

    def clean(self, value: Any) -> Any:
        parts = (line.partition(":") for line in super().clean(value))
        return [{"name": name.strip(), "description": text.strip()} for name, _, text in parts]


class _Json(forms.JSONField):
    def to_python(self, value: Any) -> Any:
        return super().to_python(value and value.strip())

    def prepare_value(self, value: Any) -> Any:
        return "" if value is None else super().prepare_value(value)


def offer(form: forms.Form, name: str, labels: dict[str, str]) -> None:
    form.fields[name].choices = list(labels.items())  # type: ignore[attr-defined]


def filled(said: Mapping[str, Any]) -> dict[str, Any]:
    """Without what was left empty or unticked, which then takes its default."""
    return {name: one for name, one in said.items() if one is not False and one not in (None, "", [])}


def _name(*, required: bool = False, **kwargs: Any) -> forms.CharField:
    return forms.CharField(max_length=limits.NAME_CHARACTERS, required=required, **kwargs)


class Row(forms.Form):
    """Fields stand in a line, unless they are named as below it or as folded away."""

    BELOW: Sequence[str] = ()
    FOLDED: Sequence[str] = ()

    def __init__(self, *args: Any, candidates: Sequence[str], **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for name, labels in self.choices(candidates).items():
            offer(self, name, {"": "None"} | labels)

    def choices(self, candidates: Sequence[str]) -> dict[str, dict[str, str]]:
        return {}

    def in_line(self) -> list[forms.BoundField]:
        return [field for field in self if field.name not in (*self.BELOW, *self.FOLDED)]

    def below(self) -> list[forms.BoundField]:
        return [self[name] for name in self.BELOW]

    def folded(self) -> list[forms.BoundField]:
        return [self[name] for name in self.FOLDED]

    def is_unfolded(self) -> bool:
        return self.is_bound and any(name in self.changed_data for name in self.FOLDED)

    def entry(self) -> dict[str, Any]:
        return filled(self.cleaned_data)


class JudgeRow(Row):
    provider = forms.ChoiceField()
    model = _name(required=True)
    lab = _name(label="Its maker")

    def choices(self, candidates: Sequence[str]) -> dict[str, dict[str, str]]:
        return {"provider": offered_providers()}


class RoleRow(Row):
    BELOW = ("criteria",)

    role = _name(required=True)
    criteria = Criteria(required=True)


class GateRow(Row):
    metric = _name(label="Figure", required=True)
    min = forms.FloatField(label="At least", required=False)
    max = forms.FloatField(label="At most", required=False)


class _CandidateRow(Row):
    strategy = _name()
    iterations = forms.IntegerField(required=False, min_value=0)
    role = _name(help_text="If a rubric has this name, judges use it for this candidate.")
    source_url = forms.CharField(label="Link to its source", required=False)


class NoteRow(_CandidateRow):
    FOLDED = _NOTES

    name = forms.ChoiceField(label="Candidate")
    model = _name()

    def choices(self, candidates: Sequence[str]) -> dict[str, dict[str, str]]:
        return {"name": {name: name for name in candidates}}


class LaunchRow(_CandidateRow):
    BELOW = ("prompt",)
    FOLDED = ("system", "parameters", "revision", "replicates", "transcribe", *_NOTES)

    name = _name(label="Candidate's name", required=True)
    provider = forms.ChoiceField(label="Provider or app")
    model = _name(required=True, error_messages={"required": "Name the model."})
    prompt = Typed(initial=DEFAULT_PROMPT, help_text=f"{DEFAULT_PROMPT} stands for each case's input.")
    system = Typed(label="System prompt", required=False)
    parameters = _Json(
        required=False, help_text='As JSON, such as {"temperature": 0}.', widget=forms.Textarea({"rows": 2})
    )
    revision = _name()
    replicates = forms.IntegerField(label="Its own number of passes", required=False, min_value=1)
    transcribe = forms.BooleanField(label="Send each case's recording to speech to text", required=False)

    def choices(self, candidates: Sequence[str]) -> dict[str, dict[str, str]]:
        """An app needs no model, so each is offered as `app:NAME`."""
        apps = {f"app:{name}": f"Your app {name}" for name in operator_choices().apps}
        return {"provider": offered_providers() | apps}

    def entry(self) -> dict[str, Any]:
        provider, _, app = self.cleaned_data["provider"].partition(":")
        return super().entry() | {"provider": provider, "model": app or self.cleaned_data["model"]}

    def full_clean(self) -> None:
        self.fields["model"].required = ":" not in (self["provider"].data or "")
        super().full_clean()


def offered_providers() -> dict[str, str]:
    names = operator_choices().providers
    return {name: "demo (placeholders, no model)" if name == "demo" else name for name in names}


_KINDS: dict[str, type[Row]] = {
    "judge": JudgeRow,
    "role": RoleRow,
    "launch": LaunchRow,
    "note": NoteRow,
    "gate": GateRow,
}
ROWS = {
    prefix: forms.formset_factory(kind, max_num=limits.CANDIDATES, validate_max=True)
    for prefix, kind in _KINDS.items()
}
