"""The round form's questions about each output: a row of fields for each."""

from collections.abc import Sequence
from typing import Any

from django import forms
from django.http import QueryDict
from django.utils.text import slugify

from core import limits
from core.errors import BadInput
from core.schema import parse
from reviews.questions.kinds import output_kinds

_KINDS = {
    "yes_no": "Yes or no",
    "scale": "A scale",
    "labels": "Labels",
    "marks": "Marked passages",
    "rewrite": "A rewrite",
}


class QuestionRow(forms.Form):
    """A row without a text asks nothing."""

    text = forms.CharField(
        label="Question", required=False, widget=forms.TextInput({"placeholder": "Add a question"})
    )
    type = forms.ChoiceField(label="Answered with", choices=_KINDS, required=False)
    name = forms.CharField(label="Name in reports", required=False)
    options = forms.CharField(
        label="Labels", help_text="One to a line.", required=False, widget=forms.Textarea({"rows": 3})
    )
    min = forms.IntegerField(label="From", required=False, initial=1)
    low = forms.CharField(label="Which means", required=False)
    max = forms.IntegerField(label="To", required=False, initial=5)
    high = forms.CharField(label="Which means", required=False)

    def question(self) -> dict[str, Any] | None:
        """As a plan writes it. Its faults are put beside their fields."""
        if not self.is_valid() or not self.cleaned_data["text"]:
            return None
        said = self.cleaned_data | {"type": self.cleaned_data["type"] or "yes_no"}
        said["options"] = [line.strip() for line in said["options"].splitlines() if line.strip()]
        said["name"] = _name_from(said["name"] or said["text"]) or str(self.prefix)
        kind = output_kinds()[said["type"]]
        written = {
            name: one for name, one in said.items() if name in kind.model_fields and one not in (None, "")
        }
        try:
            parse(kind, written)
        except BadInput as error:
            for problem in error.problems:
                cause = problem.cause[:1].upper() + problem.cause[1:].replace("`", "")
                self.add_error((problem.column or "max").partition(".")[0], cause)
        return written


def _name_from(words: str) -> str:
    return slugify(words).replace("-", "_").lstrip("0123456789_")[: limits.NAME_CHARACTERS]


def question_rows(data: QueryDict | None, questions: Sequence[dict[str, Any]]) -> list[QuestionRow]:
    """`questions` are what the form starts with."""
    initial = [one | {"options": "\n".join(one.get("options", ()))} for one in questions]
    initial += [{}] * (limits.OUTPUT_QUESTIONS - len(initial))
    return [QuestionRow(data, prefix=f"q{number}", initial=one) for number, one in enumerate(initial, 1)]


def rows_as_questions(rows: Sequence[QuestionRow]) -> list[dict[str, Any]]:
    questions = [one for row in rows if (one := row.question())]
    if faulty := [str(number) for number, row in enumerate(rows, 1) if row.errors]:
        causes = (f"{row[name].label}: {errors[0]}" for row in rows for name, errors in row.errors.items())
        raise BadInput(f"Check question {', '.join(faulty)} about each output. {next(causes)}.")
    return questions
