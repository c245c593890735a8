"""Reading one dataset version of a study."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import chain
from operator import itemgetter
from typing import Any, NamedTuple

from django.db.models import Exists, OuterRef, Q, QuerySet, Subquery, TextField
from django.db.models.functions import Cast

from core.answers import answer_of
from core.db import batches, fetch, load_json, load_json_column
from core.values import Value
from evaluations.models import Candidate, Case, Output, Study, in_version
from evaluations.readers.rows import CaseRow, OutputRow

OUTPUT_FIELDS = OutputRow._fields

# Ids to one `IN (...)`, well below either database's limit on parameters.
IDS_PER_QUERY = 900
OUTPUTS_AT_ONCE = 4_000

_OTHER_TEXT = "/* rows with other text */"
# In plain SQL, since the ORM takes longer over a row than the database does.
_CASES = f"""
    SELECT position, case_id, input, reference, tags, context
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
# A text is stored as JSON, so its quotes and the backslash of each escape are not part of its length.
# Only an output that may hold more than its answer is fetched.
_TAGS = f"""
    SELECT case_id, tags FROM evaluations_case c
    WHERE study_id = %s AND {in_version("c", "%s")} AND case_id IN ({{ids}})
"""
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
    study_id: str, version: int, case_ids: Collection[str] | None = None, candidate: str | None = None
) -> Iterator[tuple[int, OutputRow]]:
    """Outputs with their database ids, in no particular order."""
    sql, params = _OUTPUTS, [study_id, version, version]
    if candidate is not None:
        sql, params = f"{sql} AND candidate = %s", [*params, candidate]
    for rows in filter(None, _of_cases(sql, params, case_ids)):
        ids, cases, candidates, passes, values, *usage, details = zip(*rows, strict=True)
        columns = cases, candidates, passes, load_json_column(values), *usage, load_json_column(details)
        yield from zip(ids, map(OutputRow._make, zip(*columns, strict=True)), strict=True)


def first_passes(study_id: str, version: int, case_ids: Collection[str]) -> dict[tuple[str, str], OutputRow]:
    """By case and candidate, the output that reviewers are shown."""
    rows = sorted(
        (row for _, row in load_outputs(study_id, version, case_ids)), key=lambda row: -row.pass_number
    )
    return {(row.case_id, row.candidate): row for row in rows}


def walk_cases(study_id: str, version: int) -> Iterator[CaseRow]:
    """Cases in order, never all in memory at once."""
    sql, last = f"{_CASES} AND position > %s ORDER BY position LIMIT {IDS_PER_QUERY}", -1
    while some := fetch(sql, [study_id, version, version, last]):
        yield from _case_rows(some)
        last = some[-1][0]


