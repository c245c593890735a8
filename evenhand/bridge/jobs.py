"""One call of `evenhand.evaluate`, from reading its cases to its report."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic_core import to_json

from core.errors import BadInput, Problem
from core.schema import Name, Options, Text, check_name, parse
from core.values import Value, storable
from evaluations.readers import Batch, OutputRow, ReadOptions, outputs_from_rows
from evaluations.runs.spec import overridden, with_default_judges
from evaluations.runs.spec_file import read_spec
from evaluations.scoring.method import uses_judges
from evenhand.bridge import file_rows, scratch
from evenhand.cli.reading import default_study_name, read_files

if TYPE_CHECKING:  # Django has to start first.
    from evenhand.bridge.studies import Store

CALL = "evaluate()"
_CHECKED_EARLY = {"candidates", "incumbent"}


class Reading(Options):
    map: dict[Text, Text] = {}
    sheet: Text | None = None
    encoding: Text | None = None
    media: list[Text] = []
    header_row: int | None = None
    team: Name | None = None


class Job:
    def __init__(self, parent: Callable[..., Any]) -> None:
        self._parent, self._say = parent, partial(parent, "say")
        self._batch: Batch | None = None

    def prepare(
        self,
        source: str | list[Value] | None,
        spec: dict[str, Any],
        columns: list[str],
        functions: list[str],
        study: str | None,
        here: bool,
    ) -> dict[str, Any]:
        """Refuses all that it can before the user's functions run, since they may be slow or cost money."""
        given = parse(Reading, {name: spec.pop(name) for name in Reading.model_fields if name in spec})
        if "name" in spec:
            raise BadInput("is not a known field. The study's name is study=", field="name")
        if given.team and not (study and here):
            raise BadInput("goes with a study on this machine", field="team")
        self._spec, self._operator, _ = read_spec(Path(CALL), spec)
        self._spec = overridden(self._spec, {})
        self._functions = [check_name(name, field="candidates") for name in functions]
        if source is None and (functions or study is None):
            raise BadInput("are needed, unless a study's own outputs are to be scored", field="cases")
        named = default_study_name([Path(source)]) if isinstance(source, str) else "cases"
        reading = ReadOptions(
            given.encoding,
            given.sheet,
            tuple(columns),
            given.map,
            tuple(given.media),
            header_row=given.header_row,
        )
        self._name, self._team = check_name(named if study is None else study, field="study"), given.team
        self._is_here, self._keeps = here, study is not None
        if here and self._keeps:
            reading = self._store.recalling(reading)
        if not self._keeps and uses_judges(self._spec):
            judges = with_default_judges(self._spec).judges
            if taught := [one.model_dump(exclude_defaults=True) for one in judges if one.is_taught]:
                self._store.add_judges(self._parent("copy_judges", taught))
        if source is not None:
            self._read(source, reading)
        batch = self._batch or Batch("")
        if here and functions and (spec.keys() & _CHECKED_EARLY or uses_judges(self._spec)):
            self._store.check_calls(self._spec, self._operator, self._with_stand_ins(batch))
        return {
            "cases": [
                (one.id, file_rows.with_bytes(one.input, batch), one.context)
                for one in batch.cases
                if functions
            ],
            "passes": self._spec.repeat_n,
            "concurrency": self._spec.concurrency,
            "spec": spec,
        }

    def warm_up(self) -> object:
        return self._is_here and self._store

    @cached_property
    def _store(self) -> "Store":
        (scratch.start_kept if self._keeps else scratch.start_empty)()
        from evenhand.bridge.studies import Store

        return Store(self._name, self._team, self._say)

    def _read(self, source: str | list[Value], reading: ReadOptions) -> None:
        if isinstance(source, str):
            batch = read_files([Path(source)], reading)
        else:
            batch = outputs_from_rows(source, replace(reading, folder=Path.cwd()), "cases")
        if taken := {one.candidate for one in batch.outputs}.intersection(self._functions):
            raise BadInput(
                Problem(f"has outputs of {min(taken)!r}. Give the function another name", batch.name)
            )
        if self._functions and (bare := next((one for one in batch.cases if one.input is None), None)):
            raise BadInput(Problem(f"case {bare.id!r} has no input to give a function", batch.name))
        for note in batch.notes:
            self._say(note)
        self._batch = replace(batch, notes=[], has_every_pass=bool(self._functions))

    def _with_stand_ins(self, batch: Batch) -> Batch:
        outputs = [OutputRow(batch.cases[0].id, name, 1, "") for name in self._functions]
        return replace(batch, outputs=[*batch.outputs, *outputs])

    def add_outputs(self, rows: list[dict[str, Any]]) -> None:
        """An answer that cannot be stored fails its own case."""
        assert self._batch
        try:
            made = [outputs_from_rows(rows)]
        except BadInput:
            made = list(map(_one_output, rows))
        for one in made:
            self._batch.outputs += one.outputs
            self._batch.media |= one.media
            self._batch.cited_media |= one.cited_media

    def store(self) -> None:
        if self._batch:
            self._store.add(self._batch)
            self._batch = None

    def evaluate(self) -> bytes:
        if self._functions:  # Their outputs are kept, whatever is refused from here on.
            self.store()
        batch, self._batch = self._batch, None
        report: bytes = self._store.evaluate(
            self._spec, self._operator, batch, self._parent, bool(self._functions)
        )
        return report

    def pack(self) -> dict[str, Any]:
        """The rows as a file for a server."""
        batch, self._batch = self._batch or Batch(""), None
        path = scratch.folder() / "outputs.jsonl"
        with path.open("wb") as file:
            file.writelines(to_json(row) + b"\n" for row in file_rows.long_rows(batch))
        return {
            "file": str(path) if batch.cases else None,
            "replace_passes": batch.has_every_pass,
            "votes": file_rows.vote_rows(batch),
            "name": batch.name,
        }


def _one_output(row: dict[str, Any]) -> Batch:
    try:
        return outputs_from_rows([row])
    except BadInput as error:
        fault = error.problems[0]
        cause = row.get("error") or f"The function's answer is not usable: {fault.column} {fault.cause}"
        key = {name: row[name] for name in ("id", "candidate", "pass")}
        return outputs_from_rows([key | {"error": storable(str(cause))[:10_000]}])
