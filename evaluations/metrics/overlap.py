"""How much an output has in common with its reference."""

from evaluations.metrics.distance import common_subsequence, edit_distance
from evaluations.metrics.registry import metric
from evaluations.metrics.text import word_pair


@metric()
def token_f1(output: str, reference: str) -> float:
    given, expected = word_pair(output, reference)
    return 2 * _n_shared(given, expected) / (len(given) + len(expected))


def _n_shared(given: list[str], expected: list[str]) -> int:
    if len(distinct := set(expected)) == len(expected):
        return len(distinct.intersection(given))
    # A plain dict: intersecting two Counters takes three times as long on short texts.
    unmatched: dict[str, int] = {}
    for word in expected:
        unmatched[word] = unmatched.get(word, 0) + 1
    shared = 0
    for word in given:
        if unmatched.get(word):
            unmatched[word] -= 1
            shared += 1
    return shared


@metric(library="rapidfuzz")
def rouge_l(output: str, reference: str) -> float:
    given, expected = word_pair(output, reference)
    return 2 * common_subsequence(given, expected) / (len(given) + len(expected))


@metric(library="rapidfuzz")
def edit_similarity(output: str, reference: str) -> float:
    return 1 - edit_distance(output, reference) / max(len(output), len(reference))
