"""Reading one dataset version of a study."""

from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache
from itertools import chain
from operator import itemgetter
from typing import Any, NamedTuple

from django.db.models import Exists, OuterRef, Q, QuerySet, TextField
from django.db.models.functions import Cast

from core.answers import answer_of
from core.db import batches, fetch, load_json, load_json_column
from core.values import Value
from evaluations.models import Candidate, Case, Output, in_version
from evaluations.readers.rows import CaseRow, OutputRow

OUTPUT_FIELDS = OutputRow._fields

# Ids to one `IN (...)`, well below either database's limit on parameters.
IDS_PER_QUERY = 900
OUTPUTS_AT_ONCE = 4_000

# In plain SQL, since the ORM takes longer over a row than the database does.
_CASES = f"""
    SELECT position, case_id, input, reference, tags, context
    FROM evaluations_case c WHERE study_id = %s AND {in_version("c", "%s")}
"""
_REFERENCES = f"""
    SELECT position, case_id, reference
    FROM evaluations_case c WHERE study_id = %s AND {in_version("c", "%s")}
"""
_OUTPUTS = f"""
    SELECT id, case_id, candidate, pass_number, value, error,
        cost_usd, latency_ms, input_tokens, output_tokens, details
    FROM evaluations_output o WHERE study_id = %s AND {in_version("o", "%s")}
"""
_USAGE = f"""
    SELECT candidate, digest = '', cost_usd, latency_ms
    FROM evaluations_output o WHERE study_id = %s AND {in_version("o", "%s")}
"""
_PAIR = f"""
    SELECT o.candidate, o.value, o.details, c.input, c.reference, c.context
    FROM evaluations_output o JOIN evaluations_case c ON c.study_id = o.study_id AND c.case_id = o.case_id
    WHERE o.study_id = %s AND o.case_id = %s AND o.candidate IN (%s, %s)
        AND {in_version("o", "%s")} AND {in_version("c", "%s")}
    ORDER BY o.pass_number DESC
"""
_TAGS = f"""
    SELECT case_id, tags FROM evaluations_case c
    WHERE study_id = %s AND {in_version("c", "%s")} AND case_id IN ({{ids}})
"""
# A text is stored as JSON, so its quotes and the backslash of each escape are not part of its length.
# Only an output that may hold more than its answer is fetched.
_LENGTHS = f"""
    SELECT case_id, candidate,
        CASE WHEN substr(value, 1, 1) = '"' THEN length(replace(replace(value, %s, '-'), %s, '')) - 2 END,
        CASE WHEN substr(value, 1, 1) <> '"' OR substr(value, 2, 1) IN ('[', '{{{{')
            OR value LIKE %s OR value LIKE %s OR value LIKE %s THEN value END
    FROM evaluations_output o WHERE study_id = %s AND {in_version("o", "%s")} AND case_id IN ({{ids}})
    ORDER BY pass_number DESC
"""


class StoredPair(NamedTuple):
    input: Value
    reference: Value
    a: Value
    b: Value
    context: Value = None
    details: Sequence[dict[str, Any]] = ({}, {})


def load_cases(study_id: str, version: int, case_ids: Collection[str] | None = None) -> list[CaseRow]:
    """Cases in the order that they were first handed in."""
    wanted = None if case_ids is None else set(case_ids)
    rows = chain.from_iterable(_of_cases(_CASES, [study_id, version, version], wanted))
    return _case_rows(sorted(rows, key=itemgetter(0)))


def _of_cases(sql: str, params: list[Any], case_ids: Collection[str] | None) -> Iterator[list[Any]]:
    if case_ids is None:
        yield fetch(sql, params)
        return
    for ids in batches(case_ids, IDS_PER_QUERY):
        yield fetch(f"{sql} AND case_id IN ({', '.join(['%s'] * len(ids))})", params + ids)


def _case_rows(rows: list[Any]) -> list[CaseRow]:
    if not rows:
        return []
    _, ids, *stored = zip(*rows, strict=True)
    inputs, references, tags, contexts = map(load_json_column, stored)
    return list(map(CaseRow._make, zip(ids, inputs, references, map(tuple, tags), contexts, strict=True)))


def load_outputs(
    study_id: str, version: int, case_ids: Collection[str] | None = None
) -> Iterator[tuple[int, OutputRow]]:
    """Outputs with their database ids, in no particular order."""
    for rows in filter(None, _of_cases(_OUTPUTS, [study_id, version, version], case_ids)):
        ids, cases, candidates, passes, values, *usage, details = zip(*rows, strict=True)
        columns = cases, candidates, passes, load_json_column(values), *usage, load_json_column(details)
        yield from zip(ids, map(OutputRow._make, zip(*columns, strict=True)), strict=True)


def first_outputs(study_id: str, version: int) -> QuerySet[Output]:
    """Each candidate's first pass on each case: the output that reviewers are shown."""
    outputs = Output.objects.at(study_id, version)
    earlier = outputs.filter(
        case_id=OuterRef("case_id"), candidate=OuterRef("candidate"), pass_number__lt=OuterRef("pass_number")
    )
    return outputs.filter(Q(pass_number=1) | ~Exists(earlier))


def first_passes(study_id: str, version: int, case_ids: Collection[str]) -> dict[tuple[str, str], OutputRow]:
    """By case and candidate."""
    return {row[:2]: row for _, row in _load_firsts(study_id, version, case_ids)}


