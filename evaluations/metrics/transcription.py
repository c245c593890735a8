"""Error rates for transcripts.

jiwer cuts the text up. The edits are counted by rapidfuzz, as they are inside jiwer, but without building the
alignment that a rate does not need.
"""

from collections.abc import Sequence

from evaluations.metrics.distance import edit_distance
from evaluations.metrics.registry import Counted, Counts, metric
from evaluations.metrics.text import folded, unicode_pattern, words


def _rate(counts: Counts) -> float:
    edits, length = counts
    # As in jiwer, each word made up on silence counts as a whole error.
    return edits / max(length, 1)


def _errors(output: Sequence[str], reference: Sequence[str], written: str) -> Counted | None:
    if written.strip() and not reference:
        return None  # Normalising left nothing of it.
    counts = (edit_distance(output, reference), len(reference))
    return Counted(_rate(counts), counts)


def _plain(text: str) -> str:
    return " ".join(unicode_pattern(r"\p{P}+").sub("", folded(text)).split())


@metric(library="jiwer", lower_is_better=True, pool=_rate)
def wer(output: str, reference: str, *, normalize: bool = False) -> Counted | None:
    import jiwer

    if normalize:
        return _errors(words(_plain(output)), words(_plain(reference)), reference)
    given, expected = jiwer.wer_default([output, reference])
    return _errors(given, expected, reference)


@metric(library="jiwer", lower_is_better=True, pool=_rate)
def cer(output: str, reference: str, *, normalize: bool = False) -> Counted | None:
    import jiwer

    texts = [_plain(output), _plain(reference)] if normalize else [output, reference]
    given, expected = map("".join, jiwer.cer_default(texts))
    return _errors(given, expected, reference)
