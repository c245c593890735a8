"""Telling a file's format. Every table comes through `open_table`, so a new format is one more branch."""

import re
from dataclasses import replace
from functools import partial

from core import limits
from evaluations.readers.columns import Vocabulary
from evaluations.readers.decoding import check_size, text_chunks
from evaluations.readers.delimited import delimited_table
from evaluations.readers.json_text import json_records
from evaluations.readers.problems import Fault, Problems
from evaluations.readers.records import records_table
from evaluations.readers.rows import ReadOptions, Source
from evaluations.readers.table import Table
from evaluations.readers.wrapped_json import Wrapper

_ZIP = b"PK\x03\x04"
_OTHER_FILES = {
    b"\xd0\xcf\x11\xe0": "is an XLS workbook, or has a password. Save it as XLSX, without one, or as CSV",
    b"%PDF-": "is a PDF. Give a CSV, TSV, XLSX, JSON, JSON Lines or Parquet file",
}
_LINES_SUFFIXES = (".jsonl", ".ndjson")
_JSON_START = re.compile(r'\s*(\[\s*)?\{\s*"')


def open_table(source: Source, options: ReadOptions, vocabulary: Vocabulary) -> Table:
    """The file's headers and rows. Content counts for more than the suffix, which an upload may lack."""
    problems = Problems(source.name)
    with problems.at():
        check_size(source, limits.FILE_BYTES)
        source.stream.seek(0)
        start = source.stream.read(8)
        if start.startswith(_ZIP):
            from evaluations.readers.workbook import workbook_table

            return workbook_table(source, options, vocabulary, problems)
        for signature, cause in _OTHER_FILES.items():
            if start.startswith(signature):
                raise Fault(cause)
        chunks = partial(text_chunks, source, options.encoding)
        name = source.name.lower().removesuffix(".gz")
        is_lines = source.is_json_lines or name.endswith(_LINES_SUFFIXES)
        if not (is_lines or name.endswith(".json") or _JSON_START.match(next(chunks(), ""))):
            return delimited_table(source, options, vocabulary, problems)
        wrapper = Wrapper(chunks, vocabulary.anchor_headers(options.columns), problems)
        if is_lines or not (unwrapped := wrapper.unwrapped()):
            return records_table(source.name, lambda: json_records(chunks(), problems))
        return replace(records_table(source.name, unwrapped.read), notes=unwrapped.notes)
