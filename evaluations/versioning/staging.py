"""A study's next dataset version, written all or nothing.

Rows are written in short transactions under the next version, which nothing reads until one last
statement makes it the study's. A crash leaves only unread rows, and the next import clears them.
"""

import hashlib
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from django.db.models import Max, QuerySet

from core import limits
from core.answers import answer_digest, is_plain, read_output
from core.db import batches, dump_json, execute, insert_rows, write
from core.errors import BadInput, Problem, TooLarge
from core.locks import hold
from core.passages import plain_passages
from core.values import as_text
from evaluations.dataset import IDS_PER_QUERY, OUTPUT_FIELDS, load_candidates, load_outputs
from evaluations.deletion_marks import require_standing
from evaluations.models import Candidate, Case, DataChange, Output, Study
from evaluations.readers.rows import Batch, CaseRow, OutputRow
from evaluations.versioning.changes import Changes

STORED_FIELDS = [*OUTPUT_FIELDS, "digest"]

Table = type[Case | Candidate | Output]


@contextmanager
def hold_dataset(study: Study, *, to_delete: bool = False) -> Iterator[None]:
    """Only one import at a time may stage a study's next version, and none once its deletion has begun."""
    with hold(f"dataset:{study.id}"):
        if not to_delete:
            require_standing([study.id])
        yield


@contextmanager
def staged(study: Study, file: str | None) -> Iterator["Stage"]:
    """The study's next dataset version, which becomes current at the end unless it is empty."""
    with hold_dataset(study):
        study.refresh_from_db()
        if study.staging:
            _discard_staged(study)
        stage = Stage(study, file)
        try:
            yield stage
        except BadInput:
            if study.staging:
                _discard_staged(study)
            raise
        stage.publish()


def check_candidate_count(count: int, file: str | None = None) -> None:
    if count > limits.CANDIDATES:
        raise TooLarge(Problem(f"a study can have at most {limits.CANDIDATES} candidates", file))


def stored_form(output: OutputRow) -> tuple[Any, ...]:
    """An output's `STORED_FIELDS`."""
    value, details = output.value, output.details
    digest = answer_digest(value)
    if digest and details and "sources" in details:
        cited = as_text([digest, plain_passages(details["sources"])])
        digest = hashlib.blake2b(cited.encode(), digest_size=16).hexdigest()
    return (*output[:3], dump_json(value), *output[4:9], dump_json(details), digest)


def unless_cut_off(output: OutputRow) -> OutputRow:
    """An output whose reasoning never ends has no answer. All that it said is kept, as its reasoning."""
    if is_plain(output.value) or not read_output(output.value).unfinished:
        return output
    details = output.details or {}
    call = details.get("call", {}) | {"truncated": True}
    return output._replace(
        value=None,
        error="The output was cut off before its reasoning ended.",
        details=details | {"call": call, "reasoning": as_text(output.value)},
    )


def by_case(batch: Batch) -> Iterator[tuple[list[CaseRow], list[OutputRow]]]:
    outputs: defaultdict[str, list[OutputRow]] = defaultdict(list)
    for output in batch.outputs:
        outputs[output.case_id].append(unless_cut_off(output))
    for cases in batches(batch.cases, IDS_PER_QUERY):
        yield cases, [output for case in cases for output in outputs.pop(case.id, ())]


