import pytest

from evaluations.readers import VoteRow, votes_from_rows
from tests.support.input_files import as_xlsx, outputs, places, refusal, votes

VOTE = {"case": "1", "a": "alpha", "b": "beta", "choice": "a"}


def test_votes_keep_their_sides_rows_and_repeats():
    batch = votes("Case;A;B;Choice;Reviewer;Reason;when\n007;y;x;B;R1;clearer;noon\n007;y;x;B;;;\n")
    assert batch.votes == [
        VoteRow("007", "y", "x", "b", "R1", "clearer", row=2),
        VoteRow("007", "y", "x", "b", row=3),
    ]
    assert batch.notes == ["Ignored these columns: 'when'."]


@pytest.mark.parametrize(
    ("typed", "choice"),
    [("A", "a"), (" Tie ", "tie"), ("Both bad", "both_bad"), ("both-bad", "both_bad"), ("beta", "b")],
)
def test_choices_are_read_as_people_type_them(typed, choice):
    assert votes_from_rows([VOTE | {"choice": typed}]).votes[0].choice == choice


@pytest.mark.parametrize(
    ("column", "cell"),
    [
        ("choice", "left"),
        ("choice", ""),
        ("choice", ["a"]),
        ("b", "alpha"),
        ("a", None),
        ("case", " "),
        ("reviewer", "R\x00"),
        ("reason", "\x00"),
        pytest.param("reason", "x" * 5001, id="long"),
    ],
)
def test_a_bad_vote_is_refused_with_its_place(column, cell):
    assert places(refusal(votes_from_rows, [VOTE, VOTE | {column: cell}])) == [(2, column)]


def test_a_verdict_without_its_judge_never_passes_for_a_vote():
    assert votes_from_rows([VOTE | {"judge": "j"}]).votes[0].judge == "j"
    assert places(refusal(votes_from_rows, [VOTE | {"judge": "j"}, VOTE])) == [(2, "judge")]


def test_a_missing_column_is_named_and_can_be_mapped():
    content = "case,a,b,winner\n1,x,y,a\n"
    assert "has no 'choice' column" in str(refusal(votes, content))
    assert votes(content, columns={"choice": "winner"}).votes[0].choice == "a"
    assert "no rows" in str(refusal(votes, "case,a,b,choice\n"))


def test_one_workbook_can_hold_outputs_and_votes():
    book = as_xlsx(outputs=[["id", "input", "alpha"], [1, "q", "x"]], votes=[list(VOTE), list(VOTE.values())])
    assert votes(book).votes[0].case == outputs(book).cases[0].id == "1"


def rated(*values, separator=";"):
    rows = [["case", "candidate", "question", "value"], *([n, "m", "q", one] for n, one in enumerate(values))]
    return votes("\n".join(separator.join(map(str, row)) for row in rows), scale=(-5, 9000))


@pytest.mark.parametrize(
    ("written", "read"),
    [
        (["1.000", "2,5"], [1000, 2.5]),
        (["1,000", "2.5", "-1"], [1000, 2.5, -1]),
        (["1 000", "2 000"], [1000, 2000]),
    ],
)
def test_a_rating_is_read_as_any_other_number(written, read):
    assert [one.value for one in rated(*written).ratings] == read


def test_numbers_among_many_gaps_are_not_taken_for_labels():
    assert "'NA' is not a number" in str(refusal(rated, "NA", "NA", "3"))


def test_a_rating_that_could_be_two_numbers_is_refused():
    assert "could mean two numbers" in str(refusal(rated, "1,000", separator="\t"))
