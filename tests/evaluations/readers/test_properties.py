import csv
import json
import random
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.errors import BadInput
from evaluations.readers import (
    CaseRow,
    OutputRow,
    decoding,
    outputs_from_rows,
    read_document,
    votes_from_rows,
)
from evaluations.readers.columns import OUTPUTS, VOTES
from tests.support.input_files import (
    as_csv,
    as_lines,
    as_xlsx,
    contents,
    damage,
    outputs,
    repacked,
    source,
    votes,
)

quick = settings(max_examples=60, deadline=None, derandomize=True, database=None)
texts = st.text(
    st.sampled_from(",;\t|\"'\r\n \\{[=0.aé\x00\x85\u2028😀") | st.characters(codec="utf-8"), max_size=12
)
values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | texts | st.just("\ud800"),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(texts, inner, max_size=2),
    max_leaves=3,
)


@quick
@given(st.lists(st.tuples(texts.filter(str.strip), texts, texts), min_size=1, max_size=4), st.integers(1, 40))
def test_every_text_format_gives_back_what_was_written_however_it_is_cut(rows, chunk_bytes):
    wide = [["id", "input", "alpha", "beta"], *([f"0{n}", *row] for n, row in enumerate(rows))]
    cases = [CaseRow(row[0], row[1]) for row in wide[1:]]
    made = [OutputRow(row[0], wide[0][at], 1, row[at]) for row in wide[1:] for at in (2, 3)]
    inputs = {case.id: case.input for case in cases}
    long = [["id", "input", "candidate", "output"], *([o[0], inputs[o[0]], o[1], o.value] for o in made)]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(decoding, "_CHUNK_BYTES", chunk_bytes)
        for grid in (wide, long):
            records = [dict(zip(grid[0], row, strict=True)) for row in grid[1:]]
            files = {
                "f.csv": as_csv(grid),
                "g.csv": as_csv(grid, delimiter=";").encode("utf-8-sig"),
                "f.tsv": as_csv(grid, delimiter="\t").encode("utf-16"),
                "f.json": json.dumps(records, indent=1),
                "f.jsonl": as_lines(records),
            }
            for name, content in files.items():
                assert contents(outputs(content, name)) == (cases, made, []), name


@settings(quick, max_examples=15)
@given(st.lists(st.text(' \n<&>"aé😀0', min_size=1).filter(str.strip), min_size=1, max_size=4))
def test_a_workbook_gives_back_what_was_written(written):
    batch = outputs(as_xlsx(data=[["id", "alpha"], *enumerate(written)]))
    assert [output.value for output in batch.outputs] == written


@quick
@given(st.dictionaries(st.sampled_from(OUTPUTS.names + VOTES.names) | texts, values, max_size=3))
def test_any_object_is_refused_or_can_be_stored(changes):
    output = {"id": "1", "input": "q", "candidate": "c", "output": "x"}
    vote = {"case": "1", "a": "x", "b": "y", "choice": "a"}
    for read, row in ((outputs_from_rows, output), (votes_from_rows, vote)):
        try:
            written = json.dumps(contents(read([row | changes])), allow_nan=False, ensure_ascii=False)
        except BadInput as error:
            written = str(error)
        assert written.encode()


GRID = [
    ["id", "input", "candidate", "output", "cost_usd", "case", "a", "b", "choice"],
    [1, "q", "c", "x", 0.5, 1, "x", "y", "a"],
]
RECORD = dict(zip(*GRID, strict=True))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("f.csv", as_csv(GRID).encode()),
        ("f.json", json.dumps([RECORD]).encode()),
        ("f.jsonl", as_lines([RECORD]).encode()),
        ("f.yaml", b"a: &x [1, {b: 'c'}]\nd: *x\ne: |\n  f\n<<: {g: !!str 1}\n"),
        ("f.xlsx", as_xlsx(data=GRID)),
    ],
    ids=["csv", "json", "jsonl", "yaml", "xlsx"],
)
def test_a_damaged_file_is_read_or_refused_and_nothing_else(name, content):
    rng = random.Random(1)
    refused = 0
    for _ in range(200):
        if name == "f.xlsx" and rng.random() < 0.7:
            part = rng.choice(["xl/worksheets/sheet1.xml"] * 3 + ["xl/workbook.xml", "xl/styles.xml"])
            damaged = repacked(content, {part: lambda xml: damage(xml, rng)})
        else:
            damaged = damage(content, rng)
        with suppress(BadInput):
            read_document(source(damaged, name))
        with suppress(BadInput):
            votes(damaged, name)
        try:
            assert outputs(damaged, name).cases
        except BadInput:
            refused += 1
    assert refused


def test_the_public_data_is_read_as_the_standard_library_reads_it(public_data):
    paths = [
        path for stem in ("outputs", "votes", "judge_verdicts") for path in public_data.glob(f"*/{stem}.*")
    ]
    assert paths
    for path in paths:
        with path.open(newline="", encoding="utf-8") as file:
            rows = list(csv.DictReader(file) if path.suffix == ".csv" else map(json.loads, file))
        if path.stem == "outputs":
            if "candidate" not in rows[0]:
                names = [name for name in rows[0] if name not in ("id", "input", "tags")]
                rows = [row | {"candidate": name, "output": row[name]} for row in rows for name in names]
            read = [(o.case_id, o.candidate, o.value) for o in outputs(path.read_bytes(), path.name).outputs]
            assert read == [(row["id"], row["candidate"], row["output"]) for row in rows]
        else:
            read = [(*vote[:4], vote.judge) for vote in votes(path.read_bytes(), path.name).votes]
            assert read == [
                (row["case"], row["a"], row["b"], row["choice"], row.get("judge")) for row in rows
            ]
