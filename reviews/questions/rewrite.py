"""A corrected output. Stored as `{"text": ...}`, with the hidden names put back.

Where that changed what the reviewer wrote, `typed` holds their words, which are all that they see again.
"""

import re
from collections.abc import Callable, Sequence
from itertools import accumulate
from typing import ClassVar, cast

from core import limits
from core.values import Value
from evaluations.names.masking import MASK, WORDLESS_MASK
from reviews.questions import Question, typed_text
from reviews.questions.output_text import OutputText

_TOKEN = re.compile(rf"{re.escape(MASK)}|\w+|\W")


class Rewrite(Question):
    """Answered with a corrected text. The output sent back unchanged is no answer."""

    needs_text: ClassVar[bool] = True
    type: str = "rewrite"

    def check(self, entered: Sequence[str], output: OutputText) -> Value:
        typed = typed_text(entered[-1], limits.REWRITE_CHARACTERS, keep_indent=True) if entered else ""
        typed = typed.replace(WORDLESS_MASK, MASK)
        if typed.strip() in ("", re.sub(r"\r\n?", "\n", output.shown).strip()):
            return None
        text = _with_names(typed, output)
        return {"text": text} if text == typed else {"text": text, "typed": typed}

    def as_entered(self, value: Value, output: OutputText) -> Sequence[str]:
        stored = cast("dict[str, str]", value)
        return [stored.get("typed", stored["text"])]

    @classmethod
    def is_answer(cls, value: Value) -> bool:
        return isinstance(value, dict) and isinstance(value.get("text"), str)

    @classmethod
    def in_words(cls, value: Value) -> str:
        return cast("dict[str, str]", value)["text"]

    @classmethod
    def withheld(cls, value: Value, label_as: Callable[[str], str]) -> Value:
        return {"text": ""}


def _with_names(typed: str, output: OutputText) -> str:
    """Each mask that the reviewer kept becomes the name that it covered."""
    if MASK not in typed or not output.names:
        return typed
    from rapidfuzz.distance import Indel

    # The form starts from no more of an output than this.
    before, after = _TOKEN.findall(output.shown[: limits.REWRITE_CHARACTERS]), _TOKEN.findall(typed)
    starts, names = list(accumulate(map(len, before), initial=0)), output.name_at()
    for old, new, size in Indel.opcodes(before, after).as_matching_blocks():
        after[new : new + size] = [
            names.get(starts[place], before[place]) for place in range(old, old + size)
        ]
    text = "".join(after)
    # A mask that was moved can only be the one name that there is.
    return text.replace(MASK, output.names[0]) if len(set(output.names)) == 1 else text
