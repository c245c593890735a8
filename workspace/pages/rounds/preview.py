"""A round's first pairs on the reviewers' own pages, before the round exists. No answer is stored."""

import secrets
from itertools import islice
from typing import Any

from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils import timezone
from django.views.decorators.clickjacking import xframe_options_sameorigin
from django.views.decorators.csrf import csrf_exempt

from core.errors import NotFound
from core.middleware import CONTENT_SECURITY_POLICY
from core.schema import parse
from evaluations.media.addresses import MemberAddresses
from evaluations.models import Study
from evaluations.studies import find_study
from reviews.pages.rendering import chosen_view, render_pair, render_start
from reviews.planning.pair_selection import select_pairs
from reviews.planning.plan import DEFAULT_SPAN, RoundPlan
from reviews.questions.kinds import read_questions
from reviews.reviewing.blind import BlindPair, Brief, Progress, Visit
from reviews.reviewing.round_contents import make_masker, stored_pair_text
from teams.access import member_view, require_form_methods
from teams.models import Member

PAIRS_SHOWN = 10
FRAMING_POLICY = f"{CONTENT_SECURITY_POLICY}; frame-src 'self'"
_FRAMED_POLICY = CONTENT_SECURITY_POLICY.replace("frame-ancestors 'none'", "frame-ancestors 'self'")
_SESSION_KEY = "preview"


def start_preview(request: HttpRequest, study: Study, plan: RoundPlan) -> None:
    """The session holds the pairs, since the reviewers' pages carry nothing from one to the next."""
    selection, names = select_pairs(study=study, plan=plan), plan.reviewer_names()
    layout = selection.layout
    total = selection.quotas[0] if names else min(layout.n_pairs, selection.budget)
    routing = selection.routing
    every = map(layout.pair, range(layout.n_pairs))
    theirs = (pair for pair in every if not routing or 0 in routing.takers[pair[0]])
    pairs = list(islice(theirs, min(total, PAIRS_SHOWN)))
    request.session[_SESSION_KEY] = {
        "study_id": study.id,
        "version": selection.dataset_version,
        "plan": plan.without_addresses() | {"cases": None, "checks": []},
        "pairs": [(case, a, b) if not b or secrets.randbelow(2) else (case, b, a) for case, a, b in pairs],
        "total": total,
        "seconds_per_pair": selection.seconds_per_pair,
    }


# The reviewers' form has no token, and sending it here only turns the page.
@csrf_exempt
@xframe_options_sameorigin
@require_form_methods
@member_view("member")
def preview(request: HttpRequest, member: Member, study_id: str, position: int) -> HttpResponseBase:
    """Position 0 is the start page."""
    study, kept = find_study(team=member.team, name_or_id=study_id), request.session.get(_SESSION_KEY)
    if not kept or kept["study_id"] != study.id:
        raise NotFound("This preview has ended. Ask for it again on the round's form.")
    if request.method == "POST" and "switch_view" not in request.POST:
        following = reverse("workspace:preview", args=[study.id, position + 1])
        return redirect(f"{following}?view={chosen_view(request)}")
    response = _page(request, study, kept, position)
    response["Content-Security-Policy"] = _FRAMED_POLICY
    return response


def _page(request: HttpRequest, study: Study, kept: dict[str, Any], position: int) -> HttpResponse:
    if position > len(kept["pairs"]):
        return render(request, "workspace/rounds/preview_end.html", {"study": study})
    plan = parse(RoundPlan, kept["plan"])
    names, (question, more) = plan.reviewer_names(), plan.all_questions()
    deadline = plan.deadline or timezone.now() + DEFAULT_SPAN
    brief = Brief(
        question,
        plan.instructions.strip(),
        deadline,
        read_questions(more),
        plan.adaptive,
        kept["seconds_per_pair"],
    )
    progress = Progress(max(0, position - 1), kept["total"], exact=bool(names) and not plan.adaptive)
    reviewer = names[0] if names else ""
    if position == 0:
        start = Visit("start" if names else "join", brief, reviewer, progress, team=study.team.name)
        return render_start(request, start)
    at = study.id, kept["version"]
    case_id, a, b = kept["pairs"][position - 1]
    text = stored_pair_text(
        *at, case_id, a, b, make_masker(*at, plan.mask), plan.show_reference, plan.show_evidence
    )
    pair = BlindPair(
        "preview",
        position,
        text.input,
        text.reference,
        text.a.value,
        text.b.value,
        context=text.context,
        support=text.support,
    )
    visit = Visit("pair", brief, reviewer, progress, pair)
    return render_pair(request, visit, pair, addresses=MemberAddresses(study.id))
