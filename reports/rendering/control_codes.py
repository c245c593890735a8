"""Users' text on one line of plain output."""

import re

# Control codes move a terminal's cursor, and direction overrides reorder the figures after them.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def visible(text: str) -> str:
    """Write the characters that would act, instead of show, as their escapes."""
    return _UNSAFE.sub(lambda found: found[0].encode("unicode_escape").decode(), text)
