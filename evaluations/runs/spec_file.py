"""A spec run on the command line, which alone may name files, hosts and commands."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from core import limits
from core.errors import BadInput, Problem
from core.schema import parse
from evaluations.providers.operator import Operator
from evaluations.readers import Source, is_export, read_document
from evaluations.readers.tools.files import open_export
from evaluations.runs.spec import Spec


class SpecFile(NamedTuple):
    spec: Spec
    operator: Operator | None
    cases_path: Path | None


def spec_document(path: Path) -> dict[str, Any] | None:
    """The file's object, or `None` if it holds rows of outputs instead."""
    if path.is_dir():
        return None
    is_yaml = path.suffix.lower() in (".yaml", ".yml")
    may_be_json = (
        path.suffix.lower() not in (".jsonl", ".ndjson") and path.stat().st_size <= limits.DOCUMENT_BYTES
    )
    with path.open("rb") as stream:
        source = Source(path.name, stream)
        # Another tool's dataset may have `cases` too.
        if not (is_yaml or may_be_json) or is_export(source):
            return None
        if not is_yaml:
            outline = open_export(source, None)
            if outline is None or outline.first.keys().isdisjoint(("cases", "candidates")):
                return None  # Rows may hold what a spec may not, such as NaN.
        try:
            document = read_document(source)
        except BadInput as error:
            if not is_yaml and "more text follows" in str(error):
                return None  # JSON Lines under another suffix.
            raise
    if isinstance(document, dict):
        return document
    if is_yaml:
        raise BadInput(Problem("is not a spec: an object with `cases` and `candidates`", path.name))
    return None


def read_spec(path: Path, document: Mapping[str, Any]) -> SpecFile:
    fields = dict(document)
    named = {name: fields.pop(name) for name in Operator.model_fields if name in fields}
    cases_path = path.parent / fields.pop("cases") if isinstance(fields.get("cases"), str) else None
    if cases_path and not cases_path.is_file():
        raise BadInput(Problem(f"there is no file {cases_path}", path.name, column="cases"))
    operator = parse(Operator, named, file=path.name)
    # A spec's commands run beside it, wherever Evenhand was started.
    apps = {
        name: app.model_copy(update={"folder": str(path.parent.resolve() / (app.folder or ""))})
        for name, app in operator.apps.items()
        if app.command
    }
    operator = operator.model_copy(update={"apps": operator.apps | apps})
    return SpecFile(parse(Spec, fields, file=path.name), operator, cases_path)
