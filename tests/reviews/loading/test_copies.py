"""Cases with the same input and the same two outputs are one case."""

import pytest

from reports.build import build_report
from reports.checks.comparison import compare
from reports.checks.runs import Run, entrant
from reports.records.freezing import freeze
from reports.why.loading import Subject, gather_why
from tests.support.reported_studies import evaluate, import_rows, rate, review, two_candidates
from workspace.baselines.entrants import Entrants


def copies(n_cases=40, **same):
    return [row | {"input": "The same question"} | same for row in two_candidates(n_cases)]


@pytest.mark.parametrize("how", ["imported", "fixed", "adaptive"])
def test_forty_copies_of_one_case_name_no_preference(make_study, how):
    study = evaluate(make_study(copies()))
    if how == "imported":
        import_rows(study, "a", 40)
    else:
        review(study, reviewers=1, adaptive=how == "adaptive")
    live = build_report(study)
    for report in (live, freeze(study, record_id="rec_1", show_receipts=False)):
        [found] = report.reviews
        assert (found.n_votes, found.n_cases, found.preferred, found.ending != "preferred") == (
            40,
            1,
            None,
            True,
        )
        assert (found.pairs[0].interval, found.ranking[0].interval, found.agreement.alpha is None) == (
            None,
            None,
            how != "imported",
        )
        assert found.n_copies == 39
        assert report.judges[0].n_items == 1
        assert "all on one case" in report.headline


def test_a_judges_imported_verdicts_on_copies_count_once(make_study):
    study = make_study(copies())
    import_rows(study, "a", 40, judge="j")
    [ranking] = build_report(study).imported_verdicts
    assert (ranking.n_verdicts, ranking.n_cases, ranking.pairs[0].interval) == (40, 1, None)


@pytest.mark.parametrize(
    ("rows", "n_cases"),
    [
        (copies(12, input=None), 12),
        (
            [row | {"output": row["output"] + row["id"] * (row["candidate"] == "old")} for row in copies(12)],
            12,
        ),
        ([row | {"input": f"q{int(row['id'][1:]) % 3}"} for row in two_candidates(12)], 3),
        (copies(12) + [row | {"candidate": "third", "output": row["id"]} for row in copies(12)[::2]], 1),
    ],
    ids=["no input is known", "one output differs", "three inputs", "only a third candidate differs"],
)
def test_what_makes_a_copy(make_study, rows, n_cases):
    study = make_study(rows)
    import_rows(study, "a")
    assert build_report(study).reviews[0].pairs[0].n_cases == n_cases


def test_copies_that_were_rated_one_at_a_time_count_once(make_study):
    study = make_study(copies(6)[::2])
    rate(study, "yes")
    [safe] = build_report(study).reviews[0].ratings
    assert (safe.n_answers, safe.n_cases, safe.candidates[0].interval) == (6, 1, None)


def test_copies_of_one_case_make_no_score_look_sure(make_study):
    rows = [*copies(), *({**row, "id": "other", "input": "Another question"} for row in two_candidates(1))]
    study = evaluate(make_study(rows))
    alone = build_report(evaluate(make_study([*copies(1), *rows[-2:]], name="alone"))).evaluation
    for report in (build_report(study), freeze(study, record_id="rec_1", show_receipts=False)):
        assert report.evaluation.differences == alone.differences
        assert (alone.differences[0].n_cases, alone.differences[0].ahead) == (2, None)
        for found, expected in zip(report.evaluation.candidates, alone.candidates, strict=True):
            assert found.quality_interval == pytest.approx(expected.quality_interval)


@pytest.mark.parametrize("are_copies", [True, False])
def test_copies_make_no_change_look_sure(make_study, are_copies):
    others = [
        row | {"id": f"o{n}", "input": f"o{n}", "output": "right"} for n in range(5) for row in copies(1)
    ]
    rows = [row | {"context": "One" if are_copies else row["id"]} for row in copies()]
    study = evaluate(make_study([*rows, *others]))
    saved, stored = Run.model_validate(build_report(study).model_dump()), study.evaluations.get()
    for load in (lambda name: entrant(saved, name), lambda name: Entrants().load(stored, name)):
        found = compare(load("new"), load("old"))
        low, high = found.change_interval
        assert found.change == pytest.approx(40 / 45)
        assert (low < 0, high >= found.change) == (are_copies, True)


@pytest.mark.parametrize("are_copies", [True, False])
def test_copies_make_no_tag_look_weak(make_study, are_copies):
    rows = copies(tags=["dose"]) if are_copies else two_candidates(40, tags=["dose"])
    why = gather_why(evaluate(make_study(rows)), Subject(candidate="old"))
    assert why.tags.n_named == (not are_copies)
