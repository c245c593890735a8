"""Metrics on what models really write."""

import json
import random
from fractions import Fraction

import jiwer
import pytest
import sacrebleu
from hypothesis import given, settings
from hypothesis import strategies as st

from evaluations.judging.parsing import parse_reply
from evaluations.metrics import build_metric
from tests.support.metric_scores import score

EQUAL = [
    (r"\boxed{\frac{3}{4}}", "0.75"),
    (r"So $\dfrac12$.", r"\frac{1}{2}"),
    (r"\boxed{7}, as step 3 shows", "7"),
    (r"\boxed{3} no, \boxed{x = -\frac{8}{2}}", "-4"),
    (r"\boxed{2\sqrt{2}}", r"\sqrt{8}"),
    (r"\sqrt[3]{27}", "3"),
    ("√16", "4"),
    ("It is 2^10.", "1024"),
    ("2**10", "1,024"),
    ("10³", "1000"),
    ("3 × 10⁻²", "0.03"),
    (r"\(6.02 \times 10^{23}\)", "6.02e23"),
    (r"\boxed{10,\!000}", "10000"),
    (r"\boxed{1\,000\,000}", "1e6"),
    (r"\boxed{\$18.90}", "18.9"),
    (r"\boxed{5 \text{ cm}^2}", "5"),
    (r"\boxed{\text{42 apples}}", "42"),
    (r"\boxed{90^\circ}", "90"),
    (r"\boxed{5!}", "120"),
    (r"\boxed{3-5}", "-2"),
    (r"\[ \frac{\pi}{2} \]", r"\pi/2"),
    (r"1\frac{1}{2}", "1.5"),
    ("1 1/2 cups", "1½"),
    ("The total is **42**.", "42"),
    ("It is 42!", "42"),
    ("3 + 4 = 7", "Add them.\n#### 7"),
    ("It is 42 [1][2].", "42"),
    ("It is 42 (see https://example.org/7).", "42"),
    ("(about 42)", "42"),
    ("5 mol of H2O", "5"),
    ("2.5 million", "2,500,000"),
    ("5000 mg", "5 g"),
    ("5 grams", "5 g"),
    ("36 km/h", "10 m/s"),
    ("1 m²", "10000 cm^2"),
    ("212 °F", "100°C"),
    ("90 minutes", "1.5 hours"),
    ("5", "5 mg"),
    ("5 in total", "5 kg"),
    ("5 as expected", "5 kg"),
    ("5 apples", "5 fruits"),
    ("5 dollars", "$5"),
    ("50%", "0.5"),
    ("50 percent", "50%"),
    ("at 3:30 pm", "15:30"),
    ("3:30", "3:30 PM"),
    ("3:4", "0.75"),
]
UNEQUAL = [
    (r"\boxed{\frac{7}{2}}", r"\frac{1}{2}"),
    (r"\frac{7}{2}", "2"),
    (r"\sqrt{2}", "2"),
    (r"\boxed{3\pi}", "3"),
    ("3^2", "2"),
    ("5^{2}", "3^{2}"),
    ("x^2", "2"),
    (r"\boxed{2x+1}", "1"),
    (r"\boxed{1, 2}", "2"),
    (r"\frac{x}{2}", "2"),
    (r"\log 2", "2"),
    (r"\boxed{\text{none}} of the 3", "3"),
    ("4:30", "3:30"),
    ("3:30", "30"),
    ("3:30 am", "3:30 pm"),
    ("It is 7 [1].", "1"),
    ("5 g", "5 mg"),
    (r"\boxed{5\,\mathrm{g}}", r"5 \text{ mg}"),
    ("5 m", "5 kg"),
    ("€5", "$5"),
    ("5 million", "5"),
    ("1/0", "0"),
    ("9^9^9^9", "9"),
    ("(" * 5000 + "1" + ")" * 5000, "1"),
]


@pytest.mark.parametrize(("output", "reference"), EQUAL)
def test_a_value_is_read_whole(output, reference):
    assert score("numeric", output, reference) == 1


@pytest.mark.parametrize(("output", "reference"), UNEQUAL, ids=lambda text: text[:30])
def test_part_of_a_value_is_not_the_value(output, reference):
    assert score("numeric", output, reference) == 0


@pytest.mark.parametrize("reference", ["x^2 + 1", "(1, 2)", r"\frac{a}{2}", r"2 \pm 1", "2020-01-02", "3i"])
def test_a_reference_that_is_no_number_is_unscored(reference):
    assert score("numeric", "2", reference) is None


