import pytest

from evaluations.dataset import count_cases
from evaluations.models import Study
from tests.support.page_forms import drop, visit

KEYED = "Key,Ask,Private,old,new\n1,Huors?,Secret,Daily,9 to 5\n2,Where?,Secret,Here,There\n"


def add(client, content):
    return drop(client, "a.csv", content, f"/studies/{Study.objects.get().id}/data")


def n_cases():
    study = Study.objects.get()
    return count_cases(study.id, study.dataset_version)


def test_the_mapping_is_remembered(signed_in):
    drop(signed_in, "a.csv", KEYED).press("Import", role_0="id", role_1="input", role_3="wide", role_4="wide")
    page = add(signed_in, "Private,Key,Ask,old,new,third\nSecret,1,Hours?,Daily,9 to 5,Never\n")
    assert page.values("//li//option[@selected]/@value") == ["", "id", "input", "wide", "wide", "wide"]
    assert "1 changed case, 1 new output" in page.press("Import").text
    assert n_cases() == 2
    long = add(signed_in, "id,candidate,output\n1,old,Weekly\n")
    assert "1 changed output" in long.press("Import").text


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ("id,input,dear\nc0,Another question,x\n", "has another input"),
        ("case,a,b,choice\nc9,dear,cheap,a\n", "no case 'c9'"),
        ("case,a,b,choice\nc0,dear,other,a\n", "no candidate 'other'"),
    ],
)
def test_what_would_be_refused_is_not_called_ready(signed_in, study, content, said):
    page = add(signed_in, content)
    assert said in page.text
    assert "Not ready to import" in page.text


def test_an_emptied_reference_counts(signed_in, study):
    page = add(signed_in, "id,input,reference\nc0,Question 0,\n")
    assert "This will remove 1 reference" in page.text
    assert "1 changed case. Removed 1 reference" in page.press("Import").text
    assert "already holds all" in add(signed_in, "id,input,reference\nc0,Question 0,\n").text


def test_nothing_is_replaced_unseen(signed_in, study, make_study):
    page = add(signed_in, "id,input,dear\nc0,Question 0,x\n").press("Import", replace="on")
    assert ("remove 3 cases, 1 reference, 1 candidate, 7 outputs" in page.text, n_cases()) == (True, 4)
    make_study([{"id": "late", "input": "From another tab", "dear": "y"}])
    page = page.press("Import")
    assert ("has changed" in page.text, "remove 4 cases" in page.text, n_cases()) == (True, True, 5)
    page.press("Import")
    assert n_cases() == 1


def test_stale_tabs_remove_and_undo_nothing_more(signed_in, study):
    data = f"/studies/{study.id}/data"
    before = visit(signed_in, data)
    assert "Question 1" in visit(signed_in, f"{data}/remove?case=c1").text
    for said in ("Removed 1 case, 2 outputs", "no longer in the study"):
        assert said in signed_in.post(f"{data}/remove?case=c1", follow=True).text
    assert "Undo the later changes first" in before.press("Undo this import").text
    assert signed_in.get(f"/studies/{study.id}/case?id=c0").context["next"] == "c2"
    for tab in [visit(signed_in, data) for _ in range(2)]:
        tab.press("Undo this removal")
        assert n_cases() == 4
