"""Compiles the reviewers' catalogues for each build and editable install, so that nobody needs `msgfmt`."""

import os
from pathlib import Path
from typing import Any

from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po
from hatchling.builders.hooks.plugin.interface import BuildHookInterface

CATALOGUES = sorted(Path(__file__).parent.glob("reviews/locale/*/LC_MESSAGES/django.po"))


def compile_catalogues() -> None:
    for source in CATALOGUES:
        compiled = source.with_suffix(".mo")
        if compiled.exists() and compiled.stat().st_mtime > source.stat().st_mtime:
            continue
        # A running server or another build may be reading it.
        draft = source.with_name(f".{os.getpid()}.tmp")
        with source.open("rb") as text, draft.open("wb") as file:
            write_mo(file, read_po(text, abort_invalid=True))
        draft.replace(compiled)


class CatalogueHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        compile_catalogues()
