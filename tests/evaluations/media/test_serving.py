"""Media through the API, and on its way to members and reviewers."""

import io
import re
from urllib.parse import urlsplit

import numpy as np
import pytest
import soundfile
from PIL import Image

from core.media import as_media
from evaluations.media.addresses import EmbeddedAddresses, MemberAddresses
from evaluations.media.store import delete_study_media, open_media, store_media
from evaluations.models import Output, Study
from tests.support.api_client import api_for, problem
from tests.support.html_parsing import form_of, parse, text_of
from tests.support.media_samples import picture, tone, uri, value_of, zipped

RED, BLUE, TONE = picture("red"), picture("blue"), tone()


@pytest.fixture(autouse=True)
def stored_files(settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path / "media"
    return lambda: [path for path in settings.MEDIA_ROOT.rglob("*") if path.is_file()]


@pytest.fixture
def api(team):
    return api_for(team)


@pytest.fixture
def study(api):
    return f"studies/{api.post('studies', {'name': 'study'}).json()['id']}"


@pytest.fixture
def first_pair(api, study, client):
    def first_pair_(old, new, input="Which?", **plan):
        row = {"id": "case-1", "input": input, "zebra-old": old, "zebra-new": new}
        assert api.post(f"{study}/cases", {"rows": [row]}).status_code == 201
        opened = api.post(f"{study}/rounds", {"reviewers": 1} | plan).json()
        return opened, client.post(urlsplit(opened["links"][0]).path, follow=True)

    return first_pair_


def test_a_refused_import_leaves_no_file(api, study, stored_files):
    api.post(f"{study}/cases", {"rows": [{"id": "1", "input": "Which?", "a": "x", "b": "y"}]})
    problem(api.post(f"{study}/cases", {"rows": [{"id": "1", "input": uri(RED), "a": "x"}]}), 400)
    assert stored_files() == []


def status_of(client, address):
    response = client.get(address)
    response.getvalue()  # The test client closes a stream's file once it is read.
    return response.status_code


def sources(page):
    return parse(page.content).xpath("//*[@data-side]//@src")


def blind(study, data):
    study_id = study.removeprefix("studies/")
    file, _ = open_media(study_id, store_media(study_id=study_id, data=data), blind=True)
    with file:
        return io.BytesIO(file.read())


def test_an_upload_is_kept_once_under_its_hash_and_rows_can_name_it(api, study, stored_files):
    first, again = (api.upload(f"{study}/media", name, RED).json() for name in ("zebra.jpg", "other"))
    assert first == again
    assert first["value"] == value_of(RED)
    rows = [{"input": "q", "a": first["value"], "b": uri(RED)}]
    assert api.post(f"{study}/cases", {"rows": rows}).status_code == 201
    assert [path.name for path in stored_files()] == [f"{value_of(RED)['$media']}.png"]
    assert api.get(f"{study}/media/{first['name']}?content=true").getvalue() == RED
    delete_study_media(study_id=study.removeprefix("studies/"))
    assert stored_files() == []


def test_a_zip_brings_its_media_or_nothing(api, study, stored_files):
    files = {"t.csv": "input,a,b\nclip.wav,red.png,blue.png\n", "clip.wav": TONE, "red.png": RED}
    refused = problem(api.upload(f"{study}/cases", "set.zip", zipped(files | {"blue.png": b"no"})), 400)
    assert "'blue.png' is not a PNG" in refused["detail"]
    assert (stored_files(), Output.objects.count()) == ([], 0)
    assert api.upload(f"{study}/cases", "set.zip", zipped(files | {"blue.png": BLUE})).status_code == 201
    assert {path.read_bytes() for path in stored_files()} == {RED, BLUE, TONE}


def test_a_path_in_a_request_never_reads_the_servers_disk(api, study, stored_files, tmp_path, monkeypatch):
    private = tmp_path / "private.png"
    private.write_bytes(RED)
    monkeypatch.chdir(tmp_path)
    names = [str(private), "private.png", private.as_uri(), f"../{tmp_path.name}/private.png"]
    rows = [{"input": name, "a": {"type": "image_url", "image_url": name}, "b": name} for name in names]
    table = "input,a,b\n" + "".join(f"{name},{name},x\n" for name in names)
    packed = zipped({"t.csv": table})

    assert api.post(f"{study}/cases", {"rows": rows}).status_code == 201
    assert api.upload(f"{study}/cases", "t.csv", table.encode()).status_code == 201
    assert api.upload(f"{study}/cases", "t.zip", packed).status_code == 201
    assert (
        "Send a ZIP"
        in problem(api.upload(f"{study}/cases", "t.csv", table.encode(), media="a"), 400)["detail"]
    )
    assert (
        "not in the ZIP" in problem(api.upload(f"{study}/cases", "t.zip", packed, media="a"), 400)["detail"]
    )
    assert stored_files() == []


def test_a_hash_reaches_only_the_study_that_holds_it(api, study, client, owner, outsider):
    uploaded = api.upload(f"{study}/media", "red.png", RED).json()
    other = f"studies/{api.post('studies', {'name': 'other'}).json()['id']}"
    refused = api.post(f"{other}/cases", {"rows": [{"input": "q", "a": uploaded["value"], "b": "x"}]})
    assert "Upload it to this study first" in problem(refused, 400)["detail"]
    check = {"input": "q", "better": uploaded["value"], "worse": "x"}
    assert "Upload it" in problem(api.post(f"{other}/rounds", {"checks": [check]}), 400)["detail"]
    problem(api.get(f"{other}/media/{uploaded['name']}"), 404)
    problem(api_for(outsider.team).get(f"{study}/media/{uploaded['name']}"), 404)

    address = MemberAddresses(Study.objects.get(name="study").id).of(as_media(uploaded["value"]))
    assert client.get(address).status_code == 302
    client.force_login(outsider.person)
    assert client.get(address).status_code == 404
    client.force_login(owner.person)
    assert client.get(address).getvalue() == RED


@pytest.mark.parametrize(
    ("asked", "part"),
    [
        ("0-", slice(None)),
        ("0-1", slice(2)),
        ("100-299", slice(100, 300)),
        ("100-99999999", slice(100, None)),
        ("-50", slice(-50, None)),
        ("99999999-", None),
        ("-0", None),
    ],
)
def test_a_player_can_seek(client, first_pair, asked, part):
    address = sources(first_pair(uri(TONE), uri(tone(220)))[1])[0]
    whole = client.get(address).getvalue()
    response = client.get(address, headers={"Range": f"bytes={asked}"})
    if part is None:
        assert (response.status_code, response["Content-Range"]) == (416, f"bytes */{len(whole)}")
        return
    places = range(len(whole))[part]
    assert (response.status_code, response.getvalue()) == (206, whole[part])
    assert response["Content-Range"] == f"bytes {places[0]}-{places[-1]}/{len(whole)}"
    assert response["Content-Length"] == str(len(places))


@pytest.mark.parametrize(
    ("make", "formats"),
    [(picture, ("PNG", "JPEG")), (picture, ("GIF", "WEBP")), (tone, ("WAV", "FLAC")), (tone, ("MP3", "OGG"))],
)
def test_nothing_sent_to_a_reviewer_tells_whose_media_it_is(client, first_pair, make, formats):
    originals = [make(format=format, maker="zebra") for format in formats]
    assert all(b"zebra" in data for data in originals)
    _, page = first_pair(*map(uri, originals), mask=["image", "audio", "type"])
    pages = [client.get(page.request["PATH_INFO"], {"view": view}) for view in ("", "raw", "diff")]
    assert all(len(sources(page)) == 2 for page in pages)
    a, b = map(client.get, sources(page))

    assert {**a.headers, "Content-Length": ""} == {**b.headers, "Content-Length": ""}
    assert {"ETag", "Last-Modified", "Content-Disposition"}.isdisjoint(a.headers)
    telling = "|".join(["zebra", *(value_of(data)["$media"][:12] for data in originals)])
    for response in (*pages, a, b):
        assert not re.search(telling.encode(), str(response.headers).encode() + response.getvalue())


def test_the_same_content_gives_the_same_bytes_whatever_held_it(study):
    pictures = [picture(format="PNG", maker="one"), picture(format="GIF", maker="another")]
    assert len({blind(study, data).read() for data in pictures}) == 1
    samples, rate = soundfile.read(io.BytesIO(TONE), dtype="int16")
    flac = io.BytesIO()
    soundfile.write(flac, samples, rate, format="FLAC")
    assert blind(study, TONE).read() == blind(study, flac.getvalue()).read()


@pytest.mark.parametrize("subtype", ["PCM_16", "PCM_24", "FLOAT"])
def test_a_blind_recording_sounds_the_same(study, subtype):
    data = tone(subtype=subtype)
    heard, made = (soundfile.read(file)[0] for file in (blind(study, data), io.BytesIO(data)))
    np.testing.assert_allclose(heard, made, atol=2**-15)


def test_a_blind_image_looks_the_same_and_stands_upright(study):
    pixels = np.random.default_rng(0).integers(1, 256, (6, 9, 4), dtype=np.uint8)
    turned, exif = io.BytesIO(), Image.Exif()
    exif[0x0112] = 6
    Image.fromarray(pixels).save(turned, "PNG", exif=exif)
    np.testing.assert_array_equal(Image.open(blind(study, turned.getvalue())), np.rot90(pixels, -1))


def test_a_copy_cut_short_by_a_crash_is_made_again(study, stored_files):
    whole = blind(study, TONE).read()
    [copy] = [path for path in stored_files() if path.suffix == ".blind"]
    copy.write_bytes(whole[:100])
    assert blind(study, TONE).read() == whole


def test_a_link_gives_only_the_media_that_its_page_shows(api, client, first_pair):
    opened, page = first_pair(uri(RED), uri(BLUE), input=["Listen", uri(TONE)], reviewers=2)
    address = sources(page)[0]
    link = address.removesuffix("/1/a/1")
    statuses = [status_of(client, f"{link}/{place}") for place in ("1/input/1", "1/a/2", "2/a/1")]
    assert statuses == [200, 404, 404]
    assert client.get(f"{urlsplit(opened['links'][1]).path}/1/a/1").status_code == 404
    client.post(*form_of(page, choice="a"))
    assert status_of(client, address) == 200, "the last vote can still be changed"
    api.post(f"rounds/{opened['id']}/close")
    assert client.get(address).status_code == 404


def test_a_hidden_reference_is_not_served(api, study, client):
    api.post(f"{study}/cases", {"rows": [{"input": "q", "reference": uri(RED), "a": "x", "b": "y"}]})
    for shown, status in ((False, 404), (True, 200)):
        [link] = api.post(f"{study}/rounds", {"reviewers": 1, "show_reference": shown}).json()["links"]
        page = client.post(path := urlsplit(link).path, follow=True)
        assert ("Reference" in text_of(page.content)) == shown
        assert status_of(client, f"{path}/1/reference/1") == status


def test_a_saved_report_embeds_what_fits(study, monkeypatch):
    study_id = study.removeprefix("studies/")
    monkeypatch.setattr("core.limits.EMBEDDED_MEDIA_BYTES", 1_000)
    addresses = EmbeddedAddresses(study_id)
    small, large = (addresses.of(store_media(study_id=study_id, data=data)) for data in (RED, TONE))
    assert (small, large) == (uri(blind(study, RED).read(), "image/webp"), None)
