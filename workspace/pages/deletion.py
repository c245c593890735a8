from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from approvals.models import Revision
from evaluations.selectors import find_evaluation
from evaluations.studies import find_study_to_delete
from teams.access import member_view, require_form_methods
from teams.audit import Actor
from teams.models import Member
from workspace.deletion import deleting
from workspace.deletion.losses import losses_of


class NameForm(forms.Form):
    name = forms.CharField(
        label="Type the study's name to confirm", widget=forms.TextInput({"autocomplete": "off"})
    )


@require_form_methods
@member_view("member")
def delete_evaluation(request: HttpRequest, member: Member, evaluation_id: str) -> HttpResponse:
    evaluation = find_evaluation(team=member.team, evaluation_id=evaluation_id)
    if request.method == "POST":
        deleting.delete_evaluation(evaluation=evaluation, actor=Actor.of_member(member))
        messages.success(request, "The evaluation is deleted.")
        return redirect("workspace:home")
    context = {"evaluation": evaluation, "losses": losses_of(evaluation)}
    return render(request, "workspace/deletion/evaluation.html", context)


@require_form_methods
@member_view("owner")
def delete_study(request: HttpRequest, member: Member, study_id: str) -> HttpResponse:
    study = find_study_to_delete(team=member.team, name_or_id=study_id)
    form = NameForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        # A page shows a run of spaces as one, so that is how it gets copied.
        if form.cleaned_data["name"].split() == study.name.split():
            deleting.delete_study(study=study, actor=Actor.of_member(member))
            messages.success(request, "The study is deleted.")
            return redirect("workspace:studies")
        form.add_error("name", "That is not this study's name.")
    revisions = Revision.objects.filter(team=member.team, study_id=study.id)
    context = {
        "study": study,
        "form": form,
        "losses": losses_of(study),
        "slots": sorted(set(revisions.values_list("slot", flat=True))),
    }
    return render(request, "workspace/deletion/study.html", context, status=400 if form.errors else 200)
