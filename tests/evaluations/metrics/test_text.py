import random
import re
import unicodedata
from collections import Counter

import jiwer
import pytest
import sacrebleu

from core.errors import TooLarge
from evaluations.metrics import build_metric
from evaluations.metrics.text import WORD, folded, unicode_pattern, words
from tests.support.metric_scores import SENTENCES, random_pairs, score

VOCABULARY = ["the", "The", "cat", "sat,", "café", "on", "3.5", "mat.", "кот", "(it's)", "a_b"]
OUTPUTS, REFERENCES = random_pairs(VOCABULARY, separators=(" ", " ", " ", "  ", "\n", "\t "))
PAIRS = list(zip(OUTPUTS, REFERENCES, strict=True))


def table_distance(left, right, *, substitution):
    row = list(range(len(right) + 1))
    for i, a in enumerate(left, 1):
        above, row = row, [i]
        for j, b in enumerate(right, 1):
            row.append(min(above[j] + 1, row[-1] + 1, above[j - 1] + substitution * (a != b)))
    return row[-1]


@pytest.mark.parametrize(
    ("name", "sentence", "corpus"),
    [
        ("wer", lambda o, r: jiwer.wer(r, o), lambda o, r: jiwer.wer(r, o)),
        ("cer", lambda o, r: jiwer.cer(r, o), lambda o, r: jiwer.cer(r, o)),
        (
            "bleu",
            lambda o, r: sacrebleu.sentence_bleu(o, [r]).score / 100,
            lambda o, r: sacrebleu.corpus_bleu(o, [r]).score / 100,
        ),
        (
            "chrf",
            lambda o, r: sacrebleu.sentence_chrf(o, [r]).score / 100,
            lambda o, r: sacrebleu.corpus_chrf(o, [r]).score / 100,
        ),
        (
            "chrf:word_ngrams=true",
            lambda o, r: sacrebleu.sentence_chrf(o, [r], word_order=2).score / 100,
            lambda o, r: sacrebleu.corpus_chrf(o, [r], word_order=2).score / 100,
        ),
    ],
)
def test_figures_equal_the_librarys_own_and_skip_cases_without_a_reference(name, sentence, corpus):
    scores = build_metric(name).score([*OUTPUTS, "extra words"], [*REFERENCES, None])
    assert scores.values == pytest.approx([*(sentence(*pair) for pair in PAIRS), None])
    assert scores.corpus == pytest.approx(corpus(OUTPUTS, REFERENCES))


@pytest.mark.parametrize(
    ("language", "tokenize"), [("chinese", "zh"), ("japanese", "char"), ("thai", "char")]
)
def test_bleu_picks_a_tokenizer_for_text_without_spaces(language, tokenize):
    output, reference = SENTENCES[language]
    scores = build_metric("bleu").score([output], [reference])
    expected = sacrebleu.corpus_bleu([output], [[reference]], tokenize=tokenize).score / 100
    assert [*scores.values, scores.corpus] == pytest.approx([expected, expected])
    assert score("bleu", output, reference, tokenize="13a") == 0


def test_overlap_metrics_equal_their_textbook_definitions():
    for output, reference in PAIRS:
        given, expected = (re.findall(r"\w+", text.casefold()) for text in (output, reference))
        total = len(given) + len(expected)
        shared = (Counter(given) & Counter(expected)).total()
        indels = table_distance(given, expected, substitution=2)
        edits = table_distance(output, reference, substitution=1)
        assert score("token_f1", output, reference) == pytest.approx(2 * shared / total)
        assert score("rouge_l", output, reference) == pytest.approx(1 - indels / total)
        longest = max(len(output), len(reference))
        assert score("edit_similarity", output, reference) == pytest.approx(1 - edits / longest)


@pytest.mark.parametrize("language", SENTENCES)
@pytest.mark.parametrize(
    "spec", ["token_f1", "rouge_l", "edit_similarity", "cer", "wer:normalize=true", "chrf", "bleu"]
)
def test_a_near_miss_gets_partial_credit_in_any_script(spec, language):
    output, reference = SENTENCES[language]
    metric = build_metric(spec)
    decomposed = unicodedata.normalize("NFD", reference)
    near, same = map(metric.quality, metric.score([output, decomposed], [reference] * 2).values)
    assert 0.4 < near < 1
    assert same == pytest.approx(1)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("किताब पढ़ो।", ["किताब", "पढ़ो"]),
        ("用GPT4写。", ["用", "gpt4", "写"]),
        ("ดีมาก", ["ดี", "ม", "า", "ก"]),
        ("Straße, STRASSE", ["strasse", "strasse"]),
        ("مَرْحَبًا، بكم", ["مَرْحَبًا", "بكم"]),
        ("안녕 세상", ["안녕", "세상"]),
        ("ok ❤️", ["ok"]),
    ],
)
def test_words_keep_their_marks(text, expected):
    assert words(text) == [unicodedata.normalize("NFC", word) for word in expected]