def test_expressions_agree_with_exact_fractions():
    rng = random.Random(5)

    def expression(depth):
        if not depth:
            return str(n := rng.randint(1, 30)), Fraction(n)
        (left, a), (right, b) = expression(depth - 1), expression(rng.randrange(depth))
        return rng.choice(
            [
                (f"({left} + {right})", a + b),
                (rf"\left({left} - {right}\right)", a - b),
                (rf"({left} \cdot {right})", a * b),
                (f"({left})^{{2}}", a * a),
                (rf"\frac{{{left}}}{{({right})^2 + 1}}", a / (b * b + 1)),
            ]
        )

    for _ in range(200):
        text, value = expression(2)
        for output in (rf"\boxed{{{text}}}", f"So it is ${text}$."):
            assert score("numeric", output, str(value), tolerance=1e-40) == 1, output
            assert score("numeric", output, str(value + 1)) == 0, output


PIECES = [
    *"0123456789 -+*/^!,.:(){}[]$%°xπ²½\n",
    r"\frac",
    r"\sqrt",
    r"\boxed{",
    " m",
    " kg",
    " pm",
    "in",
    "e",
]


@settings(max_examples=400)
@given(*[st.lists(st.sampled_from(PIECES), max_size=12).map("".join)] * 2)
def test_no_notation_is_a_fault(output, reference):
    assert score("numeric", output, reference) in (None, 0, 1)
    assert score("choice", output, reference) in (None, 0, 1)


@pytest.mark.parametrize(
    ("output", "chosen", "other"),
    [
        ("ANSWER: A", "A", "C"),
        ("ANSWER: C", "C", "A"),
        ("A quick look shows that the answer is (B).", "B", "A"),
        ("The answer is A. No, wait.\n\n**Final answer:** D", "D", "A"),
        ("I think it is C", "C", "I"),
        ("B. Paris, since A is in Italy.", "B", "A"),
        ("A. Rome\nB. Paris\nC. Bonn\nSo it must be B, not C.", "B", "C"),
        ("B is correct, whereas C names a river.", "B", "C"),
        ("The answer is C because D is too large", "C", "D"),
        (r"$\boxed{\text{D}}$ beats A", "(D)", "A"),
        ("<answer>b</answer>", "B", "A"),
        ("答案是C。", "C", "A"),
        ("Vitamin D matters here.\nB", "B) Calcium", "D"),
        ("Yes, there is no doubt.", "yes", "no"),
        ("One might say yes, but the answer is no.", "No", "yes"),
        ("I know. Yes", "yes", "no"),
        ("It is negative, not positive.", "negative", "positive"),
        ("It mentions billing.\nCategory: shipping", "shipping", "billing"),
        ("Billing comes to mind. But it is about shipping.", "shipping", "billing"),
        ("Option 1 is slow, so I choose 3.", "3", "1"),
    ],
)
def test_the_choice_is_the_one_that_the_output_ends_by_making(output, chosen, other):
    assert (score("choice", output, chosen), score("choice", output, other)) == (1, 0)


@pytest.mark.parametrize("output", ["The answer is A or B.", "A model cannot tell.", "A. Rome\nB. Paris", ""])
def test_a_hedge_or_a_list_chooses_nothing(output):
    assert (score("choice", output, "A"), score("choice", output, "B")) == (0, 0)


def test_named_options_tell_a_label_from_a_longer_one():
    assert score("choice", "It is very good", "good", options="good|very good") == 0


@pytest.mark.parametrize(
    ("output", "reference", "expected"),
    [
        ("ANSWER: A", "A", 1),
        ("ANSWER: C", "A", 0),
        ("3.14", "14", 0),
        ("It is 14.", "14", 1),
        ("cafés", "café", 0),
        ("I use C++daily", "C++", 1),
        ("首都是北京市", "北京", 1),
    ],
)
def test_whole_words(output, reference, expected):
    assert score("contains", output, reference, whole_words=True) == expected


CITIES = ["Mumbai", "Bombay"]


@pytest.mark.parametrize("reference", [CITIES, json.dumps(CITIES), repr(CITIES)])
@pytest.mark.parametrize("name", ["exact", "contains", "token_f1", "rouge_l", "edit_similarity", "choice"])
def test_any_of_several_references_is_right(name, reference):
    assert [score(name, city, reference) for city in (*CITIES, "Quiz"[::3])] == [1, 1, 0]


def test_a_list_that_is_the_expected_json_is_compared_whole():
    outputs = (CITIES, '["Mumbai",  "Bombay"]', ["Mumbai"])
    assert [score("exact", output, CITIES) for output in outputs] == [1, 1, 0]
    assert score("token_f1", ["Mumbai"], CITIES) == pytest.approx(2 / 3)


