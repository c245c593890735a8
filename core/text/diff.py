"""Marks the words in which two values differ. Conversations are compared turn by turn."""

import re
from collections.abc import Iterator
from html import escape

from core.media import as_media, without_media
from core.text.media import Addresses, media_after
from core.text.transcript import Step, step_html
from core.text.values import conversation_in
from core.text.words import say
from core.values import Value, as_text

# Aligning takes time and memory in the product of the lengths, so past this the whole middle is marked.
ALIGNED_WORDS = 20_000

# Chinese and Japanese put no spaces between words, so each of their characters stands alone.
_WORD = re.compile(r"[^\W\u3040-\u30ff\u3400-\u9fff]+(?:[.,'’]\w+)*|\s+|.", re.S)


def render_diff(
    a: Value, b: Value, addresses_a: Addresses | None = None, addresses_b: Addresses | None = None
) -> tuple[str, str]:
    """Each value whole, with what the other lacks marked. Neither is treated as the original."""
    steps_a, steps_b = conversation_in(a), conversation_in(b)
    if steps_a and steps_b:
        marked = _diff_runs(steps_a, steps_b)
    else:
        marked = _in_paragraphs(_diff_words(_words_of(a, addresses_a), _words_of(b, addresses_b)))
    return (
        f'<div class="rich">{marked[0]}{media_after(a, addresses_a)}</div>',
        f'<div class="rich">{marked[1]}{media_after(b, addresses_b)}</div>',
    )


def _diff_words(a: str, b: str) -> list[str]:
    # An alignment can depend on which text comes first; the marks must not depend on the sides.
    if a > b:
        return _diff_words(b, a)[::-1]
    words = _WORD.findall(a), _WORD.findall(b)
    shared = _shared_runs(*words)
    return [_mark(words[side], [(run[side], run[2]) for run in shared]) for side in (0, 1)]


def _diff_runs(a: list[Step], b: list[Step]) -> list[str]:
    """Equal steps are matched first, and between those, steps of the same speaker or tool."""
    keys = [[repr((step.kind, step.label, step.texts)) for step in steps] for steps in (a, b)]
    if keys[0] > keys[1]:
        return _diff_runs(b, a)[::-1]
    drawn: list[list[str]] = [[], []]
    for same, some_a, some_b in _aligned(a, b, *keys):
        if same:
            plain = "".join(_step(step, *map(escape, step.texts)) for step in some_a)
            summary = f"<summary>{say('The same in both:')} {len(some_a)}</summary>"
            pieces = [f'<details class="alike">{summary}{plain}</details>\n'] * 2
        else:
            pieces = _diff_steps(some_a, some_b)
        for side, piece in zip(drawn, pieces, strict=True):
            side.append(piece)
    return list(map("".join, drawn))


def _diff_steps(a: list[Step], b: list[Step]) -> list[str]:
    drawn: list[list[str]] = [[], []]
    for paired, *sides in _aligned(a, b, *([step.kind + step.label for step in steps] for steps in (a, b))):
        for number, steps in enumerate([] if paired else sides):
            drawn[number] += [
                _step(step, *(_mark([text], [(1, 0)]) for text in step.texts), changed=True) for step in steps
            ]
        for both in zip(*sides, strict=True) if paired else ():
            bodies, extras = map(_diff_words, both[0].texts, both[1].texts)
            # A result is folded, so its call's name says that there is something to open.
            changed = both[0].extra != both[1].extra
            for number, step in enumerate(both):
                drawn[number].append(_step(step, bodies[number], extras[number], changed=changed))
    return list(map("".join, drawn))


def _aligned(
    a: list[Step], b: list[Step], keys_a: list[str], keys_b: list[str]
) -> Iterator[tuple[bool, list[Step], list[Step]]]:
    """Stretches whose keys match, and the stretches between them."""
    done_a = done_b = 0
    for start_a, start_b, size in _shared_runs(keys_a, keys_b):
        yield False, a[done_a:start_a], b[done_b:start_b]
        done_a, done_b = start_a + size, start_b + size
        if size:
            yield True, a[start_a:done_a], b[start_b:done_b]


def _step(step: Step, body: str, extra: str, *, changed: bool = False) -> str:
    if step.kind == "message":
        body, extra = "".join(_in_paragraphs([body, extra] if extra else [body])), ""
    return step_html(step, body, extra, changed=changed)


def _in_paragraphs(pieces: list[str]) -> list[str]:
    return [f'<p dir="auto">{html}</p>' for html in pieces]


def _words_of(value: Value, addresses: Addresses | None) -> str:
    return "" if addresses and as_media(value) else as_text(without_media(value), indent=2)


def _shared_runs(a: list[str], b: list[str]) -> list[tuple[int, int, int]]:
    """Where each run of shared words starts in a and in b, and its length."""
    from rapidfuzz.distance import Indel, Postfix, Prefix

    head = Prefix.similarity(a, b)
    tail = Postfix.similarity(a[head:], b[head:])
    middle_a, middle_b = a[head : len(a) - tail], b[head : len(b) - tail]
    runs = [(0, 0, head)]
    if max(len(middle_a), len(middle_b)) <= ALIGNED_WORDS:
        for block in Indel.editops(middle_a, middle_b).as_matching_blocks():
            # A lone space between two changes would only break the mark into pieces.
            if "".join(middle_a[block.a : block.a + block.size]) not in ("", " "):
                runs.append((head + block.a, head + block.b, block.size))
    return [*runs, (len(a) - tail, len(b) - tail, tail)]


def _mark(words: list[str], shared: list[tuple[int, int]]) -> str:
    parts = []
    position = 0
    for start, size in shared:
        changed = escape("".join(words[position:start]))
        # White space is marked only where nothing else differs.
        if core := changed.strip() or changed:
            parts.append(changed.replace(core, f"<mark>{core}</mark>", 1))
        position = start + size
        parts.append(escape("".join(words[start:position])))
    return "".join(parts)
