"""The first screen gives a main reason only where the evidence clearly holds one."""

import pytest

from evaluations.readers import votes_from_rows
from evaluations.runs.batch_running import run_batch
from reports.build import build_report
from reports.figures.main_reason import main_reason
from reports.records.freezing import freeze
from teams.audit import OPERATOR
from tests.support.html_parsing import parse
from tests.support.reported_studies import review, two_candidates
from workspace.imports import import_by_name


@pytest.fixture
def voted(team, make_study):
    def voted(rate=None, n_cases=30, wins=lambda n: True, tag=lambda n: "any", reason=None):
        study = make_study([row | {"tags": tag(n // 2)} for n, row in enumerate(two_candidates(n_cases))])
        rows = [
            {"case": f"c{n}", "a": "new", "b": "old", "choice": "a" if wins(n) else "b", "reason": reason}
            for n in range(n_cases)
        ]
        rated = [
            {"case": f"c{n}", "candidate": name, "question": "asked", "value": rate(name, n)}
            for n in range(n_cases if rate else 0)
            for name in ("new", "old")
        ]
        for some in filter(None, (rows, rated)):
            import_by_name(team=team, name=study.name, batch=votes_from_rows(some), actor=OPERATOR)
        study.refresh_from_db()
        return study

    return voted


def first_screen(client, study):
    [section] = parse(client.get(f"/studies/{study.id}/report").content).xpath("//*[@id='headline']")
    return " ".join(section.text_content().split()), section.xpath(".//*[@id='main-reasons']/a/@href")


def withheld(study):
    record = freeze(study, record_id="r", show_receipts=False)
    assert b"canary" not in record.to_json()
    return main_reason(record)


@pytest.mark.parametrize(
    ("rate", "reason"),
    [
        (
            lambda name, n: (4 if name == "new" else 1) + n % 2,
            "On “asked”, new is clearly rated higher: 4.50, against 1.50 for old.",
        ),
        (
            lambda name, n: "yes" if name == "new" or n < 6 else "no",
            "Asked “asked”, reviewers said yes for new on 100% of cases, against 20% for old.",
        ),
        (lambda name, n: 1 + (n + (name == "new")) % 5, None),
        (lambda name, n: (1 if name == "new" else 4) + n % 2, None),
    ],
)
def test_a_rating_is_the_reason_only_if_it_clearly_goes_the_same_way(voted, signed_in, rate, reason):
    study = voted(rate)
    assert main_reason(build_report(study)) == withheld(study) == reason
    said, links = first_screen(signed_in, study)
    assert said.startswith("Reviewers preferred new")
    assert "likely between" in said
    assert (reason or "") in said
    assert not links


def test_the_commonest_label_is_named_but_not_in_a_record_without_receipts(voted):
    def labels(name, n):
        return "" if name == "new" or n >= 24 else "canary omission" + "; canary tone" * (n < 15)

    study = voted(labels)
    said = "Reviewers gave old the label “canary omission” on 80% of cases, against 0% for new."
    assert said in build_report(study).headline
    assert (
        withheld(study) == "Asked “asked”, reviewers gave a label to old on 80% of cases, against 0% for new."
    )


def test_a_tag_is_named_where_the_lead_is_clearly_larger(voted):
    study = voted(n_cases=120, wins=lambda n: n < 40 or n % 2, tag=lambda n: "canary" if n < 40 else "rest")
    said = "Its lead is clearly larger on cases tagged “canary”: a win rate of 100% over 40 cases."
    assert said in build_report(study).headline
    assert withheld(study) is None


def test_an_even_lead_names_no_tag(voted):
    report = build_report(voted(n_cases=120, wins=lambda n: n % 5, tag=lambda n: f"t{n // 17}"))
    assert (report.lead_review.preferred, main_reason(report)) == ("new", None)


def test_without_a_preference_there_is_no_reason(voted, signed_in):
    study = voted(lambda name, n: 5 if name == "new" else 1, wins=lambda n: n % 2, reason="B is rude.")
    assert main_reason(build_report(study)) is None
    assert not first_screen(signed_in, study)[1]


def test_flags_are_a_reason(make_study):
    study = make_study(two_candidates())
    review(study, flag_other=True, reviewers=1)
    assert "They flagged a serious problem in old 12 times, against 0." in build_report(study).headline


def test_otherwise_it_points_to_the_reasons_and_says_that_a_theme_is_a_models(
    voted, signed_in, api, provider
):
    study = voted(n_cases=12, reason="B is rude, canary.")
    said, [link] = first_screen(signed_in, study)
    assert "Read what reviewers said against old" in said
    assert "is rude, canary." in signed_in.get(link).content.decode()

    provider(lambda _: {"assignments": [{"reason": n, "theme": 1} for n in range(1, 13)]})
    asked = {"judge": "openai:cheap", "candidate": "old", "themes": ["canary manners"]}
    run_batch(api.post(f"studies/{study.id}/themes", asked).json()["id"])
    theme = (
        "A model sorted the reasons against old into themes. The commonest is “canary manners”, in 12 of 12."
    )
    assert theme in first_screen(signed_in, study)[0]
    assert withheld(study) is None


def test_it_says_why_candidates_with_identical_outputs_were_never_compared(make_study):
    rows = two_candidates()
    study = make_study([*rows, *(row | {"candidate": "twin"} for row in rows[1::2])])
    review(study, reviewers=1)
    headline = build_report(study).headline
    assert "never compared" in headline
    assert "new and twin never gave different outputs, so there was nothing to compare." in headline
