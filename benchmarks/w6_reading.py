"""W6: how much of what a reviewer is shown they have not just read, on vicuna80.

Pairs come from the pool that deals real rounds. Three synthetic reviewers answer in random order.
"""

import os
import random
from collections.abc import Sequence
from pathlib import Path

from benchmarks.results import EVENHAND, Row
from core.values import as_text
from evaluations.readers import ReadOptions, read_outputs
from evaluations.readers.rows import open_source
from reviews.dealing.allowances import Allowances
from reviews.dealing.layout import Layout, pattern_of
from reviews.dealing.quotas import QuotaPool

N_PAIRS, REMEMBERED = 100, 10
REVIEWERS = ("one", "two", "three")


def run(quick: bool) -> list[Row]:
    if "EVENHAND_PUBLIC_DATA" not in os.environ:
        raise SystemExit("W6 needs the public data. Set EVENHAND_PUBLIC_DATA to its folder.")
    [path] = (Path(os.environ["EVENHAND_PUBLIC_DATA"]) / "vicuna80").glob("outputs.*")
    with open_source(path) as source:
        batch = read_outputs(source, ReadOptions())
    inputs = {case.id: as_text(case.input) for case in batch.cases}
    texts = {(one.case_id, one.candidate): as_text(one.value) for one in batch.outputs}
    rows = []
    for tool, stays in ((EVENHAND, True), ("A new case for each pair", False)):
        shares = [
            new_share([[inputs[case], texts[case, a], texts[case, b]] for case, a, b in pairs])
            for seed in range(3 if quick else 50)
            for pairs in _dealt(texts, stays, random.Random(seed))
        ]
        note = f"at most {max(shares):.0%} for any of {len(shares)} reviewers"
        rows.append(Row("Words that are new", tool, 100 * sum(shares) / len(shares), unit="%", note=note))
    return rows


def new_share(pages: Sequence[Sequence[str]]) -> float:
    """The share of the words that are in texts which were on none of the last few pages."""
    n_new = sum(
        len(text.split())
        for place, page in enumerate(pages)
        for text in page
        if not any(text in earlier for earlier in pages[max(0, place - REMEMBERED) : place])
    )
    return n_new / sum(len(text.split()) for page in pages for text in page)


def _dealt(
    texts: dict[tuple[str, str], str], stays: bool, rng: random.Random
) -> list[list[tuple[str, str, str]]]:
    names = sorted({name for _, name in texts})
    patterns = {case: pattern_of([texts[case, name] for name in names]) for case, _ in texts}
    layout = Layout.shuffled(names, patterns, rng)
    layout.stays = stays
    allowances = Allowances(dict.fromkeys(REVIEWERS, layout.n_pairs))
    pool = QuotaPool(layout.n_pairs, len(REVIEWERS), allowances, layout.stay_of if stays else None)
    dealt: dict[str, list[int]] = {name: [] for name in REVIEWERS}
    for reviewer in rng.sample(REVIEWERS * N_PAIRS, len(REVIEWERS) * N_PAIRS):
        pair = pool.choose(reviewer)
        assert pair is not None
        if dealt[reviewer]:
            pool.answer(reviewer, dealt[reviewer][-1], 1)
        pool.deal(reviewer, pair, 0)
        dealt[reviewer].append(pair)
    return [list(map(layout.pair, pairs)) for pairs in dealt.values()]
