from io import BytesIO

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from hypothesis import given
from hypothesis import strategies as st

from core.errors import BadInput
from evaluations.readers import Source
from reviews.models import Round
from reviews.planning.plan import Reviewer
from reviews.planning.reviewer_lists import as_table, read_reviewers, typed_reviewers
from tests.support.api_client import api_for
from tests.support.page_forms import rows, visit, workbook

ONE = Reviewer(name="Reviewer, 1", email="private@example.org", tags=["odd", "even"], language="de")
TWO = Reviewer(name="Reviewer 2")
SHEET = [
    ["Full name", "E-mail", "Speciality", "Language", "Ward"],
    [ONE.name, ONE.email, "odd, even", "de", 7],
]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("12", 12),
        ("A, B\nC", ["A", "B", "C"]),
        ("Reviewer\nOther", ["Reviewer", "Other"]),
        ("A <a@example.org>; B", [Reviewer(name="A", email="a@example.org"), "B"]),
        (
            "Name\tEmail\tTags\tLang\r\nReviewer, 1\tprivate@example.org\todd, even\tde\r\nReviewer 2",
            [ONE, TWO],
        ),
        ("```csv\r\nname,email\r\nReviewer\xa02,\r\n```", [TWO]),
        ("Our panel\n\nemail;name\n;Reviewer 2", [TWO]),
    ],
)
def test_a_list_is_read_as_people_type_it(text, expected):
    assert typed_reviewers(text) == expected


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("A, private@example.org", "an address cannot be one"),
        ("A\tprivate@example.org\nB\tb@example.org", "an address cannot be one"),
        ("A <private@>", "the email of 'A' is not an email address"),
        ("name,email\nprivate@example.org,A", "row 2, column 'name': names go in reports"),
        ("name,email\nA,private", "row 2, column 'email': is not an email address"),
        ("name,language\nA,German", "row 2, column 'language': must be a language's code"),
        ("name,email\nA,\nA,", "row 3, column 'name': 'A' is named twice"),
        ("name,email\n,private@example.org", "row 2, column 'name': is empty"),
    ],
)
def test_a_fault_is_placed_and_no_address_is_quoted(text, said):
    with pytest.raises(BadInput, match=said) as refusal:
        typed_reviewers(text)
    assert "private" not in str(refusal.value)


def test_a_code_fence_is_no_reviewer():
    with pytest.raises(BadInput, match=r"row 4.*is not a name"):
        read_reviewers(Source("list.csv", BytesIO(b"```\nname,email\nAnn,ann@example.org\n```\n")))


def test_a_file_without_a_header_is_refused():
    with pytest.raises(BadInput, match="needs a header with name") as refusal:
        read_reviewers(Source("list.csv", BytesIO(b"A,private@example.org\nB,b@example.org\n")))
    assert "private" not in str(refusal.value)


@given(st.lists(st.text('a1 ,;"|<é中', min_size=1).map(str.strip).filter(bool), min_size=1, unique=True))
def test_a_list_written_into_the_form_reads_back_the_same(names):
    reviewers = [ONE.model_copy(update={"name": name}) for name in names]
    assert typed_reviewers(as_table(reviewers)) == reviewers


def test_an_uploaded_list_survives_the_form_and_is_used_again(signed_in, make_study):
    form = visit(signed_in, f"/studies/{make_study(rows(4)).id}/rounds/new")
    refused = form.press("Open the round", reviewers_file=SimpleUploadedFile("list.csv", b"name,email\nA,no"))
    assert "row 2, column 'email'" in refused.text
    file = SimpleUploadedFile("list.xlsx", workbook(People=[*SHEET, [TWO.name]]))
    form = form.press("Work it out again", reviewers_file=file)
    assert "Ignored these columns: 'Ward'" in form.text
    form.press("Open the round")
    first = Round.objects.get()
    other = visit(signed_in, f"/studies/{make_study(rows(4), 'other').id}/rounds/new")
    other.press("Open the round", reviewers_of=first.id)
    listed = [
        list(one.links.order_by("position").values("name", "tags", "language", "email"))
        for one in Round.objects.all()
    ]
    assert listed == [[ONE.model_dump(), TWO.model_dump()]] * 2


def test_another_teams_list_cannot_be_taken(api, client, outsider, make_study):
    round = api.post(f"studies/{make_study(rows(4)).id}/rounds", {"reviewers": [ONE.model_dump()]}).json()
    theirs = api_for(outsider.team)
    study = theirs.post("studies", {"name": "theirs"}).json()["id"]
    theirs.post(f"studies/{study}/cases", {"rows": rows(4)})
    client.force_login(outsider.person)
    form = visit(client, f"/studies/{study}/rounds/new?reviewers_of={round['id']}")
    sent = form.press("Open the round", reviewers_of=round["id"])
    assert "There is no round" in sent.text
    assert "private" not in form.source + sent.source
