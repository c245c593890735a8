"""The code in each row, which ties it to one of a link's pairs and to the text that the row showed."""

import re
from collections.abc import Mapping
from typing import NamedTuple
from unicodedata import normalize

from core.tokens import keyed_digest, make_token, read_token

_PURPOSE = "workbook row"
# XLSX has these for characters that XML cannot hold. Programs differ in when they undo them.
_ESCAPE = re.compile(r"_(?=x[0-9A-Fa-f]{4}_)")
_PICTURES = {code: 0x2400 + code for code in range(32)} | {
    9: 9,
    10: 10,
    13: 10,
    0xFFFE: 0xFFFD,
    0xFFFF: 0xFFFD,
}
_UNSEEN = re.compile(r"[\s\x7f-\x9f\u200b-\u200f\ufeff]+")


class Code(NamedTuple):
    link_id: str
    position: int
    digest: str


def make_code(link_id: str, position: int, texts: Mapping[str, str]) -> str:
    return make_token(_PURPOSE, f"{position}-{link_id.removeprefix('ln_')}-{digest_of(texts)}-")


def read_code(cell: str) -> Code | None:
    """`None` unless this server made it."""
    text = read_token(_PURPOSE, cell.strip().lower())
    if text is None:
        return None
    position, link, digest, _ = text.split("-")
    return Code(f"ln_{link}", int(position), digest)


def digest_of(texts: Mapping[str, str]) -> str:
    """By column. It is blind to what saving in another program may change."""
    seen = ((name, normalize("NFC", _UNSEEN.sub("", text))) for name, text in sorted(texts.items()))
    return keyed_digest(_PURPOSE, "".join(f"{name} {text}\n" for name, text in seen if text)).hex()[:12]


def without_escapes(text: str) -> str:
    """A control character becomes its picture, and what only looks like an escape gets an unseen break."""
    text = text.replace("\r\n", "\n").translate(_PICTURES)
    return _ESCAPE.sub("_\u200b", text)
