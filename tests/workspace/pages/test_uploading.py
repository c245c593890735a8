import json
from datetime import timedelta

import pytest
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from core import limits
from evaluations.dataset import candidate_names, load_cases, load_outputs
from evaluations.models import Study
from tests.support.media_samples import picture, zipped
from tests.support.page_forms import drop, visit, workbook
from workspace.models import Upload
from workspace.pending_uploads import sweep_uploads

WIDE = "id,input,reference,old,new\n1,Hours?,9 to 5,Daily,9 to 5\n"


def held():
    study = Study.objects.get()
    at = study.id, study.dataset_version
    return load_cases(*at), {(one.candidate, one.value) for _, one in load_outputs(*at)}


def waiting_files():
    return default_storage.listdir("uploads")[1]


def test_nothing_is_stored_until_the_member_imports(signed_in):
    page = drop(signed_in, "replies.csv", WIDE)
    assert "Ready to import" in page.text
    assert not Study.objects.exists()
    after = page.press("Import")
    assert held()[1] == {("old", "Daily"), ("new", "9 to 5")}
    assert after.path == f"/studies/{Study.objects.get(name='replies').id}/evaluations/new"
    assert waiting_files() == []
    assert page.press("Import").path == after.path


def test_among_many_columns_none_is_a_candidate_until_chosen(signed_in):
    page = drop(signed_in, "a.csv", 'Question,patient_name,"one, short",two\nWhy?,Secret,So,Thus\n')
    assert "only cases would be imported" in page.text
    after = page.press("Import", role_2="wide", role_3="wide")
    cases, outputs = held()
    assert [case.input for case in cases] == ["Why?"]
    assert outputs == {("one, short", "So"), ("two", "Thus")}
    assert after.path.endswith("/rounds/new")


def test_a_column_set_aside_is_not_imported_whatever_its_name(signed_in):
    drop(signed_in, "a.csv", WIDE).press("Import", role_2="", role_3="", role_4="")
    cases, outputs = held()
    assert (cases[0].reference, outputs) == (None, set())


def test_columns_can_swap_meanings(signed_in):
    page = drop(signed_in, "a.csv", "input,candidate,output,reference\nq,m,right,said\n")
    page.press("Import", role_2="reference", role_3="output")
    cases, outputs = held()
    assert (cases[0].reference, outputs) == ("right", {("m", "said")})


def test_a_long_files_candidates_can_be_left_out(signed_in):
    page = drop(signed_in, "a.csv", "Prompt,Model,Response\nq,x,1\nq,y,2\nq,z,3\n")
    assert "Choose at least one candidate" in page.press("Import", candidates=[]).text
    page.press("Import", candidates=["x", "z"])
    assert held()[1] == {("x", "1"), ("z", "3")}


@pytest.mark.parametrize(
    ("roles", "said"),
    [
        ({"role_2": "input"}, "2 columns are used as “Input”"),
        ({"role_0": "", "role_1": ""}, "Choose the column to use as “Input”"),
        ({"role_3": "output"}, "Use one way or the other"),
        ({"role_3": "candidate", "role_4": ""}, "Choose the column to use as “Output”"),
    ],
)
def test_a_mapping_that_cannot_be_read_says_why(signed_in, roles, said):
    assert said in drop(signed_in, "a.csv", WIDE).press("Import", **roles).text
    assert not Study.objects.exists()


def test_another_sheets_columns_are_shown_before_they_are_imported(signed_in):
    book = workbook(May=[["input", "a1"], ["q", "may"]], June=[["b1", "input"], ["june", "q"]])
    page = drop(signed_in, "a.xlsx", book)
    assert "several sheets" in page.text
    assert "--" not in page.text
    page = page.press("Read it again", sheet="May").press("Import", sheet="June")
    assert not Study.objects.exists()
    page.press("Import")
    assert held()[1] == {("b1", "june")}


@pytest.mark.parametrize("text", ["input,old\nCafé?,Déjà vu\n", '[{"input": "Café?", "old": "Déjà vu"}]'])
def test_the_encoding_can_be_corrected(signed_in, text):
    page = drop(signed_in, "file", text.encode("cp1252"))
    assert "name its encoding on this page" in page.text
    page.press("Read it again", encoding="windows-1252").press("Import")
    assert held()[1] == {("old", "Déjà vu")}


