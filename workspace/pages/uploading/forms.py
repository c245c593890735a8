"""The forms that take a file, and corrections to how it was read."""

import hashlib

from django import forms
from django.http import QueryDict

from core import limits
from workspace.pages.uploading.corrections import Corrections
from workspace.pages.uploading.roles import ROLES

KINDS = {"outputs": "Cases and outputs", "votes": "Votes"}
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
_CHOICES = ("replace", "role_", "candidates", "export_")


class FileForm(forms.Form):
    file = forms.FileField(label="File", error_messages={"required": "Choose a file."})

    def clean(self) -> None:
        # Several can be dropped at once, and Django would keep the last without a word.
        if len(self.files.getlist("file")) > 1:
            self.add_error("file", "Send one file at a time. Add the others under the study's Data tab.")


class NameForm(forms.Form):
    name = forms.CharField(
        label="Name of the new study",
        max_length=limits.NAME_CHARACTERS,
        widget=forms.TextInput({"data-quiet": True}),
    )


def read_corrections(data: QueryDict) -> Corrections:
    """Choices about columns hold only for the kind and the sheet whose columns the page showed."""
    kind, sheet, encoding = (data.get(name, "") for name in ("kind", "sheet", "encoding"))
    is_same_table = (data.get("shown_kind"), data.get("shown_sheet")) == (kind, sheet)
    roles = {at: data[f"role_{at}"] for at in range(limits.COLUMNS) if f"role_{at}" in data}
    return Corrections(
        kind=kind if kind in ROLES and data.get("shown_sheet") == sheet else "",
        sheet=sheet,
        encoding=encoding if encoding in ENCODINGS else "",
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
    return all(data.get(f"shown_{name}") == data.get(name, "") for name in ("kind", "sheet", "encoding"))


def replacing_key(data: QueryDict) -> str:
    """It differs with each choice that changes what replacing the study's data would remove."""
    chosen = [(name, data.getlist(name)) for name in sorted(data) if name.startswith(_CHOICES)]
    return hashlib.sha256(repr(chosen).encode()).hexdigest()
