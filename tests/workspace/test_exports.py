import io
import json

import httpx
import openpyxl
import pytest
from python_calamine import CalamineWorkbook

from core.errors import BadInput
from evaluations.readers import read_all
from evaluations.readers.rows import ReadOptions, Source
from evaluations.studies import create_study
from reviews.links import round_links
from reviews.models import Round
from reviews.planning.plan import RoundPlan
from reviews.reviewing.access import link_token
from reviews.reviewing.blind import Answer
from reviews.reviewing.voting import cast_vote, revisit, start_reviewing, visit_link
from reviews.rounds import open_round
from teams.audit import OPERATOR
from tests.support.explored_studies import csv_rows, json_lines, rows, scored, url, vote
from workspace.exports import workbook
from workspace.exports.evaluations import EvaluationsDocument
from workspace.imports import import_into, preview_import

pytestmark = pytest.mark.filterwarnings("ignore:The default load_merged_cells")

FORMULAS = ["=1+1", "@SUM(1+1)", "-2+3"]


def sheets(table):
    book = CalamineWorkbook.from_filelike(io.BytesIO(b"".join(workbook.xlsx_chunks("Cases", table))))
    return {name: book.get_sheet_by_name(name).to_python() for name in book.sheet_names}


def test_no_cell_runs_as_a_formula(signed_in, make_study, provider):
    provider(lambda request: {"reason": "=3+3", "score": 4})
    study = make_study([{**row, "input": "+1+1"} for row in rows(alpha=FORMULAS, beta="xyz")], "=4+4")
    scored(study, judges=["openai:cheap"])
    vote(study, ("c0", "alpha", "beta", "a", "=2+2", "so"))

    def export(format):
        return signed_in.get(url("export_cases", study.id, format=format))

    lines = csv_rows(export("csv"))
    assert [line["output"] for line in lines[::2]] == [f"'{text}" for text in FORMULAS]
    first = [lines[0][name] for name in ("input", "openai:cheap reason", "reasons", "quality", "wins")]
    assert first == ["'+1+1", "'=3+3", "'=2+2: so (A was alpha, B was beta)", "0.75", "1"]
    sheet = openpyxl.load_workbook(io.BytesIO(export("xlsx").getvalue())).active
    types = {cell.value: cell.data_type for row in sheet for cell in row}
    assert {types[text] for text in [*FORMULAS, "+1+1", "=3+3", "=2+2: so (A was alpha, B was beta)"]} == {
        "s"
    }
    assert types[0.75] == "n"
    assert [
        case["outputs"][0]["output"] for case in json.loads(export("json").getvalue())["cases"]
    ] == FORMULAS
    assert csv_rows(signed_in.get(url("export_evaluations", format="csv")))[0]["study"] == "'=4+4"


def test_a_workbook_keeps_awkward_text():
    texts = [
        "<r><t>x</t></r>",
        "<r></is><f>1+1</f> & </r>",
        " a\n",
        "007",
        "{=1}",
        "https://a.example",
        "a\x01b",
    ]
    found = sheets([["text"], *([text] for text in texts), [10**20 + 1], [-1.5]])
    assert [row[0] for row in found["Cases"][1:]] == [*texts, "100000000000000000001", -1.5]


def test_text_too_long_for_a_cell_is_whole_in_another_sheet():
    fits, long, emoji = "a" * 32_767, "".join(map(str, range(20_000))), "😀" * 16_384
    found = sheets([["a", "b", "c"], [fits, long, emoji]])
    assert found["Cases"][1][0] == fits
    assert found["Cases"][1][2].endswith("as text 2]")
    joined = ["".join(text for number, _, text in found["Long text"][1:] if number == n) for n in (1, 2)]
    assert joined == [long, emoji]


def test_rows_carry_on_in_another_sheet(monkeypatch):
    monkeypatch.setattr(workbook, "SHEET_ROWS", 3)
    assert sheets([["n"], [1], [2], [3]]) == {"Cases": [["n"], [1], [2]], "Cases 2": [["n"], [3]]}


def test_json_has_criteria_and_reasons(signed_in, make_study):
    study = make_study(rows(alpha=["x"]))
    scored(study, judges=["demo:judge"], rubric="standard")
    response = signed_in.get(url("export_evaluations", format="json"))
    assert response.streaming
    [evaluation] = EvaluationsDocument.model_validate_json(response.getvalue()).evaluations
    [verdict] = evaluation.cases[0].outputs[0].verdicts
    assert (verdict.criteria[0].name, bool(verdict.criteria[0].reason)) == ("accuracy", True)


