"""Writing the files that the readers' tests read, with writers that share no code with the readers."""

import csv
import io
import json
import zipfile

import openpyxl
import pytest

from core import limits
from core.errors import BadInput
from evaluations.readers import ReadOptions, Source, read_outputs, read_votes


def source(content, name="file.csv"):
    return Source(name, io.BytesIO(content.encode() if isinstance(content, str) else content))


def outputs(content, name="file.csv", **options):
    return read_outputs(source(content, name), ReadOptions(**options))


def votes(content, name="file.csv", **options):
    return read_votes(source(content, name), ReadOptions(**options))


def refusal(read, *args, kind=BadInput, **options):
    with pytest.raises(kind) as caught:
        read(*args, **options)
    return caught.value


def places(error):
    return [(problem.row, problem.column) for problem in error.problems]


def contents(batch):
    return batch.cases, batch.outputs, [vote._replace(row=None) for vote in batch.votes]


def as_csv(rows, **dialect):
    text = io.StringIO(newline="")
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def as_lines(records):
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)


def as_xlsx(change=None, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    if change:
        change(book)
    content = io.BytesIO()
    book.save(content)
    return content.getvalue()


def repacked(workbook, parts):
    """The workbook with each named part passed through a function of its bytes."""
    content = io.BytesIO()
    with (
        zipfile.ZipFile(io.BytesIO(workbook)) as old,
        zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as new,
    ):
        for name in dict.fromkeys([*old.namelist(), *parts]):
            part = old.read(name) if name in old.namelist() else b""
            new.writestr(name, parts[name](part) if name in parts else part)
    return content.getvalue()


def damage(content, rng):
    content = bytearray(content)
    for _ in range(rng.randint(1, 3)):
        at = rng.randrange(len(content) + 1)
        content[at : at + rng.randint(0, 4)] = rng.choices(
            b'",;\r\n{}[]:<>/&*!-\\ 09eA\x00\xff', k=rng.randint(0, 3)
        )
    return bytes(content)


CROWD = [{"input": "q", "candidate": f"c{n}", "output": "x"} for n in range(limits.CANDIDATES + 1)]
