"""sacrebleu's metrics, from 0 to 1.

Each n-gram is counted once, for both the sentence and the corpus. sacrebleu has no public call that gives
chrF's counts, so chrF uses the two private steps that its own significance tests do.
"""

from functools import cache
from typing import TYPE_CHECKING, Literal

from evaluations.metrics.registry import Counted, Counts, metric
from evaluations.metrics.text import UNSPACED, unicode_pattern

if TYPE_CHECKING:
    from sacrebleu.metrics.bleu import BLEU
    from sacrebleu.metrics.chrf import CHRF


@cache
def _chrf_scorer(word_order: int) -> "CHRF":
    from sacrebleu.metrics.chrf import CHRF

    return CHRF(word_order=word_order)


@cache
def _bleu_scorer(tokenize: str) -> "BLEU":
    from sacrebleu.metrics.bleu import BLEU

    return BLEU(tokenize=tokenize, effective_order=True)


def _fraction(score: float) -> float:
    # A perfect BLEU comes out a rounding error above 100.
    return min(1.0, score / 100)


def _chrf_of(counts: Counts) -> float:
    # There are three counts for each order of n-gram, and the first six orders are of characters.
    return _fraction(_chrf_scorer(len(counts) // 3 - 6)._compute_score_from_stats(list(counts)).score)


def _corpus_bleu(counts: Counts) -> float:
    output_length, reference_length, *ngrams = map(int, counts)
    found = _bleu_scorer("none").compute_bleu(ngrams[:4], ngrams[4:], output_length, reference_length, "exp")
    return _fraction(found.score)


def _is_rightly_silent(output: str, references: list[str]) -> bool:
    return not output.strip() and not all(one.strip() for one in references)


def _tokenizer_for(reference: str) -> str:
    """The default tokenizer takes a sentence without spaces for one word, and gives a near miss zero."""
    if reference.isascii():
        return "13a"
    unspaced = len(unicode_pattern(UNSPACED).findall(reference))
    if unspaced <= len(unicode_pattern(rf"[\w--{UNSPACED}]+").findall(reference)):
        return "13a"
    return "char" if unicode_pattern(rf"[{UNSPACED}--\p{{Han}}]").search(reference) else "zh"


@metric(library="sacrebleu", pool=_chrf_of, takes_references=True)
def chrf(output: str, references: list[str], *, word_ngrams: bool = False) -> Counted:
    scorer = _chrf_scorer(2 if word_ngrams else 0)
    [counts] = scorer._extract_corpus_statistics([output], [[one] for one in references])
    return Counted(_is_rightly_silent(output, references) or _chrf_of(counts), counts)


@metric(library="sacrebleu", pool=_corpus_bleu, takes_references=True)
def bleu(
    output: str,
    references: list[str],
    *,
    tokenize: Literal["auto", "13a", "intl", "zh", "char", "none"] = "auto",
) -> Counted:
    tokenizer = _tokenizer_for(" ".join(references)) if tokenize == "auto" else tokenize
    found = _bleu_scorer(tokenizer).sentence_score(output, references)
    score = _is_rightly_silent(output, references) or _fraction(found.score)
    return Counted(score, [found.sys_len, found.ref_len, *found.counts, *found.totals])
