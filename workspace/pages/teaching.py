"""Teaching a judge, reading and editing what it learnt, and testing it again."""

from contextlib import suppress
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe

from core import limits
from core.errors import Conflict
from core.forms import errors_on
from core.schema import parse
from evaluations.models import JudgeVersion, Study
from evaluations.runs.batches import cancel_batch, find_batch, is_batch_running
from evaluations.runs.calling.journal import commonest_failures
from evaluations.runs.states import progress_of
from evaluations.selectors import latest_evaluation
from evaluations.studies import find_study
from evaluations.taught_judges import find_version, team_versions
from reports.loading.taught import standing_of
from reports.sections.taught import gain_table, needs_measuring
from reviews.stats.judges.taught_results import Gain
from teams.access import member_view, require_form_methods
from teams.audit import Actor
from teams.models import Member
from workspace.pages.batches import BatchForm, confirmation
from workspace.pages.evaluating.forms import read_cap
from workspace.pages.evaluating.rows import Lines, offer
from workspace.teaching import services
from workspace.teaching.running import JOB, Task


class TeachForm(BatchForm):
    field_order = ("name", "provider", "model", "judge_mode")

    name = forms.CharField(
        max_length=limits.NAME_CHARACTERS, help_text="A name that this study has used gets a new version."
    )
    judge_mode = forms.ChoiceField(
        label="How you will use it",
        choices={"pointwise": "Each output alone", "pairwise": "Two at a time, in both orders"},
    )

    def teaching(self) -> services.Teaching:
        return parse(services.Teaching, self.options())


class EditForm(forms.Form):
    guidelines = Lines(help_text="One to a line.", widget=forms.Textarea({"rows": 10, "dir": "auto"}))
    drop_examples = forms.MultipleChoiceField(
        label="Leave out", required=False, widget=forms.CheckboxSelectMultiple
    )

    def __init__(self, data: QueryDict | None, version: JudgeVersion) -> None:
        super().__init__(data, initial={"guidelines": "\n".join(version.lesson["guidelines"])})
        numbers = range(1, len(version.lesson["examples"]) + 1)
        offer(self, "drop_examples", {str(number): f"Example {number}" for number in numbers})


@require_safe
@member_view()
def judges(request: HttpRequest, member: Member, study_id: str) -> HttpResponse:
    study = find_study(team=member.team, name_or_id=study_id)
    versions = team_versions(member.team.id).defer("lesson", "held_out", "case_ids", "case_keys")
    latest = {one.judge_id: one for one in versions}.values()
    context = {
        "study": study,
        "judges": [(one, one.measurement and Gain(**one.measurement).finding()) for one in latest],
        "unfinished": study.batches.filter(job=JOB).exclude(state="complete").order_by("-created_at"),
    }
    return render(request, "workspace/teaching/list.html", context)


@require_form_methods
@member_view("member")
def teach(request: HttpRequest, member: Member, study_id: str) -> HttpResponse:
    study, form = find_study(team=member.team, name_or_id=study_id), TeachForm(request.POST or None)
    if "change" not in request.POST and form.is_valid():
        with errors_on(form):
            teaching = form.teaching()
            return _confirm_or_start(request, study, teaching.task(), teaching, can_change=True)
    return render(request, "workspace/teaching/new.html", {"study": study, "form": form})


@require_safe
@member_view()
def teaching(request: HttpRequest, member: Member, teaching_id: str) -> HttpResponse:
    batch = find_batch(team=member.team, job=JOB, batch_id=teaching_id)
    if version := services.taught_by(batch):
        return _show(version)
    context = {
        "study": batch.study,
        "batch": batch,
        "is_live": is_batch_running(batch),
        "progress": progress_of(batch),
        "failures": commonest_failures(batch),
    }
    return render(request, "workspace/teaching/run.html", context)


@require_POST
@member_view("member")
def cancel(request: HttpRequest, member: Member, teaching_id: str) -> HttpResponse:
    with suppress(Conflict):
        cancel_batch(find_batch(team=member.team, job=JOB, batch_id=teaching_id))
    return redirect("workspace:teaching", teaching_id)


@require_POST
@member_view("member")
def carry_on(request: HttpRequest, member: Member, teaching_id: str) -> HttpResponse:
    batch = find_batch(team=member.team, job=JOB, batch_id=teaching_id)
    cap_usd = read_cap(request.POST)
    given = {"max_spend_usd": batch.cap_usd if cap_usd is None else cap_usd, "fresh": batch.fresh}
    task = Task.model_validate(batch.request)
    return _confirm_or_start(request, batch.study, task, parse(services.Spending, given))


@require_safe
@member_view()
def judge(request: HttpRequest, member: Member, judge_id: str) -> HttpResponse:
    version = find_version(member.team.id, judge_id)
    return _judge_page(request, version, EditForm(None, version))


@require_POST
@member_view("member")
def edit(request: HttpRequest, member: Member, judge_id: str) -> HttpResponse:
    version = find_version(member.team.id, judge_id)
    form = EditForm(request.POST, version)
    if form.is_valid():
        with errors_on(form):
            edited = services.edit(version=version, changes=parse(services.Edit, form.cleaned_data))
            messages.success(
                request, "Nothing had changed." if edited == version else "Saved as a new version."
            )
            return _show(edited)
    return _judge_page(request, version, form)


@require_POST
@member_view("member")
def measure(request: HttpRequest, member: Member, judge_id: str) -> HttpResponse:
    version = find_version(member.team.id, judge_id)
    spending = parse(services.Spending, {"max_spend_usd": read_cap(request.POST)})
    return _confirm_or_start(
        request, version.judge.study, services.measuring(version), spending, asks_cap=True
    )


@require_POST
@member_view("member")
def check_round(request: HttpRequest, member: Member, study_id: str, judge_id: str) -> HttpResponse:
    study, version = find_study(team=member.team, name_or_id=study_id), find_version(member.team.id, judge_id)
    round = services.open_check_round(study=study, version=version, actor=Actor.of_member(member))
    return redirect("workspace:round", round.id)


@require_POST
@member_view("member")
def delete(request: HttpRequest, member: Member, judge_id: str) -> HttpResponse:
    found = services.whole_judge(member.team.id, judge_id)
    services.delete_judge(judge=found, actor=Actor.of_member(member))
    messages.success(request, "The judge is deleted. Evaluations keep their scores.")
    return redirect("workspace:judges", found.study_id)


def _judge_page(request: HttpRequest, version: JudgeVersion, form: EditForm) -> HttpResponse:
    study, taught = version.judge.study, services.describe(version)
    standing = standing_of(study, latest_evaluation(study), version)
    context = {
        "study": study,
        "taught": taught,
        "one": standing,
        "needs_measuring": needs_measuring(standing),
        "table": gain_table(taught),
        "versions": version.judge.versions.order_by("-number").values("number", "created_at", "edited"),
        "form": form,
    }
    return render(request, "workspace/teaching/judge.html", context)


def _confirm_or_start(
    request: HttpRequest, study: Study, task: Task, spending: services.Spending, **context: Any
) -> HttpResponse:
    estimate = services.estimate(study=study, task=task, spending=spending)
    context |= {"disclosure": services.disclosure(task), "cap": spending.max_spend_usd}
    if asking := confirmation(request, study, estimate, **context):
        return asking
    batch = services.start(study=study, task=task, spending=spending, in_server=True)
    return redirect("workspace:teaching", batch.id)


def _show(version: JudgeVersion) -> HttpResponse:
    return redirect("workspace:judge", f"{version.judge.name}@{version.number}")
