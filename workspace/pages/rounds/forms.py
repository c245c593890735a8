"""The form that writes a round's plan. Whether the plan can open is for the round's services to say."""

from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from typing import Any

from django import forms
from django.core.files.uploadedfile import UploadedFile
from django.http import QueryDict
from django.utils import timezone

from core import limits
from core.errors import BadInput, NotFound
from core.schema import parse
from evaluations.dataset import candidate_names, count_cases
from evaluations.models import Case, Study
from evaluations.readers import ReadOptions, Source
from evaluations.readers.columns import Vocabulary
from evaluations.readers.formats import open_table
from evaluations.selectors import latest_evaluation
from reports.build import build_figures
from reviews.languages import all_languages
from reviews.loading.rounds import study_rounds
from reviews.planning.check_files import read_checks
from reviews.planning.plan import DEFAULT_SPAN, CheckPair, RoundPlan
from reviews.planning.ready_made import FIRST_RATING, READY_MADE
from reviews.planning.reviewer_lists import (
    as_table,
    earlier_lists,
    read_reviewers,
    reviewers_of,
    typed_reviewers,
)
from reviews.rounds import find_round
from reviews.stats.facts import DEFAULT_QUESTION
from workspace.pages.rounds.question_rows import question_rows, rows_as_questions

_TAGS_OFFERED = 60
_LINES_SHOWN = 10
_FIRST_MINUTES = 20
_AS_THEY_ARE = (
    "against",
    "only_new",
    "minutes",
    "sample",
    "tags",
    "review_required",
    "votes_per_pair",
    "adaptive",
    "margin",
    "budget",
    "seed",
    "instructions",
    "show_reference",
    "deadline",
)


def _lines(text: str) -> list[str]:
    return [line.strip() for line in text.splitlines() if line.strip()]


def _lines_field(label: str, help_text: str, *, required: bool = False) -> forms.CharField:
    return forms.CharField(
        label=label, help_text=help_text, required=required, widget=forms.Textarea({"rows": 2})
    )


