import json

import pytest

from evaluations.readers import CaseRow, OutputRow, outputs_from_rows
from tests.support.input_files import as_csv, as_lines, as_xlsx, outputs, places, refusal

HEADER = "id,input,reference,tags,candidate,output\n"
TYPED = HEADER + (
    "007,q1,N/A,,alpha,N/A\n7,q2,None,,alpha,null\n7.0,q3,0042,,alpha,42\n9007199254740993,q4,NaN,,alpha,NaN\n"
)


def row(**changes):
    return {"id": "1", "input": "q", "candidate": "alpha", "output": "x"} | changes


def test_ids_and_cells_stay_as_typed():
    batch = outputs(TYPED)
    assert [case.id for case in batch.cases] == ["007", "7", "7.0", "9007199254740993"]
    assert [case.reference for case in batch.cases] == ["N/A", "None", "0042", "NaN"]
    assert [output.value for output in batch.outputs] == ["N/A", "null", "42", "NaN"]


def test_a_workbooks_id_keeps_the_zeros_that_it_is_shown_with():
    def pad(book):
        for place, form in {"B3": "000", "B4": "00000", "B5": "000", "C3": "0.00"}.items():
            book["s"][place].number_format = form

    rows = [[], [None, "id", "input"], [None, 7, 1.125], [None, 7, "q"], [None, "x", "q"], [None, 7, "q"]]
    batch = outputs(as_xlsx(pad, s=rows), "file.xlsx")
    assert [case[:2] for case in batch.cases] == [("007", "1.125"), ("00007", "q"), ("x", "q"), ("7", "q")]


@pytest.mark.parametrize("cell", ["NA", "NaN", "None", "null", "-", "FALSE", "0"])
def test_a_word_for_no_error_does_not_fail_the_output(cell):
    [output] = outputs(f"input,candidate,output,error\nq,alpha,x,{cell}\n").outputs
    assert (output.value, output.error) == ("x", None)


@pytest.mark.parametrize("cell", ['["a", "b, c"]', "['a', 'b, c']", "['a' 'b, c']"])
def test_a_list_that_was_saved_as_text_is_a_list(cell):
    [case] = outputs(as_csv([["input", "tags", "context"], ["q", cell, cell]])).cases
    assert (case.tags, case.context) == (("a", "b, c"), ["a", "b, c"])


def test_a_stray_last_line_is_no_case():
    assert places(refusal(outputs, "id,input,reference\n1,q,r\n2,,r\nTotal\n")) == [(4, None)]


def test_a_repeated_output_names_its_id_candidate_and_both_rows():
    message = str(refusal(outputs, TYPED + "007,q1,N/A,,alpha,other\n"))
    assert message.startswith("file.csv, row 6: repeats row 2: both have the id '007', the candidate 'alpha'")


def test_json_ids_that_are_numbers_stay_as_typed():
    ids = ["7", "7.0", "1.10", "1.1", "1e3", "9007199254740993"]
    batch = outputs("".join(f'{{"id": {id}, "input": [1.50]}}\n' for id in ids), "f.jsonl")
    assert [case.id for case in batch.cases] == ids
    assert type(batch.cases[0].input[0]) is float


def test_every_optional_field_is_read():
    usage = {"cost_usd": 0.5, "latency_ms": 12, "input_tokens": 3, "output_tokens": 4.0, "pass": 2}
    details = {"evidence": {"log": "text"}, "facts": {"steps": 2}}
    batch = outputs_from_rows([row(reference=0, tags=["a", "b", "a"], output=False, **usage, **details)])
    assert batch.cases == [CaseRow("1", "q", 0, ("a", "b"))]
    assert batch.outputs == [OutputRow("1", "alpha", 2, False, None, 0.5, 12.0, 3, 4, details)]


@pytest.mark.parametrize(
    ("changes", "value", "error"),
    [
        ({"output": ""}, "", None),
        ({"output": " x\x00\n"}, " x\x00\n", None),
        ({"output": None}, None, "The output is null."),
        ({"error": "timeout"}, None, "timeout"),
        ({"error": {"code": 500}}, None, '{"code": 500}'),
        ({"error": " "}, "x", None),
        ({"error": False}, "x", None),
    ],
)
def test_an_output_is_a_value_or_an_error(changes, value, error):
    [output] = outputs_from_rows([row(**changes)]).outputs
    assert (output.value, output.error) == (value, error)


