"""Paths, a file for each model, and which row is the header. All data here is synthetic."""

import json
import unicodedata

import pytest

from evaluations.readers import ReadOptions, outputs_from_rows, read_all
from tests.support.input_files import (
    as_csv,
    as_lines,
    as_xlsx,
    outputs,
    places,
    refusal,
    repacked,
    source,
    votes,
)

WRAPPED = {"input": "q", "reference": "4", "candidate": "m", "result": {"answer": "4", "is_correct": True}}
QUIZ = [
    ["", "Question", "Expected", "old prompt", "new prompt"],
    ["0", "Capital of Peru?", "Lima", "Cusco", "Lima"],
    ["1", "Capital of Chile?", "Santiago", "Lima", "Santiago"],
]


def said(batch):
    return [(output.candidate, output.error or output.value) for output in batch.outputs]


@pytest.mark.parametrize(
    "content",
    [
        as_lines([WRAPPED]),
        as_csv([WRAPPED, ["q", "4", "m", json.dumps(WRAPPED["result"])]]),
        as_csv([WRAPPED, WRAPPED.values()]),
        as_lines([WRAPPED | {"result": json.dumps(WRAPPED["result"])}]),
        "input,reference,candidate,result.answer,result.is_correct\nq,4,m,4,True\n",
    ],
)
def test_a_path_takes_the_answer_and_leaves_the_rest(content):
    batch = outputs(content, columns={"output": "result.answer"})
    assert said(batch) == [("m", "4")]
    assert "correct" not in repr([batch.cases, batch.outputs])


@pytest.mark.parametrize(
    "path", ["r.choices.1.text", "r.choices[1].text", "r.choices.-1.text", "r.gpt-4.1.text"]
)
def test_a_path_has_positions_and_keys_with_dots(path):
    row = {"doc": {"q": "q"}, "r": {"choices": [{"text": "no"}, {"text": "x"}], "gpt-4.1": {"text": "x"}}}
    batch = outputs(json.dumps([row]), "m.json", columns={"input": "doc.q", "output": path})
    assert (batch.cases[0].input, said(batch)) == ("q", [("m", "x")])


def test_another_name_makes_a_candidate_and_nothing_else_is_one():
    rows = [{"input": "q", "runs": {"a": "x", "b": "y"}, "is_correct": True}, {"input": "r", "runs": None}]
    batch = outputs_from_rows(rows, ReadOptions(columns={"Old": "runs.a", "New": "runs.b"}))
    assert said(batch) == [
        ("Old", "x"),
        ("New", "y"),
        *((name, "The output is null.") for name in ("Old", "New")),
    ]
    assert said(outputs("input,a,b,c\nq,x,y,z\n", columns={"new": "b"})) == [("new", "y")]


@pytest.mark.parametrize("count", [1, 50])
def test_a_path_that_leads_nowhere_says_what_is_there(count):
    rows = as_lines([WRAPPED | {"input": str(n)} for n in range(count)])
    for name in ("output", "reference"):
        error = refusal(outputs, rows, columns={"output": "result.answer", name: "result.anser"})
        assert "nothing at 'result.anser'; 'result' has the keys 'answer', 'is_correct'" in str(error)


def test_a_row_without_the_path_is_refused_by_its_number():
    rows = as_lines([WRAPPED, WRAPPED | {"input": "r", "result": {}}])
    assert places(refusal(outputs, rows, columns={"output": "result.answer"})) == [(2, "result.answer")]


def test_votes_take_paths():
    row = {"case": "1", "a": "m", "b": "n", "vote": {"side": "b"}}
    assert votes(as_lines([row]), columns={"choice": "vote.side"}).votes[0].choice == "b"


def test_files_without_a_candidate_column_are_named_after_themselves():
    files = [
        source("input,output,is_correct\nq,x,1\n", "old.csv"),
        source("input,output\nq,y\n", "gpt-4.1.csv"),
    ]
    assert said(read_all(files, ReadOptions())) == [("old", "x"), ("gpt-4.1", "y")]
    assert said(read_all(files, ReadOptions(candidates=("old",)))) == [("old", "x")]


def test_a_lone_file_has_one_candidate_with_its_costs_and_errors():
    content = "input,output,cost_usd,error,note\nq,x,0.5,,n\nr,,,boom,n\n"
    assert said(outputs(content, "old.csv")) == [("old", "x"), ("old", "boom")]
    assert outputs(content, candidates=("mine",)).outputs[0][1:6] == ("mine", 1, "x", None, 0.5)


def test_a_total_below_one_models_outputs_is_no_case():
    assert places(refusal(outputs, "id,input,output,cost_usd\n1,q,x,1\nTotal,,,1\n")) == [(3, None)]