def test_votes_are_recognised_and_go_into_an_existing_study(signed_in, study):
    votes = "case,a,b,winner\nc0,dear,cheap,a\nc1,dear,cheap,tie\n"
    after = drop(signed_in, "v.csv", votes, f"/studies/{study.id}/data").press("Import")
    assert study.rounds.get().n_imported_votes == 2
    assert after.path == f"/studies/{study.id}/report"


def test_an_export_brings_outputs_and_votes(signed_in, import_samples):
    page = drop(signed_in, "battles.jsonl", (import_samples / "arena/battles.jsonl").read_bytes())
    assert "Another tool's export" in page.text
    page.press("Import")
    study = Study.objects.get()
    assert sorted(candidate_names(study.id, study.dataset_version)) == ["alpha", "beta"]
    assert study.rounds.get().n_imported_votes == 5


def test_an_export_without_names_is_given_them_on_the_page(signed_in):
    vote = {"result": [{"type": "pairwise", "value": {"selected": "left"}}], "completed_by": 1}
    task = {"id": 1, "data": {"ask": "q", "answer1": "1", "answer2": "2"}, "annotations": [vote]}
    page = drop(signed_in, "a.json", json.dumps([task]))
    assert "Not ready" in page.text
    assert "--" not in page.text
    page.press("Import", export_candidates="old, new", export_keys="input=ask")
    cases, outputs = held()
    assert (cases[0].input, outputs) == ("q", {("old", "1"), ("new", "2")})


def test_a_zip_brings_its_images_as_far_as_the_preview(signed_in):
    files = {"t.csv": b"input,one,two\nA cat,1.png,no picture\n", "1.png": picture()}
    form = drop(signed_in, "a.zip", zipped(files)).press("Import")
    start = visit(signed_in, form.press("Preview").values("//iframe/@src")[0])
    [image] = start.press("Start").values("//*[@data-side]//img/@src")
    served = signed_in.get(image)
    assert served["Content-Type"].startswith("image/")
    assert served.getvalue()


@pytest.mark.parametrize(
    ("name", "content", "said"),
    [
        ("a.csv", b"", "empty"),
        ("a.pdf", b"%PDF-1.7", "is a PDF"),
        ("a.xlsx", b"PK\x03\x04 broken", "damaged"),
        ("a.csv", b"id,input,x\n1,q,a\n1,q,b\n", "Row 3"),
        ("a.json", b'[{"input": "\\ud800", "x": "<script>"}]', "Not ready"),
    ],
)
def test_a_bad_file_gets_its_cause(signed_in, name, content, said):
    page = drop(signed_in, name, content)
    assert said in page.text
    assert "<script>" not in page.source


def drop_all(client, files):
    sent = [SimpleUploadedFile(name, text.encode()) for name, text in files.items()]
    return visit(client, "/studies/new").press("Continue", file=sent)


def test_several_files_are_one_import_with_a_candidate_for_each(signed_in):
    files = {
        "old.csv": "id,Question,Reply,note\n1,q,x,secret\n",
        "new.csv": "id,Question,Reply,note\n1,q,y,secret\n",
        "more.jsonl": '{"id": 1, "candidate": "third", "said": "z"}',
        "votes.csv": "case,a,b,choice\n1,old,new,b\n",
    }
    page = drop_all(signed_in, files)
    sweep_uploads()
    page = page.press("Read it again", role_10001="candidate", role_10002="output").press("Import")
    assert held()[1] == {("old", "x"), ("new", "y"), ("third", "z")}
    assert "1 vote" in page.text
    assert waiting_files() == []


def test_one_bad_file_among_several_is_named_and_stops_them_all(signed_in):
    page = drop_all(signed_in, {"a.csv": "input,output\nq,x\n", "b.csv": "input,output\nq,x\nq,y\n"})
    assert "b.csv, row 3: repeats row 2" in page.text