class RoundForm(forms.Form):
    questions = _lines_field(
        "Question about each pair",
        f"Up to {limits.QUESTIONS}, one to a line. With none, reviewers see one output at a time.",
    )
    instructions = _lines_field("Instructions", "What reviewers should know before they start.")
    translations = forms.CharField(
        label="In other languages",
        help_text="Paste a table whose headers are languages, such as en, de and ar. Each row starts with a "
        "question, an option or the instructions, as written here.",
        required=False,
        widget=forms.Textarea({"rows": 3, "placeholder": "en,de\nWhich is kinder?,Welche ist freundlicher?"}),
    )
    candidates = forms.MultipleChoiceField(widget=forms.CheckboxSelectMultiple)
    only_new = forms.BooleanField(label="Only what is new: leave out what has been answered", required=False)
    against = forms.ChoiceField(label="Only pairs with", required=False)
    minutes = forms.FloatField(
        label="Minutes for each reviewer",
        help_text="Cases are drawn at random to fill them. Empty: no limit.",
        required=False,
    )
    sample = forms.IntegerField(
        label="Most cases",
        help_text="Drawn at random. Empty: no limit.",
        required=False,
        min_value=1,
    )
    seed = forms.IntegerField(help_text="Another number draws another sample.", required=False)
    tags = forms.MultipleChoiceField(
        label="Only cases tagged", required=False, widget=forms.CheckboxSelectMultiple
    )
    cases = _lines_field("Only these cases", "One id to a line.")
    review_required = forms.BooleanField(label="Only cases that the judges left in doubt", required=False)
    reviewers = _lines_field(
        "Reviewers",
        "How many, or names with commas between, or a pasted table with the headers name, email, tags and "
        "language. Each gets a personal link. Empty: one shared link.",
    )
    reviewers_file = forms.FileField(
        label="A file",
        help_text="Such a table, as CSV or XLSX. It takes the place of the names above.",
        required=False,
        widget=forms.FileInput({"data-send-at-once": "", "data-quiet": ""}),
    )
    reviewers_of = forms.ChoiceField(
        label="The reviewers of an earlier round",
        required=False,
        widget=forms.Select({"data-send-at-once": "", "data-quiet": ""}),
    )
    votes_per_pair = forms.IntegerField(
        label="Votes on each pair", help_text="Empty: up to 3, or 1 if adaptive.", required=False, min_value=1
    )
    deadline = forms.DateField(
        help_text="Voting ends with this day, in UTC.", widget=forms.DateInput({"type": "date"}, "%Y-%m-%d")
    )
    adaptive = forms.BooleanField(
        label="Adaptive: ask only what still matters, and close once the best is known", required=False
    )
    budget = forms.IntegerField(
        label="Most votes to ask for", help_text="Empty: every pair once.", required=False, min_value=1
    )
    margin = forms.FloatField(
        label="Margin for a draw",
        help_text="With 0.1, it also closes once the win rate is surely from 40 to 60%.",
        required=False,
    )
    checks = forms.CharField(
        label="Check pairs",
        help_text="Pairs with a known answer, mixed in to test attention. Paste a table from a spreadsheet, "
        "or as CSV, with the headers input, better and worse.",
        required=False,
        widget=forms.Textarea({"rows": 4, "placeholder": "input,better,worse", "spellcheck": "false"}),
    )
    show_reference = forms.BooleanField(label="Show each case's reference answer", required=False)
    show_evidence = _lines_field("Evidence to show", "One name to a line, such as diff.")
    mask = _lines_field("Words to hide", "One to a line. Candidates, models and labs need no listing.")

    def __init__(
        self,
        data: QueryDict | None,
        study: Study,
        asked: QueryDict,
        file: "UploadedFile[bytes] | None" = None,
    ) -> None:
        """`asked` may preselect cases, with `case` and `tag`, and reviewers, with `reviewers_of`."""
        self.study, at = study, (study.id, study.dataset_version)
        self.names, self.n_cases = candidate_names(*at), count_cases(*at)
        initial: dict[str, Any] = {
            "questions": DEFAULT_QUESTION,
            "candidates": self.names,
            "minutes": None if "case" in asked else _FIRST_MINUTES,
            "tags": asked.getlist("tag"),
            "cases": "\n".join(asked.getlist("case")),
            "deadline": (timezone.now() + DEFAULT_SPAN).date(),
        }
        self.has_standings = any(one.state == "closed" and one.sampled for one in study_rounds(study))
        if self.has_standings and data is None and "case" not in asked:
            initial |= self._what_is_new()
        self.ready_made, self.started_from = READY_MADE, asked.get("plan", "")
        initial |= self._starting_plan(initial["questions"], initial.get("about_outputs", []))
        self._first_questions = initial.pop("about_outputs")
        self.rows = question_rows(data, self._first_questions)
        super().__init__(data and data.copy(), initial=initial)
        self._widen()
        self._take_list(file, (data or asked).get("reviewers_of"))
        self.fields["against"].choices = [("", "Any candidate"), *((one, one) for one in self.names)]  # type: ignore[attr-defined]
        known = {
            tag for tags in Case.objects.at(*at).values_list("tags", flat=True).distinct() for tag in tags
        }
        tags = {*sorted(known)[:_TAGS_OFFERED], *known.intersection(self["tags"].value() or ())}
        for name, values in (("candidates", self.names), ("tags", sorted(tags))):
            self.fields[name].choices = [(one, one) for one in values]  # type: ignore[attr-defined]

    def _starting_plan(self, question: str, rated: list[Any]) -> dict[str, Any]:
        made = READY_MADE.get(self.started_from)
        plan = made.plan if made else {"questions": [question, *rated], "instructions": ""}
        about_outputs = [one for one in plan["questions"] if not isinstance(one, str)]
        if len(self.names) < 2:
            return plan | {"questions": "", "about_outputs": about_outputs or [FIRST_RATING]}
        # What is new is new to the standings' question only.
        fresh = {"only_new": False, "against": None} if plan["questions"][0] != question else {}
        return plan | fresh | {"questions": plan["questions"][0], "about_outputs": about_outputs}

    @property
    def asks_of_outputs(self) -> bool:
        return any(row["text"].value() for row in self.rows)

    @property
    def names_reviewers(self) -> bool:
        return not (self["reviewers"].value() or "0").strip().isdecimal()

    def _widen(self) -> None:
        """Takes up the planner's suggestion, if its button was pressed."""
        said: Any = self.data
        if n_reviewers := said.get("widen") or said.get("widen_adaptive"):
            said["reviewers"], said["votes_per_pair"] = n_reviewers, "1"
            said["adaptive"] = "on" if "widen_adaptive" in said else ""

    def _what_is_new(self) -> dict[str, Any]:
        """A newcomer meets the incumbent, or else the best so far, on the standings' question."""
        report = build_figures(self.study, latest_evaluation(self.study))
        if (standings := report.standings) is None:
            return self._new_to_rate()
        ranked = [one.candidate for one in standings.ranking if one.n_votes]
        holders = (report.evaluation and report.evaluation.incumbent, standings.leader, *ranked)
        has_newcomer = len(self.names) > 2 and not set(self.names) <= set(ranked)
        rival = next((one for one in holders if one in self.names), None) if has_newcomer else None
        return {"only_new": True, "against": rival, "questions": standings.question}

    def _new_to_rate(self) -> dict[str, Any]:
        """Without votes, the questions of the last round that had only ratings."""
        closed = (one for one in study_rounds(self.study)[::-1] if one.state == "closed" and one.sampled)
        last = next((one for one in closed if one.source == "links" and not one.question), None)
        return {"only_new": True, "questions": "", "about_outputs": last.further_questions} if last else {}

    def _take_list(self, file: "UploadedFile[bytes] | None", round_id: str | None) -> None:
        """A list is written into the reviewers' box, where it can be checked and changed."""
        self.fields["reviewers_of"].choices = [("", ""), *earlier_lists(self.study.team)]  # type: ignore[attr-defined]
        self.list_notes: list[str] = []
        self._list_error: str | None = None
        said: Any = self.data if self.is_bound else self.initial
        said["reviewers_of"] = ""
        try:
            if file:
                reviewers, self.list_notes = read_reviewers(Source(file.name or "The file", file))
                said["reviewers"] = as_table(reviewers)
            elif round_id:
                said["reviewers"] = as_table(
                    reviewers_of(find_round(team=self.study.team, round_id=round_id))
                )
        except (BadInput, NotFound) as error:
            self._list_error = str(error)
        n_lines = said.get("reviewers", "").count("\n")
        box = {
            "rows": min(max(n_lines + 1, 2), _LINES_SHOWN),
            "autofocus": self.is_bound and bool(file or round_id),
        }
        self.fields["reviewers"].widget.attrs.update(box)

    def clean_reviewers_file(self) -> None:
        if self._list_error:
            raise forms.ValidationError(self._list_error)

    def plan(self) -> RoundPlan:
        """Of a valid form; or, before it is sent, of what it starts with."""
        if not self.is_bound:
            return _plan({name: self[name].initial for name in self.fields}, [], self._first_questions)
        about_outputs = rows_as_questions(self.rows)
        if not self.cleaned_data["questions"] and not about_outputs:
            raise BadInput("write one here, or ask about each output.", field="questions")
        if len(self.cleaned_data["candidates"]) < 2 and self.cleaned_data["questions"]:
            raise BadInput("choose two or more.", field="candidates")
        return _plan(self.cleaned_data, self._checks(), about_outputs)

    def _checks(self) -> list[CheckPair]:
        if not (table := self.cleaned_data["checks"]):
            return []
        with _pasted(table, "checks") as source:
            return read_checks(study=self.study, source=source)


