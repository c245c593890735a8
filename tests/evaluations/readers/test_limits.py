import pytest

from core import limits
from core.errors import TooLarge
from tests.support.input_files import as_lines, as_xlsx, outputs, refusal, repacked, votes

GRID = [["id", "input"], [1, "q"]]
SHEET = "xl/worksheets/sheet1.xml"
STRINGS = "xl/sharedStrings.xml"
LONG = "id,candidate,output\n" + "".join(f"{n},c{n},{'x' * 50}\n" for n in range(300))
RECORDS = as_lines({"id": n, "input": "x" * 50, f"k{n % 2}": 1} for n in range(300))


@pytest.mark.parametrize("content", [LONG, RECORDS], ids=["csv", "json"])
@pytest.mark.parametrize(
    ("limit", "value"),
    [("FILE_BYTES", 99), ("ROWS", 50), ("COLUMNS", 2), ("CELL_CHARACTERS", 49), ("CANDIDATES", 1)],
)
def test_a_file_past_a_limit_is_too_large(monkeypatch, content, limit, value):
    monkeypatch.setattr(limits, "CANDIDATES", 1000)
    assert len(outputs(content).outputs) == 300
    monkeypatch.setattr(limits, limit, value)
    assert "limit of" in str(refusal(outputs, content, kind=TooLarge))


@pytest.mark.parametrize("start", ["id,input\n1,", '{"input": "'])
def test_an_endless_line_is_not_read_to_its_end(monkeypatch, start):
    monkeypatch.setattr(limits, "ROW_CHARACTERS", 100_000)
    assert "100,000" in str(refusal(outputs, start + "x" * 1_000_000, kind=TooLarge))


def test_one_row_past_the_limit_is_too_large(monkeypatch):
    monkeypatch.setattr(limits, "ROWS", 200)
    table = "case,a,b,choice\n" + "".join(f"{n},x,y,a\n" for n in range(200))
    assert len(votes(table).votes) == 200
    assert "200 rows" in str(refusal(votes, table + "last,x,y,a\n", kind=TooLarge))


def test_a_row_of_millions_of_lists_is_too_large_but_brackets_in_text_are_not(monkeypatch):
    monkeypatch.setattr(limits, "ROW_CONTAINERS", 1000)
    lists = "[]," * 600_000
    assert len(outputs('{"x": "y", "input": "' + lists + '"}').cases) == 1
    assert "1,000 lists" in str(refusal(outputs, '{"input": [' + lists + "[]]}", kind=TooLarge))


@pytest.mark.parametrize("depth", [70, 100_000])
def test_deep_nesting_is_too_large(depth):
    error = refusal(outputs, '{"input": ' + "[" * depth + "]" * depth + "}", kind=TooLarge)
    assert error.problems[0].row == 1


def test_votes_on_too_many_candidates_are_too_large():
    refusal(votes, "case,a,b,choice\n" + "".join(f"1,x,c{n},a\n" for n in range(300)), kind=TooLarge)


def with_rows(rows):
    return repacked(
        as_xlsx(data=GRID), {SHEET: lambda xml: xml.replace(b"</sheetData>", rows + b"</sheetData>")}
    )


@pytest.mark.parametrize(
    "rows",
    [
        b'<row r="1048576"><c r="XFD1048576"><v>1</v></c></row>',
        b'<row r="1048576"><c t="n" r="ZZ1048576"><v>1</v></c></row>',
        b'<row r="900000000"><c><v>1</v></c></row>',
        b'<row r="1000000">' + b"<c><v>1</v></c>" * 900 + b"</row>",
    ],
    ids=["corner", "area", "far row", "unnumbered cells"],
)
def test_a_stray_far_cell_is_refused_before_the_sheet_is_loaded(rows):
    refusal(outputs, with_rows(rows), kind=TooLarge)


def test_far_cells_that_are_only_formatted_do_no_harm():
    assert len(outputs(with_rows(b'<row r="1048576"><c r="XFD1048576" s="0"/></row>')).cases) == 1


def test_a_workbook_that_unpacks_to_too_much_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "UNPACKED_BYTES", limits.MIB)
    book = repacked(as_xlsx(data=GRID), {SHEET: lambda xml: xml + b" " * 2 * limits.MIB})
    assert "unpacks" in str(refusal(outputs, book, kind=TooLarge))


def test_a_shared_text_counts_once_for_each_cell_that_uses_it(monkeypatch):
    monkeypatch.setattr(limits, "UNPACKED_BYTES", limits.MIB)
    rows = b"".join(b'<row r="%d"><c r="A%d" t="s"><v>0</v></c></row>' % (n, n) for n in range(3, 200))
    strings = b"<sst>" + (b"<si><t>" + b"x" * 10_000 + b"</t></si>") * 3 + b"</sst>"
    book = repacked(with_rows(rows), {STRINGS: lambda _: strings})
    assert "unpacks" in str(refusal(outputs, book, kind=TooLarge))


def test_shared_texts_are_read():
    row = b'<row r="3"><c r="A3" t="s"><v>1</v></c><c r="B3" t="s"><v>0</v></c></row>'
    strings = b"<sst><si><t>question</t></si><si><r><t>00</t></r><r><t>7</t></r></si></sst>"
    assert outputs(repacked(with_rows(row), {STRINGS: lambda _: strings})).cases[1][:2] == ("007", "question")


def test_a_false_count_of_shared_texts_is_refused():
    book = repacked(as_xlsx(data=GRID), {STRINGS: lambda _: b'<sst uniqueCount="99999999999999"></sst>'})
    refusal(outputs, book, kind=TooLarge)
