"""A case's context and an output's sources, from a file to a prompt."""

from io import BytesIO

import pytest

from core.errors import BadInput
from evaluations.dataset import load_cases, load_outputs
from evaluations.judging import Panel
from evaluations.readers import ReadOptions, Source, read_outputs
from evaluations.readers.rows import CaseRow, OutputRow
from evaluations.runs.judges import Judges
from evaluations.runs.recipes import fill
from evaluations.versioning.comparing import replaced_since
from evaluations.versioning.importing import import_outputs

PASSAGES = [
    {"title": "Fees", "text": "Due in May.", "url": "https://example.org/a", "score": 0.9},
    "By zebra-9",
]
ROW = {"id": "1", "input": "q", "context": PASSAGES, "candidate": "a", "output": "x", "sources": ["s"]}


def read(text):
    return read_outputs(Source("file.csv", BytesIO(text.encode())), ReadOptions())


def test_a_cell_holds_a_text_or_a_list():
    batch = read('id,input,Context,candidate,output,sources\n1,q,[1] says so,a,x,"[""s""]"\n1,q,,b,y,\n')
    assert batch.cases == [CaseRow("1", "q", context="[1] says so")]
    assert [one.details for one in batch.outputs] == [{"sources": ["s"]}, None]
    wide = read("input,context,a,b,sources\nq,c,x,y,s\n")
    assert ([one.candidate for one in wide.outputs], wide.cases[0].context) == (["a", "b"], "c")


def test_a_passage_without_text_is_refused(make_study):
    with pytest.raises(BadInput, match="passage 1 has no text, only 'body'"):
        make_study([ROW | {"sources": [{"body": "lost"}]}])


@pytest.mark.parametrize("column", ["context", "sources"])
def test_a_change_makes_a_version_and_outdates_votes(make_study, column):
    study = make_study([ROW])
    import_outputs(study=study, batch=read("id,input,candidate,output,facts.steps\n1,q,a,x,2\n"))
    assert replaced_since(study.id, 1) == set()
    import_outputs(study=study, batch=read(f"id,input,candidate,output,{column}\n1,q,a,x,new\n"))
    assert replaced_since(study.id, 1) == {("1", "a")}

    def held(version):
        [case], [(_, output)] = load_cases(study.id, version), load_outputs(study.id, version)
        return {"context": case.context, "sources": output.details["sources"]}

    assert held(2) == {"context": PASSAGES, "sources": ["s"]}
    assert held(3) == held(2) | {column: "new"}


def test_a_prompt_takes_the_context_literally():
    assert (
        fill("{context}|{input}", "q", ["{input}", {"title": "T", "text": "t"}])
        == "[1] {input}\n\n[2] T\nt|q"
    )


def test_a_judge_gets_them_masked():
    judges = Judges(Panel(judges=[{"provider": "demo", "model": "m"}]), {"zebra-9": None})
    output = OutputRow("1", "zebra-9", 1, "x", details={"sources": "From zebra-9"})
    [hearing] = judges.hearings(CaseRow("1", "q", context=PASSAGES), [(0, output)])
    text = hearing.planned[0].call.text
    assert "[1] Fees\nhttps://example.org/a\nDue in May.\n\n[2] By [hidden]" in text
    assert "[1] From [hidden]" in text
    assert "0.9" not in text
