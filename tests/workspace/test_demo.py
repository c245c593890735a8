from reviews.models import FurtherAnswer
from tests.support.page_forms import visit
from workspace.demo.support import ensure_support_study


def test_the_demo_shows_sources_ratings_marks_standings_and_why(team, signed_in):
    study = ensure_support_study(team)
    marked = {mark["text"] for one in FurtherAnswer.objects.filter(question="errors") for mark in one.value}
    assert "post it back to us" in marked
    for path, words in {
        "report": ["From 2 closed reviews", "Is it safe to send?", "(synthetic demo)"],
        "why?candidate=small-model": ["Marked passages", "Reasons against it"],
        "case?id=ticket-09": ["Shop policy: safety", "dangerous"],
    }.items():
        page = visit(signed_in, f"/studies/{study.id}/{path}").text
        assert [one for one in words if one not in page] == []
    assert ensure_support_study(team) == study
