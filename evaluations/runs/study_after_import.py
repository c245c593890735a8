"""A study as it will stand once some rows are imported, so that checks come before anything is stored."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import cached_property

from django.db.models import TextField
from django.db.models.functions import Cast

from core.db import batches
from core.media import KEY, media_in
from evaluations.dataset import IDS_PER_QUERY, has_references, load_candidates, walk_outputs
from evaluations.models import Candidate, Case, Output, Study
from evaluations.readers.rows import Batch, CaseRow, OutputRow

# Whether each output of a case is an answer and not an error, by candidate and pass.
Outline = dict[tuple[str, int], bool]


class StudyAfterImport:
    def __init__(self, study: Study | None, batch: Batch | None = None, version: int | None = None) -> None:
        self.study = study
        self._batch = batch or Batch("")
        self._at = (study.id, version or study.dataset_version) if study else ("", 0)

    @property
    def brings_rows(self) -> bool:
        return bool(self._batch.cases or self._batch.outputs)

    @cached_property
    def stored(self) -> dict[str, Candidate]:
        return load_candidates(*self._at)

    @cached_property
    def names(self) -> list[str]:
        return list(dict.fromkeys([*self.stored, *(output.candidate for output in self._batch.outputs)]))

    @cached_property
    def has_references(self) -> bool:
        if any(case.reference is not None for case in self._batch.cases):
            return True
        if not self._batch.emptied:
            return has_references(*self._at)
        held = Case.objects.at(*self._at).filter(reference__isnull=False).values_list("case_id", flat=True)
        return any((case_id, "reference") not in self._batch.emptied for case_id in held)

    @property
    def has_cases(self) -> bool:
        return bool(self._batch.cases) or Case.objects.at(*self._at).exists()

    def is_observed(self, name: str) -> bool:
        return self.stored[name].recipe is None if name in self.stored else name in self.names

    def media_types(self) -> set[str]:
        """The database picks out the few values that may hold any, so that the rest are never decoded."""
        values = [[case.input, case.reference] for case in self._batch.cases]
        values += [[output.value] for output in self._batch.outputs]
        tables: list[tuple[type[Case | Output], str]] = [
            (Case, "input"),
            (Case, "reference"),
            (Output, "value"),
        ]
        for table, column in tables:
            rows = table.objects.at(*self._at).alias(text=Cast(column, TextField()))
            values += [[value] for value in rows.filter(text__contains=KEY).values_list(column, flat=True)]
        return {media.type for value in values for media in media_in(value)}

    @cached_property
    def case_ids(self) -> list[str]:
        stored = Case.objects.at(*self._at).order_by("position").values_list("case_id", flat=True)
        return list(dict.fromkeys([*stored, *(case.id for case in self._batch.cases)]))

    def outlines(self) -> Iterator[Outline]:
        """Each case's outputs without their text, which is several times quicker than `cases`."""
        handed_in: defaultdict[str, Outline] = defaultdict(dict)
        for one in self._batch.outputs:
            handed_in[one.case_id][one.candidate, one.pass_number] = one.error is None
        rows = Output.objects.at(*self._at).values_list("case_id", "candidate", "pass_number", "digest")
        for ids in batches(self.case_ids, IDS_PER_QUERY):
            stored: defaultdict[str, Outline] = defaultdict(dict)
            for case_id, candidate, number, digest in rows.filter(case_id__in=ids):
                stored[case_id][candidate, number] = digest != ""
            yield from (stored[case_id] | handed_in.get(case_id, {}) for case_id in ids)

    def cases(self, only: Collection[str] | None = None) -> Iterator[tuple[CaseRow, list[OutputRow]]]:
        cases = {case.id: case for case in self._batch.cases if only is None or case.id in only}
        outputs = defaultdict(list)
        for output in self._batch.outputs:
            outputs[output.case_id].append(output)
        for case, found in walk_outputs(*self._at, only):
            emptied = [name for name in ("reference", "context") if (case.id, name) in self._batch.emptied]
            case = case._replace(**dict.fromkeys(emptied))  # type: ignore[arg-type]
            if new := cases.pop(case.id, None):
                case = case._replace(
                    **{name: said for name, said in new._asdict().items() if said is not None}
                )
            merged = {output[:3]: output for output in [*(row for _, row in found), *outputs[case.id]]}
            yield case, list(merged.values())
        yield from ((case, outputs[case.id]) for case in cases.values())