class Stage:
    """The next dataset version, while it is being written. A trial only counts."""

    def __init__(self, study: Study, file: str | None, *, is_trial: bool = False) -> None:
        self.study, self.file, self.is_trial = study, file, is_trial
        self.roles: dict[str, str] = {}
        self.version = study.dataset_version + 1
        self.changes = Changes()
        self.cases = Case.objects.at(study.id, study.dataset_version)
        self.outputs = Output.objects.at(study.id, study.dataset_version)
        last = Case.objects.filter(study_id=study.id).aggregate(last=Max("position"))["last"]
        self.is_first = last is None
        self.next_position = 0 if last is None else last + 1
        self.candidates = load_candidates(study.id, study.dataset_version)

    def take(self, batch: Batch, *, replace: bool) -> None:
        self.roles = batch.roles
        names = list(dict.fromkeys(output.candidate for output in batch.outputs))
        if replace:
            if not batch.cases:
                raise BadInput(Problem("holds no cases, so it cannot replace the study's", self.file))
            self.remove_cases(set(self.cases.values_list("case_id", flat=True)) - {c.id for c in batch.cases})
            self.remove_candidates(self.candidates.keys() - {*names, *self.launched})
        self.add_observed(names)
        for cases, outputs in by_case(batch):
            self.add(cases, outputs, batch.emptied, replace=replace, has_every_pass=batch.has_every_pass)

    @property
    def launched(self) -> set[str]:
        return {name for name, one in self.candidates.items() if one.recipe is not None}

    def remove_cases(self, case_ids: Collection[str]) -> None:
        """With their outputs."""
        for some in batches(case_ids, IDS_PER_QUERY):
            self.retire(Case, row_ids(self.cases.filter(case_id__in=some)))
            self.remove_outputs(row_ids(self.outputs.filter(case_id__in=some)))
        self.changes.cases_removed += len(case_ids)

    def remove_candidates(self, names: Collection[str]) -> None:
        """Their outputs are the caller's to remove."""
        self.retire(Candidate, [self.candidates.pop(name).id for name in names])
        self.changes.candidates_retired += len(names)

    def remove_outputs(self, ids: list[int]) -> None:
        self.retire(Output, ids)
        self.changes.outputs_removed += len(ids)

    def next_candidate_position(self) -> int:
        return max((one.position for one in self.candidates.values()), default=-1) + 1

    def add_observed(self, names: Sequence[str]) -> None:
        check_candidate_count(len({*self.candidates, *names}), self.file)
        for name in names:
            if self._is_launched(name):
                cause = f"the outputs of {name!r} are made from its recipe. Hand these in under another name"
                raise BadInput(Problem(cause, self.file))
            self.set_candidate(name, {})

    def set_candidate(self, name: str, said: Mapping[str, Any]) -> None:
        old = self.candidates.get(name)
        if old and all(getattr(old, field) == value for field, value in said.items()):
            return
        row = old or Candidate(study=self.study, name=name, position=self.next_candidate_position())
        self.retire(Candidate, [old.id] if old else [])
        for field, value in {**said, "id": None, "added_in": self.version}.items():
            setattr(row, field, value)
        if not self.is_trial:
            self.begin()
            with write():
                row.save(force_insert=True)
        self.candidates[name] = row

    def begin(self) -> None:
        if not self.study.staging:
            _set(self.study, staging=True)

    def retire(self, model: Table, ids: list[int]) -> None:
        for some in () if self.is_trial else batches(ids, IDS_PER_QUERY):
            self.begin()
            with write():
                model.objects.filter(id__in=some).update(replaced_in=self.version)

    def copy(self, model: Table, ids: list[int], *, added_in: int, replaced_in: int | None = None) -> None:
        """Put rows of earlier versions into later ones as well."""
        own = ("id", "added_in", "replaced_in")
        columns = ", ".join(f'"{one.column}"' for one in model._meta.fields if one.name not in own)
        name = model._meta.db_table
        for some in batches(ids, IDS_PER_QUERY):
            self.begin()
            with write():
                execute(
                    f"INSERT INTO {name} ({columns}, added_in, replaced_in) "
                    f"SELECT {columns}, %s, CAST(%s AS integer) FROM {name} "
                    f"WHERE id IN ({', '.join(['%s'] * len(some))})",
                    [added_in, replaced_in, *some],
                )

    def publish(self) -> None:
        if not self.study.staging:
            return
        with write():
            if self.changes.sentence():
                DataChange.objects.create(
                    study=self.study,
                    file=self.file,
                    version_before=self.study.dataset_version,
                    dataset_version=self.version,
                    counts=self.changes.model_dump(),
                    roles=self.roles,
                )
            _set(self.study, dataset_version=self.version, staging=False)

    def _is_launched(self, name: str) -> bool:
        return name in self.candidates and self.candidates[name].recipe is not None

    def add(
        self,
        cases: list[CaseRow],
        outputs: list[OutputRow],
        emptied: Collection[tuple[str, str]] = (),
        *,
        replace: bool = False,
        has_every_pass: bool = False,
    ) -> None:
        ids = [] if self.is_first else [case.id for case in cases]
        stored = {row[:3]: (id, row) for id, row in load_outputs(self.study.id, self.version - 1, ids)}
        reworded, recontexted = self._add_cases(cases, ids, emptied, replace)
        if replace or has_every_pass:
            given = {output[:3] for output in outputs}
            remade = {key[:2] for key in given}
            absent = [key for key in stored.keys() - given if replace or key[:2] in remade]
            self.remove_outputs([stored.pop(key)[0] for key in absent if not self._is_launched(key[1])])
        if reworded or recontexted:
            # A launched candidate can be asked the new question, so its old answer just goes.
            made = {key for key in stored if key[0] in reworded and self._is_launched(key[1])}
            readers = {name for name, one in self.candidates.items() if gets_context(one.recipe)}
            made |= {key for key in stored if key[0] in recontexted and key[1] in readers}
            self._refuse_orphans(reworded, stored.keys() - made - {output[:3] for output in outputs})
            self.remove_outputs([stored[key][0] for key in made])
        self._add_outputs(outputs, stored, replace)

    def _add_cases(
        self, cases: list[CaseRow], ids: list[str], emptied: Collection[tuple[str, str]], replace: bool
    ) -> tuple[set[str], set[str]]:
        """Returns the ids of stored cases whose input has changed, and of those whose context has."""
        stored = {case.case_id: case for case in self.cases.filter(case_id__in=ids)}
        rows, replaced, reworded, recontexted = [], [], set(), set()
        for case in cases:
            tags = None if case.tags is None else list(case.tags)
            said: tuple[Any, ...] = (case.input, case.reference, tags, case.context)
            if old := stored.get(case.id):
                kept = (
                    old.input,
                    None if replace or (case.id, "reference") in emptied else old.reference,
                    [] if replace or (case.id, "tags") in emptied else old.tags,
                    None if replace or (case.id, "context") in emptied else old.context,
                )
                said = _filled(said, kept)
                if all(map(_reads_as, said, (old.input, old.reference, old.tags, old.context))):
                    continue
                if _reads_as(case.input, old.input):
                    # Kept as it is stored, since versions are compared by their stored inputs.
                    said = (old.input, *said[1:])
                elif old.input is not None and case.input is not None:
                    reworded.add(case.id)
                if plain_passages(said[3]) != plain_passages(old.context):
                    recontexted.add(case.id)
                self.changes.references_removed += said[1] is None and old.reference is not None
                position = old.position
                replaced.append(old.id)
            else:
                position, self.next_position = self.next_position, self.next_position + 1
            input, reference, tags, context = said
            stored_tags = dump_json(tags) if tags else "[]"
            rows.append(
                (case.id, position, dump_json(input), dump_json(reference), stored_tags, dump_json(context))
            )
        self._write(Case, ["case_id", "position", *CaseRow._fields[1:]], rows, replaced)
        self.changes.cases_changed += len(replaced)
        self.changes.cases_added += len(rows) - len(replaced)
        self.changes.cases_unchanged += len(cases) - len(rows)
        return reworded, recontexted

    def _refuse_orphans(self, reworded: set[str], left_behind: set[tuple[str, str, int]]) -> None:
        """An output must never be scored, or voted on, against a question that it was not asked."""
        problems = [
            Problem(
                f"case {case_id!r} has another input in this study, and the stored output of {candidate!r} "
                "answers that one. Hand in that output again, give the case a new id, or replace "
                "the study's data",
                self.file,
            )
            for case_id, candidate, _ in sorted(left_behind)
            if case_id in reworded
        ]
        if problems:
            raise BadInput(problems)

    def _add_outputs(
        self, outputs: list[OutputRow], stored: dict[Any, tuple[int, OutputRow]], replace: bool
    ) -> None:
        rows, replaced = [], []
        for output in outputs:
            if stored and (found := stored.get(output[:3])):
                id, old = found
                if _reads_as(output.value, old.value) and output.error == old.error:
                    output = output._replace(value=old.value)
                    if not replace:
                        details = (old.details or {}) | (output.details or {})
                        output = OutputRow._make(_filled(output._replace(details=details or None), old))
                    if output == old:
                        continue
                replaced.append(id)
            rows.append(() if self.is_trial else stored_form(output))
        self._write(Output, STORED_FIELDS, rows, replaced)
        self.changes.outputs_changed += len(replaced)
        self.changes.outputs_added += len(rows) - len(replaced)
        self.changes.outputs_unchanged += len(outputs) - len(rows)

    def _write(
        self,
        model: Table,
        fields: list[str],
        rows: Sequence[tuple[Any, ...]],
        replaced: list[int],
    ) -> None:
        if self.is_trial:
            return
        if rows:
            self.begin()
        self.retire(model, replaced)
        owner = (self.study.id, self.version)
        insert_rows(model, ["study", "added_in", *fields], (owner + row for row in rows))


def row_ids(rows: QuerySet[Case] | QuerySet[Candidate] | QuerySet[Output]) -> list[int]:
    return list(rows.values_list("id", flat=True))


def gets_context(recipe: dict[str, Any] | None) -> bool:
    return recipe is not None and (recipe.get("provider") == "app" or "{context}" in as_text(recipe))


def _reads_as(new: Any, old: Any) -> bool:
    return (new is None) == (old is None) and as_text(new) == as_text(old)


def _filled(new: Sequence[Any], old: Sequence[Any]) -> Any:
    """`new`, with what it does not say taken from `old`."""
    return tuple(was if said is None else said for said, was in zip(new, old, strict=True))


def _discard_staged(study: Study) -> None:
    with write():
        for model in (Case, Candidate, Output):
            rows = model.objects.filter(study_id=study.id)
            rows.filter(added_in__gt=study.dataset_version).delete()
            rows.filter(replaced_in__gt=study.dataset_version).update(replaced_in=None)
        _set(study, staging=False)


def _set(study: Study, **fields: object) -> None:
    with write():
        Study.objects.filter(id=study.id).update(**fields)
    for name, value in fields.items():
        setattr(study, name, value)
