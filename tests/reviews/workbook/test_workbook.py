import io
import random
import shutil
import subprocess
import zipfile

import openpyxl
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from core.errors import BadInput, Conflict
from reviews.links import revoke_link
from reviews.models import FurtherAnswer, Vote
from reviews.reviewing import voting
from reviews.rounds import close_round
from reviews.workbook.making import describe, workbook_contents
from reviews.workbook.text_size import fits_a_row, in_rows
from teams.audit import OPERATOR
from tests.support.api_client import png
from tests.support.prerequisites import unavailable
from tests.support.simulated_reviewers import ballots, ending, grid, restart, reviewers, votes_by_pair
from tests.support.workbooks import Book, collect

AWKWARD = [
    '=HYPERLINK("x","y")',
    "+1+1",
    "007",
    "<r>rich</r>",
    "a\r\nb\tc\x07\x1b  d",
    "_x0041_ and _x000D_x0041_",
    "'quoted",
    "مرحبا 日本語 😀 e\u0301",
    "I am zebra-old.",
    "😀 long " * 6000,
]
QUESTIONS = [
    "Which is better?",
    "Which is kinder?",
    {"name": "safe", "type": "yes_no", "text": "Is it safe?"},
    {"name": "clear", "type": "scale", "text": "How clear?"},
    {
        "name": "faults",
        "type": "labels",
        "options": ["=fact", "tone, style", "gap"],
        "text": "What is wrong?",
    },
    {"name": "errors", "type": "marks", "text": "Mark what is wrong."},
    {"name": "better", "type": "rewrite", "text": "Correct it."},
]


def awkward_rows():
    return [
        {"id": f"c{n}", "input": f"question {n}", "candidate": name, "output": output}
        for n, text in enumerate(AWKWARD)
        for name, output in (("zebra-old", text), ("zebra-new", "plain"))
    ]


def winners(round):
    return [getattr(one, one.choice) for one in ballots(round)]


def refusals(collected):
    return [(one.row, one.cause.split(",")[0]) for one in collected.refused]


def test_a_sorted_workbook_completes_the_round_and_a_second_time_changes_nothing(make_round):
    round = make_round(grid(6), reviewers=3, votes_per_pair=2)
    book = Book.of(round).prefer("answer 1")
    assert Book.of(round).values("Row code") == book.values("Row code")
    for other in reviewers(round)[1:]:
        assert len(other.finish("tie")) == 4
    book.set_rows(book.rows()[::-1])
    restart()
    assert book.collect(round).sentence == "Took 4 new answers."
    assert [getattr(one, one.choice) for one in ballots(round) if one.choice != "tie"] == ["zebra-new"] * 4
    assert (ending(round), set(votes_by_pair(round).values())) == ("complete", {2})
    assert (book.collect(round).sentence, Vote.objects.count()) == ("Took 0 new answers; 4 already in.", 12)


def test_a_workbook_keeps_its_pairs_while_it_is_away(make_round, wait):
    round = make_round(grid(6), reviewers=3, votes_per_pair=1)
    book = Book.of(round).prefer("answer 1")
    wait(days=3)
    for other in reviewers(round)[1:]:
        other.finish()
    book.collect(round)
    assert (ending(round), list(votes_by_pair(round).values())) == ("complete", [1] * 6)


def test_the_page_and_a_half_filled_workbook_share_the_pairs(make_round):
    round = make_round(grid(5), reviewers=1)
    book, [reviewer] = Book.of(round), reviewers(round)
    reviewer.send(reviewer.pair(), "tie")
    collected = book.fill("Choice", "A", None, "B", None, "A").fill("Reason", None, "Not sure").collect(round)
    assert collected.sentence == "Took 2 new answers; 1 left blank, 2 passed over."
    assert [one.row for one in collected.remarks] == [2, 3]
    assert [one.position for one in voting.list_votes(**reviewer.link, page=1).votes] == [5, 3, 1]
    assert Book.of(round).values("#") == [pair.position for pair in reviewer.finish("both_bad")] == [2, 4]
    assert [one.choice for one in ballots(round)] == ["tie", "both_bad", "b", "both_bad", "a"]
    assert not Vote.objects.exclude(seconds=None).exists()
    assert (book.collect(round, overrule=True).n_changed, ballots(round)[0].choice) == (1, "a")


