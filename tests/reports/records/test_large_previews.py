import pytest

from reports.models import Record
from tests.support.published_records import outputs, submit

PAGE = "/studies/study/records/new"


@pytest.fixture(autouse=True)
def every_study_is_large(monkeypatch):
    monkeypatch.setattr("workspace.pages.records.publishing.PREVIEWED_UNASKED", 0)


def test_a_large_study_is_previewed_on_request(scored, signed_in):
    assert 'class="draft"' not in signed_in.get(PAGE).text
    assert 'class="draft"' in signed_in.get(f"{PAGE}?preview=1").text
    assert 'class="draft"' in signed_in.get(f"{PAGE}?receipts=1").text


def test_it_is_published_without_a_preview_or_receipts(scored, signed_in):
    assert submit(signed_in).status_code == 302
    assert not Record.objects.get().receipts


def test_a_change_since_the_form_was_shown_still_stops_it(scored, signed_in):
    page = signed_in.get(PAGE)
    scored.evaluate(metrics=["wer"])
    assert submit(signed_in, page=page).status_code == 409
    assert not Record.objects.exists()


def test_its_gate_still_needs_a_reason(scored, signed_in):
    scored.hand_in([{**outputs()[0], "output": None}])
    scored.evaluate(metrics=["exact"])
    assert submit(signed_in).status_code == 409
    assert submit(signed_in, reason="One timeout.").status_code == 302
    assert Record.objects.get().overridden
