import random
from decimal import Decimal

import pytest

from evaluations.metrics.quantities import final_quantity
from tests.support.metric_scores import score


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("3 apples and 4 pears make 7.", "7"),
        ("$1,234.50", "1234.5"),
        ("1,234", "1234"),
        ("12,34,567", "1234567"),
        ("1.234,5 €", "1234.5"),
        ("1.234.567", "1234567"),
        ("1 234,5", "1234.5"),
        ("1\u202f234\u202f567", "1234567"),
        ("1’234.5", "1234.5"),
        (r"\boxed{1{,}250}", "1250"),
        ("3,14", "3.14"),
        ("0,125", "0.125"),
        ("1.234", "1.234"),
        ("1,2,3", "3"),
        ("1, 200", "200"),
        ("in 2020 100", "100"),
        ("x = −5", "-5"),
        ("-$5", "-5"),
        ("答案是-５", "-5"),
        ("pages 3-5", "5"),
        ("3–5", "5"),
        ("COVID-19", "19"),
        ("- 5", "5"),
        ("about .5", "0.5"),
        ("well...5", "5"),
        ("6.02E+23", "6.02e23"),
        ("1e-3", "0.001"),
        ("-3/4", "-0.75"),
        ("42 on 1/2/2020", "42"),
        ("50%", "50"),
        ("12 m²", "12"),
        ("١٬٢٣٤٫٥", "1234.5"),
        ("\u061c-\u061c۴۲", "-42"),
        ("उत्तर ४२ है", "42"),
        ("๔๒", "42"),
    ],
)
def test_the_last_number_is_read_as_people_write_it(text, expected):
    assert final_quantity(text).value == Decimal(expected)


def test_formatted_numbers_read_back_in_any_digits():
    rng = random.Random(3)
    for _ in range(500):
        number = Decimal(rng.randint(-(10**12), 10**12) // 10 ** rng.randint(0, 11)).scaleb(-2)
        zero = ord(rng.choice("0٠۰०๐０"))
        marks = rng.choice([",.", ".,", " ,", "'.", "٬٫"])
        table = str.maketrans("0123456789,.", "".join(chr(zero + digit) for digit in range(10)) + marks)
        text = f"{number:,}".translate(table)
        assert final_quantity(f"Step 2 gives {text}.").value == number, text


@pytest.mark.parametrize(
    ("output", "reference", "options", "expected"),
    [
        ("It is 42.0", "0042", {}, 1),
        ("0", 0, {}, 1),
        (1e-7, "0.0000001", {}, 1),
        ("9007199254740993", "9007199254740992", {}, 0),
        ("no idea", "4", {}, 0),
        ("4", "four", {}, None),
        ("1.1", "1", {"tolerance": 0.1}, 1),
        ("1.11", "1", {"tolerance": 0.1}, 0),
        ("-101", "-100", {"relative_tolerance": 0.01}, 1),
        ("-102", "-100", {"relative_tolerance": 0.01}, 0),
        ("1,234", 1.234, {"decimal_comma": True}, 1),
        ("1.234", 1234, {"decimal_comma": True}, 1),
    ],
)
def test_numbers_are_compared_as_numbers(output, reference, options, expected):
    assert score("numeric", output, reference, **options) == expected


def test_a_number_of_a_million_digits_is_just_wrong():
    assert score("numeric", "9" * 1_100_000, "9") == 0
