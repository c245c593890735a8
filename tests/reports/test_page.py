import json
import re

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from evaluations.models import Case
from reports.views import CASES_PER_PAGE
from reviews.models import Assignment
from tests.support.reported_studies import evaluate, review, two_candidates


def address(study):
    return reverse("reports:study", args=[study.id])


@pytest.mark.parametrize("suffix", ["", ".html", ".md", ".json", ".csv"])
def test_only_the_team_reads_its_report(client, make_study, owner, outsider, suffix):
    url = address(make_study(two_candidates(1))) + suffix
    assert client.get(url).url.startswith(reverse("teams:sign_in"))
    client.force_login(outsider.person)
    assert client.get(url).status_code == 404
    client.force_login(owner.person)
    assert client.get(url).status_code == 200


def test_the_page_is_paged_and_the_downloads_are_whole(signed_in, make_study):
    url = address(evaluate(make_study(two_candidates(45), name='Q3 "final"')))
    assert signed_in.get(url).text.count('<details class="case"') == 20
    last = signed_in.get(url, {"page": 99}).text
    assert "Cases 41 to 45 of 45" in last
    assert last.count('<details class="case"') == 5
    saved = signed_in.get(f"{url}.html")
    assert saved.text.count('<details class="case"') == 45
    assert saved["Content-Disposition"] == 'attachment; filename="q3-final-report.html"'
    assert len(json.loads(signed_in.get(f"{url}.json").text)["cases"]) == 45


def test_a_case_is_found_by_its_id(signed_in, make_study):
    url = address(make_study(two_candidates(30)))
    found = signed_in.get(url, {"case": "c25"}).text
    assert (found.count('<details class="case" open'), "q25" in found) == (1, True)
    assert "No case has the id" in signed_in.get(url, {"case": "nowhere"}).text


def test_more_cases_cost_no_more_queries(signed_in, make_study):
    def queries(n_cases):
        study = evaluate(make_study(two_candidates(n_cases), name=str(n_cases)))
        voted_on = Assignment.objects.filter(round=review(study, limit=2), pair_number__gte=0).first().case_id
        ids = Case.objects.filter(study=study).order_by("position").values_list("case_id", flat=True)
        # A page without votes needs fewer queries.
        page = list(ids).index(voted_on) // CASES_PER_PAGE + 1
        with CaptureQueriesContext(connection) as made:
            signed_in.get(address(study), {"page": page})
        return len(made)

    assert queries(1000) == queries(3)


def test_the_page_shows_reasons_flags_reviewers_and_left_out_pairs(signed_in, make_study):
    rows = two_candidates(3)
    rows[0]["output"] = "right"
    study = make_study(rows)
    review(study, reason="Misses the <dose>", flag_other=True)
    text = signed_in.get(address(study)).text
    assert "Misses the &lt;dose&gt;" in text
    assert "Serious problem in <bdi>old</bdi>" in text
    assert "Serious problem in <bdi>new</bdi>" not in text
    assert re.search(r"<bdi>Reviewer 2</bdi>\s*</th>", text)
    assert "1 pair with identical outputs" in text
    assert "new: 2, old: 0" in text
