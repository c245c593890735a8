"""The report leads a member to the evidence that the study still lacks."""

from lxml import html

from reviews.planning.plan import RoundPlan
from reviews.rounds import open_round
from teams.audit import OPERATOR
from tests.support.reported_studies import run


def steps(client, study):
    page = html.fromstring(client.get(f"/studies/{study.id}/report").content)
    links = page.xpath("//*[@id='headline']//a[contains(@class, 'button')]")
    assert all(client.get(link.get("href")).status_code == 200 for link in links)
    return [link.text_content().strip() for link in links]


def test_each_step_is_offered_until_it_is_taken(signed_in, study):
    assert steps(signed_in, study) == ["Ask people to review", "Score the outputs"]
    run(study, metrics=["exact"])
    assert steps(signed_in, study) == ["Ask people to review"]
    open_round(study=study, plan=RoundPlan(), actor=OPERATOR)
    assert steps(signed_in, study) == ["See the open round"]


def test_a_viewer_is_offered_none(as_role, study):
    assert steps(as_role("viewer"), study) == []
