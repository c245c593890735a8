import io
import json
import unicodedata

import pytest

from core import limits
from core.errors import BadInput, TooLarge
from evaluations.readers import ReadOptions, Source, outputs_from_rows, read_outputs
from tests.support.media_samples import encoded, picture, tone, uri, value_of, zipped

RED, BLUE, TONE = picture("red"), picture("blue"), tone()


def read(data, name="outputs.csv", **options):
    data = data.encode() if isinstance(data, str) else data
    return read_outputs(Source(name, io.BytesIO(data)), ReadOptions(**options))


def held(batch):
    return {read_bytes() for read_bytes in batch.media.values()}


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "table/img").mkdir(parents=True)
    for name, data in {"table/img/red.png": RED, "table/blue.png": BLUE, "table/clip.wav": TONE}.items():
        (tmp_path / name).write_bytes(data)
    (tmp_path / "private.png").write_bytes(picture("green"))
    return tmp_path / "table"


@pytest.mark.parametrize(
    "part",
    [
        uri(RED),
        uri(RED, "image/jpeg").rstrip("="),
        {"type": "image_url", "image_url": {"url": uri(RED)}},
        {"type": "input_image", "image_url": uri(RED)},
        {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": encoded(RED)}},
        {"inlineData": {"mimeType": "image/png", "data": encoded(RED)}},
    ],
    ids=range(6),
)
def test_embedded_media_is_known_by_its_content(part):
    batch = outputs_from_rows([{"input": [{"role": "user", "content": ["Look", part]}], "a": part, "b": "x"}])
    assert batch.cases[0].input == [{"role": "user", "content": ["Look", value_of(RED)]}]
    assert batch.outputs[0].value == value_of(RED)
    assert held(batch) == {RED}


def test_a_spreadsheet_cell_may_hold_a_chat_with_audio():
    chat = json.dumps([{"type": "input_audio", "input_audio": {"data": encoded(TONE), "format": "wav"}}])
    batch = read('input,a,b\n"{}",x,y\n'.format(chat.replace('"', '""')))
    assert batch.cases[0].input == [value_of(TONE, "audio/wav")]


@pytest.mark.parametrize(
    "text", ["https://example.test/cat.png", uri(b"<svg/>", "image/svg+xml"), "data: 1, 2", "[base64]"]
)
def test_addresses_and_drawings_stay_text(text):
    batch = outputs_from_rows([{"input": "q", "a": text, "b": "x"}])
    assert (batch.outputs[0].value, batch.media) == (text, {})


@pytest.mark.parametrize(
    ("cell", "cause"),
    [
        ("data:image/png;base64,*", "base64 is damaged"),
        (uri(RED[:-30]), "damaged image"),
        (uri(b"<html>"), "is not a PNG"),
        (uri(TONE[:30], "audio/wav"), "damaged audio"),
        (uri(tone(seconds=0), "audio/wav"), "nothing in it"),
    ],
    ids=range(5),
)
def test_bad_media_is_refused_with_its_place(cell, cause):
    with pytest.raises(BadInput, match=cause) as refused:
        outputs_from_rows([{"input": "1", "a": "x", "b": "y"}, {"input": "2", "a": "x", "b": cell}])
    assert (refused.value.problems[0].row, refused.value.problems[0].column) == (2, "b")


@pytest.mark.parametrize(
    ("limit", "data"),
    [("MEDIA_BYTES", RED), ("IMAGE_PIXELS", RED), ("IMAGE_SIDE_PIXELS", RED), ("AUDIO_SAMPLES", TONE)],
    ids=range(4),
)
def test_limits(monkeypatch, limit, data):
    monkeypatch.setattr(limits, limit, 40)
    with pytest.raises(TooLarge, match="over the limit"):
        outputs_from_rows([{"input": uri(data), "a": "x", "b": "y"}])


def test_named_columns_are_read_from_the_folder(folder):
    batch = read("input,a,b\nclip.wav,img\\red.png, ./blue.png\n", folder=folder, media=("Input", "output"))
    assert batch.cases[0].input == value_of(TONE, "audio/wav")
    assert [output.value for output in batch.outputs] == [value_of(RED), value_of(BLUE)]
    assert held(batch) == {RED, BLUE, TONE}


def test_a_further_column_joins_the_input(folder):
    table = "id,input,photo,candidate,output\n1,What is it?,blue.png,a,Sky\n1,What is it?,blue.png,b,Sea\n"
    batch = read(table, folder=folder, media=("photo",))
    assert batch.cases[0].input == ["What is it?", value_of(BLUE)]


def test_a_name_is_text_until_the_user_says_otherwise(folder):
    batch = read("input,a,b\nblue.png,x,y\n", folder=folder)
    assert (batch.cases[0].input, batch.media) == ("blue.png", {})
    assert "--media 'input'" in batch.notes[-1]


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("../private.png", "outside the table's folder"),
        ("{outside}", "outside the table's folder"),
        ("link.png", "outside the table's folder"),
        ("lost.png", "'lost.png' is not in the table's folder"),
        ("https://example.test/cat.png", "none is ever fetched"),
        ("blue", "names no image or recording"),
    ],
)
def test_a_named_file_must_be_in_the_folder(folder, name, cause):
    outside = folder.parent / "private.png"
    (folder / "link.png").symlink_to(outside)
    with pytest.raises(BadInput, match=cause):
        read(f"input,a,b\n{name.format(outside=outside)},x,y\n", folder=folder, media=("input",))


def test_a_zip_as_macos_packs_it():
    name = unicodedata.normalize("NFD", "café.png").encode()
    stand_in = "x" * len(name)
    files = {"set/t.csv": "input,a,b\ncafé.png,x,y\n", f"set/{stand_in}": RED, "__MACOSX/set/._t.csv": "\0"}
    batch = read(zipped(files).replace(stand_in.encode(), name), "set.zip")
    assert (batch.cases[0].input, held(batch)) == (value_of(RED), {RED})


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (zipped({"t.csv": "input,a,b\n1.png,x,y\n2.png,x,y\n", "1.png": RED}), "'2.png' is not in the ZIP"),
        (zipped({"1.png": RED}), "no CSV"),
        (zipped({"a.csv": "", "b.csv": ""}), "several tables"),
        (zipped({"t.csv": "input,a,b\n1,x,y\n"})[:-10], "damaged ZIP"),
    ],
    ids=range(4),
)
def test_a_bad_zip_is_refused_with_the_cause(data, cause):
    with pytest.raises(BadInput, match=cause):
        read(data, "set.zip")
