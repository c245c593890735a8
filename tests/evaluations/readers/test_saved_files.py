"""Files as people and spreadsheets save them give what the clean file gives."""

import datetime

import pytest

from tests.support.input_files import as_csv, as_xlsx, contents, outputs, places, refusal, votes

GRID = [
    ["id", "input", "reference", "candidate", "output", "cost_usd"],
    ["7", "Drink, or; eat?", "café", "alpha", "café", "0.25"],
    ["8", "When?", "", "alpha", 'a "b"\nc', "1.234"],
]
CLEAN = as_csv(GRID, lineterminator="\n")
COMMAS = [[*row[:-1], row[-1].replace(".", ",")] for row in GRID]
SAVED = {
    "bom and crlf": as_csv(GRID).encode("utf-8-sig"),
    "cr": as_csv(GRID, lineterminator="\r", quoting=1),
    "utf-16 and tabs": as_csv(GRID, delimiter="\t").encode("utf-16"),
    "utf-16be": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "semicolons": as_csv(GRID, delimiter=";"),
    "decimal commas": as_csv(COMMAS, delimiter=";"),
    "quoted decimal commas": as_csv(COMMAS),
    "sep line": "sep=^\r\n" + as_csv(GRID, delimiter="^"),
    "titles": "Results, by id, in March\nInput\n\n" + CLEAN,
    "padded title": as_csv([["Results"] + [""] * 5, *GRID], delimiter=";"),
    "empty rows": as_csv([[], GRID[0], [""] * 6, GRID[1], [" "], GRID[2], []]),
    "empty columns": as_csv([["", *row[:2], "", *row[2:], "", ""] for row in GRID]),
    "trailing separators": as_csv([GRID[0], *([*row, ""] for row in GRID[1:])]),
    "header case": as_csv([[" ID", "Input ", "REFERENCE", "Candidate", "Output", "Cost USD"], *GRID[1:]]),
    "spaces after commas": "\n".join(", ".join(as_csv([[c]], quoting=1)[:-2] for c in row) for row in GRID),
    "joined files": as_csv([GRID[0], GRID[1], GRID[0], GRID[2]]),
    "index column": as_csv([[index, *row] for index, row in zip(["", 0, 1], GRID, strict=True)]),
    "xlsx": as_xlsx(data=[GRID[0], *([float(row[0]), *row[1:-1], float(row[-1])] for row in GRID[1:])]),
    "xlsx with notes": as_xlsx(
        notes=[["column", "meaning"], ["id", "the case"], ["input", "the question"]],
        data=[[], [None, "Title"], *([None, *row] for row in GRID)],
        empty=[],
    ),
}


@pytest.mark.parametrize("form", SAVED)
def test_a_saved_file_gives_what_the_clean_one_gives(form):
    batch = outputs(SAVED[form])
    assert contents(batch) == contents(outputs(CLEAN))
    assert [output.cost_usd for output in batch.outputs] == [0.25, 1.234]


VOTES = [
    ["case", "a", "b", "choice", "reviewer", "reason"],
    ["7", "alpha", "beta", "a", "Reviewer 1", "clear, short; right"],
    ["8", "beta", "alpha", "tie", "Reviewer 2", ""],
    ["9", "beta", "alpha", "both_bad", "Reviewer 2", "café"],
]
TYPED = ["Choice ", "A", "Tie", "Both bad"]
SAVED_VOTES = {
    "bom and crlf": as_csv(VOTES).encode("utf-8-sig"),
    "cr": as_csv(VOTES, lineterminator="\r"),
    "utf-16 and tabs": as_csv(VOTES, delimiter="\t").encode("utf-16"),
    "sep line": "sep=;\r\n" + as_csv(VOTES, delimiter=";"),
    "title": as_csv([["Votes, March"], [], *VOTES], delimiter=";"),
    "gaps": as_csv([line for row in VOTES for line in (["", *row[:2], "", *row[2:]], [""] * 8)]),
    "header case": as_csv([[f" {name.title()} " for name in VOTES[0]], *VOTES[1:]]),
    "choices": as_csv([[*row[:3], choice, *row[4:]] for row, choice in zip(VOTES, TYPED, strict=True)]),
    "numeric ids on a second sheet": as_xlsx(
        cover=[["Round 1"]], votes=[VOTES[0], *([float(row[0]), *row[1:]] for row in VOTES[1:])]
    ),
}


@pytest.mark.parametrize("form", SAVED_VOTES)
def test_saved_votes_give_what_the_clean_ones_give(form):
    assert [vote[:6] for vote in votes(SAVED_VOTES[form]).votes] == [
        (*row[:5], row[5] or None) for row in VOTES[1:]
    ]


def test_another_encoding_is_never_guessed():
    message = str(refusal(outputs, CLEAN.encode("cp1252")))
    assert message.startswith("file.csv: is not UTF-8")
    assert "--encoding" in message
    assert contents(outputs(CLEAN.encode("cp1252"), encoding="windows-1252")) == contents(outputs(CLEAN))
    assert "is not known" in str(refusal(outputs, CLEAN, encoding="klingon"))


def test_leading_spaces_go_only_when_every_separator_has_one():
    header = "id, input, alpha, beta\n"
    assert [output.value for output in outputs(header + '1,"a,b", x, y\n').outputs] == ["x", "y"]
    assert [output.value for output in outputs(header + "1,q,  x,y\n").outputs] == ["  x", "y"]


