"""Bodies that carry a file."""

from collections.abc import Sequence
from typing import Annotated

from django.core.files.uploadedfile import UploadedFile
from pydantic import Field, PlainValidator, WithJsonSchema

from core import limits
from core.schema import Input, Text
from evaluations.readers import ReadOptions, Source


def _as_source(value: object) -> Source:
    if not isinstance(value, UploadedFile) or value.file is None:
        raise ValueError("must be a file with a name, as curl's -F file=@outputs.csv sends")
    return Source(value.name or "file", value.file)


_BINARY = WithJsonSchema({"type": "string", "format": "binary"})
File = Annotated[Source, PlainValidator(_as_source), _BINARY]

# Generated clients send one file, so the schema is that of one.
Files = Annotated[list[File], Field(max_length=limits.FILES_AT_ONCE), _BINARY]


class Upload(Input):
    """The base of every body that is sent as a multipart form."""


class TableFile(Upload):
    """A file of rows, and how to read it."""

    file: Files = Field(description="CSV, TSV, XLSX, JSON, JSON Lines, Parquet or Arrow. Repeatable.")
    encoding: Text | None = Field(None, description="Such as `windows-1252`. Default: UTF-8.")
    sheet: Text | None = Field(None, description="A workbook's sheet, by name.")
    map: list[Text] = Field(
        [], description="Fits a header or a path, as in `output=result.answer`. Repeatable."
    )
    header_row: int | None = Field(None, ge=1, strict=False, description="From 1. Default: it is found.")

    def options(self, candidates: Sequence[str] = (), media: Sequence[str] = ()) -> ReadOptions:
        return ReadOptions.from_text(
            encoding=self.encoding,
            sheet=self.sheet,
            candidates=candidates,
            map=self.map,
            media=media,
            header_row=self.header_row,
        )