def test_ascii_is_cut_the_same_beside_other_scripts():
    text = "x".join(map(chr, range(128)))
    assert [*words(text), "é"] == words(f"{text} é")


def test_text_that_is_nearly_ascii_is_cut_as_the_pattern_cuts_it():
    draw, pattern = random.Random(1), unicode_pattern(WORD)
    pieces = [*"aZ_9 =<.\x1c’—éßİ語ーก\u0e31\u0301\u0338\u200d\u00a0\u2028\u212a\ud800😀"]
    for _ in range(2_000):
        text = "".join(draw.choices(pieces, k=8)) + " plain" * 60
        assert words(text) == pattern.findall(folded(text)), ascii(text)


@pytest.mark.parametrize("name", ["token_f1", "rouge_l"])
def test_a_reference_of_symbols_is_compared_by_its_symbols(name):
    assert (score(name, "👍", "👍"), score(name, "👎", "👍")) == (1, 0)


def test_normalising_forgives_case_and_punctuation():
    assert score("wer", "hello its me", "Hello, it's me!") == 1
    for name in ("wer", "cer"):
        assert score(name, "hello  its me", "Hello, it's me!", normalize=True) == 0
        assert score(name, "hello", "...", normalize=True) is None


def test_an_error_rate_may_pass_one_and_its_quality_stops_at_zero():
    metric = build_metric("wer")
    assert metric.score(["a b c"], ["x"]).values == [3]
    assert (metric.lower_is_better, metric.quality(3), metric.quality(0.25)) == (True, 0, 0.75)


def test_long_texts_are_aligned_up_to_a_limit():
    reference = "one two three four " * 10_000
    assert score("cer", f"x{reference[1:-2]}x", reference) == pytest.approx(2 / 189_999)
    assert score("rouge_l", f"{reference} five", reference) == pytest.approx(80_000 / 80_001)
    with pytest.raises(TooLarge, match="500,000"):
        score("edit_similarity", "a" * 500_001, "b" * 500_001)


@pytest.mark.parametrize(
    ("name", "output", "reference", "expected"),
    [
        ("exact", " cafe\u0301\n", "café", 1),
        ("exact", "paris", "Paris", 0),
        ("exact", "42", "0042", 0),
        ("exact", "42.0", "42", 0),
        ("exact", "null", "None", 0),
        ("exact", "NaN", "NaN", 1),
        ("exact", "0", 0, 1),
        ("exact", 1, True, 0),
        ("exact", '{"b":2.0,"a":[1]}', {"a": [1], "b": 2}, 1),
        ("exact", [2, 1], [1, 2], 0),
        ("contains", "A cafe\u0301 here", "café", 1),
        ("contains", "Paris", "Paris, France", 0),
        ("contains", "paris", "Paris", 0),
        ("contains", {"city": "北京"}, "北京", 1),
        ("regex", "It is Paris.", "Par[iy]s", 1),
        ("regex", "42\n", r"^\d+$", 1),
        ("regex", "४२", r"^\d+$", 1),
        ("regex", "किताब", r"^\w+\Z", 1),
        ("regex", "это кот!", r"\bкот\b", 1),
        ("regex", "котлета", r"\bкот\b", 0),
        ("regex", '{"a": 1}', r'^{"a": \d{,2}}$', 1),
        ("regex", "<b>", r"^\<\p{L}{1,}\>$", 1),
        ("regex", "a" * 5000 + "!", "^(a+)+$", 0),
        ("regex", "a", "(", None),
    ],
    ids=lambda value: repr(value)[:20],
)
def test_matching(name, output, reference, expected):
    assert score(name, output, reference) == expected


@pytest.mark.parametrize("name", ["exact", "contains", "regex"])
def test_case_can_be_ignored(name):
    assert score(name, "ÉCOLE", "école", ignore_case=True) == 1


def test_a_pattern_option_wins_over_the_reference():
    assert build_metric("regex:pattern=^a").score(["ab", "ba"], [None, "b"]).values == [1, 0]
