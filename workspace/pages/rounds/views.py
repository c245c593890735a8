"""Writing, opening, watching and closing a round."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.safestring import SafeString
from django.views.decorators.http import require_POST, require_safe

from core.errors import BadInput, NotFound
from core.forms import errors_on
from core.site import links_are_local
from evaluations.selectors import evaluation_result, latest_evaluation
from evaluations.studies import find_study
from reviews import exclusions, links
from reviews.loading.counting import count_votes
from reviews.loading.rounds import study_rounds
from reviews.models import Round
from reviews.planning.plan import RoundPlan
from reviews.planning.routing import untaken_cases, untaken_note
from reviews.progress import round_progress
from reviews.rounds import close_round, early_close_warning, find_round, open_round
from teams.access import member_view, require_form_methods
from teams.audit import Actor
from teams.models import Member
from workspace.pages.rounds.effort import effort_of
from workspace.pages.rounds.forms import RoundForm
from workspace.pages.rounds.mail import RoundMail
from workspace.pages.rounds.preview import FRAMING_POLICY, start_preview
from workspace.pages.rounds.roster import roster_of

PER_PAGE = 25


@require_safe
@member_view()
def rounds(request: HttpRequest, member: Member, study_id: str) -> HttpResponse:
    study = find_study(team=member.team, name_or_id=study_id)
    page = Paginator(study_rounds(study)[::-1], PER_PAGE).get_page(request.GET.get("page"))
    counts = count_votes(list(page))
    evaluation = latest_evaluation(study)
    context = {
        "study": study,
        "page": page,
        "rows": [(one, counts[one.id].n_votes) for one in page],
        "n_required": len(evaluation_result(evaluation).review_required) if evaluation else 0,
    }
    return render(request, "workspace/rounds/list.html", context)


@require_form_methods
@member_view("member")
def new_round(request: HttpRequest, member: Member, study_id: str) -> HttpResponse:
    study = find_study(team=member.team, name_or_id=study_id)
    form = RoundForm(request.POST or None, study, request.GET, request.FILES.get("reviewers_file"))
    context: dict[str, object] = {"study": study, "form": form}
    if not form.is_bound:
        try:
            context["effort"] = effort_of(study, form.plan())
        except BadInput as error:
            context["obstacle"] = error
    elif form.is_valid():
        with errors_on(form):
            plan = form.plan()
            if "open" in request.POST:
                return _show(open_round(study=study, plan=plan, actor=Actor.of_member(member)))
            context["effort"] = effort_of(study, plan)
            if "preview" in request.POST:
                start_preview(request, study, plan)
                context["shows_preview"] = True
    response = render(request, "workspace/rounds/new.html", context)
    response["Content-Security-Policy"] = FRAMING_POLICY
    return response


@require_POST
@member_view("member")
def send_review_required(request: HttpRequest, member: Member, study_id: str) -> HttpResponse:
    study = find_study(team=member.team, name_or_id=study_id)
    return _show(open_round(study=study, plan=RoundPlan(review_required=True), actor=Actor.of_member(member)))


@require_safe
@member_view()
def show_round(request: HttpRequest, member: Member, round_id: str) -> HttpResponse:
    round = find_round(team=member.team, round_id=round_id)
    roster = roster_of(round)
    # A link casts votes, so a viewer must never be handed one.
    shows_links = member.can_edit and round.state == "open"
    shared = roster.shared_link if shows_links else None
    page = Paginator(roster.reviewers, PER_PAGE).get_page(request.GET.get("page"))
    mail = RoundMail(round, shows_links=shows_links)
    context = {
        "study": round.study,
        "round": round,
        "progress": round_progress(round),
        "untaken": untaken_note(untaken_cases(round)),
        "page": page,
        "rows": [(reviewer, mail.row(reviewer.key)) for reviewer in page],
        "mail": mail,
        "shows_links": shows_links,
        "shared": shared,
        "qr_code": shared and _qr_code(shared.url),
        "is_local": links_are_local(),
    }
    return render(request, "workspace/rounds/round.html", context)


@require_safe
@member_view("member")
def link_code(request: HttpRequest, member: Member, round_id: str, link_id: str) -> HttpResponse:
    round = find_round(team=member.team, round_id=round_id)
    link = next((one for one in links.round_links(round) if one.id == link_id and not one.revoked), None)
    if link is None:
        raise NotFound("The round has no such link, or it is revoked.")
    context = {
        "study": round.study,
        "round": round,
        "link": link,
        "qr_code": _qr_code(link.url),
        "is_local": links_are_local(),
    }
    return render(request, "workspace/rounds/code.html", context)


@require_form_methods
@member_view("member")
def close(request: HttpRequest, member: Member, round_id: str) -> HttpResponse:
    round = find_round(team=member.team, round_id=round_id)
    if round.state != "open":
        return _show(round)
    if request.method == "POST":
        return _show(close_round(round=round, actor=Actor.of_member(member)))
    context = {
        "study": round.study,
        "round": round,
        "progress": round_progress(round),
        "warning": early_close_warning(round),
    }
    return render(request, "workspace/rounds/close.html", context)


@require_POST
@member_view("member")
def revoke(request: HttpRequest, member: Member, round_id: str, link_id: str) -> HttpResponse:
    round = find_round(team=member.team, round_id=round_id)
    links.revoke_link(round=round, link_id=link_id, actor=Actor.of_member(member))
    messages.success(request, "The link is revoked. Its votes stay.")
    return _show(round)


@require_POST
@member_view("member")
def release(request: HttpRequest, member: Member, round_id: str, link_id: str) -> HttpResponse:
    round = find_round(team=member.team, round_id=round_id)
    links.release_quota(round=round, link_id=link_id, actor=Actor.of_member(member))
    if round.state == "open":
        messages.success(
            request, "Released. The others find any extra pairs when they open their links again."
        )
    else:
        messages.warning(request, "No other reviewer can take more pairs, so the round has closed.")
    return _show(round)


@require_POST
@member_view("owner")
def exclude(request: HttpRequest, member: Member, round_id: str) -> HttpResponse:
    round = find_round(team=member.team, round_id=round_id)
    is_undoing = "reinstate" in request.POST
    change = exclusions.reinstate_reviewer if is_undoing else exclusions.exclude_reviewer
    reviewer, reason = request.POST.get("reviewer", ""), request.POST.get("reason", "")
    change(round=round, reviewer=reviewer, reason=reason, actor=Actor.of_member(member))
    done = "Their votes count again." if is_undoing else "Excluded. The report shows the result both ways."
    messages.success(request, done)
    return _show(round)


def _show(round: Round) -> HttpResponse:
    return redirect("workspace:round", round.id)


def _qr_code(url: str) -> SafeString:
    import segno

    # Black on white in both themes: some cameras cannot read a code the other way round.
    return SafeString(
        segno.make_qr(url).svg_inline(omitsize=True, light="#fff", svgclass=None, lineclass=None)
    )
