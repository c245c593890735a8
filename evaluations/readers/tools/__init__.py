"""Other tools' exports, told by their content.

A tool's module has a `NAME`, `recognises(first)`, which is shown the file's first object, and
`read(file, export)`, which restates the file as Evenhand's own rows. Those then pass the same checks as any
other file's.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any, Protocol, cast

from evaluations.readers.columns import path_starts
from evaluations.readers.problems import Problems
from evaluations.readers.rows import Batch, ReadOptions, Source
from evaluations.readers.tools.files import ExportFile, open_export

if TYPE_CHECKING:
    from evaluations.readers.tools.export import Export


class Tool(Protocol):
    NAME: str

    def recognises(self, first: dict[str, Any]) -> bool: ...

    def read(self, file: ExportFile, export: "Export") -> None: ...


# Modules of this package, in the order that they are asked. A plain table imports none of them.
_TOOLS = (
    "own",
    "otlp",
    "promptfoo",
    "inspect_ai",
    "pydantic_evals",
    "label_studio",
    "arena",
    "fastchat",
    "alpaca_eval",
    "openai_batch",
    "chat",
)


def is_export(source: Source, options: ReadOptions | None = None) -> bool:
    return _recognise(source, options or ReadOptions()) is not None


def read_export(source: Source, options: ReadOptions) -> Batch | None:
    """All that the export holds, or `None` for a file that is no tool's."""
    found = _recognise(source, options)
    if found is None:
        return None
    from evaluations.readers.tools.export import Export

    tool, file = found
    export = Export(tool.NAME, options, Problems(source.name))
    with export.problems.at():
        tool.read(file, export)
        return export.batch()


def _recognise(source: Source, options: ReadOptions) -> tuple[Tool, ExportFile] | None:
    with Problems(source.name).at():
        file = open_export(source, options.encoding)
    if file is None or _is_own_row(file.first, options):
        return None
    tools = (cast(Tool, import_module(f"{__name__}.{name}")) for name in _TOOLS)
    return next(((tool, file) for tool in tools if tool.recognises(file.first)), None)


def _is_own_row(first: dict[str, Any], options: ReadOptions) -> bool:
    """Evenhand's own columns count for more than a tool's keys beside them, and so does mapping to them."""
    keys = {key.lower() for key in first}
    paths = [options.columns.get(name, "").lower() for name in ("input", "choice")]
    is_mapped = any(start in keys for path in paths for start, _ in path_starts(path))
    return keys >= {"input", "candidate"} or keys >= {"a", "b", "choice"} or is_mapped
