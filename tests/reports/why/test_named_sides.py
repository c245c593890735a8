"""Candidates' names go where a reason speaks of a side, and nowhere else."""

import csv
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reports.why.named_sides import named_pieces


def renamed(reason):
    return "".join(name or words for words, name in named_pieces(reason, "OLD", "NEW"))


@pytest.mark.parametrize(
    ("reason", "expected"),
    [
        ("A is shorter, but B gets the dose right.", "OLD is shorter, but NEW gets the dose right."),
        ("A misses a step. A serious fault.", "OLD misses a step. A serious fault."),
        ("A missed the point. A detailed answer wins.", "OLD missed the point. A detailed answer wins."),
        (
            "A wrongly says no; B's tone is kinder than A's.",
            "OLD wrongly says no; NEW's tone is kinder than OLD's.",
        ),
        ("B confuses vitamin B with hepatitis A.", "NEW confuses vitamin B with hepatitis A."),
        ("Both A and B are long. I prefer A.", "Both OLD and NEW are long. I prefer OLD."),
        ("Answer A doesn't cite, unlike response b.", "OLD doesn't cite, unlike NEW."),
        ("Text 2 - text 1 repeats the first paragraph.", "NEW - OLD repeats the first paragraph."),
        ("The first is vague, the second one is not.", "OLD is vague, NEW is not."),
        ("Left is rude. The one on the right is fine.", "OLD is rude. NEW is fine."),
        ("The left answer beats the right one.", "OLD beats NEW."),
        ("A ist besser als B.", "OLD ist besser als NEW."),
        ("A比B更准确，但维生素B写错了", "OLD比NEW更准确，但维生素B写错了"),
        ('B says "Well?" and A says "B is a letter".', 'NEW says "Well?" and OLD says "B is a letter".'),
        ("B is wrong: the answer is A, not C.", "NEW is wrong: the answer is A, not C."),
    ],
)
def test_a_side_gets_its_name(reason, expected):
    assert renamed(reason) == expected


@pytest.mark.parametrize(
    "reason",
    [
        "A lot of padding. A very good start, though. A friendly tone.",
        "It omits vitamins A and B, and plan B.",
        "B cells are not in Appendix A. B12, A/B tests, A-levels, A+ and the U.S.A. are off topic.",
        "It gives the right answer, but left out the left lung and pain on the left.",
        "First, it fails to answer a question. Second, it is slow for the first time.",
        "It had to answer 2 questions, in text 12 and version 1.",
        "A) is too long; B) is wrong.",
        "A, B and C are all wrong options.",
        "A veces falla. A resposta é longa.",
    ],
)
def test_other_words_stay(reason):
    assert renamed(reason) == reason


@given(
    st.lists(st.sampled_from([*'AB12 .,"\n\0', "the first", "Text ", " is ", "left", "回答"])).map("".join)
)
def test_the_pieces_are_the_original(reason):
    assert "".join(words for words, _ in named_pieces(reason, "x", "y")) == reason


def test_writers_real_reasons_open_with_the_candidate_that_they_chose(public_data):
    with (public_data / "rankgen" / "votes.csv").open(encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file) if re.match(r"Text [12] ?[-.;]", row["reason"])]
    opening = [named_pieces(row["reason"], row["a"], row["b"])[0].name for row in rows]
    assert len(rows) > 250
    assert opening == [row[row["choice"]] for row in rows]
