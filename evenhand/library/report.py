"""A report in the user's hands. Checking and drawing it are Evenhand's own, in a child process."""

import json
import os
from collections.abc import Mapping
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import Any, TypeAlias

from evenhand.library.errors import Error
from evenhand.library.local import ask
from evenhand.library.values import plain_argument

Reference: TypeAlias = "str | os.PathLike[str] | Report | Mapping[str, Any] | None"


class Report:
    """A study's report as it stood when it was made."""

    def __init__(self, text: bytes) -> None:
        self._json = text

    @cached_property
    def data(self) -> dict[str, Any]:
        """The report's JSON."""
        data: dict[str, Any] = json.loads(self._json)
        return data

    def rows(self) -> list[dict[str, Any]]:
        """A dict for each output, with its case's fields and a key for each metric."""
        outputs = [(case, output) for case in self.data["cases"] for output in case["outputs"]]
        metrics = list(dict.fromkeys(name for _, output in outputs for name in output["metrics"]))
        rows = []
        for case, output in outputs:
            row = {
                name: value for name, value in (case | output).items() if name not in ("outputs", "metrics")
            }
            rows.append(
                row | {f"metrics.{one}" if one in row else one: output["metrics"].get(one) for one in metrics}
            )
        return rows

    def to_pandas(self) -> Any:
        return import_module("pandas").DataFrame(self.rows())

    def to_polars(self) -> Any:
        return import_module("polars").DataFrame(self.rows(), infer_schema_length=None, strict=False)

    def save(self, path: str | os.PathLike[str]) -> None:
        """As `.json`, `.html`, `.csv` or `.md`. The JSON can be a later check's `reference`."""
        ask("save", report=self._json, path=os.fspath(path))

    def check(
        self, candidate: str | None = None, reference: Reference = None, **policy: Any
    ) -> dict[str, Any]:
        """The JSON of `evenhand check`."""
        return self._check(candidate, reference, policy)[0]

    def require(
        self, candidate: str | None = None, reference: Reference = None, **policy: Any
    ) -> dict[str, Any]:
        """As `check`, but raises `AssertionError` unless the result is `pass`."""
        __tracebackhide__ = True
        if missing := _missing(reference):
            raise AssertionError(missing)
        result, reasons = self._check(candidate, reference, policy)
        if result["result"] != "pass":
            raise AssertionError(reasons)
        return result

    def _check(
        self, candidate: str | None, reference: Reference, policy: dict[str, Any]
    ) -> tuple[dict[str, Any], str]:
        if missing := _missing(reference):
            raise Error(missing, 404)
        before: str | bytes | None
        if isinstance(reference, Report):
            before = reference._json
        elif isinstance(reference, Mapping):
            before = json.dumps(plain_argument(reference, "reference")).encode()
        else:
            before = None if reference is None else os.fspath(reference)
        result, reasons = ask(
            "check",
            report=self._json,
            candidate=plain_argument(candidate, "candidate"),
            reference=before,
            policy=plain_argument(policy, "policy"),
        )
        return result, reasons

    def __str__(self) -> str:
        return str(ask("render", report=self._json, format="text"))

    def __repr__(self) -> str:
        return f"<Report of {self.data['study']['name']}: {self.data['headline']}>"

    def _repr_html_(self) -> str:
        return str(ask("render", report=self._json, format="notebook"))


def _missing(reference: Reference) -> str | None:
    if not isinstance(reference, str | os.PathLike) or Path(reference).exists():
        return None
    return (
        f"There is no reference file {Path(reference).absolute()}. To make one from a run that you accept, "
        f"call report.save({os.fspath(reference)!r}) once, and commit the file."
    )
