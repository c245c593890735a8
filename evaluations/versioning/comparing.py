"""What reads differently between two dataset versions of a study."""

from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet, Subquery

from core.db import batches
from core.values import Value
from evaluations.dataset import IDS_PER_QUERY
from evaluations.models import Case, Output, Study, in_version

_OTHER_TEXT = "/* rows with other text */"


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