def walk_outputs(
    study_id: str, version: int, case_ids: Collection[str] | None = None
) -> Iterator[tuple[CaseRow, list[tuple[int, OutputRow]]]]:
    """Each case with its outputs and their ids, never all in memory at once."""
    size = max(1, OUTPUTS_AT_ONCE // max(1, Candidate.objects.at(study_id, version).count()))
    chosen = walk_cases(study_id, version) if case_ids is None else load_cases(study_id, version, case_ids)
    for cases in batches(chosen, min(size, IDS_PER_QUERY)):
        by_case: dict[str, list[tuple[int, OutputRow]]] = {case.id: [] for case in cases}
        for found in load_outputs(study_id, version, by_case):
            by_case[found[1].case_id].append(found)
        yield from zip(cases, by_case.values(), strict=True)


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


def reworded_cases(study_id: str, version: int, later: int) -> QuerySet[Case]:
    """Those of `version` with another input or context at `later`. A first, given late, is not another."""
    same = Case.objects.at(study_id, later).filter(case_id=OuterRef("case_id"))
    input, context = (
        ~Exists(same.filter(**{name: OuterRef(name)})) & Q(**{f"{name}__isnull": False})
        for name in ("input", "context")
    )
    return Case.objects.at(study_id, version).filter(input | context, replaced_in__lte=later)


def replaced_since(study_id: str, version: int, until: int | None = None) -> set[tuple[str, str]]:
    """The (case, candidate) whose text at `version`, or whose case's input, is no longer the study's."""
    now = Study.objects.values_list("dataset_version", flat=True).get(id=study_id) if until is None else until
    if now == version:
        return set()
    same_output = Output.objects.at(study_id, now).filter(
        **{name: OuterRef(name) for name in ("case_id", "candidate", "pass_number", "digest")}
    )
    then = Output.objects.at(study_id, version).values_list("case_id", "candidate")
    replaced = set(then.filter(~Exists(same_output), replaced_in__lte=now))
    for ids in batches(changed_cases(study_id, version, now), IDS_PER_QUERY):
        replaced.update(then.filter(case_id__in=ids))
    return replaced


def changed_cases(study_id: str, version: int, later: int) -> list[str]:
    """Those of `version` that are gone at `later`, or read differently."""
    rows = reworded_cases(study_id, version, later)
    return [case_id for _, case_id, alike in _compared(rows, study_id, later) if not alike]


def _compared(cases: QuerySet[Case], study_id: str, version: int) -> Iterator[tuple[int, str, bool]]:
    """Each row's id and case, and whether it reads as that case does at `version`."""
    shown = Case.objects.at(study_id, version).values_list("case_id", "input", "context")
    for rows in batches(list(cases.values_list("id", "case_id", "input", "context")), IDS_PER_QUERY):
        texts = {row[0]: row for row in shown.filter(case_id__in=[row[1] for row in rows])}
        for id, case, *seen in rows:
            yield id, case, case in texts and all(map(_reads_alike, seen, texts[case][1:]))


def _reads_alike(old: Value, new: Value) -> bool:
    """Outer white space is no change, and nor is a first text that is given late."""
    return old.strip() == new.strip() if isinstance(old, str) and isinstance(new, str) else old in (None, new)


def revised_candidates(study_id: str, version: int, later: int) -> list[str]:
    """Those with an output that reads differently at `later`."""
    key = {name: OuterRef(name) for name in ("case_id", "candidate", "pass_number")}
    other = Output.objects.at(study_id, version).filter(**key).exclude(digest=OuterRef("digest"))
    newer = Output.objects.at(study_id, later).filter(added_in__gt=version)
    # Not `Exists`, which PostgreSQL turns into a slow join while its statistics lag behind an import.
    revised = newer.alias(other=Subquery(other.values("id")[:1])).filter(other__isnull=False)
    return list(revised.values_list("candidate", flat=True).distinct())


def same_text(vote: str) -> str:
    """SQL: the input and outputs behind a row's `case_id`, `a`, `b` and `version` read the same now.

    `vote` is that row's alias. "Now" is the parameters `study` and `version`.
    The query is run through `with_other_text`.
    """
    alike = " AND ".join(f"shown.{name} = seen.{name}" for name in ("candidate", "pass_number", "digest"))
    outputs = f"""NOT EXISTS (
        SELECT 1 FROM evaluations_output seen
        WHERE seen.study_id = %(study)s AND seen.case_id = {vote}.case_id
            AND seen.candidate IN ({vote}.a, {vote}.b)
            AND {in_version("seen", f"{vote}.version")} AND NOT {in_version("seen", "%(version)s")}
            AND NOT EXISTS (
                SELECT 1 FROM evaluations_output shown
                WHERE shown.study_id = seen.study_id AND shown.case_id = seen.case_id AND {alike}
                    AND {in_version("shown", "%(version)s")}))"""
    # The sum keeps a planner from walking the whole list of ids for each vote.
    case = f"""NOT EXISTS (
        SELECT 1 FROM evaluations_case seen
        WHERE seen.study_id = %(study)s AND seen.case_id = {vote}.case_id
            AND {in_version("seen", f"{vote}.version")} AND seen.id + 0 IN ({_OTHER_TEXT}))"""
    return f"({vote}.version = %(version)s OR ({outputs} AND {case}))"


def with_other_text(sql: str, params: Mapping[str, Any]) -> str:
    """Completes a query that holds `same_text`. Only `_reads_alike` says whether a case has changed."""
    if _OTHER_TEXT not in sql:
        return sql
    now = Study.objects.filter(id=params["study"]).values_list("dataset_version", flat=True).first()
    return sql.replace(_OTHER_TEXT, _rows_with_other_text(params["study"], params["version"], now or 0))


@lru_cache(maxsize=16)
def _rows_with_other_text(study_id: str, version: int, now: int) -> str:
    others = Case.objects.filter(
        Q(added_in__gt=version) | Q(replaced_in__lte=version), study_id=study_id, added_in__lte=now
    )
    return ", ".join(f"{id:d}" for id, _, alike in _compared(others, study_id, version) if not alike) or "0"
