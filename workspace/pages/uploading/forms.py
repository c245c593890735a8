"""The forms that take a file, and corrections to how it was read."""

import hashlib
import re

from django import forms
from django.http import QueryDict

from core import limits
from workspace.pages.uploading.corrections import Corrections
from workspace.pages.uploading.roles import ROLES

KINDS = {"outputs": "Cases and outputs", "votes": "Votes", "ratings": "Ratings"}
ENCODINGS = {
    "": "Unicode (UTF-8)",
    "windows-1252": "Western European (Windows)",
    "macintosh": "Western European (Mac)",
    "windows-1250": "Central European",
    "windows-1251": "Cyrillic",
    "windows-1253": "Greek",
    "windows-1254": "Turkish",
    "windows-1255": "Hebrew",
    "windows-1256": "Arabic",
    "shift_jis": "Japanese (Shift JIS)",
    "gb18030": "Simplified Chinese",
    "big5": "Traditional Chinese",
    "euc-kr": "Korean",
    "utf-16le": "UTF-16",
}
_CHOICES = ("replace", "role_", "candidates", "export_", "lone_")
_ROLE = re.compile(r"role_([0-9]{1,9})")
_SHOWN = ("kind", "sheet", "encoding", "header_row", "paths")


class FileForm(forms.Form):
    file = forms.FileField(label="File", error_messages={"required": "Choose a file."})

    def clean(self) -> None:
        # The field keeps only the last of several.
        self.cleaned_data["files"] = files = self.files.getlist("file")
        if len(files) > limits.FILES_AT_ONCE:
            self.add_error("file", f"Send at most {limits.FILES_AT_ONCE} files at once.")


class NameForm(forms.Form):
    name = forms.CharField(
        label="Name of the new study",
        max_length=limits.NAME_CHARACTERS,
        widget=forms.TextInput({"data-quiet": True}),
    )


def read_corrections(data: QueryDict) -> Corrections:
    """Choices about columns hold only for the table whose columns the page showed."""
    kind, sheet, encoding = (data.get(name, "") for name in ("kind", "sheet", "encoding"))
    row = data.get("header_row", "")
    is_same_header = (data.get("shown_sheet"), data.get("shown_header_row", "")) == (sheet, row)
    is_same_table = is_same_header and data.get("shown_kind") == kind
    roles = {int(found[1]): data[name] for name in data if (found := _ROLE.fullmatch(name))}
    return Corrections(
        kind=kind if kind in ROLES and is_same_header else "",
        sheet=sheet,
        encoding=encoding if encoding in ENCODINGS else "",
        header_row=int(row) or None if re.fullmatch("[0-9]{1,9}", row) else None,
        paths=data.get("paths", ""),
        scale=data.get("scale", ""),
        lone_candidate=data.get("lone_candidate", ""),
        roles=roles if roles and is_same_table else None,  # type: ignore[arg-type]
        left_out=frozenset(data.getlist("offered")).difference(data.getlist("candidates")),
        export_candidates=data.get("export_candidates", ""),
        export_keys=data.get("export_keys", ""),
    )


def seen_version(data: QueryDict) -> int | None:
    """The dataset version that the page's counts were made against."""
    shown = data.get("shown_version", "")
    return int(shown) if shown.isdecimal() and len(shown) < limits.NAME_CHARACTERS else None


def shows_what_is_sent(data: QueryDict) -> bool:
    """False if a change would bring in columns or text, or remove rows, that the member has not seen."""
    if "replace" in data and data.get("shown_replacing") != replacing_key(data):
        return False
    return "shown_kind" in data and all(
        data.get(f"shown_{name}", "") == data.get(name, "") for name in _SHOWN
    )


def replacing_key(data: QueryDict) -> str:
    """It differs with each choice that changes what replacing the study's data would remove."""
    chosen = [(name, data.getlist(name)) for name in sorted(data) if name.startswith(_CHOICES)]
    return hashlib.sha256(repr(chosen).encode()).hexdigest()
