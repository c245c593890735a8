"""Reading the files and folders that a user names, with no database."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from core.errors import BadInput, Problem
from evaluations.readers import read_outputs, read_together, read_votes
from evaluations.readers.candidates import file_stem
from evaluations.readers.named_files import TABLE_SUFFIXES
from evaluations.readers.rows import Batch, ReadOptions, Source

_DATA_SUFFIXES = (*TABLE_SUFFIXES, ".eval", ".yaml", ".yml")


def default_study_name(paths: Sequence[Path]) -> str:
    """A file's stem, or the name of the folder that several came from."""
    first = paths[0]
    if first.is_dir():
        return first.resolve().name
    return file_stem(first.name) if len(paths) == 1 else first.resolve().parent.name


def read_files(paths: Sequence[Path], reading: ReadOptions, *, votes: bool = False) -> Batch:
    files = list(dict.fromkeys(file for path in paths for file in _files_at(path)))
    if len(files) == 1:
        return _read_file(files[0], reading, votes=votes)

    # `old/results.csv` and `new/results.csv` are told apart by their folders.
    places = {(file_stem(file.name), file.resolve().parent) for file in files}
    folders = Counter(stem for stem, _ in places)

    def candidate(file: Path) -> str:
        stem, folder = file_stem(file.name), file.resolve().parent.name
        return stem if folders[stem] == 1 else folder if len(folders) == 1 else f"{folder}/{stem}"

    def opened() -> Iterator[tuple[Source, ReadOptions]]:
        for file in files:
            with file.open("rb") as stream:
                options = replace(reading, folder=file.parent, file_candidate=candidate(file))
                yield Source(file.name, stream), options

    return read_together(opened(), votes=votes)


def _files_at(path: Path) -> list[Path]:
    """Of a folder, the data files directly in it. Pydantic Evals saves a schema beside each dataset."""
    if not path.is_dir():
        return [path]
    files = [
        file
        for file in sorted(path.iterdir())
        if file.is_file()
        and file.name.lower().removesuffix(".gz").endswith(_DATA_SUFFIXES)
        and not (file.name.startswith((".", "~$")) or file.name.endswith("_schema.json"))
    ]
    if not files:
        raise BadInput(Problem(f"holds no file that ends in {', '.join(_DATA_SUFFIXES)}", str(path)))
    return files


def _read_file(path: Path, reading: ReadOptions, *, votes: bool = False) -> Batch:
    reading = replace(reading, folder=path.parent)
    with path.open("rb") as stream:
        return (read_votes if votes else read_outputs)(Source(path.name, stream), reading)