@pytest.mark.parametrize(
    ("column", "cell"),
    [
        *[("cost_usd", cell) for cell in (-1, "-0.5", float("inf"), "inf", "1e999", True, "1_0", [1])],
        *[("input_tokens", cell) for cell in (1.5, 2**63, str(2**63), "many")],
        *[("pass", cell) for cell in (0, 101, 1.5)],
        *[("id", cell) for cell in ("a\x00", "x" * 501, True, {}, "\ud800", float("nan"))],
        *[("candidate", cell) for cell in ("", None, "a\nb", "a\x1b[0m", "x" * 201)],
        *[("output", cell) for cell in ("\udc00", {"\ud800": 1}, [float("inf")])],
        ("input", {"a": float("nan")}),
        ("tags", ["a\x00"]),
        ("tags", [["a"]]),
        ("error", "a\x00"),
        ("evidence", {"log": 1}),
        ("facts", {"steps": True}),
    ],
    ids=lambda value: ascii(value)[:20],
)
def test_a_bad_cell_is_refused_with_its_place(column, cell):
    error = refusal(outputs_from_rows, [row(id="0"), row(**{column: cell})])
    assert places(error) == [(2, column)]
    assert str(error).encode().startswith(b"rows, row 2")


def test_the_largest_count_keeps_every_digit():
    assert outputs_from_rows([row(input_tokens=str(2**63 - 1))]).outputs[0].input_tokens == 2**63 - 1


def test_reading_stops_after_eleven_problems():
    error = refusal(outputs, HEADER + "".join(f"{n},q,,,,x\n" for n in range(500)))
    assert places(error) == [(n, "candidate") for n in range(2, 13)]


@pytest.mark.parametrize(("first", "second"), [("a", "b"), (1, True), ({"n": 1}, {"n": 2})])
@pytest.mark.parametrize("column", ["input", "reference"])
def test_one_id_cannot_have_two_inputs_or_references(column, first, second):
    error = refusal(outputs_from_rows, [row(**{column: first}), row(candidate="beta", **{column: second})])
    assert places(error) == [(2, column)]
    assert "differs from row 1" in str(error)


def test_blank_cells_say_nothing_of_a_case_and_tags_add_up():
    batch = outputs(HEADER + "1,q,,a,alpha,x\n1,,r,b; c,beta,y\n1, ,,,gamma,z\n2,p,,,alpha,x\n")
    assert batch.cases == [CaseRow("1", "q", "r", ("a", "b", "c")), CaseRow("2", "p", None, None)]


def test_without_ids_equal_inputs_are_one_case_in_any_file():
    first = outputs("input,candidate,output\np,alpha,1\nq,alpha,2\nq,beta,3\n")
    second = outputs_from_rows([{"input": "q", "gamma": "4"}])
    assert [case.input for case in first.cases] == ["p", "q"]
    assert first.cases[1] == second.cases[0]
    assert outputs("id,input\n,q\n").cases == second.cases


def test_the_order_of_keys_does_not_make_another_case():
    batch = outputs_from_rows([{"input": {"a": 1, "b": 2}}, {"input": {"b": 2, "a": 1}}])
    assert len(batch.cases) == 1


def test_an_id_left_blank_among_others_is_refused():
    assert places(refusal(outputs, HEADER + ",q,,,beta,y\n1,q,,,alpha,x\n")) == [(2, "id")]


def test_a_file_may_hold_only_cases():
    batch = outputs("id,input,reference\n1,q,r\n")
    assert (batch.cases, batch.outputs) == ([CaseRow("1", "q", "r")], [])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "is empty"),
        ("[]", "has no 'input' or 'id' column"),
        (HEADER, "has a header but no rows"),
        ("Question,alpha\nq,x\n", "its columns are 'Question', 'alpha'"),
        ("id,input,candidate,answer\n1,q,alpha,x\n", "--map output=HEADER"),
        ("id,input,Output,candidate,output\n1,q,x,alpha,y\n", "twice, as columns 3 and 5"),
        ("id,input,alpha,alpha\n1,q,x,y\n", "twice, as columns 3 and 4"),
        ("id,input,alpha\n1,q,x\n1,q,y\n", "row 3: repeats the id '1' of row 2"),
        ("id,input,alpha\n1,q,x\nTotal: 1,,\n", "row 3: has the id 'Total: 1', but no input and no output"),
    ],
)
def test_a_file_of_the_wrong_shape_is_refused(content, cause):
    assert cause in str(refusal(outputs, content))


def test_a_wide_file_says_which_candidates_it_took():
    batch = outputs("ID,Input,GPT small,Big\n1,q,x,\n")
    assert batch.outputs == [OutputRow("1", "GPT small", 1, "x"), OutputRow("1", "Big", 1, "")]
    assert batch.notes == ["Took these columns as candidates: 'GPT small', 'Big'."]