@contextmanager
def _pasted(table: str, field: str) -> Iterator[Source]:
    try:
        yield Source("The table", BytesIO(table.replace("\r\n", "\n").encode()))
    except BadInput as error:
        raise BadInput(str(error), field=field) from None


def _translations(pasted: str) -> dict[str, dict[str, str]]:
    if not pasted:
        return {}
    with _pasted(pasted, "translations") as source:
        table = open_table(source, ReadOptions(), Vocabulary(tuple(all_languages()), tuple(all_languages())))
        rows = [[one if isinstance(one, str) else "" for one in cells] for _, cells in table.rows]
        table.problems.raise_any()
    return {
        code: {row[0]: row[column] for row in rows if row[column].strip()}
        for column, code in enumerate(table.headers[1:], 1)
        if code
    }


def _plan(said: dict[str, Any], checks: list[CheckPair], about_outputs: list[Any]) -> RoundPlan:
    fields: dict[str, Any] = {name: said[name] for name in (*_AS_THEY_ARE, "candidates")}
    fields["checks"] = checks
    fields |= {name: _lines(said[name] or "") for name in ("questions", "cases", "mask", "show_evidence")}
    fields["questions"] += about_outputs
    fields["translations"] = _translations(said["translations"] or "")
    fields["reviewers"] = typed_reviewers(said["reviewers"] or "")
    return parse(RoundPlan, {name: value for name, value in fields.items() if value not in (None, "", [])})
