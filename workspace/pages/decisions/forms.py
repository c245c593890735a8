from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django import forms

from approvals.history import Outdated
from core.forms import errors_on
from workspace.pages.named_forms import SignedForm

WINNER = "winner:"


class EntryForm(SignedForm):
    """Adds to a history. `after` is the number of the last entry that the person was shown."""

    after = forms.IntegerField(min_value=0, max_value=2**31 - 2, widget=forms.HiddenInput)
    status = 200

    @contextmanager
    def refusals(self) -> Iterator[None]:
        """Show a service's refusal. Only once it says that the page was outdated does the form move on."""
        with errors_on(self):
            try:
                yield
            except Outdated:
                self.status, self.data = 409, {**dict(self.data.items()), **self.shown_now()}
                raise

    def shown_now(self) -> dict[str, Any]:
        return {field.name: field.initial for field in self.hidden_fields()}


def reason_field(*, required: bool, help_text: str = "") -> forms.CharField:
    widget = forms.Textarea(attrs={"rows": 4 if required else 2, "dir": "auto"})
    errors = {"required": "Say why."}
    return forms.CharField(required=required, help_text=help_text, widget=widget, error_messages=errors)


class DecisionForm(EntryForm):
    evidence = forms.CharField(widget=forms.HiddenInput)
    choice = forms.CharField(
        strip=False, error_messages={"required": "Choose a winner, none of them, or inconclusive."}
    )
    reason = reason_field(required=True, help_text="It appears in the report, beside your name.")

    def shown_now(self) -> dict[str, Any]:
        return {**super().shown_now(), "choice": ""}

    def outcome_and_winner(self) -> tuple[str, str | None]:
        choice = self.cleaned_data["choice"]
        return ("winner", choice.removeprefix(WINNER)) if choice.startswith(WINNER) else (choice, None)


class SlotForm(forms.Form):
    slot = forms.CharField(
        help_text="The job that the recipe does, such as support-reply. Your app asks for it by this name.",
        widget=forms.TextInput(attrs={"list": "slots", "autocapitalize": "off", "autocomplete": "off"}),
    )


class RevisionForm(EntryForm):
    reason = reason_field(required=False)

    def entry(self) -> dict[str, Any]:
        return {field: self.cleaned_data[field] for field in ("after", "reason")}