def test_an_output_column_beside_another_is_still_one_of_two():
    content = "input,output,baseline\nq,x,y\n"
    both = [("output", "x"), ("baseline", "y")]
    assert said(outputs(content)) == said(outputs(content, candidates=("output", "baseline"))) == both
    assert said(outputs(content, candidates=("mine",))) == [("mine", "x")]


def test_columns_bring_evidence_and_facts():
    content = "input,output,evidence.Diff,facts.gain,facts.ok\nq,x,+1,-2.5,TRUE\nr,y,,NaN,\n"
    expected = {"evidence": {"Diff": "+1"}, "facts": {"gain": -2.5, "ok": 1}}
    assert [output.details for output in outputs(content).outputs] == [expected, None]
    assert places(refusal(outputs, content.replace("-2.5", "many"))) == [(2, "facts.gain")]
    paths = {"output": "result.answer", "facts.right": "result.is_correct"}
    assert outputs(as_lines([WRAPPED]), columns=paths).outputs[0].details == {"facts": {"right": 1}}
    assert said(outputs("input,m,facts.n\nq,x,1\n")) == [("m", "x")]


def changed(row, column, text):
    grid = [[*cells, ""] for cells in QUIZ]
    grid[row][column] = text
    return grid


GRIDS = {
    "index": QUIZ,
    "margin": changed(1, 5, "check this"),
    "last margin": changed(2, 5, "check this"),
    "all margins": [[*QUIZ[0], ""], *([*cells, "note"] for cells in QUIZ[1:])],
    "id": changed(1, 3, "id"),
    "title": [["Quiz"], ["Run", "March"], [], *QUIZ],
    "unnamed": changed(0, 0, "Unnamed: 0"),
    "reset index": changed(0, 0, "index"),
}


@pytest.mark.parametrize("write", [as_csv, lambda grid: as_xlsx(data=grid)])
@pytest.mark.parametrize("name", GRIDS)
def test_a_data_row_is_never_the_header(name, write):
    content = write(GRIDS[name])
    assert "'Question', 'Expected', 'old prompt', 'new prompt'" in str(refusal(outputs, content))
    batch = outputs(content, columns={"input": "Question", "reference": "Expected"})
    assert [case.reference for case in batch.cases] == ["Lima", "Santiago"]
    assert {output.candidate for output in batch.outputs} == {"old prompt", "new prompt"}


def test_a_row_with_an_id_and_a_note_is_data():
    assert [case.input for case in outputs("input,a,b,\nq,id,y,note\nr,x,y,\n").cases] == ["q", "r"]


def test_the_header_row_can_be_chosen():
    content = "input,a,b\n\ninput,old,new\nq,x,y\n"
    assert said(outputs(content, header_row=3)) == [("old", "x"), ("new", "y")]
    assert "nothing in row 2" in str(refusal(outputs, content, header_row=2))


def test_a_formula_with_no_saved_value_is_refused_where_it_would_be_imported():
    grid = [[], [None, "input", "m", "sum"], [None, "q", "x", "=1+1"], [None, "r", '=UPPER("y")', 2]]
    book = as_xlsx(cover=[["=1+1"]], data=grid)
    assert places(refusal(outputs, book, candidates=("m",))) == [(4, "m")]
    for value, text in ((b"<v>Y</v>", "Y"), (b"<v></v>", "")):

        def save(part, value=value):
            start, end = part.index(b'<c r="C4"'), part.index(b'<c r="D4"')
            return part[:start] + b'<c r="C4" t="str"><f>A1</f>' + value + b"</c>" + part[end:]

        saved = repacked(book, {"xl/worksheets/sheet2.xml": save})
        assert said(outputs(saved, candidates=("m",))) == [("m", "x"), ("m", text)]


def test_an_accent_stored_either_way_is_one_name():
    apart = unicodedata.normalize("NFD", "café")
    long = outputs(f"input,candidate,output\nq,café,x\nr,{apart},y\n", candidates=(apart,))
    wide = outputs_from_rows([{"input": "q", "café": "x"}, {"input": "r", apart: "y"}])
    assert said(long) == said(wide) == [("café", "x"), ("café", "y")]


@pytest.mark.parametrize("other", ["ｇｐｔ-4", "gpt-4.", "gpt\u20114", "gpt-4\u200b"])
def test_names_that_look_alike_get_a_notice(other):
    long, wide = f"input,candidate,output\nq,gpt-4,x\nq,{other},y\n", f"input,gpt-4,{other}\nq,x,y\n"
    files = [source("input,output\nq,x\n", f"{name}.csv") for name in ("gpt-4", other)]
    for batch in (outputs(long), outputs(wide), read_all(files, ReadOptions())):
        assert "look alike" in batch.notes[-1]


@pytest.mark.parametrize("reference", [["Mumbai", "Bombay"], [""]])
def test_a_list_of_references_is_kept(reference):
    assert (
        outputs(as_lines([{"input": "q", "reference": reference, "m": "x"}])).cases[0].reference == reference
    )