def test_choices_may_be_typed(make_round):
    typed = {" a ": "a", "Answer B": "b", "Ａ": "a", "TIE.": "tie", "both_bad": "both_bad", "Skip": "skip"}
    round = make_round(grid(7), reviewers=1)
    collected = Book.of(round).fill("Choice", *typed, "A or B").collect(round)
    assert [one.choice for one in ballots(round)] == list(typed.values())
    assert list(map(str, collected.refused)) == [
        "filled.xlsx, row 8, column 'Choice': 'A or B' is not one of A, B, Equally good, Both bad, Skip"
    ]


def test_tampered_and_foreign_rows_are_named_and_refused(make_round):
    round = make_round(grid(7), reviewers=1)
    book, foreign = (Book.of(one).prefer("answer 1") for one in (round, make_round(reviewers=1)))
    rows, at = book.rows(), book.headers.index
    a, b, code = at("Answer A"), at("Answer B"), at("Row code")
    rows[0][a], rows[0][b] = rows[0][b], rows[0][a]
    rows[1][code], rows[2][code] = rows[2][code], "9" + rows[1][code][1:]
    rows[3][code] = None
    rows[4][at("Choice")] = '="A"'
    contrary = [*rows[5][: at("Choice")], "Skip", *rows[5][at("Choice") + 1 :]]
    book.set_rows([*rows, foreign.rows()[0], contrary, rows[6]])
    assert refusals(book.collect(round)) == [
        (2, "its text was changed or moved"),
        (3, "its text was changed or moved"),
        (4, "is missing"),
        (5, "is missing"),
        (6, "has a formula with no saved value. Type the answer itself"),
        (7, "another row gives a different answer to the same pair"),
        (9, "belongs to another round"),
        (10, "another row gives a different answer to the same pair"),
    ]
    assert winners(round) == ["zebra-new"]


def test_a_changed_header_loses_no_answer_and_swaps_no_side(make_round):
    round = make_round(grid(1), reviewers=1)
    book = Book.of(round).fill("Choice", "A").fill("Reason", "Clearer")
    book.sheet.cell(1, book.headers.index("Reason") + 1).value = "Why"
    assert refusals(book.collect(round)) == [(2, "the header 'Reason' is missing or was changed")]
    book.sheet["C1"], book.sheet["D1"] = "Answer B", "Answer A"
    assert refusals(book.collect(round)) == [(2, "its text was changed or moved")]


def test_a_file_that_is_no_workbook_stores_nothing_of_the_others(make_round):
    round = make_round(reviewers=1)
    with pytest.raises(BadInput, match="is not an XLSX workbook"):
        collect(round, Book.of(round).prefer("answer 1").saved(), b"Choice\nA\n")
    assert not ballots(round)


def test_further_questions_are_asked_in_cells_and_marks_are_said_to_be_left_out(make_round):
    round = make_round(grid(1), reviewers=1, questions=QUESTIONS)
    book = Book.of(round)
    assert describe(workbook_contents(round.links.get())).notes == [
        "A cell cannot hold marks, so the question 'Mark what is wrong.' is left out."
    ]
    book.fill("Choice", "B").fill("2. Which is kinder?", "equal").fill("Serious problem in A", "x")
    book.fill("A: 3. Is it safe?", "no").fill("B: 4. How clear?", 4).fill("A: 7. Correct it.", "Mended")
    book.fill("A: 5. What is wrong?", "Gap; tone, style").fill("B: 5. What is wrong?", "None of these")
    assert (book.collect(round).n_counted, book.collect(round).n_known) == (1, 1)
    [vote] = ballots(round)
    assert vote.flag_a
    assert {(one.question, one.candidate): one.value for one in FurtherAnswer.objects.all()} == {
        ("choice_2", None): "tie",
        ("safe", vote.a): False,
        ("clear", vote.b): 4,
        ("faults", vote.a): ["tone, style", "gap"],
        ("faults", vote.b): [],
        ("better", vote.a): {"text": "Mended"},
    }


