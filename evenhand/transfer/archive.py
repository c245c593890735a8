"""A backup: one ZIP file of the database (as SQLite), the server's secret and the media."""

import shutil
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from django.conf import settings
from django.core.files import File
from django.core.files.storage import Storage, default_storage

from core.address import running_server_url
from core.errors import BadInput, Conflict, Problem
from core.files import scratch_folder, whole_file
from core.home import DATABASE_FILE, SECRET_FILE, replace_secret
from evaluations.deletion_marks import Deleted, snapshot
from evenhand.transfer.tables import load_tables, require_unused, save_tables, standing_studies

_MEDIA = "media/"


def write_backup(path: Path) -> None:
    """`path` appears only when the backup is whole, and only its owner can read it."""
    if path.exists():
        raise Conflict(f"{path} exists, and a backup never replaces a file. Choose another name.")
    while True:
        # A study that is deleted meanwhile takes its media along. The next copy is without it.
        with suppress(Deleted):
            return _write(path)


def _write(path: Path) -> None:
    with whole_file(path, mode=0o600) as file, scratch_folder(path.parent) as folder:
        database = folder / DATABASE_FILE
        save_tables(database)
        with (
            snapshot(standing_studies(database)),
            zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        ):
            archive.write(database, DATABASE_FILE)
            archive.writestr(SECRET_FILE, settings.SECRET_KEY)
            # Media is stored before any row names it, so listing it last misses nothing.
            for name in stored_names(default_storage):
                _add_media(archive, name)


def _add_media(archive: zipfile.ZipFile, name: str) -> None:
    with (
        suppress(FileNotFoundError),  # Deleted since it was listed, as an upload is once it is imported.
        default_storage.open(name) as media,
        archive.open(_MEDIA + name, "w", force_zip64=True) as member,
    ):
        shutil.copyfileobj(media, member)


def restore_backup(path: Path) -> None:
    """The rows go in last and in one transaction, so a restore that fails can be run again."""
    require_unused()
    if url := running_server_url():
        raise Conflict(f"Stop the server at {url} first: it would keep the secret that it started with.")
    with scratch_folder(settings.HOME) as folder:
        try:
            with zipfile.ZipFile(path) as archive:
                secret = archive.read(SECRET_FILE).decode()
                database = Path(archive.extract(DATABASE_FILE, folder))
                for member in archive.namelist():
                    name = member.removeprefix(_MEDIA)
                    if name != member:
                        _restore_media(name, Path(archive.extract(member, folder)))
        except (zipfile.BadZipFile, zlib.error, KeyError, EOFError):
            raise BadInput(Problem("is damaged, or is not a backup made by Evenhand", path.name)) from None
        replace_secret(secret)
        load_tables(database)


def _restore_media(name: str, extracted: Path) -> None:
    # A restore that ran out of room leaves part of a file.
    if not default_storage.exists(name) or default_storage.size(name) != extracted.stat().st_size:
        default_storage.delete(name)
        with extracted.open("rb") as media:
            default_storage.save(name, File(media))
    extracted.unlink()


def stored_names(storage: Storage, folder: str = "") -> Iterator[str]:
    try:
        folders, files = storage.listdir(folder)
    except FileNotFoundError:
        return
    yield from (folder + name for name in files)
    for name in folders:
        yield from stored_names(storage, f"{folder}{name}/")
