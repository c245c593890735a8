"""The files that a table's cells may name: those in its folder, or those packed with it in a ZIP."""

import posixpath
import shutil
import tempfile
import unicodedata
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PureWindowsPath
from typing import IO

from core import limits
from evaluations.readers.decoding import check_size
from evaluations.readers.problems import Fault, OverLimit, Problems, quote_all
from evaluations.readers.rows import Source

TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".json", ".jsonl", ".ndjson", ".parquet", ".arrow", ".feather")
_OFFICE_PARTS = {"[Content_Types].xml", "xl/workbook.xml", "mimetype"}
DAMAGED = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError)
_OUTSIDE = "is outside the table's folder. Put it in that folder, or in one below"


def _relative(name: str) -> str:
    """As Windows writes a path, too."""
    return posixpath.normpath(name.replace("\\", "/"))


class Folder:
    def __init__(self, path: Path) -> None:
        self._path = path.resolve()

    def has(self, name: str) -> bool:
        try:
            return self._find(name).is_file()
        except (Fault, OSError):
            return False

    def read(self, name: str) -> bytes:
        """At most one byte past the limit."""
        path = self._find(name)
        if not self.has(name):
            raise Fault("is not in the table's folder")
        try:
            with path.open("rb") as file:
                return file.read(min(path.stat().st_size, limits.MEDIA_BYTES) + 1)
        except OSError as error:
            raise Fault(f"cannot be read: {error.strerror}") from None

    def _find(self, name: str) -> Path:
        try:
            path = (self._path / _relative(name)).resolve()
        except (OSError, RuntimeError, ValueError):
            raise Fault("is not in the table's folder") from None
        # Links are followed first, so one that leads out is outside too.
        if not path.is_relative_to(self._path):
            raise Fault(_OUTSIDE)
        return path


def check_unpacked_size(archive: zipfile.ZipFile) -> None:
    entries = archive.infolist()
    if len(entries) > limits.ZIP_FILES:
        raise OverLimit(f"holds more than the limit of {limits.ZIP_FILES:,} files")
    if sum(entry.file_size for entry in entries) > limits.UNPACKED_BYTES:
        raise unpacks_too_far()


def unpacks_too_far() -> OverLimit:
    return OverLimit(f"unpacks to more than the limit of {limits.UNPACKED_BYTES // limits.MIB:,} MiB")


class Packed:
    """A ZIP of one table and its media. Nothing is unpacked under its own name, so no name can escape."""

    def __init__(self, archive: zipfile.ZipFile) -> None:
        check_unpacked_size(archive)
        entries = [entry for entry in archive.infolist() if not entry.filename.endswith("/")]
        self._archive = archive
        self._entries = {_key(_entry_name(entry)): entry for entry in entries}
        self.table = self._find_table()

    def has(self, name: str) -> bool:
        return self._beside_table(name) in self._entries

    def read(self, name: str) -> bytes:
        """At most one byte past the limit."""
        if not self.has(name):
            raise Fault("is not in the ZIP")
        with self.open(self._beside_table(name)) as file:
            return file.read(limits.MEDIA_BYTES + 1)

    @contextmanager
    def open(self, key: str) -> Iterator[IO[bytes]]:
        entry = self._entries[key]
        # zipfile puts no bound on what one read of bzip2 or LZMA unpacks to.
        if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise Fault("is packed in an unusual way. Make the ZIP again with ordinary (Deflate) compression")
        try:
            with self._archive.open(entry) as file:
                yield file
        except DAMAGED:
            raise Fault("cannot be unpacked: the ZIP is damaged, or has a password") from None

    def _beside_table(self, name: str) -> str:
        return _key(posixpath.join(posixpath.dirname(self.table), _relative(name)))

    def _find_table(self) -> str:
        """The topmost one. macOS and Excel leave hidden files with the same suffix."""
        tables = [
            name
            for name in self._entries
            if name.lower().removesuffix(".gz").endswith(TABLE_SUFFIXES)
            and not PureWindowsPath(name).name.startswith((".", "~$"))
        ]
        if not tables:
            raise Fault("is a ZIP with no CSV, TSV, XLSX, JSON, JSON Lines, Parquet or Arrow file in it")
        top = min(name.count("/") for name in tables)
        tables = [name for name in tables if name.count("/") == top]
        if len(tables) > 1:
            raise Fault(f"is a ZIP with several tables: {quote_all(tables)}. Pack one, with its media")
        return tables[0]


def _entry_name(entry: zipfile.ZipInfo) -> str:
    """macOS writes names in UTF-8 and does not say so, which has zipfile read them as code page 437."""
    try:
        return entry.filename.encode("cp437").decode()
    except UnicodeError:
        return entry.filename


def _key(name: str) -> str:
    # macOS stores an accent apart from its letter, and a spreadsheet does not.
    return unicodedata.normalize("NFC", _relative(name))


@contextmanager
def unpacked(source: Source, folder: Path | None) -> Iterator[tuple[Source, Folder | Packed | None]]:
    """The table, and the files that its cells may name."""
    problems = Problems(source.name)
    with problems.at():
        archive = _open_zip(source)
    if archive is None:
        yield source, Folder(folder) if folder else None
        return
    with archive, tempfile.TemporaryFile() as table:
        with problems.at():
            packed = Packed(archive)
            with packed.open(packed.table) as file:
                shutil.copyfileobj(file, table)
        yield Source(f"{source.name}/{packed.table}", table), packed


def _open_zip(source: Source) -> zipfile.ZipFile | None:
    """`None` for any other file. A workbook is a ZIP too, and has a reader of its own."""
    check_size(source, limits.FILE_BYTES)
    source.stream.seek(0)
    if source.stream.read(2) != b"PK" or source.name.lower().endswith(".xlsx"):
        return None
    try:
        archive = zipfile.ZipFile(source.stream)
    except DAMAGED:
        if source.name.lower().endswith(".zip"):
            raise Fault("is a damaged ZIP") from None
        return None
    return archive if _OFFICE_PARTS.isdisjoint(archive.namelist()) else None