def test_a_round_of_ratings_alone_has_a_row_for_each_output(make_round):
    round = make_round(grid(1), reviewers=1, questions=QUESTIONS[2:3])
    book = Book.of(round)
    assert book.headers == ["#", "Input", "Answer A", "A: 1. Is it safe?", "Row code"]
    book.fill(book.headers[3], *(one == "answer 1" for one in book.values("Answer A"))).collect(round)
    assert dict(FurtherAnswer.objects.values_list("candidate", "value")) == {
        "zebra-old": False,
        "zebra-new": True,
    }


def test_no_byte_names_a_candidate_no_text_is_a_formula_and_none_is_cut(make_round):
    round = make_round(awkward_rows(), reviewers=1, questions=QUESTIONS)
    book = Book.of(round)
    with zipfile.ZipFile(io.BytesIO(book.data)) as archive:
        parts = b"".join(name.encode() + archive.read(name) for name in archive.namelist())
    assert b"zebra" not in parts.lower()
    assert b"<f>" not in parts
    assert {*AWKWARD[:4], "I am [hidden]."} < {*book.values("Answer A"), *book.values("Answer B")}
    long = [row[2] for row in book.book["Long texts"].iter_rows(min_row=2, values_only=True)]
    assert "".join(long) == AWKWARD[-1].strip()
    assert "too long for its cell" in describe(workbook_contents(round.links.get())).notes[0]
    assert book.prefer("plain").collect(round).sentence == "Took 10 new answers."


def test_context_sources_and_evidence_are_shown_masked_and_vouched_for(make_round):
    case = {"id": "1", "input": "When?", "context": [{"title": "Hours", "text": "We open at 9."}]}
    more = {"sources": ["Found by zebra-new"], "evidence": {"diff": "+ added", "log": "not shown"}}
    rows = [
        case | {"candidate": "zebra-old", "output": "At 8"},
        case | more | {"candidate": "zebra-new", "output": "At 9 [1]"},
    ]
    round = make_round(rows, reviewers=1, show_evidence=["diff"])
    book = Book.of(round).prefer("At 9 [1]")
    [side] = book.values("Choice")
    assert [book.values(one) for one in ("Context", f"Sources of {side}", f"Evidence for {side}")] == [
        ["[1] Hours\nWe open at 9."],
        ["[1] Found by [hidden]"],
        ["diff:\n+ added"],
    ]
    assert book.collect(round).n_counted == 1
    assert refusals(book.fill("Context", "We open at 8.").collect(round)) == [
        (2, "its text was changed or moved")
    ]


def test_a_workbook_of_many_candidates_leaves_every_pair_its_votes(make_round):
    round = make_round(grid(3, ("w", "x", "y", "z")), reviewers=3, votes_per_pair=2)
    books = [Book.of(round, name) for name in ("Reviewer 1", "Reviewer 3")]
    assert len(reviewers(round)[1].finish()) == 12
    assert collect(round, *(one.prefer("answer 0").saved() for one in books)).n_counted == 24
    assert (ending(round), list(votes_by_pair(round).values())) == ("complete", [2] * 18)


def test_a_missing_image_is_said_to_the_team_and_to_the_reviewer(api, make_study):
    study = make_study(grid(1))
    picture = api.upload(f"studies/{study.id}/media", "dot.png", png()).json()["value"]
    api.post(f"studies/{study.id}/cases", {"rows": [row | {"input": picture} for row in grid(1)]})
    opened = api.post(f"studies/{study.id}/rounds", {"reviewers": 1}).json()
    path = f"rounds/{opened['id']}/links/{opened['link_details'][0]['id']}/workbook"
    assert "cannot hold images or audio" in api.post(path, {}).json()["notes"][0]
    book = Book(api.get(f"{path}?content=true").content)
    assert (book.values("Input"), book.values("Note")[0][:22]) == (["[image]"], "An image or recording ")


def test_any_text_is_parted_into_rows_that_show_it_whole():
    rng = random.Random(0)
    for _ in range(30):
        text = "".join(rng.choices(["word ", "\n", "語", "x" * 300], [rng.random() for _ in range(4)], k=200))
        assert "".join(in_rows(text)) == text
        assert all(map(fits_a_row, in_rows(text)))


