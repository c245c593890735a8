"""PostgreSQL plans for a new study as if it were empty, which can turn a join into a loop in a loop."""

import pytest

from core.db import execute, fetch
from evaluations.readers.rows import VoteRow
from reports.build import build_report
from reviews.imported import import_votes
from teams.audit import OPERATOR

N_CASES = 600


def rows_read():
    sql = "SELECT sum(seq_tup_read + coalesce(idx_tup_fetch, 0)) FROM pg_stat_xact_user_tables"
    return int(fetch(sql)[0][0])


def outputs():
    return [
        {"id": f"c{n}", "input": "q", "candidate": name}
        | ({"error": "failed"} if name == "y" and n % 2 else {"output": f"{name}{n}"})
        for n in range(N_CASES)
        for name in "xy"
    ]


@pytest.mark.postgres
def test_votes_on_a_study_that_was_never_analysed_read_its_rows_only_a_few_times(make_study):
    make_study(outputs(), "analysed")
    execute("ANALYZE")
    study = make_study(outputs(), "new")
    before = rows_read()
    votes = [VoteRow(f"c{2 * n}", "x", "y", "a") for n in range(50)]
    import_votes(study=study, votes=votes, name="votes.csv", actor=OPERATOR)
    assert build_report(study).reviews[0].n_votes == 50
    assert N_CASES < rows_read() - before < 60 * N_CASES