def test_a_lone_files_candidate_can_be_named_and_bring_facts(signed_in):
    drop(signed_in, "a.csv", "input,output,facts.steps\nq,x,3\n").press("Import", lone_candidate="mine")
    study = Study.objects.get()
    [(_, output)] = load_outputs(study.id, study.dataset_version)
    assert (output.candidate, output.details) == ("mine", {"facts": {"steps": 3}})


def test_the_fields_of_passages_are_not_listed_as_left_out(signed_in):
    row = {"input": "q", "candidate": "m", "output": "x", "context": [{"title": "T", "text": "t"}]}
    page = drop(signed_in, "a.jsonl", json.dumps(row))
    assert page.values("//select[starts-with(@name, 'role_')]/@name") == [f"role_{n}" for n in range(4)]


def test_fields_inside_a_column_are_offered_and_others_can_be_typed(signed_in):
    row = {"input": "q", "candidate": "m", "result": {"answer": "4", "is_correct": True}, "gold": ["3", "4"]}
    page = drop(signed_in, "a.jsonl", json.dumps(row)).press("Read it again", paths="gold.-1")
    page.press("Import", role_6="reference")
    cases, outputs = held()
    assert (cases[0].reference, outputs) == ("4", {("m", "4")})


def test_the_header_is_found_beside_an_index_and_can_be_changed(signed_in):
    quiz = (
        ",Question,Expected,old prompt,new prompt\n0,Peru?,Lima,Cusco,Lima\n1,Chile?,Santiago,Lima,Santiago\n"
    )
    assert "Ready to import" in drop(signed_in, "a.csv", quiz).text
    page = drop(signed_in, "a.csv", "About,this,file,and,more\n" + quiz).press(
        "Read it again", header_row="2"
    )
    page.press("Import")
    cases, outputs = held()
    assert ([case.reference for case in cases], len(outputs)) == (["Lima", "Santiago"], 4)


@pytest.mark.parametrize(
    "field",
    [
        "name",
        "kind",
        "sheet",
        "encoding",
        "role_1",
        "export_candidates",
        "export_keys",
        "paths",
        "header_row",
    ],
)
def test_a_nul_in_any_field_is_no_fault(signed_in, field):
    export = '[{"instruction": "q", "output": "a", "generator": "g"}]'
    for page in (
        drop(signed_in, "a.xlsx", workbook(A=[["input", "x"], ["q", "a"]])),
        drop(signed_in, "a.json", export),
    ):
        assert page.press("Import", **{field: "a\x00"}).response.status_code == 200


def test_a_file_past_the_limit_is_not_kept(signed_in, monkeypatch):
    monkeypatch.setattr(limits, "FILE_BYTES", 10)
    assert "larger than the limit" in drop(signed_in, "a.csv", WIDE).text
    assert not Upload.objects.exists()


def test_a_new_study_never_adds_to_one_of_the_same_name(signed_in, study):
    page = drop(signed_in, "study.csv", WIDE)
    assert page.values("//input[@name='name']/@value") == ["study 2"]
    assert "already has a study" in page.press("Import", name="study").text
    assert Study.objects.get().dataset_version == 1


def test_a_refused_import_leaves_no_empty_study(signed_in):
    row = '{"input": {"$media": "' + "a" * 64 + '", "type": "image/png"}, "x": "y"}'
    assert "does not hold" in drop(signed_in, "a.jsonl", row).press("Import").text
    assert not Study.objects.exists()


def test_only_its_sender_sees_a_waiting_file(signed_in, as_role):
    path = drop(signed_in, "a.csv", WIDE).path
    assert as_role("member").get(path).status_code == 404


def test_abandoned_files_are_removed_and_fresh_ones_stay(signed_in, study):
    sweep_uploads()
    old, fresh = (drop(signed_in, name, WIDE) for name in ("old.csv", "fresh.csv"))
    drop(signed_in, "orphan.csv", WIDE, f"/studies/{study.id}/data")
    study.delete()
    long_ago = timezone.now() - timedelta(hours=limits.UPLOAD_HOURS, seconds=1)
    Upload.objects.filter(name="old.csv").update(created_at=long_ago)
    assert signed_in.get(old.path).status_code == 404
    sweep_uploads()
    assert waiting_files() == [Upload.objects.get().id]
    fresh.press("Discard")
    assert waiting_files() == []
