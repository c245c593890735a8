"""Rows give the same import whatever they are packed in. All data here is synthetic."""

import gzip
import io
import json
import random
import zipfile

import pytest
from arro3.core import Array, DataType, Table
from arro3.io import infer_json_schema, read_json, write_ipc, write_ipc_stream, write_parquet

from core import limits
from core.errors import BadInput, TooLarge
from tests.support import tool_exports as made
from tests.support.input_files import as_csv, as_lines, contents, damage, outputs, refusal, votes

ROWS = [
    {"id": "007", "input": "Peru?", "reference": "Lima", "candidate": "a", "output": "Lima", "cost_usd": 0.1},
    {"id": "7", "input": "Café?", "reference": None, "candidate": "a", "output": "", "cost_usd": None},
]
NAMES = list(ROWS[0])
CELLS = [list(row.values()) for row in ROWS]


def packed(rows, write=write_parquet, **options):
    if isinstance(rows, list):
        lines = as_lines(rows).encode()
        rows = read_json(io.BytesIO(lines), infer_json_schema(io.BytesIO(lines)))
    content = io.BytesIO()
    write(rows, content, **options)
    return content.getvalue()


def zipped(name, content):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as file:
        file.writestr(name, content)
    return archive.getvalue()


def by_column(labels):
    return {name: {label: row[name] for label, row in zip(labels, ROWS, strict=True)} for name in NAMES}


FILES = {
    "x.parquet": packed(ROWS, compression="snappy"),
    "x.arrow": packed(ROWS, write_ipc, compression="zstd"),
    "stream.arrow": packed(ROWS, write_ipc_stream),
    "no suffix": packed(ROWS),
    "x.parquet.gz": gzip.compress(packed(ROWS)),
    "x.zip": zipped("x.parquet", packed(ROWS)),
    "x.jsonl.gz": gzip.compress(as_lines(ROWS[:1]).encode()) + gzip.compress(as_lines(ROWS[1:]).encode()),
    "x.csv.gz": gzip.compress(as_csv([NAMES, *CELLS]).encode()),
    "data.json": json.dumps({"data": ROWS}),
    "run.json": json.dumps({"id": "run", "tools": [{"name": "t"}], "answers": ROWS, "n": 2}, indent=1),
    "data.json.gz": gzip.compress(json.dumps({"results": ROWS}).encode()),
    "split.json": json.dumps({"columns": NAMES, "index": [4, 9], "data": CELLS}),
    "table.json": json.dumps({"schema": {"fields": []}, "data": [{"index": 0} | row for row in ROWS]}),
    "columns.json": json.dumps(by_column(["4", "9"])),
    "index.json": json.dumps(dict(enumerate(ROWS))),
    "lists.json": json.dumps({name: [row[name] for row in ROWS] for name in NAMES}),
    "nan.jsonl": as_lines([row | {"error": None} for row in ROWS]).replace("null", "NaN"),
    "nan.csv": as_csv([NAMES, CELLS[0], [*CELLS[1][:-1], "NaN"]]),
}


@pytest.mark.parametrize("name", FILES)
def test_every_container_gives_the_same_rows(name):
    assert contents(outputs(FILES[name], name)) == contents(outputs(as_lines(ROWS), "x.jsonl"))


def test_a_frames_index_is_the_id_only_if_it_holds_names():
    def ids(index):
        frame = {"columns": ["input", "m"], "index": index, "data": [["p", "x"], ["q", "y"]]}
        return [case.id for case in outputs(json.dumps(frame), "f.json").cases]

    assert ids(["first", "second"]) == ["first", "second"]
    assert ids([0, 1]) == [case.id for case in outputs("input,m\np,x\nq,y\n").cases]


@pytest.mark.parametrize(
    "row",
    [
        {"input": "q", "m": [{"type": "text", "text": "x"}]},
        {"input": [{"role": "user", "content": "q"}], "m": [{"role": "assistant", "content": "x"}]},
        {"input": {"question": "q"}, "m": {"answer": "x"}},
        {"id": "1", "m": [{"type": "text", "text": "x"}]},
    ],
)
def test_one_row_by_itself_is_not_taken_for_a_wrapper(row):
    assert contents(outputs(json.dumps(row), "x.json")) == contents(outputs(json.dumps([row]), "x.json"))


def test_a_frames_column_may_lack_a_row():
    batch = outputs(json.dumps({"input": {"0": "p", "1": "q"}, "m": {"1": "x"}}), "x.json")
    assert ([case.input for case in batch.cases], [one.value for one in batch.outputs]) == (["p", "q"], ["x"])


def test_a_wrapper_that_is_not_clear_is_refused():
    assert "'train', 'test'" in str(refusal(outputs, json.dumps({"train": ROWS, "test": ROWS}), "x.json"))
    assert "one length" in str(refusal(outputs, json.dumps({"input": ["p", "q"], "m": ["x"]}), "x.json"))
    short = {"columns": NAMES, "data": [CELLS[0], CELLS[1][1:]]}
    assert "row 2: is not a list of 6" in str(refusal(outputs, json.dumps(short), "x.json"))


def test_votes_and_exports_come_in_containers_too():
    vote = {"case": "1", "a": "m", "b": "n", "choice": "tie"}
    assert votes(packed([vote])).votes[0][:4] == votes(json.dumps({"votes": [vote]})).votes[0][:4]
    assert contents(votes(packed([made.battle()]))) == contents(votes(as_lines([made.battle()])))


def test_parquet_keeps_lists_and_objects_and_reads_bytes_as_text():
    one = {"input": "q", "reference": ["x", "y"], "output": "x"}
    batch = outputs(packed([one | {"facts": {"steps": 1}}, one | {"input": "r", "facts": {"tries": 2}}]))
    assert batch.cases[0].reference == ["x", "y"]
    assert [output.details for output in batch.outputs] == [{"facts": {"steps": 1}}, {"facts": {"tries": 2}}]
    table = Table.from_pydict({name: Array(["é".encode()], DataType.binary()) for name in ("input", "m")})
    assert outputs(packed(table)).outputs[0].value == "é"


@pytest.mark.parametrize("pack", [packed, lambda rows: gzip.compress(as_lines(rows).encode())])
def test_unpacking_stops_at_the_limits(monkeypatch, pack):
    content = pack([{"id": n, "input": "x" * 1_000} for n in range(2_000)])
    with monkeypatch.context() as patch:
        patch.setattr(limits, "UNPACKED_BYTES", limits.MIB)
        assert "unpacks to more" in str(refusal(outputs, content, kind=TooLarge))
    monkeypatch.setattr(limits, "ROWS", 1_000)
    assert "1,000 rows" in str(refusal(outputs, content, kind=TooLarge))


@pytest.mark.parametrize("name", ["x.parquet", "x.arrow", "x.csv.gz"])
def test_a_file_that_was_cut_short_is_refused(name):
    assert "damaged" in str(refusal(outputs, FILES[name][:-9], name))


@pytest.mark.parametrize("name", FILES)
def test_a_damaged_container_is_read_or_refused(name):
    rng = random.Random(1)
    whole = FILES[name] if isinstance(FILES[name], bytes) else FILES[name].encode()
    for _ in range(100 if ".json" in name or ".csv" in name else 3):
        try:
            result = json.dumps(contents(outputs(damage(whole, rng), name)), allow_nan=False)
        except BadInput as error:
            result = str(error)
        assert result.encode()
