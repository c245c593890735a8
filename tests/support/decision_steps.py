"""Deciding, standardising and accepting a baseline, through the team's pages."""

from django.test import Client
from django.urls import reverse

from evaluations.runs.running import run_evaluation
from evaluations.runs.starting import start_evaluation
from evaluations.scoring.method import Method

CASES = [{"id": f"c{n}", "input": f"Private question {n}", "reference": "right"} for n in range(12)]


RECIPES = [
    {"name": "brief", "provider": "openai", "model": "small", "prompt": "Briefly: {input}"},
    {"name": "careful", "provider": "openai", "model": "large", "prompt": "Carefully: {input}"},
]


def url(name, *args):
    return reverse(f"workspace:{name}", args=args)


def client_of(member):
    client = Client()
    client.force_login(member.person)
    return client


def scored(study, method=None):
    evaluation = start_evaluation(study=study, method=method or Method(metrics=["exact"]))
    run_evaluation(evaluation.id)
    evaluation.refresh_from_db()
    study.refresh_from_db()
    return evaluation


def opened(client, address):
    """Open a page now. The function returned sends its form, whenever it is called, as a tab would."""
    page = client.get(address)
    assert page.status_code == 200, page.text
    return sender(client, address, page)


def sender(client, address, page):
    hidden = {field.name: field.value() for field in page.context["form"].hidden_fields()}
    return lambda **typed: client.post(address, hidden | typed)


def decide(client, study, choice, reason="It reads best."):
    response = opened(client, url("decision", study.id))(choice=choice, reason=reason)
    assert response.status_code == 302, response.context["form"].errors
    return study.decisions.latest("number")


def confirmation(decision, slot="support-reply"):
    return f"{url('set_standard', decision.study_id, decision.id)}?slot={slot}"


def standardise(client, decision, slot="support-reply"):
    response = opened(client, confirmation(decision, slot))()
    assert response.status_code == 302, response.context["form"].errors


def accept(client, evaluation, candidate, **policy):
    response = opened(client, url("accept_baseline", evaluation.study_id, evaluation.id))(
        candidate=candidate, **policy
    )
    assert response.status_code == 302, response.context["form"].errors


def decided_ids(member, evaluation):
    """Give the API's sweeps a baseline, a standard and a second evaluation to read."""
    entry = {"number": 1, "member_id": member.id, "by": member.name}
    evaluation.study.baselines.create(
        evaluation=evaluation, candidate="alpha", policy={"min_cases": 1}, **entry
    )
    member.team.revisions.create(slot="support-reply", candidate="alpha", recipe={"model": "small"}, **entry)
    return {"slot": "support-reply", "reference_id": scored(evaluation.study).id}
