"""The one reader behind the command line, the API and the pages.

A format's module turns bytes into a `Table`; `outputs` and `votes` turn any `Table` into a checked `Batch`.
Another tool's export, which `tools` knows, gives all that it holds whichever was asked for.
Every refusal is a `BadInput` or a `TooLarge`.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from core.values import Value
from evaluations.readers.candidates import file_stem
from evaluations.readers.columns import OUTPUTS, VOTES_OR_RATINGS
from evaluations.readers.containers import opened
from evaluations.readers.documents import read_document
from evaluations.readers.formats import open_table
from evaluations.readers.merging import merged
from evaluations.readers.named_files import Folder, Packed, unpacked
from evaluations.readers.outputs import collect_outputs
from evaluations.readers.records import records_table
from evaluations.readers.rows import Batch, CaseRow, OutputRow, ReadOptions, Source, VoteRow
from evaluations.readers.tools import is_export, read_export
from evaluations.readers.votes import collect_votes

__all__ = [
    "Batch",
    "CaseRow",
    "OutputRow",
    "ReadOptions",
    "Source",
    "VoteRow",
    "is_export",
    "open_content",
    "outputs_from_rows",
    "read_all",
    "read_document",
    "read_export",
    "read_outputs",
    "read_together",
    "read_votes",
    "votes_from_rows",
]

_DEFAULTS = ReadOptions()


@contextmanager
def open_content(source: Source, options: ReadOptions) -> Iterator[tuple[Source, Folder | Packed | None]]:
    """The table or the export, out of whatever it is packed in, and the files that its cells may name."""
    with opened(source) as content:
        content.stream.seek(0)
        # Some tools' exports are ZIPs themselves.
        if content.stream.read(2) == b"PK" and is_export(content, options):
            yield content, None
            return
        with unpacked(content, options.folder) as (table, files), opened(table) as rows:
            yield rows, files


def read_outputs(source: Source, options: ReadOptions = _DEFAULTS) -> Batch:
    """Cases and outputs from a long or a wide file, or from a ZIP of one with its media."""
    with open_content(source, options) as (content, files):
        return _export(content, options) or collect_outputs(
            open_table(content, options, OUTPUTS), options, files, file_stem(source.name)
        )


def read_votes(source: Source, options: ReadOptions = _DEFAULTS) -> Batch:
    """People's votes or ratings, or a model's verdicts, from a file."""
    with opened(source) as content:
        return _export(content, options) or collect_votes(
            open_table(content, options, VOTES_OR_RATINGS), options
        )


def read_together(files: Iterable[tuple[Source, ReadOptions]], *, votes: bool = False) -> Batch:
    """Several files as one import. `candidates` chooses among theirs, and names none."""
    batches = []
    wanted: tuple[str, ...] = ()
    for source, options in files:
        wanted = options.candidates
        options = replace(options, file_candidate=options.file_candidate or file_stem(source.name))
        batches.append((read_votes if votes else read_outputs)(source, options))
    return merged(batches, wanted)


def read_all(sources: Sequence[Source], options: ReadOptions, *, votes: bool = False) -> Batch:
    """One file or several, with the same options."""
    if len(sources) == 1:
        return (read_votes if votes else read_outputs)(sources[0], options)
    return read_together(((source, options) for source in sources), votes=votes)


def _export(content: Source, options: ReadOptions) -> Batch | None:
    return read_export(content, replace(options, candidates=()) if options.file_candidate else options)


def outputs_from_rows(rows: Sequence[Value], options: ReadOptions = _DEFAULTS, name: str = "rows") -> Batch:
    """Cases and outputs from JSON objects, which messages number from 1."""
    files = Folder(options.folder) if options.folder else None
    return collect_outputs(records_table(name, lambda: enumerate(rows, 1)), options, files)


def votes_from_rows(rows: Sequence[Value], name: str = "votes", options: ReadOptions = _DEFAULTS) -> Batch:
    """Votes, ratings or verdicts from JSON objects, which messages number from 1."""
    return collect_votes(records_table(name, lambda: enumerate(rows, 1)), options)
