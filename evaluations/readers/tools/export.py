"""An export restated as Evenhand's own rows, and the checked batch that they make."""

import sys
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from core import limits
from core.values import Value
from evaluations.readers import cells
from evaluations.readers.cases import derived_id
from evaluations.readers.grid import too_many_rows
from evaluations.readers.outputs import collect_outputs
from evaluations.readers.problems import Fault, Problems, quote, quote_all
from evaluations.readers.records import Records, records_table
from evaluations.readers.rows import Batch, ReadOptions, Unclaimed
from evaluations.readers.tools.fields import TRUNCATED
from evaluations.readers.votes import collect_votes

Row = dict[str, Any]

UNCLAIMED = "(unclaimed)"
"""The candidate of a failure whose file does not say whose it is."""


def id_of(given: Value, column: str) -> str:
    """The id that a case with this input has in any file without ids."""
    return derived_id(cells.checked_value(given, column))


class Export:
    def __init__(self, tool: str, options: ReadOptions, problems: Problems) -> None:
        self.options, self.problems = options, problems
        self.notes = [f"Recognised the format: {tool}."]
        self.rows: list[tuple[int, Row]] = []
        self.requested_model: str | None = None
        self.snapshots: dict[str, str] = {}
        """The dated model behind each candidate whose name lost its date."""
        self._votes: list[tuple[int, Row]] = []
        self._verdicts: list[tuple[int, Row]] = []
        self._seen: dict[tuple[str, str], list[Value]] = {}
        self._tallies: Counter[str] = Counter()
        self._wanted = tuple(map(cells.composed, options.candidates))
        self._mapped: Sequence[str] = ()
        self.number = 0
        """Of the object that is being read."""

    def each(self, records: Records, take: Callable[[Row], None]) -> None:
        """Hand each object to `take`. What it adds, or finds wrong, gets that object's number."""
        for count, (self.number, record) in enumerate(records, 1):
            try:
                if max(count, len(self.rows), len(self._votes), len(self._verdicts)) > limits.ROWS:
                    raise too_many_rows()
                if not isinstance(record, dict):
                    raise Fault("is not an object")
                take(record)
            except Fault as fault:
                self.problems.add(self.number, fault)
        self.problems.raise_any()

    def add(self, row: Row) -> None:
        """A case or an output, with the keys of a long file."""
        self.rows.append((self.number, row))

    def add_compared(self, case: str, given: Value, candidate: str, output: Value) -> None:
        """An output that its file repeats with each comparison. Another text is another pass."""
        seen = self._seen.setdefault((case, candidate), [])
        if cells.checked_value(output) in seen:
            return
        if len(seen) == limits.PASSES:
            self.tally(f"Outputs left out, past {limits.PASSES} different ones for a case and candidate")
            return
        seen.append(output)
        self.add({"id": case, "input": given, "candidate": candidate, "output": output, "pass": len(seen)})

    def add_vote(self, case: str, a: str, b: str, choice: str, reviewer: object) -> None:
        self._add_choice(self._votes, {"case": case, "a": a, "b": b, "choice": choice, "reviewer": reviewer})

    def add_verdict(self, case: str, a: str, b: str, choice: str, judge: str) -> None:
        self._add_choice(self._verdicts, {"case": case, "a": a, "b": b, "choice": choice, "judge": judge})

    def _add_choice(self, rows: list[tuple[int, Row]], row: Row) -> None:
        if row["a"] == row["b"]:
            self.tally("Comparisons of a candidate with itself, left out")
        elif not self._wanted or (row["a"] in self._wanted and row["b"] in self._wanted):
            rows.append((self.number, row))

    def tally(self, what: str) -> None:
        """Count something for a note."""
        self._tallies[what] += 1

    def given_names(self, count: int) -> tuple[str, ...] | None:
        """`--candidates`, if it has `count` names. It then names the candidates, and chooses none."""
        if len(self.options.candidates) != count:
            return None
        self._wanted = ()
        return self.options.candidates

    def only_candidate(self, name: object, column: str) -> str:
        """For an export of one candidate's run."""
        if given := self.given_names(1):
            return given[0]
        if found := cells.name(name, column):
            return found
        raise Fault(f"has no {quote(column)} to name its candidate. Name it with --candidates NAME")

    def mapping(self, *names: str) -> Mapping[str, str]:
        """`--map`, for a tool whose users choose some keys themselves."""
        self._mapped = names
        self._check_mapping()
        return self.options.columns

    def _check_mapping(self) -> None:
        if unknown := [name for name in self.options.columns if name not in self._mapped]:
            known = f"only {', '.join(self._mapped)}" if self._mapped else "nothing"
            raise Fault(f"--map names {quote_all(unknown)}, but in this format {known} can be mapped")

    def batch(self) -> Batch:
        self._check_mapping()
        name = self.problems.file
        if not (self.rows or self._votes or self._verdicts):
            raise Fault("holds no cases, outputs or votes")
        batch = Batch(name)
        if self.rows:
            options = replace(self.options, candidates=self._wanted, columns={}, media=(), earlier_roles={})
            batch = collect_outputs(records_table(name, lambda: self.rows), options)
        for rows in filter(None, (self._votes, self._verdicts)):
            batch.votes += collect_votes(records_table(name, rows.copy), ReadOptions()).votes
        if failures := [output for output in batch.outputs if output.candidate == UNCLAIMED]:
            batch.unclaimed = [Unclaimed(name, failures)]
            batch.outputs = [output for output in batch.outputs if output.candidate != UNCLAIMED]
        for at, output in enumerate(batch.outputs):
            details: Row = {}
            if snapshot := self.snapshots.get(output.candidate):
                details["snapshot"] = snapshot
            if output.error and output.error.startswith(TRUNCATED):
                details["call"] = {"truncated": True}
            if details:
                batch.outputs[at] = output._replace(details=(output.details or {}) | details)
        batch.requested_model = self.requested_model
        batch.notes = self.notes + batch.notes + self._closing_notes()
        return batch

    def _closing_notes(self) -> list[str]:
        notes = [f"{what}: {count:,}." for what, count in self._tallies.items()]
        names = dict.fromkeys(name for _, row in self.rows for name in row.get("imported_scores") or ())
        if names:
            notes.append(f"Kept these as imported scores, for --metric imported.NAME: {quote_all(names)}.")
        return notes


def imported_scores(tool: str, scores: Mapping[str, Any]) -> dict[str, float]:
    """Those that are numbers or truth values. Tools write NaN for an output that they could not score."""
    return {
        sys.intern(f"{tool}/{name}"): float(score)
        for name, score in scores.items()
        if isinstance(score, int | float) and abs(score) <= sys.float_info.max
    }