def test_a_third_wide_column_is_never_imported_unasked():
    content = "id,input,alpha,beta,patient_name\n1,q,x,y,PRIVATE\n"
    assert "--candidates" in str(refusal(outputs, content))
    assert "has no candidate 'gamma'" in str(refusal(outputs, content, candidates=("alpha", "gamma")))
    batch = outputs(content, candidates=("alpha", "beta"))
    assert [output.candidate for output in batch.outputs] == ["alpha", "beta"]
    assert "PRIVATE" not in repr(batch)


def test_a_lone_output_column_is_a_candidate_and_the_note_says_so():
    batch = outputs("id,input,output\n1,q,x\n", "old.csv")
    assert batch.outputs == [OutputRow("1", "old", 1, "x")]
    assert "one candidate, 'old'" in batch.notes[0]


def test_a_key_that_a_wide_object_lacks_is_no_output():
    batch = outputs_from_rows([{"id": 1, "alpha": "x"}, {"ID": 2, "beta": None}])
    assert [output[:2] for output in batch.outputs] == [("1", "alpha"), ("2", "beta")]


def test_candidates_filter_a_long_file_and_other_columns_are_ignored():
    batch = outputs("id,input,candidate,output,ward\n1,q,alpha,x,W\n1,,beta,y,W\n", candidates=("beta",))
    assert (batch.cases, batch.outputs) == ([CaseRow("1", "q")], [OutputRow("1", "beta", 1, "y")])
    assert batch.notes == ["Ignored these columns: 'ward'.", "Left out these candidates: 'alpha'."]


def test_candidates_that_look_alike_stay_apart_with_a_note():
    batch = outputs_from_rows([row(), row(candidate="Alpha")])
    assert len(batch.outputs) == 2
    assert "look alike: 'alpha', 'Alpha'" in batch.notes[0]


def test_other_headers_can_be_mapped():
    content = "Report\nQuestion;Model;Answer\nq;alpha;x\n"
    columns = {"input": "question", "candidate": "Model", "output": "Answer"}
    assert outputs(content, columns=columns).outputs[0][1:4] == ("alpha", 1, "x")
    assert "has no 'Prompt' column" in str(refusal(outputs, content, columns={"input": "Prompt"}))
    assert "--map names 'inptu'" in str(refusal(outputs, content, columns={"inptu": "Question"}))


def test_rows_are_numbered_as_a_spreadsheet_or_an_editor_shows_them():
    grid = [["Title"], [], list(row()), ["1", "two\nlines", "alpha", "x"], [], ["2", "q", "", "x"]]
    assert places(refusal(outputs, as_csv(grid))) == [(6, "candidate")]
    records = [row(), row(id="2", candidate="")]
    for end in ("\n", "\r\n", "\r"):
        lines = ("\n" + as_lines(records)).replace("\n", end * 2)
        assert places(refusal(outputs, lines, "f.jsonl")) == [(5, "candidate")]
    assert places(refusal(outputs, json.dumps(records, indent=1), "f.json")) == [(2, "candidate")]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('{"id": 1}\n{"id": 2, "id": 3}', "row 2: has the key 'id' twice"),
        ('{"id": 1, "ID": 2}', "row 1: has one key twice"),
        ('{"id": 1}\n[1]', "row 2: is not an object"),
        ('{"id": 1}\n{"id": "2', "row 2: is not valid JSON at line 2: unterminated string"),
        ('[{"id": 1},\n{"id": 2}', "is not valid JSON at line 2"),
        ('[{"id": 1}] x', "more text follows"),
        ('{"id": 1, "input": NaN}', "row 1, column 'input': holds NaN"),
        ('{"id": 1, "input": "\\ud83d"}', "lone surrogate"),
        ('{"id": 1, "input": "q", "candidate": "a", "error": null}', "column 'output': is missing"),
        ('{"id": ' + "9" * 5000 + "}", "too many digits"),
    ],
    ids=lambda value: value[:30],
)
def test_doubtful_json_is_refused(content, cause):
    assert cause in str(refusal(outputs, content, "f.json"))


def test_a_key_that_first_appears_late_in_a_large_file_is_read():
    records = [row(id=n) for n in range(20_001)] + [row(id="last", cost_usd=2)]
    batch = outputs(as_lines(records), "f.jsonl")
    assert (len(batch.outputs), batch.outputs[-1].cost_usd) == (20_002, 2)