def test_a_very_long_cell_is_kept_whole():
    assert outputs("id,input,alpha\n1,q," + "x" * 200_000).outputs[0].value == "x" * 200_000


def test_data_that_looks_like_a_header_stays_data():
    batch = outputs("input,alpha,beta\nid,candidate,output\nq,x,y\n")
    assert [case.input for case in batch.cases] == ["id", "q"]
    batch = outputs(",input,alpha,beta\n0,p,x,y\n1,q,ID,y\n2,r,x,y\n")
    assert [case.input for case in batch.cases] == ["p", "q", "r"]


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("2,a, b,alpha,x,boom\n", "has 6 cells, but the header has 5"),
        ("2,q,alpha,Hello, you,\n", "has 6 cells, but the header has 5"),
        ('2,q,alpha,"x,\n3,q,alpha,y,\n', "never closed"),
        ('2,q,alpha,"x,\n3,q,alpha,"y",\n', "not closed"),
        ("2,q,alpha", "is missing from this row"),
    ],
)
def test_a_broken_row_is_refused_where_it_starts(rows, cause):
    [problem] = refusal(outputs, "id,input,candidate,output,error\n1,q,alpha,x,\n" + rows).problems
    assert problem.row == 3
    assert cause in problem.cause


def read_number(column, text, separator):
    grid = [["id", "candidate", "output", column], ["1", "alpha", "x", text]]
    return getattr(outputs(as_csv(grid, delimiter=separator)).outputs[0], column)


@pytest.mark.parametrize(
    ("column", "text", "separator", "number"),
    [
        ("cost_usd", "$0.002", ",", 0.002),
        ("cost_usd", "0,002", ",", 0.002),
        ("cost_usd", "1,5E-05", ";", 0.000015),
        ("cost_usd", "1,234", ";", 1.234),
        ("cost_usd", "1.234", ",", 1.234),
        ("cost_usd", "N/A", ",", None),
        ("latency_ms", "1,234.5", ",", 1234.5),
        ("latency_ms", "1.234,5", ";", 1234.5),
        ("latency_ms", "1\u202f234,5 ms", ";", 1234.5),
        ("input_tokens", "1,234", ",", 1234),
        ("input_tokens", "1.234", ";", 1234),
        ("input_tokens", "12.0", ",", 12),
    ],
)
def test_numbers_are_read_as_they_were_meant(column, text, separator, number):
    assert read_number(column, text, separator) == number


@pytest.mark.parametrize(("text", "separator"), [("1,234", ","), ("1.234", ";")])
def test_a_number_with_two_meanings_is_refused(text, separator):
    assert "could mean two numbers" in str(refusal(read_number, "latency_ms", text, separator))


def test_workbook_cells_become_the_text_that_they_show():
    shown = {
        "7": 7.0,
        "0.3": 0.1 + 0.2,
        "0.00001": 1e-5,
        "TRUE": True,
        "2024-03-01": datetime.datetime.fromisoformat("2024-03-01"),
        "2024-03-01 09:30:00": datetime.datetime.fromisoformat("2024-03-01T09:30"),
        "09:30:00": datetime.time(9, 30),
        "#N/A": "#N/A",
        "007": "007",
    }
    batch = outputs(as_xlsx(data=[["id", "alpha"], *enumerate(shown.values())]))
    assert [output.value for output in batch.outputs] == list(shown)


def test_a_merged_cell_stands_for_each_of_its_rows():
    grid = [
        [],
        [None, "id", "input", "candidate", "output"],
        [None, 1, "q", "a", "x"],
        [None] * 3 + ["b", "y"],
    ]
    batch = outputs(as_xlsx(lambda book: book["data"].merge_cells("B3:B4"), data=grid))
    assert [output[:2] for output in batch.outputs] == [("1", "a"), ("1", "b")]


def test_workbook_rows_keep_their_numbers():
    grid = [[], [], ["id", "candidate", "output"], [], [1, None, "x"]]
    assert places(refusal(outputs, as_xlsx(data=grid))) == [(5, "candidate")]


def test_a_titled_wide_sheet_is_not_passed_over_for_another_table():
    book = as_xlsx(
        data=[["Title"], ["input", "alpha", "beta"], ["q", "x", "y"]], more=[["id", "tags"], [1, "t"]]
    )
    assert "--sheet" in str(refusal(outputs, book))


def test_two_sheets_of_data_need_a_name():
    book = as_xlsx(March=GRID[:2], April=[GRID[0], GRID[2]])
    assert "'March', 'April'. Name one with --sheet" in str(refusal(outputs, book))
    assert [case.id for case in outputs(book, sheet="april").cases] == ["8"]
    assert "has no sheet 'May'" in str(refusal(outputs, book, sheet="May"))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"\xd0\xcf\x11\xe0\xa1\xb1", "XLS"),
        (b"\x1f\x8b\x08", "gzip"),
        (SAVED["xlsx"][:900], "damaged"),
        ("id,input\n1,q\n".encode("utf-16-le"), "--encoding"),
    ],
    ids=["xls", "gzip", "cut short", "no bom"],
)
def test_a_file_that_cannot_be_read_says_why(content, cause):
    assert cause in str(refusal(outputs, content))