def _load_firsts(study_id: str, version: int, case_ids: Collection[str]) -> Iterator[tuple[int, OutputRow]]:
    rows = first_outputs(study_id, version).values_list("id", *OUTPUT_FIELDS)
    for ids in batches(case_ids, IDS_PER_QUERY):
        yield from ((row[0], OutputRow._make(row[1:])) for row in rows.filter(case_id__in=ids))


def walk_cases(study_id: str, version: int) -> Iterator[CaseRow]:
    """Cases in order, never all in memory at once."""
    for some in _in_order(_CASES, study_id, version, IDS_PER_QUERY):
        yield from _case_rows(some)


def _in_order(sql: str, study_id: str, version: int, size: int) -> Iterator[list[Any]]:
    sql, last = f"{sql} AND position > %s ORDER BY position LIMIT {size}", -1
    while some := fetch(sql, [study_id, version, version, last]):
        yield some
        last = some[-1][0]


def _cases_at_once(study_id: str, version: int) -> int:
    n_candidates = Candidate.objects.at(study_id, version).count()
    return min(max(1, OUTPUTS_AT_ONCE // max(1, n_candidates)), IDS_PER_QUERY)


def walk_outputs(
    study_id: str, version: int, case_ids: Collection[str] | None = None, *, only_first: bool = False
) -> Iterator[tuple[CaseRow, list[tuple[int, OutputRow]]]]:
    """Each case with its outputs and their ids, never all in memory at once."""
    chosen = walk_cases(study_id, version) if case_ids is None else load_cases(study_id, version, case_ids)
    for cases in batches(chosen, _cases_at_once(study_id, version)):
        by_case: dict[str, list[tuple[int, OutputRow]]] = {case.id: [] for case in cases}
        for found in (_load_firsts if only_first else load_outputs)(study_id, version, by_case):
            by_case[found[1].case_id].append(found)
        yield from zip(cases, by_case.values(), strict=True)


def walk_answers(study_id: str, version: int) -> Iterator[tuple[int, OutputRow, Value]]:
    """Each output with its id and its reference. Inputs and context, which may be long, are not read."""
    for some in _in_order(_REFERENCES, study_id, version, _cases_at_once(study_id, version)):
        _, ids, stored = zip(*some, strict=True)
        references = dict(zip(ids, load_json_column(stored), strict=True))
        for id, output in load_outputs(study_id, version, ids):
            yield id, output, references[output.case_id]


def load_pair(study_id: str, version: int, case_id: str, a: str, b: str) -> StoredPair:
    """A case, and the first pass of each of two candidates."""
    rows = {row[0]: row for row in fetch(_PAIR, [study_id, case_id, a, b, *[version] * 4])}
    input, reference, context = map(load_json, rows[a][3:])
    details = [load_json(rows[name][2]) or {} for name in (a, b)]
    return StoredPair(input, reference, load_json(rows[a][1]), load_json(rows[b][1]), context, details)


def case_tags(study_id: str, version: int, case_ids: Sequence[str]) -> dict[str, tuple[str, ...]]:
    """By case. Cases with the same tags share them."""
    sql = _TAGS.format(ids=", ".join(["%s"] * len(case_ids)))
    return {case_id: _tags_in(text) for case_id, text in fetch(sql, [study_id, version, version, *case_ids])}


@lru_cache(maxsize=4096)
def _tags_in(stored: str) -> tuple[str, ...]:
    return tuple(load_json(stored))


def text_lengths(study_id: str, version: int, case_ids: Sequence[str]) -> list[tuple[str, str, int | None]]:
    """(case, candidate, characters) for each output, with first passes last. Only a text answer has one."""
    sql = _LENGTHS.format(ids=", ".join(["%s"] * len(case_ids)))
    marks = ["%<%", "%◁%", "%THINK]%"]
    return [
        (case_id, candidate, length if stored is None else _answer_length(load_json(stored)))
        for case_id, candidate, length, stored in fetch(
            sql, ["\\\\", "\\", *marks, study_id, version, version, *case_ids]
        )
    ]


def _answer_length(output: Value) -> int | None:
    answer = answer_of(output)
    return len(answer) if isinstance(answer, str) else None


def output_usage(study_id: str, version: int) -> list[tuple[Any, ...]]:
    """(candidate, whether it failed, cost, latency) for each output."""
    return fetch(_USAGE, [study_id, version, version])


def candidate_names(study_id: str, version: int) -> list[str]:
    """In the order that they were first handed in."""
    return list(Candidate.objects.at(study_id, version).order_by("position").values_list("name", flat=True))


def load_candidates(study_id: str, version: int) -> dict[str, Candidate]:
    return {one.name: one for one in Candidate.objects.at(study_id, version).order_by("position")}


def evidence_names(study_id: str, version: int) -> Iterator[Collection[str]]:
    """Those of each output that has any."""
    outputs = Output.objects.at(study_id, version).alias(text=Cast("details", TextField()))
    for details in outputs.filter(text__contains='"evidence"').values_list("details", flat=True).iterator():
        yield (details or {}).get("evidence", {}).keys()


def has_references(study_id: str, version: int) -> bool:
    return Case.objects.at(study_id, version).filter(reference__isnull=False).exists()


def count_cases(study_id: str, version: int) -> int:
    return Case.objects.at(study_id, version).count()