def test_pairs_are_peoples_standing_choices_in_the_text_that_they_saw(signed_in, make_study):
    study = make_study(rows(alpha=["first", "one", None], beta=["second", "two", "three"]))
    round = open_round(
        study=study, plan=RoundPlan(reviewers=2, cases=["c0"], votes_per_pair=2), actor=OPERATOR
    )
    visitor = {"token": link_token(round_links(round)[0].id), "address": "127.0.0.1"}
    start_reviewing(**visitor)
    pair = visit_link(**visitor).pair
    sides = "ab" if pair.a == "first" else "ba"
    cast_vote(**visitor, ticket=pair.ticket, answer=Answer(sides[0]))
    again = revisit(**visitor).pair
    cast_vote(**visitor, ticket=again.ticket, answer=Answer(sides[1]))
    vote(
        study,
        *(("c1", "alpha", "beta", choice) for choice in ("a", "tie", "both_bad", "skip")),
        ("c1", "alpha", "beta", "b", None, None, "a model"),
        ("c2", "alpha", "beta", "b"),
    )
    make_study(rows(alpha=["new", "new"], beta=["newer", "newer"]))
    assert len(json_lines(signed_in.get(url("export_evaluations", format="pairs")))) == 2
    scored(study), scored(study)

    def pairs(name, *args, **filters):
        lines = json_lines(signed_in.get(url(name, *args, format="pairs", **filters)))
        return [(one["prompt"], one["chosen"], one["rejected"]) for one in lines]

    both = [("q0", "second", "first"), ("q1", "one", "two")]
    assert pairs("export_cases", study.id) == pairs("export_evaluations") == both
    assert pairs("export_cases", study.id, q="q1") == both[1:]
    nothing = signed_in.get(url("export_evaluations", format="pairs", tag="other"), follow=True)
    assert "no preference pairs" in nothing.text
    for format in ("votes", "ratings", "rewrites"):
        nothing = signed_in.get(url("export_cases", study.id, format=format, q="nowhere"), follow=True)
        assert f"There are no {format} here" in nothing.text


def test_the_command_and_the_server_give_the_same_file(cli, server):
    (cli.folder / "notes.csv").write_text("id,input,reference,old,new\n1,q,a,a,b\n2,other,a,a,=b\n")
    cli("eval", "notes.csv")
    cli("export", "notes", "--search", "other", "--out", "cases.csv")
    headers = {"Authorization": f"Bearer {cli('key', 'create').stdout.strip()}"}
    served = httpx.get(f"{server.url}/api/v1/studies/notes/export?format=csv&q=other", headers=headers)
    assert served.content == (cli.folder / "cases.csv").read_bytes()
    assert len(served.text.splitlines()) == 3
    assert json.loads(cli("export", "--format", "json").stdout)["evaluations"][0]["study"] == "notes"
    assert "needs a STUDY" in cli("export", "--only", "errors", code=3).stderr
    assert "no preference pairs" in cli("export", "notes", "--out", "pairs.jsonl").stderr
    (cli.folder / "votes.csv").write_text("case,a,b,choice,reason\n1,old,new,a,Rude\n2,old,new,b,Rude\n")
    cli("votes", "notes", "votes.csv")
    lost = cli(
        "export", "notes", "--format", "pairs", "--lost", "new", "--lost-to", "old", "--reason", "rude"
    )
    assert (json.loads(lost.stdout)["case_id"], lost.stderr) == ("1", "")


def test_votes_that_came_before_their_outputs_give_pairs(signed_in, team, make_study):
    vote(create_study(team=team, name="study"), ("c0", "alpha", "beta", "b"))
    make_study(rows(alpha=["one"], beta=["two"]))
    make_study(rows(beta=["revised"]))
    [pair] = json_lines(signed_in.get(url("export_evaluations", format="pairs")))
    assert (pair["chosen"], pair["rejected"]) == ("two", "one")


@pytest.mark.parametrize(
    ("format", "first"),
    [
        ("votes", "case,a,b,choice\nc0,alpha,beta,a\nc1,alpha,beta,b\n"),
        ("ratings", "case,candidate,question,value\nc0,alpha,Safe,yes\n"),
    ],
)
def test_a_study_refuses_its_own_export_which_another_takes(signed_in, make_study, format, first):
    def batch(*texts):
        sources = [Source(f"{n}.csv", io.BytesIO(text.encode())) for n, text in enumerate(texts)]
        return read_all(sources, ReadOptions(), votes=True)

    study, other = (make_study(rows(alpha="ab", beta="cd"), name) for name in ("study", "other"))
    import_into(study=study, batch=batch(first), actor=OPERATOR)
    exported = signed_in.get(url("export_cases", study.id, format=format)).getvalue().decode()
    [round] = Round.objects.all()
    for texts, place in [
        ([exported], "0.csv, row 2, column 'round_id'"),
        ([exported.replace("round_id", "Round ID")], "0.csv, row 2"),
        ([first.replace("c0", "c1"), exported], "1.csv, row 2"),
    ]:
        with pytest.raises(BadInput, match=f"^{place}.*{round.id}, whose answers count already"):
            preview_import(study=study, batch=batch(*texts))
        with pytest.raises(BadInput, match=f"^{place}"):
            import_into(study=study, batch=batch(*texts), actor=OPERATOR)
    assert Round.objects.count() == 1
    taken = import_into(study=other, batch=batch(exported), actor=OPERATOR)
    assert taken.votes_added + taken.ratings_added == len(first.splitlines()) - 1