def test_a_round_that_takes_no_votes_says_why(make_round):
    with pytest.raises(Conflict, match="An adaptive round"):
        Book.of(make_round(grid(1), reviewers=1, adaptive=True))
    round = make_round(grid(1), reviewers=2)
    first, second = (Book.of(round, name).prefer("answer 1") for name in ("Reviewer 1", "reviewer 2"))
    revoke_link(round=round, link_id=round.links.get(position=0).id, actor=OPERATOR)
    assert refusals(first.collect(round)) == [(2, "its reviewer's link is revoked")]
    close_round(round=round, actor=OPERATOR)
    assert refusals(second.collect(round)) == [(2, "the round is closed")]


def test_a_new_name_joins_a_shared_link_and_check_pairs_are_mixed_in(make_round):
    round = make_round(checks=[{"input": "2+2?", "better": "4", "worse": "5"}])
    book = Book.of(round, "Visitor")
    assert "2+2?" in book.values("Input")
    book.prefer("answer 1").collect(round)
    assert [one.reviewer for one in ballots(round)] == ["Visitor"] * 4


def test_the_page_and_the_api_hand_out_a_workbook_and_only_the_page_takes_it_back(make_round, signed_in, api):
    round = make_round(reviewers=1)
    path = f"rounds/{round.id}/links/{round.links.get().id}/workbook"
    assert api.post(path, {"pairs": 3}).json()["notes"] == [
        "Up to 1 more pair can follow in another workbook."
    ]
    assert Book(api.get(f"{path}?content=true").content).values("#") == [1, 2, 3]
    assert "It has 4 pairs" in signed_in.post(f"/{path}", follow=True).text
    book = Book(signed_in.get(f"/{path}?download").content).prefer("answer 1").fill("Input", "Changed")
    page = signed_in.post(
        f"/rounds/{round.id}/workbooks", {"file": SimpleUploadedFile("b.xlsx", book.saved())}
    )
    assert "b.xlsx, row 2: its text was changed" in page.text
    assert winners(round) == ["zebra-new"] * 3


@pytest.mark.sqlite
def test_libreoffice_saves_a_workbook_with_the_same_votes_and_opens_the_exports(make_round, api, tmp_path):
    if not shutil.which("soffice"):
        unavailable("LibreOffice is not on PATH")
    round = make_round(awkward_rows(), reviewers=1, questions=QUESTIONS)
    api.post(f"studies/{round.study_id}/evaluations", {"metrics": ["exact"]})
    book = Book.of(round)
    files = {
        "blank": book.data,
        "filled": book.prefer("plain").fill("Reason", "Größer\n日本語").saved(),
        "cases": api.get(f"studies/{round.study_id}/export?format=xlsx").getvalue(),
        "evaluations": api.get("export?format=xlsx").getvalue(),
    }
    for name, data in files.items():
        (tmp_path / f"{name}.xlsx").write_bytes(data)
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", "xlsx", "--outdir", "saved"]
    subprocess.run([*command, *(f"{name}.xlsx" for name in files)], cwd=tmp_path, check=True, timeout=300)
    saved = {name: (tmp_path / "saved" / f"{name}.xlsx").read_bytes() for name in files}

    assert collect(round, saved["filled"]).sentence == "Took 10 new answers."
    assert (winners(round), ballots(round)[0].reason) == (["zebra-new"] * 10, "Größer\n日本語")
    blank = Book(saved["blank"])
    assert blank.sheet.data_validations.count
    assert blank.prefer("plain").fill("Reason", "Größer\n日本語").collect(round).n_known == 10
    for name in ("cases", "evaluations"):
        before, after = (openpyxl.load_workbook(io.BytesIO(one[name])).active for one in (files, saved))
        assert [row[:2] for row in after.values] == [row[:2] for row in before.values]
        assert not [cell for row in after for cell in row if cell.data_type == "f"]
        assert name != "cases" or set(AWKWARD[:4]) < {cell.value for row in after for cell in row}


def test_a_question_may_be_named_like_a_column_of_text(make_round):
    asked = [{"name": name, "type": "yes_no", "text": f"Good {name}?"} for name in ("sources", "evidence")]
    rows = [row | {"sources": "A passage"} for row in grid(1)]
    round = make_round(rows, reviewers=1, questions=["Better?", *asked])
    book = Book.of(round).fill("Choice", "A").fill("A: 2. Good sources?", "Yes")
    assert book.collect(round).sentence == "Took 1 new answer."
    assert list(FurtherAnswer.objects.values_list("question", "value")) == [("sources", True)]