def test_translation_metrics_use_all_references_at_once():
    outputs = ["the cat sat on the red mat today", "a dog ran far away from home"]
    references = [
        ["the cat sat on a mat", "it lay on the red mat today"],
        ["a dog ran far", "it ran far from home"],
    ]
    streams = list(zip(*references, strict=True))
    for name, oracle in (("bleu", sacrebleu.corpus_bleu), ("chrf", sacrebleu.corpus_chrf)):
        found = build_metric(name).score(outputs, references).corpus
        assert found == pytest.approx(oracle(outputs, streams).score / 100)


def test_words_made_up_on_silence_are_errors():
    outputs = ["turn left", "thanks for watching"]
    assert build_metric("wer").score(outputs, ["turn left", [""]]).corpus == 1.5
    assert jiwer.wer(["turn left", ""], outputs) == 1.5
    for name in ("exact", "contains", "regex", "token_f1", "edit_similarity", "wer", "cer", "chrf", "bleu"):
        metric = build_metric(name)
        assert [*map(metric.quality, metric.score(["", "hello there"], [[""]] * 2).values)] == [1, 0], name


def openai_calls(*calls):
    listed = [
        {
            "id": f"call_{at}",
            "type": "function",
            "function": {"name": name, "arguments": json.dumps(arguments)},
        }
        for at, (name, arguments) in enumerate(calls)
    ]
    return {"role": "assistant", "content": None, "tool_calls": listed}


def test_tool_calls_are_right_by_name_and_arguments_in_any_format():
    find, book = ("find", {"city": "Oslo", "n": 1}), ("book", {"paid": True})
    reference = [{"name": name, "arguments": arguments} for name, arguments in (find, book)]
    parts = [
        {"type": "tool_use", "id": "toolu_1", "name": name, "input": given} for name, given in (find, book)
    ]
    outputs = [
        openai_calls(find, book),
        [{"role": "assistant", "content": parts}, {"role": "assistant", "content": "Booked."}],
        openai_calls(book, ("find", {"n": 1.0, "city": "Oslo"})),
        openai_calls(find, find, book),
        openai_calls(find, ("book", {"paid": 1})),
        openai_calls(find),
        "I booked it.",
    ]

    def scores(**options):
        return [score("tool_calls", output, reference, **options) for output in outputs]

    assert scores() == [1, 1, 1, 0, 0, 0, 0]
    assert scores(ordered=True, allow_extra=True) == [1, 1, 0, 1, 0, 0, 0]
    assert [score("tool_calls", output, []) for output in outputs[-2:]] == [0, 1]
    assert score("tool_calls", outputs[0], "Booked.") is None
    assert score("exact", outputs[0], {"role": "assistant", "content": parts}) == 1


@pytest.mark.parametrize(
    "output",
    [
        '```json\n{"code": "use ```py``` here"}\n```',
        'Here:\n~~~json\n{"a": 1}\n~~~\nDone.',
        '````\n{"a": "```"}\n````',
        'It is ```{"a": 1}``` as asked',
    ],
)
def test_a_fence_ends_by_markdowns_rules(output):
    assert score("json_valid", output, fenced=True) == 1


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        (r'{"reason":"It gives \(x^2\), which is right","score":5}', r"It gives \(x^2\), which is right"),
        (r'Well: {"reason":"\[\frac{1}{2}\] is \"it\"","score":5}', r'\[\frac{1}{2}\] is "it"'),
        ('{"reason": "fine", "score": 5,}', "fine"),
        ("```json\n{'reason': 'fine', 'score': 5}\n```", "fine"),
        ('{"reason": "It says "Oslo" rightly", "score": 5}', 'It says "Oslo" rightly'),
    ],
)
def test_a_judges_nearly_valid_json_counts(reply, reason):
    assert parse_reply(reply)[0][:2] == (1.0, reason)


@pytest.mark.parametrize(
    "reply",
    [
        r'{"score":5,"reason":"It gives \(x^2',
        r'{"score":5,"reason":"It gives \(x^{2}',
        r'{"reason":"\(a\)","score":5} {"reason":"\(b\)","score":1}',
        "{'reason': 'a', 'score': 5} {'reason': 'b', 'score': 1}",
        '[THINK]Maybe {"reason":"d","score":1}[/THINK] I cannot decide.',
        "<think>{'reason': 'd', 'score': 1}</think> I cannot decide.",
    ],
)
def test_a_cut_doubled_or_merely_thought_verdict_is_still_dropped(reply):
    assert parse_reply(reply)[0].score is None
