"""An imported judge stands beside the metrics and the people in the report's table."""

import pytest

from evaluations.readers import votes_from_rows
from reports.build import build_report
from reports.sections.summary import PANEL, summary_table
from teams.audit import OPERATOR
from tests.support.reported_studies import two_candidates
from workspace.imports import import_into


def judge_columns(study, n_judges):
    rows = [
        {"case": f"c{case}", "a": "old", "b": "new", "choice": "b" if case else "a", "judge": f"j{judge}"}
        for case in range(4)
        for judge in range(n_judges)
    ]
    import_into(study=study, batch=votes_from_rows(rows), actor=OPERATOR)
    names, *columns = summary_table(build_report(study)).columns
    return {
        column.title: {name.text: cell.text for name, cell in zip(names.cells, column.cells, strict=True)}
        for column in columns
        if column.group == PANEL
    }


def test_a_judge_has_a_column_of_strengths(make_study):
    # Three wins to one is a gap of ln 3, shared evenly about 0.
    assert judge_columns(make_study(two_candidates(4)), 1) == {"j0": {"new": "+0.55", "old": "−0.55"}}


@pytest.mark.parametrize(("n_judges", "shown"), [(2, ["j0", "j1"]), (3, [])])
def test_many_judges_stay_under_the_table(make_study, n_judges, shown):
    assert list(judge_columns(make_study(two_candidates(4)), n_judges)) == shown
