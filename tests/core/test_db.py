"""Bulk writes and reads, against what the ORM makes of the same rows."""

import random
from contextlib import nullcontext

import pytest
from django.db import IntegrityError, connection, transaction
from django.db.transaction import TransactionManagementError
from django.test.utils import CaptureQueriesContext

from core.db import dump_json, execute, fetch, insert_rows, load_json_column, write
from evaluations.models import Output
from evaluations.studies import ensure_study

FIELDS = ["study", "added_in", "case_id", "candidate", "pass_number", "digest", "cost_usd", "error"]


@pytest.mark.parametrize("n_rows", [0, 1, 123, 124, 125, 2_000, 2_143])
def test_inserted_rows_keep_their_order_and_their_gaps(team, n_rows):
    study = ensure_study(team=team, name="s")
    draw = random.Random(n_rows)
    # `error` is empty throughout the first batch, and `cost_usd` here and there.
    rows = [
        (study.id, 1, f"c{n}", "100%s ?", n, "", draw.choice([None, 0.0, 1.5]), "é" if n > 2_100 else None)
        for n in range(n_rows)
    ]
    insert_rows(Output, FIELDS, rows)
    assert list(Output.objects.order_by("id").values_list(*FIELDS)) == rows


def test_a_column_of_json_reads_as_its_values():
    values = [None, "", "null", 'a,"b"]', 0, False, 1.5, [], {"k": [None, "😀\x00"]}, 2**70] * 9
    assert repr(list(load_json_column([dump_json(value) for value in values]))) == repr(values)


@pytest.mark.parametrize("is_watched", [False, True])
def test_plain_sql_behaves_as_it_does_through_djangos_cursor(team, is_watched):
    with CaptureQueriesContext(connection) if is_watched else nullcontext([]) as seen:
        assert fetch("SELECT '100%%', CAST(%s AS text)", ["%s ? %%"]) == [("100%", "%s ? %%")]
        assert execute("UPDATE teams_team SET name = %s WHERE id = %s", ["Renamed", team.id]) == 1
        assert len(seen) == 2 * is_watched
        with pytest.raises(IntegrityError), write():
            execute("UPDATE teams_team SET name = NULL")
        with write():
            transaction.set_rollback(True)
            with pytest.raises(TransactionManagementError):
                fetch("SELECT 1")
